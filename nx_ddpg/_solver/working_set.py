"""The exact optimum over given pairs, with most steps taken on the few that may be edges."""

from functools import cached_property
from typing import Any

import numpy as np

from nx_ddpg._solver.engines.base import Engine
from nx_ddpg._solver.engines.choice import Plan, exact_engine, plan_for
from nx_ddpg._solver.local_start import Previous, start_for
from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.optimiser import ROUGH, Point, approach, evaluate, minimise
from nx_ddpg._solver.problem import Candidates, Problem, promising
from nx_ddpg._utils.arrays import NEVER_COMPILED, Floats, Mask

#: A working set repays its own ordering if it holds less than this share of the candidates.
LARGEST_SHARE = 0.8


class ExactPart:
    """The factor of the working set is several times cheaper. That of all pairs checks it."""

    def __init__(self, candidates: Candidates, plan: Plan) -> None:
        self._candidates, self._plan = candidates, plan
        self._previous: Previous | None = None

    def solve(self, lam: float, tol: float, monitor: Monitor) -> tuple[Floats, dict[str, Any]]:
        problem = self._candidates.problem(lam)
        point = self._approach(problem, ROUGH, monitor)
        members = np.zeros(problem.pairs.size, bool)
        while point.residual > tol:
            wanted = members | (point.weights > 0) | promising(problem.costs, point.resistances)
            if self._plan.peeling or not _repays(problem, wanted) or (wanted == members).all():
                break
            del self._engine  # Only one factor is held at a time.
            members, weights = wanted, _optimum_among(problem, wanted, point, tol, monitor)
            point = evaluate(problem, self._engine, weights, monitor)
        point = minimise(problem, self._engine, point, tol, monitor)
        self._previous = Previous(point.weights, problem.upper)
        objective = problem.objective(point.weights, point.log_det)
        report = {"residual": point.residual, "objective": objective, "engine": self._engine.name}
        return point.weights, report

    def estimate(self, lam: float, total: float, monitor: Monitor) -> int:
        problem = self._candidates.problem(lam)
        point = self._approach(problem, total, monitor)
        return problem.likely_edges(point.weights, point.resistances)

    @cached_property
    def _engine(self) -> Engine:
        return exact_engine(self._candidates.pairs, self._candidates.n, self._plan)

    def _approach(self, problem: Problem, total: float, monitor: Monitor) -> Point:
        start = start_for(problem, self._previous, self._plan.flops)
        point = approach(problem, self._engine, start, total, monitor)
        self._previous = Previous(point.weights, problem.upper)
        return point


def _repays(problem: Problem, members: Mask) -> bool:
    """Small problems have the dense engine, whose time does not depend on the pairs."""
    return problem.n > NEVER_COMPILED and bool(members.mean() < LARGEST_SHARE)


def _optimum_among(
    problem: Problem, members: Mask, point: Point, tol: float, monitor: Monitor
) -> Floats:
    part, weights = problem.take(members), np.zeros(problem.pairs.size)
    engine = exact_engine(part.pairs, part.n, plan_for(part.pairs, part.n))
    weights[members] = minimise(part, engine, point.take(members), tol, monitor).weights
    return weights
