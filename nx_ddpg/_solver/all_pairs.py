"""The optimum over all pairs, by a working set: solve, price every pair, add, and repeat."""

import itertools

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._solver.engines.base import PricingEngine
from nx_ddpg._solver.engines.choice import plan_for, pricing_engine
from nx_ddpg._solver.engines.local import LocalEngine
from nx_ddpg._solver.local_start import Previous, local_optimum, start_for
from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.optimiser import ROUGH, approach, evaluate, minimise
from nx_ddpg._solver.options import Solution, solution_of
from nx_ddpg._solver.pricing import Prices, PricingProblem, price
from nx_ddpg._solver.problem import Candidates, Problem, costs_of, promising
from nx_ddpg._utils.arrays import Floats, Mask, Pairs
from nx_ddpg._utils.checks import require_memory

#: The set has settled, and is worth solving to the end, when it grows by less than this share.
SETTLED = 0.25
#: A set that has settled for one λ* serves for any up to this many times larger.
SETTLED_RANGE = 1.1
#: Unused pairs are dropped, to keep the factor sparse, only in the first rounds, so rounds end.
PRUNING_ROUNDS = 5
#: Edges of more than this cost leave their nodes so weakly joined that the local engine is close.
WEAK = 1.0
#: Memory that the optimiser takes for each pair.
BYTES_PER_PAIR = 400


class AllPairsSolver:
    def __init__(self, metric: Metric, scale: float, candidates: Candidates) -> None:
        self.metric, self.scale, self.candidates = metric, scale, candidates
        self._previous: Previous | None = None
        self._engine: PricingEngine | None = None
        self._settled_up_to = 0.0

    def solve(self, lam: float, tol: float, monitor: Monitor) -> Solution:
        self._settle(lam, monitor)
        for round_ in itertools.count():
            problem = self.candidates.problem(lam)
            engine, start = self._exact_start(problem)
            point = evaluate(problem, engine, start, monitor)
            weights, R, inside, log_det, _ = minimise(problem, engine, point, tol, monitor)
            prices = self._price(problem, engine, weights)
            monitor.reached(max(inside, prices.residual))
            if monitor.residual <= tol:
                break
            useful = promising(problem.costs, R) | (round_ >= PRUNING_ROUNDS)
            self._revise(problem, weights, useful, prices.proposed)
        self._previous = Previous(weights, problem.upper)
        objective = problem.objective(weights, log_det)
        report = {"residual": monitor.residual, "objective": objective, "engine": engine.name}
        return solution_of(self.candidates, weights, lam, **report)

    def estimate(self, lam: float, total: float, monitor: Monitor) -> int:
        self._settle(lam, monitor)
        problem = self.candidates.problem(lam)
        weights, R, *_ = approach(problem, *self._exact_start(problem), total, monitor)
        self._previous = Previous(weights, problem.upper)
        return problem.likely_edges(weights, R)

    def _settle(self, lam: float, monitor: Monitor) -> None:
        """Revise the working set after rough solves, until few pairs join it."""
        weak = 2 * np.count_nonzero(self.candidates.costs > WEAK) > self.candidates.pairs.size
        for _ in range(PRUNING_ROUNDS):
            if lam <= self._settled_up_to:
                break
            problem = self.candidates.problem(lam)
            if weak:
                engine: PricingEngine = LocalEngine(problem.pairs, problem.n)
                weights = local_optimum(problem, start_for(problem, self._previous, 0))
                R = engine.resistances(weights)
            else:
                engine, start = self._exact_start(problem)
                weights, R = approach(problem, engine, start, ROUGH, monitor)[:2]
            proposed = self._price(problem, engine, weights).proposed
            self._revise(problem, weights, promising(problem.costs, R), proposed)
            if proposed.size <= SETTLED * problem.pairs.size:
                self._settled_up_to = SETTLED_RANGE * lam

    def _exact_start(self, problem: Problem) -> tuple[PricingEngine, Floats]:
        """Return the working set's engine, and where to start."""
        flops = 0.0  # They matter only for the first start, before which there is no engine.
        if self._engine is None:
            plan = plan_for(problem.pairs, problem.n)
            self._engine, flops = pricing_engine(problem.pairs, problem.n, plan), plan.flops
        return self._engine, start_for(problem, self._previous, flops)

    def _price(self, problem: Problem, engine: PricingEngine, weights: Floats) -> Prices:
        n = problem.n
        limit = 1 + 4 * int(np.count_nonzero(weights)) // n  # Twice the mean degree.
        inverse, known = engine.inverse(weights), np.append(problem.pairs.keys(n), n * n)
        return price(PricingProblem(self.metric, self.scale, inverse, problem.upper, known, limit))

    def _revise(self, problem: Problem, weights: Floats, useful: Mask, added: Pairs) -> None:
        """Keep the edges and the useful pairs, and add these."""
        stay = useful | (weights > 0)
        kept, weights = self.candidates.take(stay), weights[stay]
        size = kept.pairs.size + added.size
        require_memory(
            BYTES_PER_PAIR * size, f"a graph of {size:,} edges", "lower lam or set n_neighbors"
        )
        costs = costs_of(self.metric.paired(*added), self.scale)
        self.candidates, order = kept.joined(Candidates.plain(kept.n, added, costs))
        weights = np.concatenate([weights, np.zeros(added.size)])[order]
        self._previous, self._engine = Previous(weights, problem.upper), None
