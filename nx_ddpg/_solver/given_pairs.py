"""The optimum over a fixed set of candidate pairs. Components are exact or sampled, separately."""

import math
from typing import Any

import numpy as np

from nx_ddpg._solver.engines.choice import induced, split_by_solver
from nx_ddpg._solver.local_start import Previous, start_for
from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.optimiser import approach
from nx_ddpg._solver.options import Options, Solution, solution_of
from nx_ddpg._solver.problem import Candidates
from nx_ddpg._solver.working_set import ExactPart
from nx_ddpg._utils.arrays import Floats, Mask

#: Probes are added until the weights' estimated relative error in L1 is below this.
SAMPLING_ERROR = 0.045
MOST_PROBES = 2048
#: The total residual to stop at: far below the sampling error. No single pair need meet it.
SAMPLED_TOL = 0.005
#: The weights lie up to this many total residuals from the optimum of the sampled problem.
UNTAKEN = 4


class GivenPairsSolver:
    def __init__(self, candidates: Candidates, options: Options, is_network: bool = False) -> None:
        self.candidates = candidates
        sampled, plan = split_by_solver(candidates.pairs, candidates.n, options.solver, is_network)
        self._is_sampled = sampled[candidates.pairs.i]
        self._exact = ExactPart(_among(candidates, ~sampled), plan) if not sampled.all() else None
        self._sampled = SampledPart(_among(candidates, sampled), options) if sampled.any() else None

    def solve(self, lam: float, tol: float, monitor: Monitor) -> Solution:
        weights = np.empty(self.candidates.pairs.size)
        report: dict[str, Any] = {}
        if self._exact:
            weights[~self._is_sampled], report = self._exact.solve(lam, tol, monitor)
        if self._sampled:
            weights[self._is_sampled], sampled = self._sampled.solve(lam, monitor)
            if not self._is_sampled.all():
                sampled["engine"] = f"{report['engine']}+sampled"
                sampled["residual"] = max(sampled["residual"], report["residual"])
                sampled["sampling_error"] *= float(weights[self._is_sampled].sum() / weights.sum())
            report = sampled
        return solution_of(self.candidates, weights, lam, **report)

    def estimate(self, lam: float, total: float, monitor: Monitor) -> int:
        parts = self._exact, self._sampled
        return sum(part.estimate(lam, total, monitor) for part in parts if part)


class SampledPart:
    def __init__(self, candidates: Candidates, options: Options) -> None:
        self._candidates = candidates
        self._seed = int(np.random.default_rng(options.seed).integers(2**63))
        self._previous: Previous | None = None

    def solve(self, lam: float, monitor: Monitor) -> tuple[Floats, dict[str, Any]]:
        """Solve with ever more probes. How far the weights move tells how far off they still are.

        With g times the probes, the move would be ``√(g − 1)`` times the error that remains if the
        earlier probes were kept as they were, and ``√(g + 1)`` times if all were new. A new anchor
        changes them a little. The steps that were left untaken add to the error.
        """
        from nx_ddpg._solver.engines.sampled import TRACKING_PROBES, SampledEngine

        problem = self._candidates.problem(lam)

        def solve_from(anchor: Floats, probes: int) -> tuple[Floats, float]:
            engine = SampledEngine(problem.pairs, problem.n, self._seed, anchor, probes)
            weights, R, *_ = approach(problem, engine, anchor, SAMPLED_TOL, monitor)
            spurious = problem.spurious(weights, R, SAMPLED_TOL)
            return np.where(spurious, problem.lower, weights), problem.total_residual(weights, R)

        probes, error = TRACKING_PROBES, math.inf
        weights, residual = solve_from(start_for(problem, self._previous, math.inf), probes)
        while error > SAMPLING_ERROR and probes < MOST_PROBES:
            nearly = error < SAMPLING_ERROR * math.sqrt(2) or 4 * probes > MOST_PROBES
            growth, before = 2 if nearly else 4, weights
            probes *= growth
            weights, residual = solve_from(before, probes)
            move = np.abs(weights - before).sum() / (weights.sum() or 1)
            error = math.hypot(move / math.sqrt(growth - 0.5), UNTAKEN * residual)
        self._previous = Previous(weights, problem.upper)
        report = {"residual": residual, "engine": SampledEngine.name, "probes": probes}
        return weights, report | {"sampling_error": error}

    def estimate(self, lam: float, total: float, monitor: Monitor) -> int:
        from nx_ddpg._solver.engines.sampled import TRACKING_PROBES, SampledEngine

        problem = self._candidates.problem(lam)
        start = start_for(problem, self._previous, math.inf)
        engine = SampledEngine(problem.pairs, problem.n, self._seed, start, TRACKING_PROBES)
        weights, R, *_ = approach(problem, engine, start, max(total, SAMPLED_TOL), monitor)
        self._previous = Previous(weights, problem.upper)
        return problem.likely_edges(weights, R)


def _among(candidates: Candidates, nodes: Mask) -> Candidates:
    """Return the candidates of whole components, with their nodes renumbered."""
    pairs, n = induced(candidates.pairs, nodes)
    own = nodes[candidates.pairs.i]
    return Candidates(n, pairs, candidates.costs[own], candidates.floors[own])
