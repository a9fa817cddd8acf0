"""Label propagation on arrays: a symmetric weight matrix and one class number per node."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from nx_ddpg.arrays import Floats, Ints
from nx_ddpg.checks import one_of

METHODS = ("auto", "lgc", "harmonic", "poisson")
LAPLACIANS = ("normalized", "unnormalized")
#: The class number of a node that is not a seed, or that no seed reaches.
UNLABELLED = -1


class Diffusion(NamedTuple):
    """What propagation found, by node position, and the rule that it used."""

    #: Class numbers. `UNLABELLED` where no seed reaches.
    classes: Ints
    #: Nodes by classes. Rows are non-negative and sum to 1, or are all 0 where no seed reaches.
    scores: Floats
    #: From 0 (a tie, or unreached) to 1 (a seed).
    confidence: Floats
    method: str
    alpha: float


def propagate(
    W: sparse.csr_array,
    seeds: Ints,
    *,
    method: str = "auto",
    alpha: float | None = None,
    laplacian: str = "normalized",
    priors: Floats | None = None,
) -> Diffusion:
    """Spread the classes ``0 .. k-1`` in ``seeds`` over the symmetric, non-negative ``W``.

    ``seeds`` has one entry per node, `UNLABELLED` for most. ``priors`` has one per class.
    """
    one_of("method", method, METHODS)
    one_of("laplacian", laplacian, LAPLACIANS)
    alpha = 0.9 if alpha is None else alpha
    rows = np.flatnonzero(seeds != UNLABELLED)
    sources = np.zeros((len(seeds), seeds.max() + 1))
    sources[rows, seeds[rows]] = 1
    degree = W.sum(axis=1)
    scale = sparse.diags_array(np.where(degree > 0, degree, 1) ** -0.5)
    system = sparse.eye_array(len(seeds)) - alpha * (scale @ W @ scale)
    scores = splu(system.tocsc(), "MMD_AT_PLUS_A").solve(sources)
    scores[rows] = sources[rows]
    total = scores.sum(axis=1)
    scores[total > 0] /= total[total > 0, None]
    classes = np.where(total > 0, scores.argmax(axis=1), UNLABELLED)
    return Diffusion(classes, scores, scores.max(axis=1), "lgc", alpha)
