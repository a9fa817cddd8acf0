"""The linear system behind every propagation rule: ``(diag(mass) − W) u = b``.

The mass is at least the degree, so ``u`` sums the sources that a leaky random walk meets. It falls
exponentially with the distance from them, which is why accuracy is judged node by node.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph

from nx_ddpg.arrays import NEVER_COMPILED, Floats, Ints, Matrix
from nx_ddpg.parallel import spread

#: A band this narrow is factorised. It belongs to a long, thin graph, where iteration is slow.
NARROW_BAND = 128
#: Every node leaks this share of its degree, so that round-off never makes the system singular.
LEAST_LEAK = 1e-13
#: Weights are raised to this share of the largest, so that their products stay within float64.
LEAST_WEIGHT = 1e-100
#: Rough seconds that an iterative solve spends on each edge, for one panel of columns.
EDGE_SECONDS = 2e-7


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
        nodes = _breadth_first(W, seeds[np.unique(component[seeds], return_index=True)[1]])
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

    def gather(self, values: Matrix, rows: Ints | None = None) -> Matrix:
        """Return the weighted sum of the neighbours' values, for these rows or all."""
        if rows is None:
            return self.lower @ values + self.upper @ values
        return (self.lower[rows] + self.upper[rows]) @ values


def solve(region: Region, mass: Floats, sources: sparse.sparray, floor: float | None) -> Floats:
    """Return u for each column of sources. A node of infinite mass is held at 0.

    The residual at each node ends small beside ``floor``. With None, the sources must be
    non-negative, and it ends small beside the node's own sum of u, however tiny that is.
    """
    mass = mass * (1 + LEAST_LEAK) - region.loops
    mass[mass == 0] = 1
    if region.size <= NEVER_COMPILED or region.band <= NARROW_BAND:
        return _solve_banded(region, mass, sources.toarray())

    from nx_ddpg.diffusion.gradients import PANEL, Walk, solve_panel

    floors = np.full(region.size, floor or 0.0)
    walk = Walk.of(region.lower, region.upper, mass, floors)
    starts = sparse.csc_array(sources, copy=True)
    starts.data /= mass[starts.indices]
    width = starts.shape[1]
    if floor is None and width > PANEL:
        floors[:] = solve_panel(walk, sparse.csc_array(starts.sum(axis=1)[:, None]))[:, 0]
    panels = [starts[:, first : first + PANEL] for first in range(0, width, PANEL)]
    seconds = EDGE_SECONDS * region.lower.nnz * len(panels)
    return np.hstack(spread(solve_panel, walk, panels, seconds))


def _solve_banded(region: Region, mass: Floats, sources: Floats) -> Floats:
    scale = mass**-0.5
    edges = region.lower.tocoo()
    band = np.zeros((region.band + 1, region.size), order="F")
    band[0] = 1
    band[edges.row - edges.col, edges.col] = -edges.data * scale[edges.row] * scale[edges.col]
    factor = linalg.cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
    return scale[:, None] * linalg.cho_solve_banded((factor, True), scale[:, None] * sources)


def _breadth_first(W: sparse.csr_array, roots: Ints) -> Ints:
    """Search from all the roots at once, through one more node that points to each."""
    n = W.shape[0]
    indices = np.concatenate([W.indices, roots], dtype=W.indices.dtype)
    indptr = np.concatenate([W.indptr, [len(indices)]], dtype=W.indptr.dtype)
    rooted = sparse.csr_array((np.ones(len(indices)), indices, indptr), (n + 1, n + 1))
    return csgraph.breadth_first_order(rooted, n, return_predecessors=False)[1:]


def _entries(W: sparse.csr_array, kept: Ints) -> sparse.csr_array:
    indptr = np.searchsorted(kept, W.indptr).astype(W.indptr.dtype)
    return sparse.csr_array((W.data[kept], W.indices[kept], indptr), W.shape)
