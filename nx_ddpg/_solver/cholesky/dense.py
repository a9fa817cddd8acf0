"""The two steps on one dense front ``[[A, Bᵀ], [B, C]]``, where A has w rows and C has h."""

from typing import NamedTuple

import numpy as np

from nx_ddpg._solver.cholesky.blas import LOWER, potrf, potri
from nx_ddpg._solver.cholesky.products import NO, YES, Block, copy, mirror, multiply, transposed
from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.compiled import kernel

#: Columns that are eliminated together within A.
PIVOTS = 8
#: From this many columns on, LAPACK is the quicker way to invert A.
WIDE = 350


class Front(NamedTuple):
    A: Block
    B: Block
    C: Block
    w: int
    h: int


@kernel
def eliminate(front: Front, spare: Floats) -> None:
    """Given ``P = A⁻¹`` in A, put ``U = B P`` in B and the lower triangle of ``C − U Bᵀ`` in C."""
    A, B, C, w, h = front
    original = copy(B, Block(spare, 0, 1, h), h, w)
    multiply(B, 0.0, 1.0, original, A, (h, w, w), NO)
    multiply(C, 1.0, -1.0, B, transposed(original), (h, h, w), YES)


@kernel
def substitute(front: Front, spare: Floats) -> None:
    """Given the inverse's entries in all of C, put them in B and in A's lower triangle.

    This is Takahashi's recurrence: ``K_B = −K_C U`` and ``K_A = P − Uᵀ K_B``.
    """
    A, B, C, w, h = front
    U = copy(B, Block(spare, 0, w, 1), h, w)
    multiply(B, 0.0, -1.0, C, U, (h, w, h), NO)
    multiply(A, 1.0, -1.0, transposed(U), B, (w, w, h), YES)


@kernel
def invert(A: Block, size: int, spare: Floats) -> float:
    """Invert a symmetric block, given its lower triangle. Return its log det.

    That is not finite unless the block is positive definite.
    """
    if size >= WIDE:
        return _invert_by_lapack(A, size)
    log_det, starts = 0.0, range(0, size, PIVOTS)
    for first in starts:
        front = _trailing(A, size, first)
        log_det += _invert_by_bordering(front.A, front.w)
        eliminate(front, spare)
    for first in range((len(starts) - 1) * PIVOTS, -1, -PIVOTS):
        front = _trailing(A, size, first)
        substitute(front, spare)
        mirror(front.A, front.w, front.w + front.h)
    return log_det


@kernel
def _trailing(A: Block, size: int, first: int) -> Front:
    """View the rows and columns from ``first`` on as a front."""
    values, step, w = A.values, A.across, min(PIVOTS, size - first)
    corner = A.start + first * (step + 1)
    B, C = Block(values, corner + w, 1, step), Block(values, corner + w * (step + 1), 1, step)
    return Front(Block(values, corner, 1, step), B, C, w, size - first - w)


@kernel
def _invert_by_bordering(A: Block, size: int) -> float:
    """Do `invert` one entry at a time, bordering the inverse so far by one row after another."""
    values, step, log_det = A.values, np.uintp(A.across), 0.0
    for k in range(np.uintp(size)):
        start = np.uintp(A.start)
        row, column = start + k, start + k * step
        pivot = values[column + k]
        for i in range(k):  # The column above the diagonal holds u = P b.
            total = 0.0
            for j in range(k):
                total += values[start + i * step + j] * values[row + j * step]
            values[column + i] = total
            pivot -= total * values[row + i * step]
        log_det += np.log(pivot)
        values[column + k] = reciprocal = 1 / pivot
        for i in range(k):
            values[row + i * step] = entry = -reciprocal * values[column + i]
            for j in range(k):
                values[start + i * step + j] -= entry * values[column + j]
        for i in range(k):
            values[column + i] = values[row + i * step]
    return log_det


@kernel
def _invert_by_lapack(A: Block, size: int) -> float:
    values, log_det = A.values[A.start :], 0.0
    info = np.zeros(1, np.int64)  # Wide enough for LAPACK's integers of either size.
    potrf((LOWER, size, values, A.across, info))
    if info[0]:
        return np.nan
    for k in range(size):
        log_det += 2 * np.log(values[k * (A.across + 1)])
    potri((LOWER, size, values, A.across, info))
    mirror(A, size, size)
    return log_det
