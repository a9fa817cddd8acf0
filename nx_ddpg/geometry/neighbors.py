"""Nearest neighbours under any metric. Ties break by index, the same way on every machine."""

from typing import NamedTuple

import numpy as np

from nx_ddpg.arrays import Floats, Ints, Pairs
from nx_ddpg.geometry.base import Metric
from nx_ddpg.geometry.screens import Screen, choose_screen
from nx_ddpg.parallel import spread

#: Low bits of a float64 that ranking ignores. Values that agree to seven digits are tied, so
#: round-off, such as from rescaling the data, cannot reorder them.
IGNORED_BITS = 28


class Neighbors(NamedTuple):
    """A row for each query: its neighbours, nearest first. Infinity pads a row that has too few."""

    index: Ints
    dissimilarity: Floats
    #: The share of true neighbours found, measured on a sample if the search was approximate.
    recall: float = 1.0

    def pairs(self, *, mutual: bool = False) -> tuple[Pairs, Floats]:
        """Return the pairs where either point lists the other, or both do, with dissimilarities."""
        n = len(self.index)
        found = np.isfinite(self.dissimilarity)
        keys = Pairs(found.nonzero()[0], self.index[found]).keys(n)
        order = np.argsort(keys)
        repeated = np.diff(keys[order], prepend=-1) == 0
        chosen = order[repeated if mutual else ~repeated]
        return Pairs(*np.divmod(keys[chosen], max(n, 1))), self.dissimilarity[found][chosen]


class _Search(NamedTuple):
    metric: Metric
    screen: Screen
    among: Ints
    k: int


def nearest(metric: Metric, k: int) -> Neighbors:
    """Return each point's k nearest other points, or all of them if there are fewer."""
    n = metric.n
    k = min(k, n - 1)
    if k < 1:
        return Neighbors(np.empty((n, 0), np.intp), np.empty((n, 0)))
    everyone = np.arange(n)
    if (arcs := metric.shortlist(k)) is not None:
        return _closest(arcs, metric.paired(*arcs), n, k)

    # Identical points share one search, and only the first k + 1 of them can be anyone's neighbour.
    twins = metric.first_twins()
    distinct, distinct_of = np.unique(twins, return_inverse=True)
    found = nearest_among(metric, distinct, np.flatnonzero(_ranks(twins) <= k), k + 1)
    index, dissimilarity = found.index[distinct_of], found.dissimilarity[distinct_of]
    itself = index == everyone[:, None]
    itself[~itself.any(axis=1), -1] = True
    return Neighbors(index[~itself].reshape(n, k), dissimilarity[~itself].reshape(n, k))


def nearest_among(metric: Metric, queries: Ints, among: Ints, k: int) -> Neighbors:
    """Return each query's k nearest in ``among``, which is sorted and may hold the query itself."""
    k = min(k, len(among))
    return search(metric, choose_screen(metric, among, k), queries, among, k)


def search(metric: Metric, screen: Screen, queries: Ints, among: Ints, k: int) -> Neighbors:
    """Rank what the screen passes by its exact dissimilarity."""
    tasks = np.split(queries, range(screen.queries_at_once, len(queries), screen.queries_at_once))
    seconds = screen.query_seconds * len(queries)
    index, dissimilarity, _ = zip(
        *spread(_search_block, _Search(metric, screen, among, k), tasks, seconds), strict=True
    )
    return Neighbors(np.concatenate(index), np.concatenate(dissimilarity))


def ranking_keys(values: Floats) -> Ints:
    """Return integers below 2^35 that sort as the non-negative values do, near ties made equal."""
    return (np.abs(values).view(np.int64) + (1 << IGNORED_BITS - 1)) >> IGNORED_BITS


def _search_block(task: _Search, queries: Ints) -> Neighbors:
    rows, columns = task.screen.shortlist(queries)
    rows, columns = np.divmod(np.sort(rows * len(task.among) + columns), len(task.among))
    arcs = Pairs(rows, task.among[columns])
    return _closest(arcs, task.metric.paired(queries[rows], arcs.j), len(queries), task.k)


def _closest(arcs: Pairs, values: Floats, n: int, k: int) -> Neighbors:
    """Keep the k least of each row's arcs, which come sorted by row and then column."""
    row_keys = arcs.i.astype(np.int64) << 63 - IGNORED_BITS
    order = np.argsort(row_keys + ranking_keys(values), kind="stable")
    ranks = np.arange(arcs.size) - np.searchsorted(arcs.i, np.arange(n))[arcs.i]
    kept = ranks < k
    index, dissimilarity = np.full((n, k), -1), np.full((n, k), np.inf)
    index[arcs.i[kept], ranks[kept]] = arcs.j[order[kept]]
    dissimilarity[arcs.i[kept], ranks[kept]] = values[order[kept]]
    return Neighbors(index, dissimilarity)


def _ranks(groups: Ints) -> Ints:
    """Count for each entry the earlier ones of its group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks
