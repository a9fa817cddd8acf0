"""Short paths: the pairs that many of them join, and their sums on given pairs."""

import math

import numpy as np
from scipy import sparse

from nx_ddpg._neighbors.search import grouped_keys
from nx_ddpg._utils.arrays import BLOCK_ENTRIES, Floats, Ints, Mask, Matrix, Pairs, ranks_in_groups
from nx_ddpg._utils.parallel import parallel_map

#: The paths that are listed: so many for each node, and at least about a second's worth.
PATHS_PER_NODE, LEAST_PATHS = 500, 10_000_000
#: Looking up a sparse entry costs as much as filling so many dense ones, of which so many may be.
DENSE_GAIN, MOST_DENSE = 20, 1 << 25


def best_joined(
    first: sparse.csr_array, second: sparse.csr_array, counts: Ints, linked: sparse.csr_array
) -> Pairs:
    """Return each row's ``counts`` largest entries of ``first @ second``, other than the linked."""
    n, onward = first.shape[0], np.diff(second.indptr)
    paths = np.bincount(first.indices, minlength=len(onward)) * onward.astype(np.int64)
    middles = np.flatnonzero(_affordable(paths, n))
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
    """Return ``Σₘ first[i, m] second[j, m] weights[m]`` for each arc.

    The work is that of listing the rows of ``first``, so those should be the shorter.
    """
    sums, work = np.zeros(arcs.size), np.diff(first.indptr)[arcs.i]
    is_dense = math.prod(second.shape) <= min(DENSE_GAIN * work.sum(), MOST_DENSE)
    if not is_dense:
        second.sum_duplicates()
    table = second.toarray() if is_dense else second
    for part in _blocks(work, max(BLOCK_ENTRIES, second.nnz)):
        if (steps := first[arcs.i[part]]).nnz:
            steps.data *= table[np.repeat(arcs.j[part], np.diff(steps.indptr)), steps.indices]
            sums[part] = steps @ weights
    return sums


def paired_products(X: sparse.csr_array, pairs: Pairs) -> Floats:
    """Return the product of each pair's two rows."""
    return path_sums(X, X, pairs.from_lesser(np.diff(X.indptr)), np.ones(X.shape[1]))


def shared_neighbors(pairs: Pairs, links: Pairs, n: int) -> Ints:
    """Count the nodes that are linked to both ends of each pair."""
    return paired_products(links.matrix(np.ones(links.size, np.float32), n), pairs).astype(int)


def three_step_sums(A: sparse.csr_array, arcs: Pairs, own: Floats) -> Floats:
    """Sum the paths i–k–m–j, each over the root of the degrees of k and m (Kovács et al. 2019).

    ``own`` is the link between i and j, which no path may use. The work is least if i has the
    lower degree.
    """
    n, sizes = A.shape[0], np.diff(A.indptr).astype(np.int64)
    w = _affordable(sizes**2, n) / np.sqrt(A.sum(axis=1).clip(1e-12))
    step, sums = sparse.csr_array(A * w), np.zeros(arcs.size)
    step.eliminate_zeros()
    order = np.argsort(arcs.j, kind="stable")
    ends, starts = np.unique(arcs.j[order], return_index=True)
    bounds = np.append(starts, arcs.size)
    for rows in filter(len, _blocks(step[ends].astype(bool) @ sizes)):
        part = order[bounds[rows[0]] : bounds[rows[-1] + 1]]
        within = Pairs(arcs.i[part], np.searchsorted(ends[rows], arcs.j[part]))
        sums[part] = path_sums(A, step[ends[rows]] @ A, within, w)
    returning = w * (A.power(2) @ w)
    sums -= own * (returning[arcs.i] + returning[arcs.j] - own**2 * w[arcs.i] * w[arcs.j])
    return np.where(sums > 1e-9, sums, 0)


def _affordable(paths: Ints, n: int) -> Mask:
    """Mark the middle nodes whose paths are listed.

    The busiest are left out if there are too many paths. They say the least, and a hub alone would
    make the work quadratic.
    """
    counts = np.sort(paths)
    too_busy = counts[counts.cumsum() > max(PATHS_PER_NODE * n, LEAST_PATHS)]
    return paths < too_busy[0] if len(too_busy) else np.ones(len(paths), bool)


def _blocks(work: Ints, size: int = BLOCK_ENTRIES) -> list[Ints]:
    """Split positions into runs of about this much work."""
    return np.split(np.arange(len(work)), 1 + np.flatnonzero(np.diff(work.cumsum() // size)))
