"""A cheap, rough inverse of the Hessian, built from the graph's structure."""

import numpy as np

from nx_ddpg._solver.engines.base import node_sums, precision_diagonal
from nx_ddpg._solver.problem import Problem
from nx_ddpg._utils.arrays import Floats, Ints, elementwise

#: The coupling of pairs at a node is at least 1/d². Neighbours that move with it add to that.
NODE_COUPLING = 4.0
#: Leverage that a node's free pairs share out, so that a pair at zero can grow.
SPARE_LEVERAGE = 4.0
#: Bounds on what one step can say about a node's gain.
GAIN_RANGE = 0.2, 3.0


class Preconditioner:
    """The inverse of a model Hessian ``S⁻¹ + N κ Nᵀ`` on the free pairs.

    S is the inverse of the diagonal, damped where the leverage ``w R`` is small, since such pairs
    act together with many others. N sums over each node's pairs, and ``κ = NODE_COUPLING / d²``.
    The inverse is Woodbury's, with its inner matrix replaced by row sums, which keeps it positive.
    """

    def __init__(self, problem: Problem, weights: Floats, R: Floats, free: Ints) -> None:
        self._pairs, self._n = problem.pairs.take(free), problem.n
        w, R, c = weights[free], R[free], problem.costs[free]
        leverage = w * R + SPARE_LEVERAGE / self._at_pairs(self._at_nodes(np.ones(len(free))))
        self.scales = leverage / (R * np.maximum(c, R / 2))
        d = precision_diagonal(problem.pairs, weights, self._n)
        self._row_sums = d**2 / NODE_COUPLING + 2 * self._at_nodes(self.scales)
        self._stretch: Floats | float = 1.0

    def __call__(self, v: Floats) -> Floats:
        v = self._stretch * v
        v -= self._at_pairs(self._at_nodes(self.scales * v) / self._row_sums)
        return self._stretch * self.scales * v

    def quadratic_form(self, v: Floats) -> float:
        """Return ``v · self(v)``, in half the time."""
        v = self._stretch * v
        scaled = self.scales * v
        sums = self._at_nodes(scaled)
        return float(scaled @ v - sums / self._row_sums @ sums)

    def adapt(self, gains: Floats, s: Floats, y: Floats) -> None:
        """Update each node's gain in place from the last step, and stretch the model by the gains.

        Stiffness varies across the graph, so each node keeps a Barzilai-Borwein step of its own.
        """
        taken, predicted = self._at_nodes(s * s / self.scales), self._at_nodes(y * self(y))
        known = (taken > 0) & (predicted > 0)
        estimates = np.clip(np.sqrt(taken[known] / predicted[known]), *GAIN_RANGE)
        gains[known] = np.sqrt(gains[known] * estimates)
        roots = gains**0.25
        self._stretch = elementwise(lambda i, j: roots[i] * roots[j], *self._pairs)

    def _at_nodes(self, values: Floats) -> Floats:
        return node_sums(self._pairs, values, self._n)

    def _at_pairs(self, values: Floats) -> Floats:
        return elementwise(lambda i, j: values[i] + values[j], *self._pairs)
