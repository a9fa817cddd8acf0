"""Spanning forests of least dissimilarity."""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.base import Metric
from nx_ddpg._neighbors.search import ranking_keys
from nx_ddpg._utils.arrays import Floats, Mask, Pairs


def spanning_forest(pairs: Pairs, dissimilarities: Floats, n: int) -> Mask:
    """Mark a minimum spanning forest among the pairs. Ties go to the earlier pair."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = np.argsort(ranking_keys(dissimilarities), kind="stable")
    ranks = sparse.csr_array((np.arange(1.0, pairs.size + 1), pairs.take(order)), shape=(n, n))
    ranks.indices, ranks.indptr = sparse.safely_cast_index_arrays(ranks)
    chosen = np.zeros(pairs.size, bool)
    chosen[order[minimum_spanning_tree(ranks).data.astype(int) - 1]] = True
    return chosen


def spanning_forest_of_all_pairs(metric: Metric) -> Pairs:
    """Grow a minimum spanning forest by Prim's algorithm, one row of dissimilarities at a time."""
    n = metric.n
    everyone = np.arange(n)
    partner, gap, outside = everyone.copy(), np.full(n, np.inf), np.ones(n, bool)
    for _ in range(n):
        node = gap.argmin() if np.isfinite(gap.min()) else outside.argmax()
        outside[node], gap[node] = False, np.inf
        row = metric.block(everyone[node : node + 1], everyone)[0]
        closer = outside & (row < gap)
        partner[closer], gap[closer] = node, row[closer]
    return Pairs.unordered(everyone, partner, n)
