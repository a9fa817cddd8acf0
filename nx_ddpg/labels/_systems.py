"""The linear system behind every propagation rule: ``(diagonal − W) u = b``.

The diagonal is at least the degree, so ``u`` sums the sources that a damped random walk meets.
It falls exponentially with the distance from them, so convergence is judged node by node.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from nx_ddpg._utils.arrays import NEVER_COMPILED, Floats, Ints, Matrix
from nx_ddpg._utils.checks import NotConverged
from nx_ddpg._utils.parallel import parallel_map

#: A band this narrow is factorised. It belongs to a long, thin graph, where iteration is slow.
NARROW_BAND = 128
#: The diagonal is kept this share above the degree, so that round-off cannot make it singular.
SHIFT = 1e-13
#: Where the shift moves the solution by more than this share, iterative refinement undoes it.
NEGLIGIBLE = 1e-9
#: Each step gains a factor of 50 or more on a path of a million nodes.
REFINEMENTS = 2
#: Weights are raised to this share of the largest, so that their products stay within float64.
LEAST_WEIGHT = 1e-100

#: Returns the solution for some right-hand sides.
Solver = Callable[[Floats], Floats]


class Region(NamedTuple):
    """The components of a graph that hold a seed, in breadth-first order.

    That order keeps neighbours close in memory, and the band of a thin graph narrow.
    """

    #: Positions in the whole graph.
    nodes: Ints
    #: Numbers from 0, ascending.
    component: Ints
    lower: sparse.csr_array
    upper: sparse.csr_array
    loops: Floats
    degree: Floats
    band: int
    #: The largest weight, by which all are divided.
    unit: float

    @classmethod
    def around(cls, W: sparse.csr_array, seeds: Ints) -> Self:
        if not W.data.all():
            W = W.copy()
            W.eliminate_zeros()
        component = csgraph.connected_components(W, connection="strong")[1]
        nodes = breadth_first(W, seeds[np.unique(component[seeds], return_index=True)[1]])
        nodes = nodes[np.argsort(component[nodes], kind="stable")]
        n = len(nodes)
        position = np.empty(W.shape[0], W.indices.dtype)
        position[nodes] = np.arange(n)
        rows = W[nodes]
        unit = float(rows.data.max(initial=0)) or 1.0
        weights = np.maximum(rows.data / unit, LEAST_WEIGHT, dtype=np.float64)
        ordered = sparse.csr_array((weights, position[rows.indices], rows.indptr), (n, n))
        ahead = ordered.indices - np.repeat(position[nodes], np.diff(rows.indptr))
        return cls(
            nodes,
            np.cumsum(np.diff(component[nodes], prepend=-1) != 0) - 1,
            _entries(ordered, np.flatnonzero(ahead < 0)),
            _entries(ordered, np.flatnonzero(ahead > 0)),
            ordered.diagonal(),
            ordered @ np.ones(n),
            int(ahead.max(initial=0)),
            unit,
        )

    @property
    def size(self) -> int:
        return len(self.nodes)

    def neighbor_sums(self, values: Matrix) -> Matrix:
        """Return the weighted sum of each node's neighbours' values."""
        return self.lower @ values + self.upper @ values


def solve(region: Region, diagonal: Floats, sources: Floats, floor: float | None) -> Floats:
    """Return u for each column of sources. A node of infinite diagonal is held at 0.

    The residual at each node ends small beside ``floor``. With None, the sources must be
    non-negative, and it ends small beside the node's own sum of u, however tiny that is.
    """
    shift = np.maximum(region.degree * (1 + SHIFT) - diagonal, 0)
    shifted = diagonal + shift - region.loops
    shifted[shifted == 0] = 1

    def refined(solver: Solver) -> Floats:
        u = solver(sources)
        moved = np.einsum("i,ic,ic->", shift, u, u) if shift.any() else 0
        if moved > NEGLIGIBLE * np.vdot(u, sources):  # The shift beside a Rayleigh quotient.
            exact = np.where(np.isinf(diagonal), 0, diagonal - region.loops)[:, None]
            for _ in range(REFINEMENTS):
                u += solver(sources + region.neighbor_sums(u) - exact * u)
        return u

    if region.size <= NEVER_COMPILED or region.band <= NARROW_BAND:
        return refined(_banded_cholesky(region, shifted))
    with suppress(NotConverged):  # As when the weights span dozens of orders of magnitude.
        return refined(_conjugate_gradients(region, shifted, floor))
    return refined(_sparse_lu(region, shifted))


def _conjugate_gradients(region: Region, diagonal: Floats, floor: float | None) -> Solver:
    from nx_ddpg.labels._conjugate_gradients import PANEL, System, solve_panel

    floors = np.full(region.size, floor or 0.0)
    system = System.of(region.lower, region.upper, diagonal, floors)

    def solver(b: Floats) -> Floats:
        solved = []
        if floor is None and not floors.any():  # The first panel finds each node's sum of u.
            if b.shape[1] <= PANEL:
                u = solve_panel(system, b)
                floors[:] = u.sum(axis=1)
                return u
            u = solve_panel(system, np.column_stack([b[:, : PANEL - 1], b.sum(axis=1)]))
            floors[:], solved, b = u[:, -1], [u[:, :-1]], b[:, PANEL - 1 :]
        panels = [b[:, first : first + PANEL] for first in range(0, b.shape[1], PANEL)]
        return np.hstack(solved + parallel_map(solve_panel, system, panels))

    return solver


def _banded_cholesky(region: Region, diagonal: Floats) -> Solver:
    scale, edges = _unit_diagonal(region, diagonal)
    band = np.zeros((region.band + 1, region.size), order="F")
    band[0] = 1
    band[edges.row - edges.col, edges.col] = -edges.data
    factor = linalg.cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
    return lambda b: scale * linalg.cho_solve_banded((factor, True), scale * b)


def _sparse_lu(region: Region, diagonal: Floats) -> Solver:
    scale, edges = _unit_diagonal(region, diagonal)
    matrix = sparse.csc_array(sparse.eye_array(region.size) - edges - edges.T)
    factor = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return lambda b: scale * factor.solve(scale * b)


def _unit_diagonal(region: Region, diagonal: Floats) -> tuple[Floats, sparse.coo_array]:
    """Return the column that scales the matrix to a diagonal of 1, and the scaled lower weights."""
    scale, edges = diagonal**-0.5, region.lower.tocoo(copy=True)
    edges.data *= scale[edges.row] * scale[edges.col]
    return scale[:, None], edges


def breadth_first(W: sparse.csr_array, roots: Ints) -> Ints:
    """Search from all the roots at once, through one more node that points to each."""
    n = W.shape[0]
    indices = np.concatenate([W.indices, roots], dtype=W.indices.dtype)
    indptr = np.concatenate([W.indptr, [len(indices)]], dtype=W.indptr.dtype)
    rooted = sparse.csr_array((np.ones(len(indices)), indices, indptr), (n + 1, n + 1))
    return csgraph.breadth_first_order(rooted, n, return_predecessors=False)[1:]


def _entries(W: sparse.csr_array, kept: Ints) -> sparse.csr_array:
    indptr = np.searchsorted(kept, W.indptr).astype(W.indptr.dtype)
    return sparse.csr_array((W.data[kept], W.indices[kept], indptr), W.shape)
