"""Newton's step within the bounds, under a model of the Hessian that is cheap to minimise.

In units of leverage, ``x = R Δw``, the Hessian has a unit diagonal. Pairs that share a node are
coupled by the product of the shares of R that lie at that node, and the model ignores the rest.
"""

import numpy as np
from scipy import sparse

from nx_ddpg._solver.engines.base import precision_diagonal
from nx_ddpg._solver.problem import Problem, largest_cut, promising
from nx_ddpg._utils.arrays import Floats, Ints

#: The share of a well-connected pair's R that lies at neither of its ends.
BETWEEN = 0.05
#: Added to the diagonal for the couplings that the model ignores: always, and if well connected.
LEAST_DAMPING, DAMPING = 0.02, 0.2
#: Jacobi iterations on the nodes' sums, and their damping. More iterations save no evaluation.
ITERATIONS = 6
JACOBI_DAMPING = 1.5


def newton_step(problem: Problem, weights: Floats, resistances: Floats) -> Floats:
    """Minimise ``½ xᵀ(D + N Nᵀ)x − g·x`` within the bounds, where N holds the shares.

    Given the nodes' sums ``z = Nᵀx``, each pair's x is ``(g − N z) / D``, clipped.
    """
    moving = np.flatnonzero((weights > 0) | promising(problem.costs, resistances))
    N, inverse = _model(problem, weights, resistances, moving)
    sums, squares = N.T, sparse.csc_array((N.data**2, N.indices, N.indptr), N.shape[::-1])
    w, R = weights[moving], resistances[moving]
    g = 1 - problem.costs[moving] / R
    least = np.maximum(problem.lower[moving] - w, -largest_cut(w, R))
    low, high, z = least * R, (problem.upper - w) * R, np.zeros(problem.n)
    x = free = np.clip(g * inverse, low, high)
    for _ in range(ITERATIONS):
        mobility = (x == free) * 0.5 + (x != 0) * 0.5  # A pair on its way to a bound counts half.
        z += (sums @ x - z) / (1 + JACOBI_DAMPING * (squares @ (mobility * inverse)))
        free = (g - N @ z) * inverse
        x = np.minimum(np.maximum(free, low), high)
    step = np.zeros_like(weights)
    step[moving] = np.clip(free / R, least, problem.upper - w)
    return step


def _model(
    problem: Problem, weights: Floats, R: Floats, moving: Ints
) -> tuple[sparse.csr_array, Floats]:
    """Return N and ``1 / D``. The end with less weight on its other pairs has more of R."""
    ends = np.column_stack(problem.pairs.take(moving))
    degrees = precision_diagonal(problem.pairs, weights, problem.n)
    a, b = (np.maximum(degrees[end] - weights[moving], 1) for end in ends.T)
    connected = 1 - R[moving] / 2  # The model is exact for isolated nodes, between which R is 2.
    unit = (1 - BETWEEN * connected) / (a + b)
    at_i, at_j = unit * b, unit * a
    shares, starts = np.column_stack([at_i, at_j]).ravel(), np.arange(0, ends.size + 1, 2)
    N = sparse.csr_array((shares, ends.ravel(), starts), (len(ends), problem.n))
    return N, 1 / (1 + LEAST_DAMPING + DAMPING * connected - at_i**2 - at_j**2)
