"""What the optimiser and the pricing ask of an engine."""

from typing import NamedTuple, Protocol

import numpy as np

from nx_ddpg.arrays import Floats, Ints, Pairs

#: Share of a node's degree added to its diagonal. It keeps ``I + L`` positive definite when weights
#: are so large that the identity is rounded away, and is far too small to matter otherwise.
GROUNDING = 1e-13


class Engine(Protocol):
    name: str

    def resistances(self, weights: Floats) -> Floats:
        """Return ``R = K_ii + K_jj − 2 K_ij`` on the engine's pairs, where ``K = (I + L)⁻¹``."""


class Inverse(Protocol):
    """All of K, a block at a time. The blocks cover every unordered pair."""

    diagonal: Floats
    blocks: list[slice]
    seconds: float

    def block(self, part: slice) -> "InverseBlock": ...


class InverseBlock(NamedTuple):
    rows: Ints
    columns: Ints
    values: Floats


class ExactEngine(Engine, Protocol):
    #: ``log det(I + L)`` at the last weights.
    log_det: float


class PricingEngine(ExactEngine, Protocol):
    def inverse(self, weights: Floats) -> Inverse:
        """Return K at these weights, which were the last to be evaluated."""


def node_sums(pairs: Pairs, values: Floats, n: int) -> Floats:
    """Return the sum of the values on each node's pairs."""
    return np.bincount(pairs.i, values, n) + np.bincount(pairs.j, values, n)


def precision_diagonal(pairs: Pairs, weights: Floats, n: int) -> Floats:
    """Return the diagonal of ``I + L``."""
    return 1 + node_sums(pairs, weights, n) * (1 + GROUNDING)


def end_precisions(pairs: Pairs, weights: Floats, n: int) -> tuple[Floats, Floats]:
    """Return the diagonal of ``I + L`` at each end of each pair, less the pair's own weight."""
    degrees = node_sums(pairs, weights, n)
    return 1 + (degrees[pairs.i] - weights), 1 + (degrees[pairs.j] - weights)


def pair_resistances(weights: Floats, a: Floats, b: Floats) -> Floats:
    """Return R given all other nodes: the pair's weight in parallel with a and b in series."""
    return 1 / (weights + a * b / (a + b))
