"""The ways of telling that two nodes are alike, each as a kernel's columns at some landmarks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._features.pca import dense_if_filled
from nx_ddpg._features.smoothing import diffuse
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import squared_norms
from nx_ddpg._utils.arrays import Floats, Ints, Matrix

FEATURES, LINKS, BOTH = SOURCES = "features", "links", "both"
#: A walk over the links goes on with this probability, for so many steps.
DAMPING, STEPS = 0.9, 6
#: The Gaussian kernel on unit vectors is ``exp(SHARPNESS × (cos − 1))``.
SHARPNESS = 2.0
#: Random directions from which the lengths of the smoothed feature vectors are estimated.
SKETCH = 64


class View(NamedTuple):
    source: str
    #: The graph along which this view's scores are best propagated: that of one of the sources.
    graph: str
    #: Its weight before the seeds are heard.
    prior: float
    kernel: Floats


def views(features: NetworkFeatures, smoothed: Floats, landmarks: Ints) -> Iterator[View]:
    """Yield one view at a time, since each takes as much memory as nodes × landmarks."""
    n = len(smoothed)
    scale = sparse.diags_array((1 + features.A.sum(axis=1)) ** -0.5)
    step = (scale @ (features.A + sparse.eye_array(n)) @ scale).astype(np.float32)
    reach = np.zeros((n, len(landmarks)), np.float32)
    reach[landmarks, np.arange(len(landmarks))] = 1
    reach = _pagerank(step, reach)
    doubt = features.irrelevance()
    yield View(LINKS, LINKS, doubt, _pagerank(step, reach))
    if not features.has_features:
        yield View(LINKS, BOTH, 1, _cosines(smoothed, landmarks))
        return

    X = _unit_features(features)
    chosen = X[landmarks].toarray() if sparse.issparse(X) else X[landmarks]
    yield View(FEATURES, FEATURES, 0, X @ chosen.T)
    cosines = _cosines(features.broad, landmarks)
    yield View(FEATURES, FEATURES, 0, np.exp(SHARPNESS * (cosines - 1), out=cosines))
    yield View(BOTH, FEATURES, 0, _cosines(features.on_sphere(features.own(1)), landmarks))
    yield View(BOTH, BOTH, 1 - doubt, _cosines(smoothed, landmarks))
    yield View(BOTH, LINKS, (1 - doubt) / 2, _smoothed_cosines(X, step, reach, landmarks))


def _pagerank(step: sparse.csr_array, Y: Floats) -> Floats:
    return diffuse(DAMPING * step, Y, STEPS, 1 - DAMPING)


def _cosines(Z: Floats, landmarks: Ints) -> Floats:
    Z = Z.astype(np.float32)
    return Z @ Z[landmarks].T


def _unit_features(features: NetworkFeatures) -> Matrix:
    """Return all columns of the features, with rows of zeros for the nodes that have none."""
    X = features.columns.matrix
    if sparse.issparse(X):
        X = dense_if_filled(unit_rows(X))
    else:
        X = X / (math.sqrt(squared_norms(X).mean()) or 1)
    return features.for_all_nodes(X).astype(np.float32)


def _smoothed_cosines(X: Matrix, step: sparse.csr_array, reach: Floats, landmarks: Ints) -> Floats:
    """Compare the diffused, centred features, which are too large to form (Wu et al.'s SGC)."""
    mean = X.mean(axis=0)

    def smoothed_times(directions: Floats) -> Floats:
        moved = X @ directions
        moved -= mean @ directions
        return _pagerank(step, moved)

    K = smoothed_times(X.T @ reach - np.outer(mean, reach.sum(axis=0)))
    sketch = np.random.default_rng(0).standard_normal((X.shape[1], SKETCH), np.float32)
    lengths = np.sqrt(squared_norms(smoothed_times(sketch)) / SKETCH)
    lengths[lengths == 0] = np.inf
    K /= lengths[:, None]
    K /= lengths[landmarks]
    return K
