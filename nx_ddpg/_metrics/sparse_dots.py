"""Dot products of sparse rows, which SciPy can only form through sparse copies and results."""

from collections.abc import Callable

import numpy as np

from nx_ddpg._utils.arrays import Floats, Ints, Matrix
from nx_ddpg._utils.compiled import kernel
from nx_ddpg._utils.parallel import local_threads, run_in_threads

#: Compiled loops take this many entries at a time, and the rest one by one. Padding spares those.
VECTOR_STEP = 32
#: From this many multiply-adds on, about a millisecond, threads repay their start.
THREADED_WORK = 2e6


def paired_dots(X: Matrix, i: Ints, j: Ints) -> Floats:
    """Return ``X[i[e]] · X[j[e]]`` for each e. Fastest when equal ``i`` stand together."""
    dots, parts, i, j = np.empty(len(i)), csr_parts(X), i.astype(np.intp), j.astype(np.intp)
    _in_parts(
        lambda at: _dots(*parts, i[at], j[at], np.zeros(X.shape[1]), dots[at]),
        len(i),
        X.nnz / X.shape[0],
    )
    return dots


def dense_product(A: Matrix, B: Matrix) -> Floats:
    """Return ``A @ B`` as a dense array, for two matrices of compressed rows."""
    product = np.zeros((A.shape[0], B.shape[1]))
    _multiply(csr_parts(A), csr_parts(B), product)
    return product


def times_dense(A: Matrix, B: Matrix) -> Floats:
    """Return ``A @ B`` for sparse matrices, by way of a dense copy of B."""
    width = B.shape[1]
    step = VECTOR_STEP if 4 * width > VECTOR_STEP else 1
    padded = np.zeros((B.shape[0], -(-width // step) * step))
    padded[:, :width] = B.toarray()
    product = np.zeros((A.shape[0], padded.shape[1]))
    (starts, *entries), work = csr_parts(A), width * A.nnz / max(A.shape[0], 1)
    _in_parts(
        lambda at: _combine_rows(starts[at.start :], *entries, padded, product[at]),
        A.shape[0],
        work,
    )
    return product[:, :width]


def _in_parts(function: Callable[[slice], None], rows: int, work_per_row: float) -> None:
    """Give each thread a slice of the rows, if there is enough work."""
    threads = local_threads() if rows * work_per_row > THREADED_WORK else 1
    step = max(-(-rows // threads), 1)
    run_in_threads(function, [[slice(at, at + step)] for at in range(0, rows, step)], threads)


def csr_parts(X: Matrix) -> tuple[Ints, Ints, Floats]:
    unsigned = X.indices.view(f"u{X.indices.itemsize}")  # Spares a test for negative indices.
    return X.indptr.astype(np.intp), unsigned, X.data


@kernel
def _multiply(A: tuple[Ints, Ints, Floats], B: tuple[Ints, Ints, Floats], product: Floats) -> None:
    (starts, columns, values), (B_starts, B_columns, B_values) = A, B
    for row in range(len(product)):
        sums = product[row]
        for entry in range(starts[row], starts[row + 1]):
            k, value = np.intp(columns[entry]), values[entry]
            for other in range(np.uintp(B_starts[k]), np.uintp(B_starts[k + 1])):
                sums[B_columns[other]] += value * B_values[other]


@kernel
def _combine_rows(starts: Ints, columns: Ints, values: Floats, B: Floats, product: Floats) -> None:
    """Four entries go at once, so that the sums are read and written a quarter as often."""
    for row in range(len(product)):
        sums, last = product[row], starts[row + 1] - 1
        for e in range(starts[row], last + 1, 4):
            f, g, h = min(e + 1, last), min(e + 2, last), min(e + 3, last)
            a, b, c, d = values[e], values[f] * (f > e), values[g] * (g > f), values[h] * (h > g)
            p, q, r, s = B[columns[e]], B[columns[f]], B[columns[g]], B[columns[h]]
            for k in range(len(sums)):
                sums[k] += a * p[k] + b * q[k] + c * r[k] + d * s[k]


@kernel
def _dots(
    starts: Ints, columns: Ints, values: Floats, i: Ints, j: Ints, dense: Floats, dots: Floats
) -> None:
    """Scatter row i into ``dense`` once, and gather from it for each of its partners."""
    for e in range(len(i)):
        own = range(starts[i[e]], starts[i[e] + 1])
        if e == 0 or i[e] != i[e - 1]:
            for entry in own:
                dense[columns[entry]] = values[entry]
        partner = slice(starts[j[e]], starts[j[e] + 1])
        partner_columns, partner_values = columns[partner], values[partner]
        total = 0.0
        for entry in range(len(partner_values)):
            total += dense[partner_columns[entry]] * partner_values[entry]
        dots[e] = total
        if e + 1 == len(i) or i[e] != i[e + 1]:
            for entry in own:
                dense[columns[entry]] = 0.0
