"""Locality preserving projections, on any graph or on the sample-dependent one."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import networkx as nx
import pandas as pd

from nx_ddpg._data.frames import column_names, node_index, with_columns
from nx_ddpg._data.points import Points, as_points, attribute_names, check_not_empty
from nx_ddpg._data.weights import arc_matrix
from nx_ddpg._features.linear_map import LinearMap
from nx_ddpg._solver.learned_metric import RIDGE, learned_map
from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.checks import abbreviated, positive_integer, positive_number
from nx_ddpg._utils.parallel import workers
from nx_ddpg.graphs._sample_dependent import Similarity
from nx_ddpg.projection._frames import Frame, frame_of
from nx_ddpg.projection._similarity_sums import landmark_count, similarity_sums
from nx_ddpg.projection._subspace import (
    AUTO_STRENGTH,
    Problem,
    Sums,
    graph_sums,
    smoothest_directions,
)
from nx_ddpg.typing import Auto, DataLike, FeaturesLike, MetricLike, MetricParams


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """A linear map from features to a few coordinates, as `lpp`, `slpp` and `learn_metric` give.

    Attributes
    ----------
    embedding : DataFrame
        The coordinates of the fitted points, by node.
    components : ndarray of shape (n_components, n_features)
        The directions, smoothest first. The largest entry of each is positive.
    mean : ndarray of shape (n_features,)
        What is subtracted from a point before it is projected.
    eigenvalues : ndarray of shape (n_components,)
        Each direction's γ. It is least where linked points are closest.
    rank : int
        Dimensions of the feature subspace in which the directions were sought.
    regularization : float
        The value that was used. Passing it back gives the same projection.
    feature_names : list or None
        The columns of the fitted DataFrame, by which `transform` matches a new one.
    t : float or None
        The width of the sample-dependent graph, after `slpp`.
    landmarks : int or None
        The points whose arcs counted, after `slpp`.
    """

    embedding: pd.DataFrame
    mean: Floats
    components: Floats
    eigenvalues: Floats
    rank: int
    regularization: float
    feature_names: list[Hashable] | None
    t: float | None = None
    landmarks: int | None = None

    def __repr__(self) -> str:
        components, features = self.components.shape
        decided = f"regularization={self.regularization:g}, rank={self.rank}"
        decided += "" if self.t is None else f", t={self.t:.3g}"
        return f"<Projection of {features:,} features to {components:,} components: {decided}>"

    def transform(
        self,
        data: DataLike,
        features: FeaturesLike | None = None,
        *,
        nodelist: Iterable[Hashable] | None = None,
    ) -> pd.DataFrame:
        """Project new points, given in any of the forms that `slpp` takes.

        The result is ``(X − mean) @ components.T``. A table's columns are matched by name.
        """
        points = as_points(self._in_order(data), self._in_order(features), nodelist)
        if points.matrix.shape[1] != len(self.mean):
            raise ValueError(
                f"the projection was fitted on {len(self.mean)} features, but these points have "
                f"{points.matrix.shape[1]}; give one row per point"
            )
        linear = LinearMap(self.mean, self.components, self.eigenvalues, self.rank)
        return _embed(linear, points)

    def _in_order(self, table: Any) -> Any:
        names, given = self.feature_names, _column_names(table)
        if names is None or given is None or given == names:
            return table
        present = set(given)
        if missing := [name for name in names if name not in present]:
            raise ValueError(f"the fitted feature columns {abbreviated(missing)} are missing")
        return names if attribute_names(table) else with_columns(table, names)


def lpp(
    G: nx.Graph,
    features: FeaturesLike,
    n_components: int = 2,
    *,
    regularization: float | Auto = "auto",
    max_rank: int | None = None,
    weight: str | None = "weight",
    nodelist: Iterable[Hashable] | None = None,
) -> Projection:
    """Find the linear projection of the features that keeps linked nodes closest.

    This is locality preserving projection (LPP). With the features X centred, D the graph's degrees
    and L its Laplacian, the directions solve ``(XᵀLX + rI) a = γ XᵀDX a`` for the least γ. The
    ridge r keeps out directions of little variance, which fit the given nodes and no others.

    Parameters
    ----------
    G : networkx graph
        Any graph with non-negative weights. A directed one counts as ``W + Wᵀ``.
    features : str, list of str, mapping, DataFrame or matrix
        The nodes' features, dense or sparse.
    n_components : int
        Dimensions of the projection.
    regularization : float or "auto"
        The strength of the ridge, ρ in the notes. "auto" is 2, and 0 is LPP as published.
    max_rank : int, optional
        Seek the directions among this many principal components. By default those that the ridge
        leaves relevant: ``2 * n_components + 32``, divided by a regularization that is below 1.
    weight : str or None
        The edge attribute that holds the weights. None counts every edge as 1.
    nodelist : iterable, optional
        The nodes that the rows of a bare matrix belong to.

    Returns
    -------
    Projection
        With ``embedding``, ``components`` and ``transform`` for unseen points.

    Raises
    ------
    ValueError
        If features or weights are invalid, or span fewer than ``n_components`` directions.
    networkx.NetworkXPointlessConcept
        If there are no edges.

    Notes
    -----
    Without a ridge, LPP whitens the features, so among many features it picks noise. For k
    components:

    ================== ============================================= ====================
    what               ρ ≥ 1                                         ρ = 0
    ================== ============================================= ====================
    r                  ρ times the (k+1)-th largest eigenvalue of    0
                       ``XᵀLX``, or the k-th if X has rank k
    weights            each row divided by its sum, so that a few    as given
                       tight groups cannot decide the result
    scale of direction ``aᵀXᵀDX a = γ₁ / γᵢ``                        ``aᵀXᵀDX a = 1``
    searched within    the first 2k + 32 principal components        the whole range of X
    ================== ============================================= ====================

    Between 0 and 1, the row sums and ``γ₁ / γᵢ`` are raised to the power ρ. After its rows are
    divided, an undirected graph counts as ``(W + Wᵀ) / 2``. Before r is read off, the eigenvalues
    γ at r = 0 are raised to at least 0.001, which keeps r positive where linked points coincide.

    Constant or repeated columns, and more features than points, need no care. Time is linear in
    nodes and edges.

    The principal components are exact if points or features number at most 600, or at most four
    times the components. Otherwise they come from randomised subspace iteration, which keeps a
    sparse matrix sparse. On texts that moves the embedding by a few percent, and so can the order
    of the rows. With ρ = 0 they are always exact, which without ``max_rank`` takes time cubic in
    the lesser of points and features.

    Examples
    --------
    >>> G = nx.Graph([("a", "b"), ("c", "d")])
    >>> found = lpp(G, {"a": [0, 0], "b": [0, 9], "c": [1, 0], "d": [1, 9]}, 1)
    >>> found.embedding[0].round(3).to_dict()
    {'a': -0.5, 'b': -0.5, 'c': 0.5, 'd': 0.5}
    """
    problem = _problem(n_components, regularization)
    W = arc_matrix(G, weight)
    points = as_points(G, features, nodelist)
    if not W.count_nonzero():
        raise nx.NetworkXPointlessConcept("a graph without edges has no locality to preserve")
    frame = _frame(points, problem, max_rank)
    sums = graph_sums(W, frame.coordinates, problem.power)
    if not G.is_directed():  # W holds each edge in both directions.
        sums = Sums(sums.degrees / 2, sums.linked / 2)
    linear = smoothest_directions(frame, sums, problem)
    return Projection(_embed(linear, points), *linear, problem.strength, _column_names(features))


def slpp(
    data: DataLike,
    n_components: int = 2,
    *,
    features: FeaturesLike | None = None,
    t: float | Auto = "auto",
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    self_loops: bool = False,
    regularization: float | Auto = "auto",
    max_rank: int | None = None,
    landmarks: int | Auto = "auto",
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> Projection:
    """Project points by `lpp` on their `sample_dependent_graph`, without building that graph.

    This is sample-dependent locality preserving projection (SLPP). It has no number of neighbours
    to choose. Time grows with the points times the landmarks, and memory with the points.

    Parameters
    ----------
    n_components : int
        Dimensions of the projection.
    data, features, t, metric, metric_params, self_loops, nodelist, n_jobs
        As in `sample_dependent_graph`.
    regularization, max_rank
        As in `lpp`.
    landmarks : int or "auto"
        Count only the arcs from so many random points. "auto" takes all up to 20,000 points, and
        ever fewer beyond, down to 10,000. The number of points gives the exact result.

    Returns
    -------
    Projection
        With ``embedding``, ``components`` and ``transform`` for unseen points.

    Raises
    ------
    ValueError
        If the features or an option are invalid, if the graph has no arcs, or if the features span
        fewer than ``n_components`` directions.
    networkx.NetworkXPointlessConcept
        If there are no points.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 5))
    >>> found = slpp(X[:150], 2)
    >>> found.embedding.shape, found.transform(X[150:]).shape
    ((150, 2), (50, 2))
    """
    problem = _problem(n_components, regularization)
    width = None if t == "auto" else positive_number("t", t)
    if metric == "precomputed":
        raise ValueError("slpp projects features; use lpp on the graph of a precomputed matrix")
    points = as_points(data, features, nodelist)
    check_not_empty(points.nodes)
    frame = _frame(points, problem, max_rank)
    n, rank = frame.coordinates.shape
    count = (
        landmark_count(n, rank)
        if landmarks == "auto"
        else min(positive_integer("landmarks", landmarks), n)
    )
    with workers(n_jobs):
        similarity = Similarity(points.bind(metric, metric_params).metric, width)
        sums = similarity_sums(
            similarity, frame.coordinates, problem.power, count, self_loops=self_loops
        )
    if not sums.degrees.any():
        raise ValueError(
            f"the sample-dependent graph has no arcs at t={similarity.t:.3g}: t is too small, or "
            "the points are too few or all about equally far apart; try lpp on a knn_graph"
        )
    linear = smoothest_directions(frame, sums, problem)
    names = _column_names(data if features is None else features)
    return Projection(_embed(linear, points), *linear, problem.strength, names, similarity.t, count)


def learn_metric(
    data: DataLike,
    features: FeaturesLike | None = None,
    *,
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> Projection:
    """Find the map behind ``metric="learned"``, which needs no labels.

    Dense columns are scaled to one range. Then a DDPG says which points are neighbours, the
    directions in which neighbours agree are stretched, and both steps are repeated. The learned
    metric is the squared Euclidean distance after this map.

    Parameters
    ----------
    data, features, nodelist, n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    Projection
        With at most 100 components. Its ``transform`` maps unseen points.

    Raises
    ------
    ValueError, nx.NetworkXPointlessConcept
        If the features are unusable, or there are no points.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X = load_wine().data
    >>> learn_metric(X[:150]).transform(X[150:]).shape
    (28, 13)
    """
    points = as_points(data, features, nodelist)
    check_not_empty(points.nodes)
    with workers(n_jobs):
        linear = learned_map(points.matrix)
    names = _column_names(data if features is None else features)
    return Projection(_embed(linear, points), *linear, RIDGE, names)


def _problem(n_components: int, regularization: float | Auto) -> Problem:
    count = positive_integer("n_components", n_components)
    strength: Any = AUTO_STRENGTH if regularization == "auto" else regularization
    number = isinstance(strength, Real) and not isinstance(strength, bool)
    if not (number and 0 <= strength < math.inf):
        raise ValueError(
            f"regularization must be 'auto' or a finite number, zero or more, not {strength!r}"
        )
    return Problem(count, float(strength))


def _frame(points: Points, problem: Problem, max_rank: int | None) -> Frame:
    if max_rank is not None and positive_integer("max_rank", max_rank) < problem.n_components:
        raise ValueError(f"max_rank is {max_rank}, which is less than n_components")
    return frame_of(points.matrix, max_rank, problem.relevant_rank(points.matrix.shape[1]))


def _embed(linear: LinearMap, points: Points) -> pd.DataFrame:
    return pd.DataFrame(linear.apply(points.matrix), node_index(points.nodes), copy=False)


def _column_names(table: Any) -> list[Hashable] | None:
    """Return the names of a table's columns, or of a list of scalar node attributes."""
    names: Any = None if isinstance(table, str) else attribute_names(table)
    return names or column_names(table)
