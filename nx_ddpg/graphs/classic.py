"""The graphs that DDPG is compared with: k nearest neighbours, ε-neighbourhoods and b-matching."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from nx_ddpg._data.build import build_graph, check_edges_fit
from nx_ddpg._data.points import Points, as_points, check_not_empty
from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.extent import winsorized_mean
from nx_ddpg._neighbors import radius
from nx_ddpg._neighbors.search import nearest
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg._utils.checks import one_of, positive_integer, positive_number
from nx_ddpg._utils.parallel import workers
from nx_ddpg.graphs import _weightings as weightings
from nx_ddpg.typing import DataLike, FeaturesLike, MetricLike, MetricParams, Weighting

#: A b-matching of this many points takes minutes, and its time grows with their square.
MAX_MATCHED = 50_000


def knn_graph(
    data: DataLike,
    n_neighbors: int = 10,
    *,
    features: FeaturesLike | None = None,
    mutual: bool = False,
    weighting: Weighting = "binary",
    width: float | None = None,
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> nx.Graph:
    """Join each point to its nearest neighbours. Ties break by position.

    Parameters
    ----------
    n_neighbors : int
        Neighbours that each point lists.
    mutual : bool
        Join two points only if each lists the other. By default one is enough.
    weighting : {"binary", "heat", "inverse", "llr"}
        How to weigh an edge whose ``distance``, as in `ddpg_graph`, is d.

        - "binary": 1.
        - "heat": ``exp(−d² / 2 width²)``.
        - "inverse": ``d_min / d``, with d_min the least positive d of an edge. Identical points
          and near-duplicates get 1.
        - "llr", local linear reconstruction: the non-negative shares, summing to 1, with which
          its neighbours best reconstruct each point, averaged over both ends. A share of zero is
          no edge. It works with every metric but a sparse precomputed matrix.
    width : float, optional
        The width of "heat". By default the edges' mean distance, with outliers capped.
    data, features, metric, metric_params, nodelist, n_jobs
        As in `ddpg_graph`. The metric gives the dissimilarity φ.

    Returns
    -------
    networkx.Graph
        Each edge has a similarity ``weight`` in (0, 1], and a ``distance`` for shortest paths.

    Raises
    ------
    ValueError, MemoryError, nx.NetworkXPointlessConcept
        As in `ddpg_graph`.

    Examples
    --------
    >>> list(knn_graph([0, 1, 3], 1, weighting="inverse").edges(data="weight"))
    [(0, 1, 1.0), (1, 2, 0.5)]
    >>> list(knn_graph([0, 1, 3], 1, mutual=True).edges)
    [(0, 1)]
    """
    k = positive_integer("n_neighbors", n_neighbors)
    _check_weighting(weighting, width)
    points = as_points(data, features, nodelist, metric)
    check_edges_fit(len(points.nodes) * min(k, len(points.nodes)) / 2, "lower n_neighbors")
    with workers(n_jobs):
        bound, report = points.bind(metric, metric_params)
        pairs, values = nearest(bound, k).pairs(mutual=mutual)
    report |= {"n_neighbors": k, "mutual": bool(mutual)}
    return _weighted_graph(points, bound, pairs, values, report, weighting, width)


def epsilon_graph(
    data: DataLike,
    epsilon: float,
    *,
    features: FeaturesLike | None = None,
    weighting: Weighting = "binary",
    width: float | None = None,
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> nx.Graph:
    """Join every two points whose dissimilarity is at most ``epsilon``.

    Parameters
    ----------
    epsilon : float
        In the metric's units: a squared distance by default, a radius with "euclidean".
    data, features, weighting, width, metric, metric_params, nodelist, n_jobs
        As in `knn_graph`.

    Returns
    -------
    networkx.Graph
        Each edge has a similarity ``weight`` in (0, 1], and a ``distance`` for shortest paths.

    Raises
    ------
    ValueError, MemoryError, nx.NetworkXPointlessConcept
        As in `ddpg_graph`.

    Examples
    --------
    >>> list(epsilon_graph([0, 1, 3, 9], 2, metric="euclidean").edges)
    [(0, 1), (1, 2)]
    """
    limit = positive_number("epsilon", epsilon)
    _check_weighting(weighting, width)
    points = as_points(data, features, nodelist, metric)
    with workers(n_jobs):
        bound, report = points.bind(metric, metric_params)
        degrees = radius.sampled_degrees(bound, limit)
        check_edges_fit(bound.n * degrees.mean() / 2, "lower epsilon, or use knn_graph")
        pairs, values = radius.pairs_within(bound, limit)
    report["epsilon"] = limit
    return _weighted_graph(points, bound, pairs, values, report, weighting, width)


def b_matching_graph(
    data: DataLike,
    b: int = 10,
    *,
    features: FeaturesLike | None = None,
    weighting: Weighting = "binary",
    width: float | None = None,
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> nx.Graph:
    """Give every point exactly ``b`` neighbours, at close to the least total dissimilarity.

    Parameters
    ----------
    b : int
        The degree of every node. With ``b`` points or fewer, all are joined.
    data, features, weighting, width, metric, metric_params, nodelist, n_jobs
        As in `knn_graph`.

    Returns
    -------
    networkx.Graph
        Edges are as in `knn_graph`. ``G.graph["total"]`` is their total dissimilarity, and no
        b-regular graph has less than ``G.graph["lower_bound"]``.

    Raises
    ------
    ValueError, MemoryError, nx.NetworkXPointlessConcept
        As in `ddpg_graph`, or if there are more than 50,000 points.
    networkx.NetworkXUnfeasible
        If both ``b`` and the number of points are odd, or too few pairs can be joined.

    Notes
    -----
    SciPy's HiGHS solves the linear relaxation on near pairs. All other pairs are then priced, and
    those that would lower the total are added, until none is left. That matters in many dimensions,
    where most points' nearest neighbours are the same few hubs. The solution is integral except on
    a few odd cycles, which a small integer program mends. Time is quadratic in the points.

    The lower bound is loose for b = 1, and when b is odd and an odd number of points lies far from
    the rest. Such a group needs an edge to the outside, which may then not be the shortest one.

    References
    ----------
    T. Jebara, J. Wang and S.-F. Chang, "Graph construction and b-matching for semi-supervised
    learning", ICML, 2009.

    Examples
    --------
    >>> list(b_matching_graph([0, 2, 3, 5], 1).edges)
    [(0, 1), (2, 3)]
    """
    from nx_ddpg.graphs._b_matching import b_matching

    _check_weighting(weighting, width)
    points = as_points(data, features, nodelist, metric)
    check_not_empty(points.nodes)
    n = len(points.nodes)
    b = min(positive_integer("b", b), n - 1)
    if n > MAX_MATCHED:
        raise ValueError(f"b-matching takes up to {MAX_MATCHED:,} points, not {n:,}; use knn_graph")
    if n * b % 2:
        raise nx.NetworkXUnfeasible(f"no graph on {n} nodes has every degree {b}; choose an even b")
    check_edges_fit(n * b / 2, "lower b")
    with workers(n_jobs):
        bound, report = points.bind(metric, metric_params)
        if n == 1:
            no_pairs, nothing = nearest(bound, 1).pairs()
            return build_graph(points, no_pairs, nothing, nothing, report)
        found = b_matching(bound, b)
    if found is None:
        raise nx.NetworkXUnfeasible(
            f"the pairs that this metric can join do not give every node {b} edges; lower b"
        )
    pairs, values, total = found.pairs, found.dissimilarity, float(found.dissimilarity.sum())
    report |= {"b": b, "total": total, "lower_bound": min(found.lower_bound, total)}
    return _weighted_graph(points, bound, pairs, values, report, weighting, width)


def _check_weighting(weighting: Weighting, width: float | None) -> None:
    one_of("weighting", weighting, weightings.WEIGHTINGS)
    if width is not None and positive_number("width", width) and weighting != "heat":
        raise ValueError(f"width goes with weighting='heat', not {weighting!r}")


def _weighted_graph(
    points: Points,
    metric: Metric,
    pairs: Pairs,
    values: Floats,
    report: dict[str, Any],
    weighting: Weighting,
    width: float | None,
) -> nx.Graph:
    report["weighting"] = weighting
    match weighting:
        case "heat":
            distances = weightings.edge_lengths(metric, values)
            report["width"] = float(width or (winsorized_mean(distances) if distances.any() else 1))
            weights = weightings.heat(distances, report["width"])
        case "inverse":
            weights = weightings.inverse(weightings.edge_lengths(metric, values))
        case "llr":
            weights = weightings.reconstruction(metric, pairs, values)
        case _:
            weights = np.ones(pairs.size)
    kept = weights > 0
    return build_graph(
        points, pairs.take(kept), weights[kept], metric.distances(values[kept]), report
    )
