"""Compiled sums of differences and their powers, for which there is no BLAS routine."""

import numpy as np

from nx_ddpg._metrics.sparse_dots import csr_parts
from nx_ddpg._utils.arrays import Floats, Ints, Matrix
from nx_ddpg._utils.compiled import kernel

#: Points in a tile. Four of its columns, and the sums of a few rows, fit the innermost caches.
TILE = 1024
TINY = float(np.finfo(float).tiny)


@kernel
def add_capped_differences(A: Floats, by_column: Floats, cap: float, sums: Floats) -> None:
    """Add ``Σ_k min(|A[i, k] − by_column[k, j]|, cap)`` to ``sums[i, j]``.

    Four columns go at once, so that the sums are read and written a quarter as often.
    """
    width, n = by_column.shape
    for start in range(0, n, TILE):
        tile = slice(start, start + TILE)
        for k in range(0, width - 3, 4):
            p, q = by_column[k][tile], by_column[k + 1][tile]
            r, s = by_column[k + 2][tile], by_column[k + 3][tile]
            for i in range(len(A)):
                a, b, c, d, total = A[i, k], A[i, k + 1], A[i, k + 2], A[i, k + 3], sums[i][tile]
                for j in range(len(total)):
                    first = _capped(a - p[j], cap) + _capped(b - q[j], cap)
                    total[j] += first + _capped(c - r[j], cap) + _capped(d - s[j], cap)
        for k in range(width - width % 4, width):
            p = by_column[k][tile]
            for i in range(len(A)):
                a, total = A[i, k], sums[i][tile]
                for j in range(len(total)):
                    total[j] += _capped(a - p[j], cap)


@kernel
def _capped(difference: float, cap: float) -> float | np.floating:
    """Return ``min(|difference|, cap)``, or 0 for NaN, in forms that compile to min and max."""
    term, zero = cap if abs(difference) > cap else abs(difference), np.float32(0)
    return term if term > zero else zero


@kernel
def paired_squares(X: Floats, i: Ints, j: Ints, squared: Floats) -> None:
    """Set ``squared[e] = ‖X[i[e]] − X[j[e]]‖²``."""
    for e in range(len(i)):
        x, y, total = X[i[e]], X[j[e]], 0.0
        for k in range(len(x)):
            total += (x[k] - y[k]) ** 2
        squared[e] = total


def sum_terms(A: Floats, by_column: Floats, p: float | None) -> Floats:
    """Return ``Σ_k term(A[i, k], by_column[k, j])``, for the term that `_term` names by p."""
    sums = np.zeros((len(A), by_column.shape[1]))
    _add_terms(A, by_column, float(p or 0), sums)
    return sums


def correct_overlaps(
    A: Matrix, by_column: Matrix, own: tuple[Floats, Floats], p: float | None, sums: Floats
) -> None:
    """Where two rows store a column, replace their ``own`` terms against zero by the joint one."""
    _correct_overlaps(csr_parts(A), csr_parts(by_column), own, float(p or 0), sums)


@kernel
def _term(x: float, y: float, p: float) -> float:
    """Return ``|x − y|^p``, or χ²'s term if p is 0."""
    gap = abs(x - y)
    if p == 0:
        return gap * gap / (x + y if x + y > TINY else TINY)
    if p == 1:
        return gap
    if p == 3 or p == 4:
        return gap * gap * gap * (gap if p == 4 else 1.0)
    return gap**p if gap else 0.0


@kernel
def _add_terms(A: Floats, by_column: Floats, p: float, sums: Floats) -> None:
    for start in range(0, by_column.shape[1], TILE):
        for i in range(len(A)):
            total = sums[i][start : start + TILE]
            for k in range(len(by_column)):
                x, y = A[i, k], by_column[k][start : start + TILE]
                for j in range(len(total)):
                    total[j] += _term(x, y[j], p)


@kernel
def _correct_overlaps(
    A: tuple[Ints, Ints, Floats],
    B: tuple[Ints, Ints, Floats],
    own: tuple[Floats, Floats],
    p: float,
    sums: Floats,
) -> None:
    (starts, columns, values), (B_starts, B_columns, B_values), (A_own, B_own) = A, B, own
    for row in range(len(sums)):
        total = sums[row]
        for entry in range(starts[row], starts[row + 1]):
            k, x, alone = np.intp(columns[entry]), values[entry], A_own[entry]
            for other in range(np.uintp(B_starts[k]), np.uintp(B_starts[k + 1])):
                total[B_columns[other]] += _term(x, B_values[other], p) - alone - B_own[other]
