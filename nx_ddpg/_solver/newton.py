"""Newton's step within the bounds, under a model of the Hessian that is cheap to minimise.

In units of leverage, ``x = R Δw``, the Hessian has a unit diagonal. Pairs that share a node are
coupled by the product of the shares of R that lie at that node, and the model ignores the rest.
"""

import numpy as np
from scipy import sparse

from nx_ddpg._solver.engines.base import precision_diagonal
from nx_ddpg._solver.problem import Problem, largest_cut, promising
from nx_ddpg._utils.arrays import Floats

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
    w, R, (i, j) = weights[moving], resistances[moving], problem.pairs.take(moving)
    degrees = precision_diagonal(problem.pairs, weights, problem.n)
    a, b = np.maximum(degrees[i] - w, 1), np.maximum(degrees[j] - w, 1)
    connected = 1 - R / 2  # The model is exact for isolated nodes, between which R is 2.
    at_ends = 1 - BETWEEN * connected
    at_i = at_ends * b / (a + b)
    at_j = at_ends - at_i
    inverse = 1 / (1 + LEAST_DAMPING + DAMPING * connected - at_i**2 - at_j**2)
    shares, ends = np.column_stack([at_i, at_j]).ravel(), np.column_stack([i, j]).ravel()
    N = sparse.csr_array((shares, ends, np.arange(0, len(ends) + 1, 2)), (len(w), problem.n))
    sums, squares = N.T, sparse.csc_array((shares**2, N.indices, N.indptr), N.shape[::-1])

    g = 1 - problem.costs[moving] / R
    least, most = np.maximum(problem.lower[moving] - w, -largest_cut(w, R)), problem.upper - w
    low, high, z = least * R, most * R, np.zeros(problem.n)
    x = free = np.clip(g * inverse, low, high)
    for _ in range(ITERATIONS):
        mobility = (x == free) * 0.5 + (x != 0) * 0.5  # A pair on its way to a bound counts half.
        z += (sums @ x - z) / (1 + JACOBI_DAMPING * (squares @ (mobility * inverse)))
        free = (g - N @ z) * inverse
        x = np.minimum(np.maximum(free, low), high)
    step = np.zeros_like(weights)
    step[moving] = np.clip(free / R, least, most)
    return step
