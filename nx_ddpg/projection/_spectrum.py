"""The lowest eigenpairs of a graph Laplacian, in time about linear in its edges."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import lobpcg

from nx_ddpg._utils.arrays import Floats, Ints

#: Up to this many nodes LAPACK is quicker than iterating.
DENSE_NODES = 600
#: LOBPCG needs this many nodes for each vector in its block.
NODES_PER_VECTOR = 6
#: Vectors beyond those wanted, which keep a close next eigenvalue from slowing the last one.
GUARD_VECTORS = 2
#: An eigenpair has converged when its residual is this share of its eigenvalue, or is round-off.
TOLERANCE, ROUND_OFF = 1e-4, 1e-13
#: An edge below this share of the median weight is dropped: it makes LOBPCG singular.
NEGLIGIBLE = 1e-10
#: Steps between checks of the wanted vectors, and the checks after which to give up.
STEPS, ROUNDS = 15, 100
#: Steps of inverse iteration that give LOBPCG its start.
FIRST_CYCLES = 2
#: Multigrid: nodes of the coarsest level, and the damping of its Jacobi sweeps.
COARSEST_NODES, DAMPING = 300, 0.7
#: A level gets a W-cycle if it has this many times fewer entries than the last level that did.
W_CYCLE_RATIO = 3


class Eigenpairs(NamedTuple):
    values: Floats
    vectors: Floats
    converged: bool = True


def lowest_eigenpairs(W: sparse.csr_array, count: int) -> Eigenpairs:
    """Return the lowest eigenpairs of W's Laplacian that are orthogonal to the constant vector."""
    n = W.shape[0]
    if W.nnz:
        W = W * (NEGLIGIBLE * np.median(W.data) < W)
    components, component = connected_components(W, directed=False)
    contrasts = _contrasts(component, min(count, components - 1))
    count -= contrasts.shape[1]
    if not count:
        return Eigenpairs(np.zeros(contrasts.shape[1]), contrasts)
    unit = W.sum(axis=1).max()
    laplacian = _laplacian(W / unit)
    null = np.column_stack([np.full(n, n**-0.5), contrasts])
    if n <= max(DENSE_NODES, NODES_PER_VECTOR * (count + GUARD_VECTORS + components)):
        deflated = laplacian.toarray() + 3 * null @ null.T  # All other eigenvalues are below 3.
        found = Eigenpairs(*linalg.eigh(deflated, subset_by_index=(0, count - 1)))
    else:
        order = reverse_cuthill_mckee(laplacian, symmetric_mode=True)  # Fewer cache misses.
        found = _iterate(laplacian[order][:, order], null[order], count)
        found = found._replace(vectors=found.vectors[np.argsort(order)])
    values = np.concatenate([np.zeros(components - 1), unit * np.maximum(found.values, 0)])
    return Eigenpairs(values, np.column_stack([contrasts, found.vectors]), found.converged)


def _contrasts(component: Ints, count: int) -> Floats:
    """Return orthonormal null vectors that contrast each component with the smaller ones."""
    sizes = np.bincount(component)
    place = np.argsort(np.argsort(-sizes, kind="stable"))[component, None]
    own, later = place == np.arange(count), place > np.arange(count)
    vectors = own / own.sum(axis=0) - later / later.sum(axis=0)
    return vectors / np.linalg.norm(vectors, axis=0)


def _laplacian(W: sparse.csr_array) -> sparse.csr_array:
    W = W - sparse.diags_array(W.diagonal())
    return sparse.csr_array(sparse.diags_array(W.sum(axis=1)) - W)


def _iterate(laplacian: sparse.csr_array, null: Floats, count: int) -> Eigenpairs:
    rng = np.random.default_rng(0)
    cycle = _Multigrid(laplacian, laplacian.nnz, rng)
    vectors = rng.standard_normal((len(null), count + GUARD_VECTORS))
    # From a random start, a weakly attached subgraph makes LOBPCG's directions parallel.
    for _ in range(FIRST_CYCLES):
        vectors = np.linalg.qr(cycle(vectors - null @ (null.T @ vectors)))[0]
    for _ in range(ROUNDS):
        with warnings.catch_warnings(action="ignore"):  # It warns of stopping after STEPS.
            values, vectors = lobpcg(
                laplacian, vectors, M=cycle, Y=null, tol=ROUND_OFF, maxiter=STEPS, largest=False
            )
        wanted = Eigenpairs(values[:count], vectors[:, :count])
        residuals = laplacian @ wanted.vectors - wanted.vectors * wanted.values
        if (np.linalg.norm(residuals, axis=0) <= TOLERANCE * wanted.values + 10 * ROUND_OFF).all():
            return wanted
    return wanted._replace(converged=False)


class _Multigrid:
    """A preconditioner for a Laplacian: aggregation multigrid with Jacobi smoothing."""

    def __init__(self, laplacian: sparse.csr_array, budget: int, rng: np.random.Generator) -> None:
        self.laplacian = laplacian
        self.inverse = None
        if laplacian.shape[0] <= COARSEST_NODES:
            self.inverse = linalg.pinvh(laplacian.toarray(), atol=ROUND_OFF)
            return
        self.step = DAMPING / (laplacian.diagonal()[:, None] + ROUND_OFF)
        self.restriction = _aggregate(laplacian, rng)
        coarse = _laplacian(-(self.restriction @ laplacian @ self.restriction.T))
        self.w_cycle = W_CYCLE_RATIO * coarse.nnz < budget
        self.coarse = _Multigrid(coarse, coarse.nnz if self.w_cycle else budget, rng)

    def __call__(self, b: Floats) -> Floats:
        if self.inverse is not None:
            return self.inverse @ b
        b = np.ascontiguousarray(b)
        x = self.step * b
        residual = self.restriction @ (b - self.laplacian @ x)
        correction = self.coarse(residual)
        if self.w_cycle:
            correction += self.coarse(residual - self.coarse.laplacian @ correction)
        x += self.restriction.T @ correction
        x += self.step * (b - self.laplacian @ x)
        return x


def _aggregate(laplacian: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    """Group each node with its strongest neighbour, which at least halves the nodes."""
    n = laplacian.shape[0]
    entries = laplacian.tocoo()
    i, j = entries.coords
    # Symmetric jitter breaks ties without forming long chains.
    jitter, roots = rng.random(n), np.sqrt(laplacian.diagonal())
    strength = -entries.data / (roots[i] * roots[j]) * (1 + (jitter[i] + jitter[j]) % 1)
    linked = np.flatnonzero(np.diff(laplacian.indptr))
    strongest = np.zeros(n)
    strongest[linked] = np.maximum.reduceat(strength, laplacian.indptr[linked])
    chosen = strength == strongest[i]
    joins = sparse.coo_array((np.ones(chosen.sum()), (i[chosen], j[chosen])), shape=(n, n))
    _, group = connected_components(joins, directed=False)
    groups, group = np.unique(group[linked], return_inverse=True)
    return sparse.csr_array((np.ones(len(linked)), (group, linked)), shape=(len(groups), n))
