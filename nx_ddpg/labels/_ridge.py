"""Kernel ridge regression on all the seeds, and without each fold of them.

A fit is nodes × (1 + folds) × classes. Its first set of predictions comes from all the seeds.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

from nx_ddpg._utils.arrays import Floats, Ints, Mask, row_blocks
from nx_ddpg._utils.parallel import one_blas_thread

#: The penalty, as a share of the seeds' variance under the kernel.
RIDGE = 0.7
#: Added to the landmarks' kernel, as a share of its diagonal, to cover the round-off of float32.
JITTER = 1e-4
#: A prediction this small is round-off, which would give away a held-out seed's own label.
ROUND_OFF = 1e-7
#: Steps of conjugate gradients. Later ones fit details that change hardly a label.
STEPS = 40

#: Multiplies a kernel between all nodes, whose diagonal is about 1, by some columns.
Operator = Callable[[Floats], Floats]


class Training(NamedTuple):
    seeds: Ints
    #: Seeds by classes, with a mean of zero.
    targets: Floats
    #: Seeds by sets: whether the seed's label is used.
    used: Mask


def kernel_ridge(K: Floats, landmarks: Ints, training: Training) -> Floats:
    """Fit the targets. K holds the kernel between all nodes and some seeds, the landmarks.

    Nyström's features ``Φ = K C⁻ᵀ``, with ``C Cᵀ`` the kernel among the landmarks, make it a linear
    regression. That is exact if every seed is a landmark. Woodbury's formula takes out a fold.
    """
    (seeds, targets, used), gram = training, K[landmarks].astype(float)
    size, identity = gram.diagonal().mean(), np.eye(len(gram))
    if size <= 0:
        return np.zeros((len(K), used.shape[1], targets.shape[1]), np.float32)
    whiten = _inverse_factor(gram + JITTER * size * identity)
    normal = RIDGE * max(size - gram.mean(), JITTER * size) * identity
    moments = np.zeros((len(gram), targets.shape[1]))
    for part in row_blocks(len(seeds), len(gram), len(gram)):
        features = K[seeds[part]] @ whiten
        normal += features.T @ features
        moments += features.T @ targets[part]
    inner = _inverse_factor(normal)
    both, fits = whiten @ inner, [inner.T @ moments]
    with one_blas_thread():
        for fold in ~used.T[1:]:
            Q = K[seeds[fold]] @ both
            errors = np.linalg.solve(np.eye(len(Q)) - Q @ Q.T, targets[fold] - Q @ fits[0])
            fits.append(fits[0] - Q.T @ errors)
    predicted = (K @ (both @ np.hstack(fits)).astype(K.dtype)).astype(np.float32, copy=False)
    predicted[np.abs(predicted) < ROUND_OFF] = 0
    return predicted.reshape(len(K), len(fits), -1)


def operator_ridge(times: Operator, n: int, training: Training) -> Floats:
    """Fit the targets by conjugate gradients. Unlike landmarks, that keeps every rare word."""
    seeds, targets, used = training
    wanted = (used[..., None] * targets[:, None]).astype(np.float32)

    def predict(coefficients: Floats) -> Floats:
        spread = np.zeros((n, wanted[0].size), np.float32)
        spread[seeds] = coefficients.reshape(len(seeds), -1)
        return times(spread).reshape(n, *wanted.shape[1:])

    def fitted(coefficients: Floats) -> Floats:
        return (used[..., None] * predict(coefficients)[seeds]).ravel() + RIDGE * coefficients

    system = LinearOperator((wanted.size,) * 2, fitted, dtype=np.float32)
    return predict(cg(system, wanted.ravel(), rtol=1e-2, maxiter=STEPS)[0])


@one_blas_thread()
def _inverse_factor(matrix: Floats) -> Floats:
    """Return B such that ``B Bᵀ`` is the inverse of this positive definite matrix."""
    return linalg.lapack.dtrtri(linalg.cholesky(matrix, check_finite=False))[0]
