"""The convex problem: minimise ``c·w − log det(I + L(w))`` subject to ``lower ≤ w ≤ upper``.

Its gradient is ``c − R``, and its Hessian's diagonal is ``R²``.
"""

from typing import NamedTuple, Self

import numpy as np

from nx_ddpg._solver.engines.base import node_sums, pair_resistances
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Pairs, dot, elementwise

#: R never exceeds 2, so a pair that costs this much, round-off allowed for, is never an edge.
PROHIBITIVE = 2 - 1e-12
#: The least weight α on a spanning forest that is to stay.
FOREST_WEIGHT = 0.3
#: A pair is likely to become an edge if its cost is within this factor of its R. See `promising`.
MARGIN = 1.04
#: One step takes at most this share of a weight, plus this leverage: R jumps if a bridge is cut.
LARGEST_CUT = 0.5, 0.02
#: Rounds and exponent of the starting point's updates. The plain exponent of 1 is needlessly slow.
START_ROUNDS = 4
START_EXPONENT = 1.4


class Candidates(NamedTuple):
    """Pairs that may become edges, with their costs ``c = 2φ / φ̄``."""

    n: int
    pairs: Pairs
    costs: Floats
    #: The least weight α of each pair.
    floors: Floats

    @classmethod
    def plain(cls, n: int, pairs: Pairs, costs: Floats) -> Self:
        return cls(n, pairs, costs, np.zeros(pairs.size))

    def joined(self, other: Self) -> tuple[Self, Ints]:
        """Return the union, where this side wins a shared pair, and its places in the two sides."""
        pairs = Pairs(*np.concatenate([self.pairs, other.pairs], axis=1))
        _, order = np.unique(pairs.keys(self.n), return_index=True)
        costs, floors = np.append(self.costs, other.costs), np.append(self.floors, other.floors)
        return type(self)(self.n, pairs, costs, floors).take(order), order

    def take(self, chosen: Ints | Mask) -> Self:
        return type(self)(self.n, self.pairs.take(chosen), self.costs[chosen], self.floors[chosen])

    def viable(self) -> Self:
        return self.take((self.costs < PROHIBITIVE) | (self.floors > 0))

    def problem(self, lam: float) -> "Problem":
        lower = np.where(self.costs == 0, 1, self.floors)  # Duplicates have full weight.
        return Problem(self.n, self.pairs, self.costs, lower / lam, 1 / lam)


class Problem(NamedTuple):
    n: int
    pairs: Pairs
    costs: Floats
    lower: Floats
    upper: float

    def take(self, chosen: Mask) -> Self:
        pairs = self.pairs.take(chosen)
        return self._replace(pairs=pairs, costs=self.costs[chosen], lower=self.lower[chosen])

    def clip(self, weights: Floats) -> Floats:
        return np.clip(weights, self.lower, self.upper)

    def objective(self, weights: Floats, log_det: float) -> float:
        return dot(self.costs, weights) - log_det

    def residual(self, weights: Floats, R: Floats) -> float:
        return residual(weights, R, self.costs, self.lower, self.upper)

    def total_residual(self, weights: Floats, R: Floats) -> float:
        """Return all feasible steps together, as a share of all weights, both in leverage."""
        steps = dot(R, elementwise(_feasible_steps, R, weights, self.costs, self.lower, self.upper))
        return steps / (max(steps, dot(R, weights)) or 1)

    def round_off(self, weights: Floats) -> float:
        """Return the relative error of R. The 1 in each ``1 + degree`` is rounded by this much."""
        return float(np.finfo(float).eps * node_sums(self.pairs, weights, self.n).max(initial=0))

    def spurious(self, weights: Floats, R: Floats, tol: float) -> Mask:
        """Mark the weights that belong at their lower bound, but are too small for the residual."""
        gap = 1 - R / self._positive_costs()
        above = weights - self.lower
        return (gap > tol) & (above > 0) & (above * R <= gap)

    def likely_edges(self, weights: Floats, R: Floats) -> int:
        """Count the pairs that would have weight after a Newton step of their own."""
        return int(np.count_nonzero((self.lower > 0) | (weights * R + 1 > self.costs / R)))

    def starting_point(self) -> Floats:
        """Roughly solve the problem as if each pair's neighbours were held fixed."""
        i, j = self.pairs
        shares = 1 / np.maximum(node_sums(self.pairs, np.ones(len(i)), self.n), 1)
        weights = self.clip((1 / self._positive_costs() - 1 / 2) * (shares[i] + shares[j]))
        for _ in range(START_ROUNDS):
            R = pair_resistances(self.pairs, weights, self.n)
            weights = self.clip(elementwise(_rescaled, weights, R, self._positive_costs()))
        return weights

    def _positive_costs(self) -> Floats:
        return np.maximum(self.costs, np.finfo(float).eps * min(1, 1 / self.upper))


def costs_of(dissimilarities: Floats, scale: float) -> Floats:
    """Return ``c = 2φ / φ̄``. An infinite φ gets the least cost that rules an edge out."""
    return np.where(np.isinf(dissimilarities), 2, 2 * dissimilarities / scale)


def promising(costs: Floats, R: Floats) -> Mask:
    """Mark the pairs that are edges or nearly so. `MARGIN` applies to ``1/R − 1/2``.

    That is the conductance which edges add. Where it is small, so are the changes of R.
    """
    return costs * (2 + (MARGIN - 1) * R) < 2 * MARGIN * R


def largest_cut(weights: Floats, R: Floats) -> Floats:
    return LARGEST_CUT[0] * weights + LARGEST_CUT[1] / R


def residual(
    weights: Floats | float, R: Floats, costs: Floats, lower: Floats | float, upper: float
) -> float:
    """Return the longest feasible step of one weight, relative to that weight's range."""
    return float(elementwise(_relative_steps, R, weights, costs, lower, upper).max(initial=0))


def _rescaled(weights: Floats, R: Floats, costs: Floats) -> Floats:
    return weights * (R / costs) ** START_EXPONENT


def _relative_steps(R: Floats, w: Floats, costs: Floats, lower: Floats, upper: float) -> Floats:
    return _feasible_steps(R, w, costs, lower, upper) * np.maximum(R, 1 / upper)


def _feasible_steps(R: Floats, w: Floats, costs: Floats, lower: Floats, upper: float) -> Floats:
    """Return how far each weight would move by a damped Newton step of its own."""
    step = (R - costs) / (np.maximum(R, costs) * R)
    return np.abs(np.minimum(np.maximum(step, lower - w), upper - w))
