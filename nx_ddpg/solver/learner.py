"""From a metric to a DDPG: the scale, the candidates, λ* and the solve."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from nx_ddpg.arrays import Floats, Pairs
from nx_ddpg.checks import positive_integer
from nx_ddpg.geometry.base import Metric
from nx_ddpg.geometry.extent import largest_dissimilarity
from nx_ddpg.geometry.given import Stored, Table, Tabulated
from nx_ddpg.geometry.neighbors import nearest
from nx_ddpg.geometry.spanning import spanning_forest, spanning_forest_of_all_pairs
from nx_ddpg.solver.all_pairs import AllPairsSolver
from nx_ddpg.solver.auto_lam import auto_lam, lam_for_degree
from nx_ddpg.solver.degree import solve_for_degree
from nx_ddpg.solver.given_pairs import GivenPairsSolver
from nx_ddpg.solver.monitor import Monitor
from nx_ddpg.solver.options import Options, Solution, Solver
from nx_ddpg.solver.problem import Candidates, costs_of

#: ``n_neighbors="auto"`` means all pairs up to this many points, where even a dense factor is
#: quick, and `AUTO_NEIGHBORS` beyond.
AUTO_ALL_PAIRS = 2000
AUTO_NEIGHBORS = 15
#: Pricing visits every pair in each round, which takes minutes at this many points.
MOST_FOR_ALL_PAIRS = 100_000
#: Up to this many points, all dissimilarities are computed once and kept.
TABULATED = 3000
#: The neighbours that the working set starts from.
FIRST_NEIGHBORS = 16


class Learner(NamedTuple):
    """A DDPG problem, set up once to be solved for one λ* or several."""

    solver: Solver
    options: Options
    #: The part of the report that does not depend on λ*.
    facts: dict[str, Any]

    @classmethod
    def on_pairs(
        cls, metric: Metric, pairs: Pairs, options: Options, dissimilarities: Floats | None = None
    ) -> Self:
        """Take these pairs, unordered and sorted, as the candidates."""
        scale = _scale(metric, options)
        if dissimilarities is None:
            dissimilarities = metric.paired(*pairs)
        candidates = Candidates.plain(metric.n, pairs, costs_of(dissimilarities, scale))
        if options.keep_connected:
            forest = spanning_forest(pairs, dissimilarities, metric.n)
            candidates = candidates._replace(forest=forest)
        solver = GivenPairsSolver(candidates.viable(), options)
        return cls(solver, options, {"scale": scale, "candidates": pairs.size})

    @classmethod
    def on_points(cls, metric: Metric, n_neighbors: int | str | None, options: Options) -> Self:
        """Take the symmetric k-NN graph as the candidates, or all pairs for None."""
        if n_neighbors == "auto":
            small = metric.n <= AUTO_ALL_PAIRS and options.solver != "sampled"
            many = max(AUTO_NEIGHBORS, int(1.5 * (options.degree or 0)))
            n_neighbors = None if small or isinstance(metric, Stored) else many
        if n_neighbors is not None:
            neighbors = nearest(
                metric, positive_integer("n_neighbors", n_neighbors), options.search
            )
            pairs, dissimilarities = neighbors.pairs()
            learner = cls.on_pairs(metric, pairs, options, dissimilarities)
            learner.facts["neighbor_recall"] = neighbors.recall
            return learner
        if isinstance(metric, Stored):
            return cls.on_pairs(metric, metric.pairs, options, metric.values)
        return cls._on_all_pairs(metric, options)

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
        scale = _scale(metric, options)
        pairs, dissimilarities = nearest(metric, FIRST_NEIGHBORS).pairs()
        working = Candidates.plain(n, pairs, costs_of(dissimilarities, scale))
        if options.keep_connected:
            forest = spanning_forest_of_all_pairs(metric)
            costs = costs_of(metric.paired(*forest), scale)
            working, _ = Candidates(n, forest, costs, np.ones(forest.size, bool)).joined(working)
        solver = AllPairsSolver(metric, scale, working.viable())
        return cls(solver, options, {"scale": scale, "candidates": n * (n - 1) // 2})

    def learn(self, rule: Callable[[Candidates], float] = auto_lam) -> Solution:
        """Solve for the λ* or the degree that the options ask for. ``rule`` gives λ* = "auto"."""
        lam, degree = self.options.lam, self.options.degree
        candidates = self.solver.candidates
        if degree is None:
            return self.solve(rule(candidates) if isinstance(lam, str) else lam)
        if degree * candidates.n / 2 > self.facts["candidates"]:
            most = 2 * self.facts["candidates"] / candidates.n
            raise ValueError(f"degree={degree:g} exceeds the candidates' mean degree, {most:.3g}")
        return solve_for_degree(
            self.solve, candidates.n, degree, lam_for_degree(candidates, degree)
        )

    def solve(self, lam: float) -> Solution:
        with Monitor(self.options.tol, self.options.max_iter) as monitor:
            pairs, weights, report = self.solver.solve(float(lam), self.options.tol, monitor)
        report = {"lam": float(lam), **self.facts, "evaluations": monitor.evaluations, **report}
        return Solution(pairs, weights, report)


def _scale(metric: Metric, options: Options) -> float:
    """Return φ̄. If all points coincide, any scale gives the same graph."""
    return float(options.scale or largest_dissimilarity(metric) or 1)
