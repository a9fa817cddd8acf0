"""Projected L-BFGS, preconditioned by the graph's structure. It needs gradients only."""

from collections import deque
from typing import NamedTuple

import numpy as np

from nx_ddpg.arrays import Floats, Ints
from nx_ddpg.parallel import one_blas_thread
from nx_ddpg.solver.engines.base import Engine, node_sums, precision_diagonal
from nx_ddpg.solver.monitor import Monitor
from nx_ddpg.solver.problem import Problem

#: Steps remembered. The free set and the curvature both drift, so older ones mislead.
MEMORY = 4
#: A remembered step needs this cosine with its change of gradient, on the free pairs.
LEAST_CURVATURE = 1e-3
#: A step is accepted if the slope at its end is below this share of the descent at its start.
#: By the trapezoid rule, the objective has then fallen.
END_SLOPE = 0.9
#: The least and the greatest factor that shortens a refused step.
BACKTRACK = 0.2, 0.6
#: The coupling of pairs at a node is at least 1/d². Neighbours that move with it add to that.
NODE_COUPLING = 4.0
#: Leverage that a node's free pairs share out, so that a pair at zero can grow.
SPARE_LEVERAGE = 4.0


class Point(NamedTuple):
    weights: Floats
    resistances: Floats
    residual: float


class Step(NamedTuple):
    """A change of the weights, and the change of the gradient that came with it."""

    s: Floats
    y: Floats


def minimise(
    problem: Problem, engine: Engine, start: Floats, tol: float, monitor: Monitor
) -> Point:
    """Return a point whose residual is within ``tol``. It is the last that the engine saw."""

    def evaluate(weights: Floats) -> Point:
        monitor.count()
        R = engine.resistances(weights)
        return Point(weights, R, problem.residual(weights, R))

    point = evaluate(problem.clip(start))
    history: deque[Step] = deque(maxlen=MEMORY)
    while not point.residual <= tol:
        monitor.reached(point.residual)
        gradient = problem.costs - point.resistances
        with one_blas_thread:
            direction = _direction(problem, point, gradient, history)
        while True:
            weights = problem.clip(point.weights + direction)
            s = weights - point.weights
            descent = -_dot(gradient, s)
            if descent <= 0 and s.any():  # The projection has turned the step uphill.
                direction *= BACKTRACK[0]
                continue
            trial = evaluate(weights)
            y = point.resistances - trial.resistances
            curvature = _dot(s, y)
            if curvature <= (1 + END_SLOPE) * descent or trial.residual <= tol:
                break
            direction *= np.clip(descent / curvature, *BACKTRACK)
        history.append(Step(s, y))
        point = trial
    monitor.reached(point.residual)
    return point


def _dot(a: Floats, b: Floats) -> float:
    return float(np.einsum("i,i", a, b))  # Unlike BLAS, it wakes no threads.


def _direction(problem: Problem, point: Point, gradient: Floats, history: deque[Step]) -> Floats:
    """Return the quasi-Newton step on the pairs that no bound holds: the two-loop recursion."""
    w = point.weights
    free = np.flatnonzero(
        (gradient > 0) & (w > problem.lower) | (gradient < 0) & (w < problem.upper)
    )
    precondition = Preconditioner(problem, point, free)
    scales = precondition.scales

    v, used = gradient[free], []
    for step in reversed(history):
        s, y = step.s[free], step.y[free]
        curvature = s @ y
        if curvature > LEAST_CURVATURE * np.sqrt((s / scales @ s) * (y * scales @ y)):
            share = s @ v / curvature
            v -= share * y
            used.append((s, y, curvature, share))
    v = precondition(v)
    if used:
        _, y, curvature, _ = used[0]
        v *= curvature / (y @ precondition(y))
    for s, y, curvature, share in reversed(used):
        v += (share - y @ v / curvature) * s

    direction = np.zeros_like(w)
    direction[free] = -v
    return direction


class Preconditioner:
    """A rough inverse of the Hessian on the free pairs, modelled as ``S⁻¹ + N κ Nᵀ``.

    S is the inverse diagonal, damped where the leverage ``w R`` is small, since such pairs act
    together with many others. N sums over each node's pairs, and ``κ = NODE_COUPLING / d²``. The
    inverse is Woodbury's, with its inner matrix replaced by the row sums, which keeps it positive.
    """

    def __init__(self, problem: Problem, point: Point, free: Ints) -> None:
        self.pairs, self.n = problem.pairs.take(free), problem.n
        w, R, c = point.weights[free], point.resistances[free], problem.costs[free]
        counts = node_sums(self.pairs, np.ones(len(free)), self.n)
        leverage = w * R + SPARE_LEVERAGE / self._both_ends(counts)
        self.scales = leverage / (R * np.maximum(c, R / 2))
        d = precision_diagonal(problem.pairs, point.weights, self.n)
        self.row_sums = d**2 / NODE_COUPLING + 2 * node_sums(self.pairs, self.scales, self.n)

    def __call__(self, v: Floats) -> Floats:
        at_nodes = node_sums(self.pairs, self.scales * v, self.n) / self.row_sums
        return self.scales * (v - self._both_ends(at_nodes))

    def _both_ends(self, values: Floats) -> Floats:
        return values[self.pairs.i] + values[self.pairs.j]
