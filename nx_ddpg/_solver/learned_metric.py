"""A metric that the DDPG learns from itself.

The graph says which points are neighbours, and a regularised LPP finds the directions in which
neighbours agree. With C the weighted mean of ``(zᵢ − zⱼ)(zᵢ − zⱼ)ᵀ`` over the edges and T the same
over all pairs, they solve ``T a = γ (C + τI) a``.
"""

import numpy as np
from scipy import linalg, sparse

from nx_ddpg._features.linear_map import LinearMap, fix_signs
from nx_ddpg._features.pca import principal_axes
from nx_ddpg._metrics.vectors import SquaredEuclidean, check_magnitude
from nx_ddpg._solver.learner import AUTO_NEIGHBORS, Learner
from nx_ddpg._solver.local_start import local_optimum
from nx_ddpg._solver.options import Options
from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg._utils.parallel import one_blas_thread

#: The principal components among which directions are sought, and the points that choose them.
DIMENSIONS, SAMPLE = 100, 3000
#: τ, as a share of the typical eigenvalue of C. It keeps faint directions from being blown up.
RIDGE = 0.3
#: A third round gains a tenth of a point of accuracy.
ROUNDS = 2
#: A column's range is at most twice what it is without this share of the values at each end.
OUTLIERS = 0.005


def learned_map(X: Matrix) -> LinearMap:
    check_magnitude(X)
    if (n := X.shape[0]) > SAMPLE:  # Sorting makes the sample independent of the rows' order.
        order = np.argsort(X @ np.random.default_rng(0).random(X.shape[1]), kind="stable")
        X = X[order[np.linspace(0, n - 1, SAMPLE).astype(int)]]
    mean, scale = X.mean(axis=0), np.ones(X.shape[1])
    if not sparse.issparse(X):  # Sparse columns are words, whose weights mean something.
        scale = 1 / _ranges(X)
        X = (X - mean) * scale
    wide = X.shape[1] > DIMENSIONS
    axes = principal_axes(X.astype(np.float32), DIMENSIONS) if wide else np.eye(X.shape[1])
    Z = X @ axes.astype(float)
    Z -= Z.mean(axis=0)
    directions: Floats
    gamma: Floats
    directions, gamma = np.eye(Z.shape[1]), np.ones(Z.shape[1])
    for _ in range(ROUNDS):
        directions, gamma = _agreeing(Z, Z @ directions) or (directions, gamma)
    return LinearMap(mean, fix_signs(scale[:, None] * (axes @ directions)).T, gamma, Z.shape[1])


def _ranges(X: Floats) -> Floats:
    """Unlike a standard deviation, a range does not blow up a column that is mostly constant."""
    X, cut = np.sort(X.T), int(np.ceil(OUTLIERS * len(X)))
    inner, whole = X[:, -1 - cut % X.shape[1]] - X[:, cut % X.shape[1]], X[:, -1] - X[:, 0]
    is_rare = X[:, len(X.T) // 10] == X[:, -1 - len(X.T) // 10]
    ranges = np.where(is_rare | (inner <= 0), whole, np.minimum(whole, 2 * inner))
    return np.where(ranges > 1e-12 * np.abs(X[:, [0, -1]]).max(axis=1), ranges, np.inf)


def _agreeing(Z: Floats, current: Floats) -> tuple[Floats, Floats] | None:
    """Return the directions of Z, and each one's ``1 / γ``, from the graph of the current points.

    The local engine's optimum serves as well here as the exact one. None if there is no edge.
    """
    learner = Learner.on_points(SquaredEuclidean(current), AUTO_NEIGHBORS, Options())
    problem = learner.solver.candidates.problem(learner.lam)
    if not problem.pairs.size:
        return None
    weights = local_optimum(problem, problem.starting_point())
    i, j = problem.pairs.take(weights > 0)
    steps = (Z[i] - Z[j]) * np.sqrt(weights[weights > 0, None] / (weights.sum() or 1))
    if not steps.any():
        return None
    with one_blas_thread():
        C = steps.T @ steps
        ridge = RIDGE * (C**2).sum() / np.trace(C) * np.eye(len(C))
        gamma, A = linalg.eigh(2 * Z.T @ Z / len(Z), C + ridge)
    # Where neighbours differ as much as any two points do, a direction is noise.
    kept = np.flatnonzero(gamma > ((C @ A) * A).sum(axis=0) + 1e-9)[::-1]
    return (A[:, kept], 1 / gamma[kept]) if len(kept) else None
