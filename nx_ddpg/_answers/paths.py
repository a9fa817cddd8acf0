"""Paths of two steps: the pairs that many of them join, and their sums on given pairs."""

import numpy as np
from scipy import sparse

from nx_ddpg._neighbors.search import grouped_keys
from nx_ddpg._utils.arrays import BLOCK_ENTRIES, Floats, Ints, Matrix, Pairs, ranks_in_groups
from nx_ddpg._utils.parallel import parallel_map

#: The paths that are listed: so many for each node, and at least about a second's worth.
PATHS_PER_NODE, LEAST_PATHS = 500, 10_000_000


def best_joined(
    first: sparse.csr_array, second: sparse.csr_array, counts: Ints, linked: sparse.csr_array
) -> Pairs:
    """Return each row's ``counts`` largest entries of ``first @ second``, other than the linked.

    The busiest middle nodes are left out if there are too many paths. They say the least, and a
    hub alone would make the work quadratic.
    """
    n, onward = first.shape[0], np.diff(second.indptr)
    paths = np.bincount(first.indices, minlength=len(onward)) * onward.astype(np.int64)
    order = np.argsort(paths, kind="stable")
    middles = order[paths[order].cumsum() <= max(PATHS_PER_NODE * n, LEAST_PATHS)]
    first, second = first[:, middles], second[middles]
    closed = linked.astype(bool) + sparse.eye_array(n, dtype=bool, format="csr")
    blocks = _blocks(first.astype(bool) @ onward[middles])
    found = parallel_map(_best_in_rows, (first, second, closed, counts), blocks)
    i, j = np.concatenate(found, axis=1)
    return Pairs.unordered(i, j, n)


def _best_in_rows(shared: tuple[Matrix, Matrix, Matrix, Ints], rows: Ints) -> Pairs:
    first, second, closed, counts = shared
    product = first[rows] @ second
    sums = ((product - product * closed[rows]).maximum(0)).tocoo()
    best = largest_in_rows(sums, counts[rows])
    return Pairs(rows[sums.row[best]], sums.col[best])


def largest_in_rows(S: sparse.coo_array, counts: Ints) -> Ints:
    """Locate each row's ``counts`` largest entries. S is positive, in row order."""
    order = np.argsort(grouped_keys(S.row, 1 / S.data), kind="stable")
    return order[ranks_in_groups(S.row) < counts[S.row]]


def path_sums(
    first: sparse.csr_array, second: sparse.csr_array, arcs: Pairs, weights: Floats
) -> Floats:
    """Return ``Σₘ first[i, m] second[j, m] weights[m]`` for each arc and column of the weights.

    The work is that of listing the rows of ``first``, so those should be the shorter.
    """
    sums = np.zeros((arcs.size, weights.shape[1]))
    second.sum_duplicates()
    for part in _blocks(np.diff(first.indptr)[arcs.i], max(BLOCK_ENTRIES, second.nnz)):
        if (steps := first[arcs.i[part]]).nnz:
            steps.data *= second[np.repeat(arcs.j[part], np.diff(steps.indptr)), steps.indices]
            sums[part] = steps @ weights
    return sums


def _blocks(work: Ints, size: int = BLOCK_ENTRIES) -> list[Ints]:
    """Split positions into runs of about this much work."""
    return np.split(np.arange(len(work)), 1 + np.flatnonzero(np.diff(work.cumsum() // size)))
