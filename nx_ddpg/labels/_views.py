"""The ways of telling that two nodes are alike, each as a kernel's columns at some landmarks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._features.network import NetworkFeatures, for_all_nodes
from nx_ddpg._features.pca import dense_if_filled
from nx_ddpg._features.smoothing import diffuse, transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import SquaredEuclidean, squared_norms
from nx_ddpg._utils.arrays import Floats, Ints, Matrix
from nx_ddpg.labels._graphs import ANGULAR, LEARNED, PLAIN, STANDARDISED, PointGraph
from nx_ddpg.labels._ridge import Operator

FEATURES, LINKS, BOTH = SOURCES = "features", "links", "both"
#: A walk over the links goes on with this probability, for so many steps.
DAMPING, STEPS = 0.9, 6
#: The Gaussian kernel on unit vectors is ``exp(SHARPNESS × (cos − 1))``.
SHARPNESS = 2.0
#: Random directions from which the lengths of the smoothed feature vectors are estimated.
SKETCH = 64
#: The weights of a table's views before the seeds are heard.
TABLE_PRIORS = {PLAIN: 0, LEARNED: 3, ANGULAR: 3, STANDARDISED: 0, "Laplacian": 1, "linear": 1}


class View(NamedTuple):
    source: str
    #: The graph along which this view's scores are best propagated, if there is one.
    graph: str | None
    #: Its weight before the seeds are heard, as a number of seeds.
    prior: float
    #: Columns at the landmarks, an operator, or a graph to propagate the seeds on.
    kernel: Floats | Operator | sparse.csr_array


def views(
    features: NetworkFeatures, smoothed: Floats, landmarks: Ints, sampled: bool
) -> Iterator[View]:
    """Yield one view at a time, since each takes as much memory as nodes × landmarks.

    If the landmarks are ``sampled`` from far more seeds, the view of most detail is an operator.
    """
    n, degree = len(smoothed), features.A.sum(axis=1)
    scale = sparse.diags_array((1 + degree) ** -0.5)
    step = (scale @ (features.A + sparse.eye_array(n)) @ scale).astype(np.float32)
    reach, doubt = _pagerank(step, _indicators(n, landmarks)), features.irrelevance()
    yield View(LINKS, LINKS, 3 * doubt, _pagerank(step, reach))
    yield View(LINKS, None, 0, _like_degrees(features.A, degree, landmarks))
    if not features.has_features:
        yield View(LINKS, BOTH, 2, _cosines(smoothed, landmarks))
        return

    X, cosines = _unit_features(features), _cosines(features.broad, landmarks)
    yield View(FEATURES, FEATURES, 0, np.exp(SHARPNESS * (cosines - 1), out=cosines))
    yield View(BOTH, BOTH, 2 * (1 - doubt), _cosines(smoothed, landmarks))
    yield View(BOTH, LINKS, 1 - doubt, _smoothed_cosines(X, step, reach, landmarks, sampled))


def table_views(
    features: NetworkFeatures, graphs: dict[str, PointGraph], landmarks: Ints, sampled: bool
) -> Iterator[View]:
    """Yield the views of nodes without links."""
    for name, graph in graphs.items():
        yield View(name, name, TABLE_PRIORS[name], graph.W)
    Z = graphs[LEARNED].points if graphs else features.broad
    distances = np.sqrt(SquaredEuclidean(Z).block(np.arange(len(Z)), landmarks))
    kernel = np.exp(-2 / (np.median(distances) or 1) * distances) * features.known[:, None]
    yield View(
        FEATURES,
        LEARNED if graphs else FEATURES,
        TABLE_PRIORS["Laplacian"],
        kernel * features.known[landmarks],
    )
    X, own = _unit_features(features), _indicators(len(Z), landmarks)
    linear = _smoothed_cosines(X, None, own, landmarks, sampled)
    yield View(FEATURES, LEARNED if graphs else FEATURES, TABLE_PRIORS["linear"], linear)


def _like_degrees(A: sparse.csr_array, degree: Floats, landmarks: Ints) -> Floats:
    """Compare linked nodes by their degrees and their neighbours', which no walk's end shows."""
    K = np.zeros((len(degree), len(landmarks)), np.float32)
    for values in np.log1p(degree), transitions(A) @ np.log1p(degree):
        z = (values / max(values.std(), 0.1)).astype(np.float32)
        K -= (z[:, None] - z[landmarks]) ** 2 / 2
    return np.exp(K, out=K) * (degree > 0)[:, None] * (degree[landmarks] > 0)


def _indicators(n: int, landmarks: Ints) -> Floats:
    return (np.arange(n)[:, None] == landmarks).astype(np.float32)


def _pagerank(step: sparse.csr_array | None, Y: Floats) -> Floats:
    return Y if step is None else diffuse(DAMPING * step, Y, STEPS, 1 - DAMPING)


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
    return for_all_nodes(X, features.described).astype(np.float32)


def _smoothed_cosines(
    X: Matrix, step: sparse.csr_array | None, reach: Floats, landmarks: Ints, sampled: bool
) -> Floats | Operator:
    """Compare the diffused, centred features, which are too large to form (Wu et al.'s SGC)."""
    mean = X.mean(axis=0)

    def smoothed_times(directions: Floats) -> Floats:
        moved = X @ directions
        moved -= mean @ directions
        return _pagerank(step, moved)

    sketch = np.random.default_rng(0).standard_normal((X.shape[1], SKETCH), np.float32)
    lengths = np.sqrt(squared_norms(smoothed_times(sketch)) / SKETCH)
    shrink = 1 / np.where(lengths > 0, lengths, np.inf)[:, None]

    def times(Y: Floats) -> Floats:
        return shrink * smoothed_times(X.T @ Y - np.outer(mean, Y.sum(axis=0)))

    if sampled:
        return lambda Y: times(_pagerank(step, shrink * Y))
    return times(reach) * shrink[landmarks].T
