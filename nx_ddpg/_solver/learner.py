"""From a metric to a DDPG: the scale, the candidates, λ* and the solve."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.given import Stored, Table, Tabulated
from nx_ddpg._metrics.scales import DYNAMIC_RANGE, Scales
from nx_ddpg._neighbors.bridges import beyond_duplicates, bridges
from nx_ddpg._neighbors.search import Neighbors, nearest
from nx_ddpg._neighbors.spanning import spanning_forest, spanning_forest_of_all_pairs
from nx_ddpg._solver.all_pairs import AllPairsSolver
from nx_ddpg._solver.auto_lam import lam_for_degree, lam_for_points
from nx_ddpg._solver.degree import solve_for_degree
from nx_ddpg._solver.given_pairs import GivenPairsSolver
from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.options import Options, Solution, Solver
from nx_ddpg._solver.problem import FOREST_WEIGHT, Candidates, costs_of
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg._utils.checks import positive_integer

#: ``n_neighbors="auto"`` means all pairs up to this many points, where even a dense factor is
#: quick, and `AUTO_NEIGHBORS` beyond.
AUTO_ALL_PAIRS = 2000
AUTO_NEIGHBORS = 15
#: Pricing visits every pair in each round, which takes minutes at this many points.
MOST_FOR_ALL_PAIRS = 100_000
#: Up to this many points, all dissimilarities are computed once and kept.
TABULATED = 3000
#: About this share of the edges have full weight, which is what `lam_for_degree` counts.
FULL_WEIGHT_SHARE = 0.7


class Learner(NamedTuple):
    """A DDPG problem, set up once to be solved for one λ* or several."""

    solver: Solver
    options: Options
    #: The part of the report that does not depend on λ*.
    facts: dict[str, Any]
    #: Pairs of this cost or less are duplicates, which do not affect λ*.
    resolution: float
    #: For points, the automatic λ*. Networks pass their rule to `learn`.
    lam: float = 1.0

    @classmethod
    def on_pairs(
        cls,
        metric: Metric,
        pairs: Pairs,
        options: Options,
        dissimilarities: Floats,
        scales: Scales | None = None,
        floors: Floats | float = 0,
        is_network: bool = True,
    ) -> Self:
        """Take these pairs, unordered and sorted, as the candidates, each with a least weight."""
        scales = scales or Scales(metric)
        scale = _scale(scales, options)
        candidates = Candidates.plain(metric.n, pairs, costs_of(dissimilarities, scale))
        forest = options.keep_connected and spanning_forest(pairs, dissimilarities, metric.n)
        candidates.floors[:] = np.maximum(floors, FOREST_WEIGHT * forest)
        solver = GivenPairsSolver(candidates.viable(), options, is_network)
        facts = {"scale": scale, "candidates": pairs.size}
        return cls(solver, options, facts, 2 * scales.resolution / scale)

    @classmethod
    def on_points(cls, metric: Metric, n_neighbors: int | str | None, options: Options) -> Self:
        """Take the symmetric k-NN graph as the candidates, or all pairs for None."""
        automatic = n_neighbors == "auto"
        if automatic:
            small = metric.n <= AUTO_ALL_PAIRS and options.solver != "sampled"
            many = max(AUTO_NEIGHBORS, int(1.5 * (options.degree or 0)))
            n_neighbors = None if small or isinstance(metric, Stored) else many
        if n_neighbors is not None:
            k = positive_integer("n_neighbors", n_neighbors)
            return cls._on_neighbors(metric, k, options, automatic=automatic)
        if not isinstance(metric, Stored):
            return cls._on_all_pairs(metric, options)
        learner = cls.on_pairs(metric, metric.pairs, options, metric.values, is_network=False)
        return learner._with_lam(nearest(metric, AUTO_NEIGHBORS))

    @classmethod
    def _on_neighbors(cls, metric: Metric, k: int, options: Options, *, automatic: bool) -> Self:
        """Automatic candidates replace all pairs, so they also join groups of over k points."""
        scales, near = Scales(metric), nearest(metric, k, options.search)
        distinct = beyond_duplicates(metric, near, scales.resolution)
        pairs, dissimilarities = near.pairs()
        extended = pairs
        if automatic and distinct is not near:
            extended = pairs.union(distinct.pairs()[0], metric.n)
        if (automatic or options.keep_connected) and (more := bridges(metric, extended)).size:
            extended = extended.union(more, metric.n)
        if extended.size > pairs.size:
            pairs, dissimilarities = extended, metric.paired(*extended)
        learner = cls.on_pairs(metric, pairs, options, dissimilarities, scales, is_network=False)
        learner.facts["neighbor_recall"] = near.recall
        return learner._with_lam(distinct)

    @classmethod
    def _on_all_pairs(cls, metric: Metric, options: Options) -> Self:
        n = metric.n
        if n > MOST_FOR_ALL_PAIRS:
            raise MemoryError(
                f"all pairs of {n:,} points are too many, the limit being {MOST_FOR_ALL_PAIRS:,} "
                "points; set n_neighbors, for example to 10"
            )
        if options.solver == "sampled":
            raise ValueError("solver='sampled' cannot price all pairs; set n_neighbors")
        if n <= TABULATED and not isinstance(metric, Table):
            metric = Tabulated(metric)
        scales, near = Scales(metric), nearest(metric, AUTO_NEIGHBORS)
        scale = _scale(scales, options)
        pairs, dissimilarities = near.pairs()
        working = Candidates.plain(n, pairs, costs_of(dissimilarities, scale))
        if options.keep_connected:
            forest = spanning_forest_of_all_pairs(metric)
            costs = costs_of(metric.paired(*forest), scale)
            held = Candidates(n, forest, costs, np.full(forest.size, FOREST_WEIGHT))
            working, _ = held.joined(working)
        solver = AllPairsSolver(metric, scale, working.viable())
        facts = {"scale": scale, "candidates": n * (n - 1) // 2}
        learner = cls(solver, options, facts, 2 * scales.resolution / scale)
        return learner._with_lam(beyond_duplicates(metric, near, scales.resolution))

    def _with_lam(self, near: Neighbors) -> Self:
        if self.options.lam != "auto" or self.options.degree is not None:
            return self
        costs = costs_of(near.dissimilarity, self.facts["scale"])
        return self._replace(lam=lam_for_points(np.where(costs > self.resolution, costs, np.inf)))

    def learn(self, rule: Callable[[Candidates], float] | None = None) -> Solution:
        """Solve for the λ* or the degree that the options ask for. ``rule`` gives λ* = "auto"."""
        lam, degree = self.options.lam, self.options.degree
        if not isinstance(lam, str):
            return self.solve(lam)
        candidates = self.solver.candidates
        costs = np.where(candidates.costs > self.resolution, candidates.costs, 0)
        candidates = candidates._replace(costs=costs)
        if degree is None:
            return self.solve(max(rule(candidates) if rule else self.lam, 1 / DYNAMIC_RANGE))
        if degree * candidates.n / 2 > self.facts["candidates"]:
            most = 2 * self.facts["candidates"] / candidates.n
            raise ValueError(f"degree={degree:g} exceeds the candidates' mean degree, {most:.3g}")
        first = lam_for_degree(candidates, FULL_WEIGHT_SHARE * degree)
        return solve_for_degree(self._estimate, self.solve, candidates.n, degree, first)

    def _estimate(self, lam: float, total: float) -> int:
        with Monitor(self.options.tol, self.options.max_iter) as monitor:
            return self.solver.estimate(lam, total, monitor)

    def solve(self, lam: float) -> Solution:
        with Monitor(self.options.tol, self.options.max_iter) as monitor:
            pairs, weights, report = self.solver.solve(float(lam), self.options.tol, monitor)
        report = {"lam": float(lam), **self.facts, "evaluations": monitor.evaluations, **report}
        return Solution(pairs, weights, report)


def _scale(scales: Scales, options: Options) -> float:
    """Return φ̄. If all points coincide, any scale gives the same graph."""
    return float(options.scale or scales.largest() or 1)
