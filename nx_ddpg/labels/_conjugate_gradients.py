"""Conjugate gradients for ``(I − L − U) u = b``, preconditioned by symmetric Gauss-Seidel.

L and U are the triangles of ``W / diagonal``. Eisenstat's trick makes the preconditioner free:

    (I − L)⁻¹ (I − L − U) (I − U)⁻¹ q = t + v,   with  t = (I − U)⁻¹ q  and  v = (I − L)⁻¹ (q − t)

so a step reads each edge once. Inner products are weighted by the diagonal, which makes the
operator symmetric.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import NotConverged
from nx_ddpg._utils.compiled import kernel

#: Columns solved together. Their sums stay in registers while a row of the matrix is read.
PANEL = 4
#: The residual allowed at a node, as a share of the solution there.
TOLERANCE = 1e-7
#: A column stops once its squared residual has shrunk by this, just before it would underflow.
EXHAUSTED = 1e-240


class Triangle(NamedTuple):
    """Compressed rows. The indices are unsigned, which spares numba a test on each of them."""

    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, W: sparse.csr_array, diagonal: Floats) -> Self:
        values = W.data / np.repeat(diagonal, np.diff(W.indptr))
        return cls(W.indptr.astype(np.uint64), W.indices.astype(np.uint32), values)


class System(NamedTuple):
    lower: Triangle
    upper: Triangle
    diagonal: Floats
    #: For each node, the least size of solution to measure its residual against.
    floors: Floats

    @classmethod
    def of(
        cls, lower: sparse.csr_array, upper: sparse.csr_array, diagonal: Floats, floors: Floats
    ) -> Self:
        finite = np.where(np.isinf(diagonal), 0, diagonal)
        return cls(Triangle.of(lower, diagonal), Triangle.of(upper, diagonal), finite, floors)


class _Vectors(NamedTuple):
    """The solution, the residual, the direction, and the two sweeps of the direction."""

    u: Floats
    r: Floats
    q: Floats
    t: Floats
    v: Floats


def solve_panel(system: System, sources: Floats) -> Floats:
    """Solve for up to `PANEL` columns."""
    n, width = sources.shape
    x = _Vectors(*(np.zeros((n, PANEL)) for _ in _Vectors._fields))
    np.divide(
        sources, system.diagonal[:, None], out=x.r[:, :width], where=system.diagonal[:, None] > 0
    )
    _substitute(system.lower, x.r, 0, n, 1)
    beta = np.zeros(PANEL)
    squares = np.einsum("i,ic,ic->c", system.diagonal, x.r, x.r)
    exhausted = EXHAUSTED * squares
    for _ in range(n):  # Without round-off, no more steps are ever needed.
        curvature = _apply(system, x, beta)
        live = squares > exhausted
        if not (curvature[live] > 0).all() or not np.isfinite(squares).all():
            break
        step = np.divide(squares, curvature, out=np.zeros(PANEL), where=live)
        previous, (squares, converged) = squares, _advance(system, x, step)
        if converged or not live.any():
            return x.u[:, :width]
        beta = np.divide(squares, previous, out=np.zeros(PANEL), where=live)
    raise NotConverged("conjugate gradients broke down")


@kernel
def _substitute(A: Triangle, x: Floats, first: int, stop: int, stride: int) -> None:
    """``x ← (I − A)⁻¹ x``, row by row from ``first``."""
    starts, columns, values = A
    for i in range(first, stop, stride):
        a, b, c, d = x[i, 0], x[i, 1], x[i, 2], x[i, 3]
        for entry in range(starts[i], starts[i + 1]):
            j, value = columns[entry], values[entry]
            a += value * x[j, 0]
            b += value * x[j, 1]
            c += value * x[j, 2]
            d += value * x[j, 3]
        x[i, 0], x[i, 1], x[i, 2], x[i, 3] = a, b, c, d


@kernel
def _apply(system: System, x: _Vectors, beta: Floats) -> Floats:
    """Turn the direction to ``q ← r + βq``, compute its t and v, and return ``⟨q, t + v⟩``."""
    _, r, q, t, v = x
    n, diagonal, curvature = len(q), system.diagonal, np.zeros(PANEL)
    for i in range(n):
        for c in range(PANEL):
            t[i, c] = q[i, c] = r[i, c] + beta[c] * q[i, c]
    _substitute(system.upper, t, n - 1, -1, -1)
    for i in range(n):
        for c in range(PANEL):
            v[i, c] = q[i, c] - t[i, c]
    _substitute(system.lower, v, 0, n, 1)
    for i in range(n):
        for c in range(PANEL):
            curvature[c] += diagonal[i] * q[i, c] * (t[i, c] + v[i, c])
    return curvature


@kernel
def _advance(system: System, x: _Vectors, step: Floats) -> tuple[Floats, bool]:
    """Move u along t and r along ``t + v``. Return ``⟨r, r⟩``, and whether u has converged."""
    u, r, _, t, v = x
    squares, converged = np.zeros(PANEL), True
    for i in range(len(u)):
        total = residual = 0.0
        for c in range(PANEL):
            u[i, c] += step[c] * t[i, c]
            r[i, c] -= step[c] * (t[i, c] + v[i, c])
            squares[c] += system.diagonal[i] * r[i, c] ** 2
            total += u[i, c]
            residual += abs(r[i, c])
        converged &= residual <= TOLERANCE * max(total, system.floors[i])
    return squares, converged
