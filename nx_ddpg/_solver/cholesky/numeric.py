"""Multifrontal factorisation, selected inversion and solves, in place on the flat array.

With a front ``[[A, Bᵀ], [B, C]]``, factorisation leaves ``P = A⁻¹`` and ``U = B P`` in the panel
and the Schur complement ``C − U Bᵀ`` in the update.
"""

import numpy as np

from nx_ddpg._solver.cholesky import dense
from nx_ddpg._solver.cholesky.counts import ROOT
from nx_ddpg._solver.cholesky.fronts import Fronts
from nx_ddpg._solver.cholesky.products import NO, YES, Block, copy, mirror, multiply, transposed
from nx_ddpg._utils.arrays import Floats, Ints, Mask
from nx_ddpg._utils.compiled import kernel


@kernel
def front_of(fronts: Fronts, values: Floats, s: int) -> dense.Front:
    w, h = fronts.width[s], fronts.height[s]
    A, B = Block(values, fronts.panel[s], 1, w + h), Block(values, fronts.panel[s] + w, 1, w + h)
    return dense.Front(A, B, Block(values, fronts.update[s], 1, h), w, h)


@kernel
def exchange(fronts: Fronts, values: Floats, s: int, upwards: bool) -> None:
    """Add the children's updates into front s (extend-add), or else fill them from it."""
    w, h = fronts.width[s], fronts.height[s]
    child = fronts.eldest[s]
    while child != ROOT:
        size = fronts.height[child]
        relative = fronts.relative[fronts.start[child] :]
        for column in range(size):
            target = np.intp(relative[column])
            if target < w:
                theirs = np.uintp(fronts.panel[s] + target * (w + h))
            else:
                theirs = np.uintp(fronts.update[s] + (target - w) * h - w)
            ours = np.uintp(fronts.update[child] + column * size)
            # Unsigned indices spare the test for negative ones in these, the innermost loops.
            if upwards:
                for row in range(np.uintp(column), np.uintp(size)):
                    values[theirs + relative[row]] += values[ours + row]
            else:
                for row in range(np.uintp(column), np.uintp(size)):
                    values[ours + row] = values[theirs + relative[row]]
        child = fronts.sibling[child]


@kernel
def factorise(
    fronts: Fronts, values: Floats, matrix: Floats, supernodes: Ints, spare: Floats
) -> float:
    """Eliminate these supernodes, children first. Return their part of the log det.

    That is NaN if a front is not positive definite.
    """
    log_det = 0.0
    for s in supernodes:
        front = front_of(fronts, values, s)
        _clear(values, front.A.start, front.w * front.A.across)
        _clear(values, front.C.start, front.h * front.h)
        for k in range(fronts.own[s], fronts.own[s + 1]):
            values[fronts.slot[k]] = matrix[fronts.entry[k]]
        exchange(fronts, values, s, YES)
        log_det += dense.invert(front.A, front.w, spare)
        dense.eliminate(front, spare)
    return log_det


@kernel
def invert(fronts: Fronts, values: Floats, matrix: Floats, supernodes: Ints, spare: Floats) -> None:
    """Replace these fronts, parents first, and the matrix by the same entries of the inverse K."""
    for s in supernodes[::-1]:
        front = front_of(fronts, values, s)
        mirror(front.C, front.h, front.h)
        dense.substitute(front, spare)
        exchange(fronts, values, s, NO)
        for k in range(fronts.own[s], fronts.own[s + 1]):
            matrix[fronts.entry[k]] = values[fronts.slot[k]]


@kernel
def _clear(values: Floats, start: int, count: int) -> None:
    for entry in range(np.uintp(start), np.uintp(start + count)):
        values[entry] = 0.0


@kernel
def ancestors(parent: Ints, marked: Mask) -> Ints:
    """Return the marked supernodes and all above them, in order."""
    for s in range(len(parent)):
        if marked[s] and parent[s] != ROOT:
            marked[parent[s]] = True
    return np.flatnonzero(marked)


@kernel
def solve(
    fronts: Fronts,
    values: Floats,
    sources: Ints,
    wanted: Ints,
    X: Floats,
    count: int,
    spare: Floats,
) -> None:
    """Overwrite X by ``K X`` on the ``wanted`` supernodes. X must be zero outside ``sources``.

    Both lists hold their own ancestors. Forwards ``X_I −= U X_J``, and backwards
    ``X_J = P X_J − Uᵀ X_I``. X has rows of ``count`` entries, so the products see its transpose.
    """
    T, width = Block(spare, 0, 1, count), np.uintp(count)
    for s in sources:
        P, U, _, w, h = front_of(fronts, values, s)
        own = Block(X, fronts.first[s] * count, 1, count)
        multiply(T, 0.0, 1.0, own, transposed(U), (count, h, w), NO)
        for row in range(np.uintp(h)):
            target = fronts.rows[fronts.start[s] + np.intp(row)] * width
            for k in range(width):
                X[target + k] -= spare[row * width + k]
        multiply(own, 0.0, 1.0, copy(own, T, count, w), P, (count, w, w), NO)
    for s in wanted[::-1]:
        _, U, _, w, h = front_of(fronts, values, s)
        for row in range(np.uintp(h)):
            source = fronts.rows[fronts.start[s] + np.intp(row)] * width
            for k in range(width):
                spare[row * width + k] = X[source + k]
        multiply(Block(X, fronts.first[s] * count, 1, count), 1.0, -1.0, T, U, (count, w, h), NO)
