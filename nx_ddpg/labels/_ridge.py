"""Kernel ridge regression on the seeds, with its leave-one-out predictions in closed form."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from nx_ddpg._utils.arrays import Floats, Ints, row_blocks
from nx_ddpg._utils.parallel import one_blas_thread

#: The penalty, as a share of the seeds' variance under the kernel.
RIDGE = 0.5
#: Added to the landmarks' kernel, as a share of its diagonal, to cover the round-off of float32.
JITTER = 1e-4
#: A fitted value that is this close to the seed's own part of it differs by round-off alone.
ROUND_OFF = 1e-9


class Fit(NamedTuple):
    #: For every node, and for each seed without its own label: zeros if no other seed bears on it.
    predicted: Floats
    left_out: Floats


def kernel_ridge(K: Floats, landmarks: Ints, seeds: Ints, targets: Floats) -> Fit:
    """Fit the seeds' targets. K holds the kernel between all nodes and some seeds, the landmarks.

    Nyström's features ``Φ = K C⁻ᵀ``, with ``C Cᵀ`` the kernel among the landmarks, make it a linear
    regression. That is exact if every seed is a landmark.
    """
    gram = K[landmarks].astype(float)
    size = gram.diagonal().mean()
    if size <= 0:
        return Fit(np.zeros((len(K), targets.shape[1])), np.zeros_like(targets))
    identity = np.eye(len(gram))
    penalty = RIDGE * max(size - gram.mean(), JITTER * size)
    whiten = _inverse_factor(gram + JITTER * size * identity)
    parts = list(row_blocks(len(seeds), len(gram), len(gram)))
    normal, moments = penalty * identity, np.zeros((len(gram), targets.shape[1]))
    for part in parts:
        features = K[seeds[part]] @ whiten
        normal += features.T @ features
        moments += features.T @ targets[part]
    inner = _inverse_factor(normal)
    coefficients = whiten @ (inner @ (inner.T @ moments))
    predicted = (K @ coefficients.astype(K.dtype)).astype(float)
    both = whiten @ inner
    left_out = [_left_out(K[seeds[part]], coefficients, both, targets[part]) for part in parts]
    return Fit(predicted, np.concatenate(left_out))


def _left_out(rows: Floats, coefficients: Floats, factor: Floats, targets: Floats) -> Floats:
    """Return ``(ŷ − h y) / (1 − h)`` for the seeds with these rows of K, where h is the leverage.

    The subtraction's round-off is a multiple of y, so it would give away the seed's own label.
    """
    leverage = ((rows @ factor) ** 2).sum(axis=1, keepdims=True)
    fitted, own = rows @ coefficients, leverage * targets
    return np.where(np.isclose(fitted, own, ROUND_OFF, 0), 0, fitted - own) / (1 - leverage)


@one_blas_thread()
def _inverse_factor(matrix: Floats) -> Floats:
    """Return B such that ``B Bᵀ`` is the inverse of this positive definite matrix."""
    return linalg.lapack.dtrtri(linalg.cholesky(matrix, check_finite=False))[0]
