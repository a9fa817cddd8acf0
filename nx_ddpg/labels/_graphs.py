"""The DDPGs of a table without links, among which the seeds choose."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._metrics.vectors import SquaredEuclidean, squared_norms
from nx_ddpg._solver.learned_metric import learned_map
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options
from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg.labels._propagation import Diffusion, among_seeds
from nx_ddpg.labels._ridge import Training
from nx_ddpg.labels._rules import UNLABELLED

PLAIN, LEARNED, STANDARDISED = "plain graph", "learned graph", "standardised graph"
ANGULAR = "learned graph, by angle"
#: The graphs only carry labels, so a rough solve will do.
TOLERANCE = 0.02
#: Angles are seen from as far off as so many more coordinates would put it, to suit few columns.
LIFT = 5
#: Scores are raised to this power, so that a graph with clear classes is not outvoted for being
#: mild about them.
POWER = 5


class PointGraph(NamedTuple):
    W: sparse.csr_array
    points: Floats


def point_graphs(data: Dataset, search: str) -> dict[str, PointGraph]:
    X = data.points
    spread = X.std(axis=0)
    standardised = (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
    squares = squared_norms(learned := learned_map(X).apply(X))
    typical = squares.mean() / learned.shape[1] or 1
    return {
        PLAIN: _ddpg(X, search),
        LEARNED: _ddpg(learned, search),
        ANGULAR: _ddpg(learned / np.sqrt(squares + LIFT * typical)[:, None], search),
        STANDARDISED: _ddpg(standardised, search),
    }


def _ddpg(X: Matrix, search: str) -> PointGraph:
    options = Options(tol=TOLERANCE, search=search)
    pairs, weights, _ = Learner.on_points(SquaredEuclidean(X), "auto", options).learn()
    return PointGraph(pairs.matrix(weights, len(X)), X)


def propagated(W: sparse.csr_array, training: Training) -> Floats:
    """Return a fit as those of the ridge regressions are: nodes × sets of seeds × classes."""
    (rows, targets, used), n = training, W.shape[0]
    fit = np.zeros((n, used.shape[1], targets.shape[1]), np.float32)
    seeds = np.full(n, UNLABELLED)
    seeds[rows] = targets.argmax(axis=1)
    for at, kept in enumerate(used.T):
        if kept.any():
            others, present = among_seeds(seeds, rows[kept])
            fit[:, at, present] = Diffusion(W, others).votes ** POWER
    fit /= fit.sum(axis=2, keepdims=True).clip(1e-30)
    return fit - fit.mean(axis=2, keepdims=True)
