"""Each metric by its formula, and a search by brute force."""

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel


def counts(n, d, seed=0):
    """Small integers: many ties, some identical rows and a row of zeros."""
    X = np.random.default_rng(seed).poisson(0.7, (n, d)).astype(float)
    X[3] = 0
    X[5] = X[9] = X[1]
    return X


def cosine(X):
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(cdist(X, X, "cosine"), nan=1)


def correlation(X):
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(cdist(X, X, "correlation"), nan=1)


def chi2(X):
    with np.errstate(invalid="ignore"):
        return np.array([np.nansum((x - X) ** 2 / (x + X), axis=1) for x in X])


def kernel_distances(K):
    return K.diagonal()[:, None] + K.diagonal() - 2 * K


SCIPY_ORACLES = [
    ("manhattan", None, lambda X: cdist(X, X, "cityblock")),
    ("jaccard", None, lambda X: cdist(X != 0, X != 0, "jaccard")),
    ("hamming", None, lambda X: cdist(X, X, "hamming")),
    ("correlation", None, correlation),
]
ORACLES = [
    ("sqeuclidean", None, lambda X: cdist(X, X, "sqeuclidean")),
    ("euclidean", None, lambda X: cdist(X, X)),
    ("minkowski", {"p": 1}, lambda X: cdist(X, X, "cityblock") ** 2),
    ("minkowski", {"p": 3}, lambda X: cdist(X, X, "minkowski", p=3) ** 2),
    ("gaussian", None, lambda X: 2 - 2 * np.exp(-((cdist(X, X) / pdist(X).mean()) ** 2) / 2)),
    ("cosine", None, cosine),
    ("chi2", None, chi2),
    *SCIPY_ORACLES,
    ("kernel", {"kernel": "poly"}, lambda X: kernel_distances(polynomial_kernel(X))),
    ("kernel", None, lambda X: kernel_distances(rbf_kernel(X))),
    ("kernel", {"gamma": 0.3}, lambda X: kernel_distances(rbf_kernel(X, gamma=0.3))),
    ("kernel", {"kernel": np.dot}, lambda X: cdist(X, X, "sqeuclidean")),
    (lambda x, y: np.abs(x - y).max(), None, lambda X: cdist(X, X, "chebyshev")),
]


def brute_force(table, k):
    table = np.round(table, 9)
    np.fill_diagonal(table, np.inf)
    return np.argsort(table, axis=1, kind="stable")[:, :k]
