"""Truncated PCA of dense or sparse features, by randomised subspace iteration (Halko et al.)."""

import math

import numpy as np
from scipy import linalg, sparse

from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg._utils.parallel import one_blas_thread

#: Directions beyond those wanted. The last ones of the subspace are the least accurate.
OVERSAMPLING = 12
#: The axes are fitted to at most this many rows, evenly spaced.
FITTED_ROWS = 50_000
#: From this share of stored entries, BLAS on a dense copy beats a sparse product.
DENSE_SHARE = 0.05


def dense_if_filled(X: Matrix) -> Matrix:
    """Return X in the form that is quicker to multiply."""
    return X.toarray() if sparse.issparse(X) and X.nnz > DENSE_SHARE * math.prod(X.shape) else X


def principal_axes(X: Matrix, count: int, passes: int = 2) -> Floats:
    """Return about the leading principal directions as orthonormal columns, in X's precision.

    X is never centred in a copy, so its mean must not dwarf its spread.
    """
    return subspace_iteration(X[:: math.ceil(X.shape[0] / FITTED_ROWS)], count, passes)


def subspace_iteration(X: Matrix, count: int, passes: int) -> Floats:
    """Return `principal_axes`, fitted to every row."""
    X = dense_if_filled(X)
    mean = X.mean(axis=0, dtype=np.float64).astype(X.dtype)
    width = min(count + OVERSAMPLING, *X.shape)
    axes = np.random.default_rng(0).standard_normal((X.shape[1], width), np.float32)
    scores = X @ axes - mean @ axes  # A start among the columns ignores the order of the rows.
    for step in range(passes + 1):
        image = X.T @ scores - np.outer(mean, scores.sum(axis=0))
        with one_blas_thread():
            if step < passes:  # LU keeps the columns apart, and is quicker than QR.
                axes = linalg.lu(image, permute_l=True, check_finite=False)[0]
            else:
                axes = linalg.qr(image, mode="economic", check_finite=False)[0]
        scores = X @ axes - mean @ axes
    with one_blas_thread():
        rotation = np.linalg.eigh(scores.T @ scores).eigenvectors[:, ::-1]
    return axes @ rotation[:, :count]
