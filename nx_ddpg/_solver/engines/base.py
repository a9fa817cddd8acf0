"""What the optimiser and the pricing ask of an engine."""

from typing import Protocol

import numpy as np

from nx_ddpg._utils.arrays import Floats, Ints, Pairs, elementwise


class PrecisionError(ValueError):
    """Round-off in ``I + L`` is too large for R to be known to the tolerance."""

    def __str__(self) -> str:
        return (
            "float64 cannot solve this problem to `tol`, because `lam` is tiny and some points "
            "are nearly identical; raise `lam` or `tol`, or lower `scale`"
        )


class Engine(Protocol):
    name: str
    #: ``log det(I + L)`` at the last weights, or NaN if the engine is not exact.
    log_det: float

    def resistances(self, weights: Floats) -> Floats:
        """Return ``R = K_ii + K_jj − 2 K_ij`` on the engine's pairs, where ``K = (I + L)⁻¹``."""


class Inverse(Protocol):
    """K, with its rows and columns in some order, and its columns cut into blocks."""

    order: Ints
    #: By node.
    diagonal: Floats
    blocks: list[slice]

    def entries(self, part: slice, rows: Ints, columns: Ints) -> Floats:
        """Return entries below the diagonal, whose columns all lie in one of the blocks."""


class PricingEngine(Engine, Protocol):
    def inverse(self, weights: Floats) -> Inverse:
        """Return K at these weights, which were the last to be evaluated."""


def node_sums(pairs: Pairs, values: Floats, n: int) -> Floats:
    """Return the sum of the values on each node's pairs."""
    return np.add(np.bincount(pairs.i, values, n), np.bincount(pairs.j, values, n), dtype=float)


def precision_diagonal(pairs: Pairs, weights: Floats, n: int) -> Floats:
    """Return the diagonal of ``I + L``."""
    return 1 + node_sums(pairs, weights, n)


def pair_resistances(pairs: Pairs, weights: Floats, n: int) -> Floats:
    """Return R given all other nodes: the pair's weight in parallel with its ends' in series."""
    degrees = node_sums(pairs, weights, n)

    def resistance(w: Floats, i: Ints, j: Ints) -> Floats:
        a, b = 1 + (degrees[i] - w), 1 + (degrees[j] - w)
        return 1 / (w + a * b / (a + b))

    return elementwise(resistance, weights, *pairs)


def resistances_from(between: Floats, diagonal: Floats, pairs: Pairs) -> Floats:
    """Return R from the entries of K on the pairs and on the diagonal."""
    return elementwise(lambda K, i, j: diagonal[i] + diagonal[j] - 2 * K, between, *pairs)
