"""Distances along the data, as in Isomap."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.given import Stored
from nx_ddpg._metrics.vectors import Euclidean
from nx_ddpg._neighbors.search import nearest
from nx_ddpg._utils.arrays import NEVER_COMPILED, Floats, Ints, Matrix, Pairs


class Geodesic(Metric):
    """The squared length of the shortest path through the Euclidean k-NN graph, or infinity."""

    slowdown = 100
    by_whole_rows = True

    def __init__(self, X: Matrix, n_neighbors: int) -> None:
        self.n = X.shape[0]
        self.n_neighbors = n_neighbors
        pairs, lengths = nearest(Euclidean(X), n_neighbors).pairs()
        self._graph = pairs.matrix(lengths, self.n)
        self._steps = Stored(self._graph)

    def paired(self, i: Ints, j: Ints) -> Floats:
        values = self._steps.paired(i, j) ** 2  # No path is shorter than a straight step.
        far = np.flatnonzero(np.isinf(values))
        far = far[np.argsort(i[far])]
        if self.n <= NEVER_COMPILED:
            sources, source_of = np.unique(i[far], return_inverse=True)
            values[far] = dijkstra(self._graph, indices=sources)[source_of, j[far]] ** 2
        elif len(far):
            from nx_ddpg._neighbors.shortest_paths import path_lengths

            values[far] = path_lengths(self._graph, Pairs(i[far], j[far])) ** 2
        return values

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return dijkstra(self._graph, indices=rows)[:, columns] ** 2

    def shortlist(self, k: int) -> Pairs | None:
        return self._steps.shortlist(k) if k <= self.n_neighbors else None
