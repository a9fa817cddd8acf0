"""The triangles that pairs close."""

import numpy as np

from nx_ddpg._utils.arrays import BLOCK_ENTRIES, Ints, Pairs


def shared_neighbors(pairs: Pairs, links: Pairs, n: int) -> Ints:
    """Count the nodes that are linked to both ends of each pair.

    Only the lower-degree end's neighbours are listed, so that hubs stay cheap.
    """
    A = links.matrix(np.ones(links.size, bool), n)
    degree, keys = np.diff(A.indptr), links.keys(n)
    swap = degree[pairs.i] > degree[pairs.j]
    low, high = np.where(swap, pairs.j, pairs.i), np.where(swap, pairs.i, pairs.j)
    shared = np.zeros(pairs.size, int)
    for part in np.array_split(np.arange(pairs.size), 1 + degree[low].sum() // BLOCK_ENTRIES):
        around = A[low[part]].tocoo()
        wanted = Pairs(high[part][around.row], around.col).keys(n)
        found = keys.take(np.searchsorted(keys, wanted), mode="clip") == wanted
        shared[part] = np.bincount(around.row[found], minlength=len(part))
    return shared
