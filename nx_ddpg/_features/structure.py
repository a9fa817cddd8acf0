"""What the links alone show: their communities or geometry, as far as chance would not give it."""

import math

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from nx_ddpg._features.agreement import SIGNIFICANT
from nx_ddpg._features.smoothing import diffuse
from nx_ddpg._features.words import unit_rows
from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.parallel import one_blas_thread

#: The directions that are sought. More communities than that still fall apart in them.
DIRECTIONS = 24
#: Steps of subspace iteration, in rounds that float32 can follow.
ROUNDS, STEPS = 3, 10
#: Between these multiples of what noise would explain, features come to explain a direction.
EXPLAINED = 1.0, 1.5
#: The links' coordinates come to count as features miss between these shares of them, and as they
#: account for between these shares of the rest. Real networks' own features stay below the latter.
MISSED, ACCOUNTED = (0.2, 0.5), (0.45, 0.6)


def structural_order(A: sparse.csr_array, *ties: Floats) -> Ints:
    """Sort the nodes by their place among the links, so that samples ignore the given order."""
    degree = A.sum(axis=1)
    keys = [degree, around := A @ degree, A @ around, *ties]
    return np.lexsort(np.array(keys[::-1], np.float32))


def link_coordinates(A: sparse.csr_array) -> Floats:
    """Return eigenvectors of the normalised adjacency matrix, beyond the first.

    Each has a length from 0 to 1: how surely its eigenvalue exceeds the second of the same links
    with their ends shuffled, which keeps the degrees.
    """
    n, degree = A.shape[0], np.sort(np.diff(A.indptr))
    if np.count_nonzero(degree) < 5:
        return np.zeros((n, 0))
    rng = np.random.default_rng(0)
    ends = rng.permutation(np.repeat(np.arange(n), degree)).reshape(2, -1)
    shuffled = _normalised(Pairs(*ends).matrix(np.sort(A.data)[::2], n))
    chance = eigsh(shuffled, 2, which="LA", v0=rng.standard_normal(n), tol=1e-2)[0].min()

    S, V = _normalised(A), np.empty((n, min(DIRECTIONS + 1, n)), np.float32)
    V[structural_order(A)] = rng.standard_normal(V.shape)
    step = (S + max(chance, 0.1) * sparse.eye_array(n)).astype(np.float32)
    for _ in range(ROUNDS):
        V = diffuse(step, V, STEPS)
        with one_blas_thread():
            V = linalg.qr(V, mode="economic", check_finite=False)[0]
    values, rotation = np.linalg.eigh(V.T @ (S @ V))
    error = 0.003 + 0.3 / math.sqrt(A.nnz)  # About the gain's spread on random graphs.
    sure = np.interp((values[:-1] - chance) / error, SIGNIFICANT, (0, 1))
    return (V @ rotation[:, :-1] * sure)[:, sure > 0]


def finer_share(A: sparse.csr_array, V: Floats, Z: Floats) -> float:
    """Return how far the links' coordinates V show all that the features Z do, and more.

    That takes two things. The features miss some of V, being no closer to it than noise, whose
    ``Vᵀ Z Zᵀ V`` has eigenvalues up to the Marchenko-Pastur edge. And V accounts both for the links
    and for what linked nodes' features share, or else it is some other structure than theirs.
    """
    covariance, overlap, size = Z.T @ Z, Z.T @ V, float((V**2).sum())
    if not (size and covariance.any()):
        return 0.0
    dimension = np.trace(covariance) ** 2 / (covariance**2).sum()
    edge = (1 + math.sqrt(V.shape[1] / dimension)) ** 2 * np.trace(covariance) / len(Z)
    explained = np.interp(np.linalg.eigvalsh(overlap.T @ overlap) / edge, EXPLAINED, (0, 1)).sum()
    if not (missed := np.interp((size - explained) / max(size, 1), MISSED, (0, 1))):
        return 0.0
    S, U = _normalised(A), unit_rows(V)
    within = (overlap**2).sum(axis=0) @ (V * (S @ V)).sum(axis=0)
    of_features = min(within / max((Z * (S @ Z)).sum(), 1e-12), 1)
    of_links = (U * (A @ U)).sum() / A.sum()
    return float(missed * np.interp(of_features * of_links, ACCOUNTED, (0, 1)))


def _normalised(A: sparse.csr_array) -> sparse.csr_array:
    degree = A.sum(axis=1)
    scale = sparse.diags_array((degree + degree.mean()) ** -0.5)  # Damps the small components.
    return scale @ A @ scale
