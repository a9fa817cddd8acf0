"""An approximate filter for metrics without coordinates, such as Gower's and those on sparse texts.

Random landmarks divide the points into cells, and each large cell again. Every such tree offers a
point the nearest of its own cell. The shortlist adds the neighbours of the best so far.
"""

from collections.abc import Iterator

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.parallel import parallel_map

#: The points of a cell that is searched whole, at the least, and the most landmarks in a division.
CELL, BRANCHES = 600, 32
#: The trees that are added at a time, and in all. Their limit keeps the time linear.
TREES_AT_ONCE, MOST_TREES = 4, 12
#: The nearest of each neighbour that join a shortlist.
SECOND_NEIGHBORS = 8


class LandmarkForest:
    """The queries must be among the searched points."""

    queries_at_once = 2048

    def __init__(self, metric: Metric, among: Ints, k: int) -> None:
        self.metric, self.among, self.trees = metric, among, 0
        self.best = np.tile(np.arange(k), (len(among), 1))
        self.values = np.full(self.best.shape, np.inf)
        self.widen(stalled=False)

    def widen(self, *, stalled: bool) -> bool:
        """Add trees, or return False if there are enough."""
        if stalled or self.trees >= MOST_TREES:
            return False
        k, seeds = self.best.shape[1], range(self.trees, self.trees + TREES_AT_ONCE)
        found = parallel_map(_search_tree, (self.metric, self.among, k), seeds, "Indexing")
        best, values = map(np.hstack, zip((self.best, self.values), *found, strict=True))
        order = np.lexsort((values, best))
        best, values = np.take_along_axis(best, order, 1), np.take_along_axis(values, order, 1)
        values[:, 1:][best[:, 1:] == best[:, :-1]] = np.inf
        kept = np.argsort(values, kind="stable")[:, :k]
        self.best, self.values = (np.take_along_axis(A, kept, 1) for A in (best, values))
        self.trees += TREES_AT_ONCE
        return True

    def shortlist(self, queries: Ints) -> Pairs:
        first = self.best[np.searchsorted(self.among, queries)]
        second = self.best[first, : 1 + SECOND_NEIGHBORS].reshape(len(first), -1)
        listed = np.sort(np.hstack([first, second]))
        is_new = np.diff(listed, prepend=-1) != 0
        return Pairs(is_new.nonzero()[0], listed[is_new])


def _search_tree(search: tuple[Metric, Ints, int], seed: int) -> tuple[Ints, Floats]:
    """Return each point's k nearest in its cell, as positions among the searched points."""
    metric, among, k = search
    best, values = np.zeros((len(among), k), int), np.full((len(among), k), np.inf)
    rng = np.random.default_rng(seed)
    for cell in _cells(metric, among, np.arange(len(among)), max(CELL, 8 * k), rng):
        block, count = metric.rough_block(among[cell], among[cell]), min(k, len(cell))
        nearest = np.argpartition(block, count - 1)[:, :count]
        best[cell, :count] = cell[nearest]
        values[cell, :count] = np.take_along_axis(block, nearest, 1)
    return best, values


def _cells(
    metric: Metric, among: Ints, rows: Ints, size: int, rng: np.random.Generator
) -> Iterator[Ints]:
    if len(rows) <= size:
        yield rows
        return
    landmarks = rng.choice(rows, min(BRANCHES, 2 * len(rows) // size + 1), replace=False)
    nearest = metric.rough_block(among[rows], among[landmarks]).argmin(axis=1)
    sizes = np.bincount(nearest)
    parts = np.split(rows[np.argsort(nearest, kind="stable")], sizes.cumsum()[:-1])
    for part in filter(len, parts):
        # Points that are equally far from all landmarks would never part, so they are halved.
        is_stuck = len(part) > max(size, 0.9 * len(rows))
        for piece in np.array_split(rng.permutation(part), 2) if is_stuck else [part]:
            yield from _cells(metric, among, np.sort(piece), size, rng)
