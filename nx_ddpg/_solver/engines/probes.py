"""One batch of probes, and what it says about R.

A probe solves ``(I + L) z = Bᵀ(√w ξ) + η`` for random signs ξ and η, so its covariance is K. All is
done for ``y = √d z``, where d is the diagonal of ``I + L`` and the matrix becomes ``I − S``.
"""

from typing import NamedTuple

import numpy as np

from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.checks import NotConverged
from nx_ddpg._utils.compiled import kernel
from nx_ddpg._utils.lanes import LANES, PREFETCH_DISTANCE, add_row, prefetch_row, zero_rows

#: Conjugate gradients stop when no node's residual has a larger mean square. Sources have 1.
CG_TOL = 1e-4
MOST_STEPS = 10_000


class Network(NamedTuple):
    """The weighted pairs, in the compact types that the kernels read."""

    pairs: Pairs
    weights: Floats
    #: The weights that the sources are drawn for.
    anchor: Floats
    #: ``1 / √d`` for each node.
    shrink: Floats
    #: The pairs of non-zero weight, and their entries of S.
    edges: Pairs
    entries: Floats


def conditional_variances(network: Network, seed: tuple[int, int]) -> Floats:
    """Return for each pair the mean square of ``E[z_i − z_j | all other nodes]`` over a batch."""
    n, rng = len(network.shrink), np.random.default_rng(seed)
    signs = rng.integers(0, 1 << LANES, network.pairs.size + n, np.uint16)
    sources = zero_rows(n)
    _draw_sources(network, signs, _sign_rows(), sources)
    Y, SY = _solve(network, sources), zero_rows(n)
    _add_product(*network.edges, network.entries, Y, SY, 1.0)
    variances = np.empty_like(network.weights)
    _conditional_means(network, Y, SY, variances)
    return variances


def _sign_rows() -> Floats:
    """Return rows whose sum, for a 16-bit word's low byte and 256 + its high byte, is its signs."""
    signs = 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) - 1
    return np.kron(np.eye(2), signs).astype(np.float32)


def _solve(network: Network, residual: Floats) -> Floats:
    """Solve ``(I − S) Y = residual`` by conjugate gradients, with the lanes as one long vector."""
    Y, direction, image = (zero_rows(len(residual)) for _ in range(3))
    size, ratio = _advance(Y, residual, direction, image, 0.0)[0], 0.0
    for _ in range(MOST_STEPS):
        _next_direction(direction.ravel(), image.ravel(), residual.ravel(), ratio)
        _add_product(*network.edges, network.entries, direction, image, -1.0)
        step = size / _dot(direction.ravel(), image.ravel())
        previous, (size, worst) = size, _advance(Y, residual, direction, image, step)
        if worst < CG_TOL * LANES:
            return Y
        if not np.isfinite(size):
            break
        ratio = size / previous
    raise NotConverged(
        "the sampled engine's probes did not converge; raise lam, or use solver='exact'"
    )


@kernel
def _draw_sources(network: Network, signs: Ints, sign_rows: Floats, sources: Floats) -> None:
    (tails, heads), shrink, m = network.pairs, network.shrink, len(network.weights)
    for e in range(m):
        prefetch_row(sources, heads[min(e + PREFETCH_DISTANCE, m - 1)])
        root, i, j = np.sqrt(network.anchor[e]), tails[e], heads[e]
        for half in (signs[e] & 255, 256 + (signs[e] >> 8)):
            add_row(sources, i, sign_rows, half, root * shrink[i])
            add_row(sources, j, sign_rows, half, -root * shrink[j])
    for i in range(len(shrink)):
        for half in (signs[m + i] & 255, 256 + (signs[m + i] >> 8)):
            add_row(sources, i, sign_rows, half, shrink[i])


@kernel
def _add_product(tails: Ints, heads: Ints, S: Floats, X: Floats, Y: Floats, sign: float) -> None:
    """``Y += sign S X``."""
    for e in range(len(S)):
        soon = heads[min(e + PREFETCH_DISTANCE, len(S) - 1)]
        prefetch_row(X, soon)
        prefetch_row(Y, soon)
        add_row(Y, tails[e], X, heads[e], sign * S[e])
        add_row(Y, heads[e], X, tails[e], sign * S[e])


@kernel
def _next_direction(direction: Floats, image: Floats, residual: Floats, ratio: float) -> None:
    for k in range(len(direction)):
        direction[k] = image[k] = residual[k] + np.float32(ratio) * direction[k]


@kernel
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@kernel
def _advance(
    Y: Floats, residual: Floats, direction: Floats, image: Floats, step: float
) -> tuple[float, float]:
    """Take a step. Return the residual's squared norm, and the largest of any row."""
    total = worst = 0.0
    for i in range(len(Y)):
        add_row(Y, i, direction, i, step)
        add_row(residual, i, image, i, -step)
        row = np.float32(0)
        for k in range(LANES):
            row += residual[i, k] * residual[i, k]
        total, worst = total + float(row), max(worst, float(row))
    return total, worst


@kernel
def _conditional_means(network: Network, Y: Floats, SY: Floats, variances: Floats) -> None:
    """Solve each pair's 2 x 2 block of ``I − S`` with all other nodes held fixed."""
    (tails, heads), shrink, m = network.pairs, network.shrink, len(variances)
    mean = np.empty((1, LANES), np.float32)
    for e in range(m):
        soon = heads[min(e + PREFETCH_DISTANCE, m - 1)]
        prefetch_row(Y, soon)
        prefetch_row(SY, soon)
        i, j = tails[e], heads[e]
        s = network.weights[e] * shrink[i] * shrink[j]
        determinant = max(1 - s * s, 1e-15)
        at_i = (shrink[i] - s * shrink[j]) / determinant
        at_j = (s * shrink[i] - shrink[j]) / determinant
        for k in range(LANES):
            mean[0, k] = 0
        add_row(mean, 0, SY, i, at_i)
        add_row(mean, 0, Y, j, -s * at_i)
        add_row(mean, 0, SY, j, at_j)
        add_row(mean, 0, Y, i, -s * at_j)
        total = np.float32(0)
        for k in range(LANES):
            total += mean[0, k] * mean[0, k]
        variances[e] = total / LANES
