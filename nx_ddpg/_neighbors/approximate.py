"""An approximate filter for large inputs, on Faiss's quantised inverted lists (extra ``large``)."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faiss
import numpy as np

from nx_ddpg._features.pca import principal_axes
from nx_ddpg._metrics.base import Coordinates
from nx_ddpg._metrics.vectors import centred
from nx_ddpg._utils.arrays import Ints, Pairs
from nx_ddpg._utils.parallel import local_threads
from nx_ddpg._utils.sampling import sample_rows

#: Wider points are indexed by half this many principal components, found on a sample.
WIDEST = 512
AXES_SAMPLE = 4000
#: The codes have four bits a dimension, so the shortlist starts this many times longer than k.
SHORTLIST = 3
#: An exact search is as quick as opening this share of the cells, or listing so many cells' points.
MOST_OPENED = 0.25
LONGEST_SHORTLIST = 2.0


class InvertedLists:
    """Points are kept by cell, and a query opens only the nearest cells."""

    queries_at_once = 2048
    index: Any

    def __init__(self, coordinates: Coordinates, among: Ints, k: int) -> None:
        points = coordinates.points
        if points.shape[1] > WIDEST:
            sample = centred(points[sample_rows(len(points), AXES_SAMPLE)])
            points = points @ principal_axes(sample, WIDEST // 2)
        points = centred(points)
        if coordinates.offsets is not None:
            points = np.column_stack([points, np.sqrt(coordinates.offsets)])
        self.points = (points / max(points.max(), -points.min())).astype(np.float32, order="C")

        self.among, self.cells, self.length = among, math.isqrt(len(among)), SHORTLIST * k
        self._build(by_residual=False, nprobe=1)

    def _build(self, *, by_residual: bool, nprobe: int) -> None:
        """Codes of the offsets from the cells' centres are finer, but half as quick to scan."""
        width = self.points.shape[1]
        self.index = faiss.index_factory(width, f"IVF{self.cells},PQ{width}x4fs{'r' * by_residual}")
        self.index.cp.niter, self.index.cp.max_points_per_centroid = 6, 50  # Rough cells will do.
        self.index.nprobe = nprobe
        # On macOS, Faiss's OpenMP threads crash beside another copy of OpenMP, such as PyTorch's.
        with _openmp_threads(1 if sys.platform == "darwin" else local_threads()):
            self.index.train(self.points[self.among])
            self.index.add(self.points[self.among])

    def widen(self, *, stalled: bool) -> bool:
        """Open more cells, or if that has stalled, refine the codes and then list more points.

        False means that an exact search is as quick.
        """
        if stalled and not self.index.by_residual:
            self._build(by_residual=True, nprobe=self.index.nprobe)
        elif stalled:
            self.length *= 2
        else:
            self.index.nprobe = 1 + self.index.nprobe * 4 // 3
        return (
            self.index.nprobe <= MOST_OPENED * self.cells
            and self.length <= LONGEST_SHORTLIST * self.cells
        )

    def shortlist(self, queries: Ints) -> Pairs:
        with _openmp_threads(1):  # The caller runs blocks of queries in parallel.
            _, found = self.index.search(self.points[queries], self.length)
        return Pairs((found >= 0).nonzero()[0], found[found >= 0])


@contextmanager
def _openmp_threads(most: int) -> Iterator[None]:
    """Limit the threads that Faiss starts from this thread."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(min(most, before))
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
