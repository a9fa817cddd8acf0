"""An approximate screen for large inputs, on Faiss's quantised inverted lists (extra ``large``)."""

import math
from typing import Any

import faiss
import numpy as np

from nx_ddpg.arrays import Ints, Pairs
from nx_ddpg.geometry.base import Coordinates
from nx_ddpg.geometry.vectors import centred

#: Up to this many dimensions each is quantised alone, and beyond it in twos.
FINELY_QUANTISED = 48
#: The shortlist is this many times k for each dimension that shares a code.
SHORTLIST = 3


class InvertedLists:
    """Points are kept by cell, and a query opens only the `opened` nearest cells."""

    queries_at_once = 2048

    def __init__(self, coordinates: Coordinates, among: Ints, k: int) -> None:
        points = centred(coordinates.points)
        if coordinates.offsets is not None:
            points = np.column_stack([points, np.sqrt(coordinates.offsets)])
        shared = 1 if points.shape[1] <= FINELY_QUANTISED else 2
        self.points = np.zeros((len(points), points.shape[1] + points.shape[1] % 2), np.float32)
        self.points[:, : points.shape[1]] = points / max(points.max(), -points.min())

        self.cells, width = math.isqrt(len(among)), self.points.shape[1]
        self.index: Any = faiss.index_factory(width, f"IVF{self.cells},PQ{width // shared}x4fs")
        self.index.cp.niter, self.index.cp.max_points_per_centroid = 6, 50  # Rough cells will do.
        self.index.train(self.points[among])
        self.index.add(self.points[among])
        self.length = SHORTLIST * shared * k
        self.open(1)

    def open(self, cells: int) -> None:
        self.index.nprobe = self.opened = cells
        self.query_seconds = 2e-5 + 1e-10 * self.points.shape[1] * self.cells * cells

    def shortlist(self, queries: Ints) -> Pairs:
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)  # For this thread only. The queries are already spread.
        try:
            _, found = self.index.search(self.points[queries], self.length)
        finally:
            faiss.omp_set_num_threads(threads)
        return Pairs((found >= 0).nonzero()[0], found[found >= 0])
