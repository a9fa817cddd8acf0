"""Nearest neighbours under any metric. Ties break by index, the same way on every machine."""

from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._neighbors.filters import CandidateFilter, SinglePrecisionScan, choose_filter
from nx_ddpg._neighbors.landmarks import LandmarkForest
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, ranks_in_groups
from nx_ddpg._utils.parallel import parallel_map

#: Low bits of a float64 that ranking ignores. Values that agree to seven digits are tied, so
#: round-off, such as from rescaling the data, cannot reorder them.
IGNORED_BITS = 28
#: An exact search of more multiply-adds than this, about ten seconds, may become approximate.
EXACT_SEARCH_WORK = 1e12
WANTED_RECALL = 0.9
#: Queries on which recall is measured, to about a percent.
RECALL_SAMPLE = 300
#: A step that gains less recall than this has stalled.
LEAST_GAIN = 0.005
#: The neighbours that a network's node gets by its features: enough to outvote a few false ones.
USUAL_NEIGHBORS = 15


class Neighbors(NamedTuple):
    """A row for each query: its neighbours, nearest first. Infinity pads a row that has too few."""

    indices: Ints
    dissimilarity: Floats
    #: The share of true neighbours found, measured on a sample if the search was approximate.
    recall: float = 1.0

    def pairs(self, *, mutual: bool = False) -> tuple[Pairs, Floats]:
        """Return the pairs where either point lists the other, or both do, with dissimilarities."""
        n = len(self.indices)
        found = np.isfinite(self.dissimilarity)
        keys = Pairs(found.nonzero()[0], self.indices[found]).keys(n)
        order = np.argsort(keys)
        repeated = np.diff(keys[order], prepend=-1) == 0
        chosen = order[repeated if mutual else ~repeated]
        return Pairs.from_keys(keys[chosen], n), self.dissimilarity[found][chosen]


class _Search(NamedTuple):
    metric: Metric
    filter: CandidateFilter
    among: Ints
    k: int


def usual_neighbors(n: int) -> int:
    """Return `USUAL_NEIGHBORS`, or √n in a network too small for so many."""
    return min(USUAL_NEIGHBORS, int(n**0.5))


def nearest(metric: Metric, k: int, search: str = "exact") -> Neighbors:
    """Return each point's k nearest other points, or all of them if there are fewer.

    With ``search="auto"``, a search that would be slow is approximate where that is possible.
    """
    n = metric.n
    k = min(k, n - 1)
    if k < 1:
        return Neighbors(np.empty((n, 0), np.intp), np.empty((n, 0)))
    everyone = np.arange(n)
    if (arcs := metric.shortlist(k)) is not None:
        return _closest(arcs, metric.paired(*arcs), n, k)

    index, dissimilarity, recall = nearest_with_copies(metric, everyone, everyone, k + 1, search)
    itself = index == everyone[:, None]
    itself[~itself.any(axis=1), -1] = True
    return Neighbors(index[~itself].reshape(n, k), dissimilarity[~itself].reshape(n, k), recall)


def nearest_with_copies(
    metric: Metric, queries: Ints, among: Ints, k: int, search: str = "exact"
) -> Neighbors:
    """As `nearest_among`, but identical points share one search, and only k of them are found."""
    originals = metric.first_duplicates()
    distinct, distinct_of = np.unique(originals[queries], return_inverse=True)
    found = nearest_among(metric, distinct, among[_ranks(originals[among]) < k], k, search)
    return Neighbors(found.indices[distinct_of], found.dissimilarity[distinct_of], found.recall)


def nearest_among(
    metric: Metric, queries: Ints, among: Ints, k: int, search: str = "exact"
) -> Neighbors:
    """Return each query's k nearest in ``among``, which is sorted and may hold the query itself."""
    k = min(k, len(among))
    slow = len(queries) * len(among) * metric.entry_work > EXACT_SEARCH_WORK
    if search == "auto" and slow and (found := _approximately(metric, queries, among, k)):
        return found
    symmetric = 2 * len(queries) > len(among) and bool(np.isin(queries, among).all())
    exact = choose_filter(metric, among, k, symmetric=symmetric)
    return _run(_Search(metric, exact, among, k), queries)


def _run(search: _Search, queries: Ints) -> Neighbors:
    """Rank the filter's shortlist by its exact dissimilarity."""
    step = search.filter.queries_at_once
    tasks = np.split(queries, range(step, len(queries), step))
    blocks = parallel_map(_search_block, search, tasks, "Finding neighbours")
    index, dissimilarity, _ = zip(*blocks, strict=True)
    return Neighbors(np.concatenate(index), np.concatenate(dissimilarity))


def _approximately(metric: Metric, queries: Ints, among: Ints, k: int) -> Neighbors | None:
    """Widen the search to `WANTED_RECALL` on one sample, and report the recall on another.

    Returns None if no approximate filter serves the metric, or Faiss's would be no quicker.
    """
    exact = _Search(metric, choose_filter(metric, among, k), among, k)
    rough: Any
    if metric.suits_landmarks and np.isin(queries, among).all():
        rough = LandmarkForest(metric, among, k)
    elif (
        metric.coordinates and isinstance(exact.filter, SinglePrecisionScan) and find_spec("faiss")
    ):
        from nx_ddpg._neighbors.approximate import InvertedLists

        rough = InvertedLists(metric.coordinates, among, k)
    else:
        return None
    search = exact._replace(filter=rough)
    tuning, testing = np.random.default_rng(0).choice(queries, (2, RECALL_SAMPLE))
    truth, before = _run(exact, tuning), 0.0
    while (recall := _recall(_run(search, tuning), truth)) < WANTED_RECALL:
        if not rough.widen(stalled=recall < before + LEAST_GAIN):
            if metric.suits_landmarks:
                break  # Neighbours this hard to find are hardly nearer than others.
            return None
        before = recall
    recall = _recall(_run(search, testing), _run(exact, testing))
    return _run(search, queries)._replace(recall=recall)


def _recall(found: Neighbors, truth: Neighbors) -> float:
    """Return the share of neighbours as near as the true k-th, leaving out the query itself."""
    limit = ranking_keys(truth.dissimilarity[:, -1:])
    return float((ranking_keys(found.dissimilarity[:, 1:]) <= limit).mean())


def ranking_keys(values: Floats) -> Ints:
    """Return integers below 2^35 that sort as the non-negative values do, near ties made equal."""
    return (np.abs(values).view(np.int64) + (1 << IGNORED_BITS - 1)) >> IGNORED_BITS


def grouped_keys(groups: Ints, values: Floats) -> Ints:
    """Return integers that sort by group, and within a group as `ranking_keys` do."""
    return (groups.astype(np.int64) << 63 - IGNORED_BITS) + ranking_keys(values)


def _search_block(task: _Search, queries: Ints) -> Neighbors:
    rows, columns = task.filter.shortlist(queries)
    rows, columns = np.divmod(np.sort(rows * len(task.among) + columns), len(task.among))
    arcs = Pairs(rows, task.among[columns])
    return _closest(arcs, task.metric.paired(queries[rows], arcs.j), len(queries), task.k)


def _closest(arcs: Pairs, values: Floats, n: int, k: int) -> Neighbors:
    """Keep the k least of each row's arcs, which come sorted by row and then column."""
    order = np.argsort(grouped_keys(arcs.i, values), kind="stable")
    ranks = ranks_in_groups(arcs.i)
    kept = ranks < k
    index, dissimilarity = np.full((n, k), -1), np.full((n, k), np.inf)
    index[arcs.i[kept], ranks[kept]] = arcs.j[order[kept]]
    dissimilarity[arcs.i[kept], ranks[kept]] = values[order[kept]]
    return Neighbors(index, dissimilarity)


def _ranks(groups: Ints) -> Ints:
    """Count for each entry the earlier ones of its group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = ranks_in_groups(groups[order])
    return ranks
