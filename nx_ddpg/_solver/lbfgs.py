"""The step of projected L-BFGS, preconditioned by the graph's structure."""

from collections import deque
from typing import NamedTuple

import numpy as np

from nx_ddpg._solver.preconditioner import Preconditioner
from nx_ddpg._solver.problem import Problem, largest_cut
from nx_ddpg._utils.arrays import Floats, dot, elementwise

#: Steps that L-BFGS remembers. Few suffice, because the free set and the curvature keep changing.
MEMORY = 4
#: A remembered step needs this cosine with its change of gradient, on the free pairs.
LEAST_CURVATURE = 1e-3
#: A weight closer to a bound than this share of its Newton step is moved onto the bound.
AT_BOUND = 0.01
#: If the bounds leave less than this share of a step's descent, a scaled gradient step replaces it.
LEAST_DESCENT = 0.05


class Step(NamedTuple):
    """A change of the weights, and the change of the gradient that came with it."""

    s: Floats
    y: Floats


def lbfgs_step(
    problem: Problem, w: Floats, R: Floats, history: deque[Step], gains: Floats
) -> Floats:
    """Return the step: by the two-loop recursion for free pairs, and to the bound for the rest."""
    gradient = problem.costs - R
    direction = np.where(gradient > 0, problem.lower, problem.upper) - w
    free = np.flatnonzero(elementwise(_slack, direction, gradient, R) > 0)
    steps = [Step(step.s[free], step.y[free]) for step in reversed(history)]
    precondition = Preconditioner(problem, w, R, free)
    if steps:
        precondition.adapt(gains, *steps[0])

    v: Floats = gradient[free]
    scales, used = precondition.scales, []
    for s, y in steps:
        curvature = s @ y
        if curvature > LEAST_CURVATURE * np.sqrt((s / scales @ s) * (y * scales @ y)):
            share = s @ v / curvature
            v -= share * y
            used.append((s, y, curvature, share))
    v = precondition(v)
    if used:
        _, y, curvature, _ = used[0]
        v *= curvature / precondition.quadratic_form(y)
    for s, y, curvature, share in reversed(used):
        v += (share - y @ v / curvature) * s

    direction[free] = -np.minimum(v, largest_cut(w[free], R[free]))
    if dot(gradient, w - problem.clip(w + direction)) <= LEAST_DESCENT * (gradient[free] @ v):
        direction[free] = -gradient[free] * scales
    return direction


def _slack(room: Floats, gradient: Floats, R: Floats) -> Floats:
    """Return how far each weight is, downhill, from counting as at its bound."""
    return np.abs(room) - AT_BOUND * np.abs(gradient) / R**2
