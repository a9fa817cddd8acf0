"""The density-based distance preserving graph of a set of points."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
from scipy import sparse

from nx_ddpg._data.attributes import check_weight_name
from nx_ddpg._data.build import build_graph
from nx_ddpg._data.metrics import BoundMetric
from nx_ddpg._data.points import Points, as_points
from nx_ddpg._data.solving import solving
from nx_ddpg._metrics.base import Metric
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options, Solution
from nx_ddpg._utils.checks import positive_number
from nx_ddpg.typing import (
    Auto,
    DataLike,
    FeaturesLike,
    MetricLike,
    MetricParams,
    Search,
    Seed,
    Solver,
)


def ddpg_graph(
    data: DataLike,
    features: FeaturesLike | None = None,
    *,
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    lam: float | Auto = "auto",
    degree: float | None = None,
    n_neighbors: int | Auto | None = "auto",
    search: Search = "auto",
    scale: float | None = None,
    keep_connected: bool = False,
    tol: float = 1e-3,
    solver: Solver = "auto",
    max_iter: int = 3000,
    nodelist: Iterable[Hashable] | None = None,
    weight: str = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> nx.Graph:
    """Learn the density-based distance preserving graph (DDPG) of some points.

    One convex problem chooses all edges and their weights together. A pair gets an edge only if
    the rest of the graph would leave its ends farther apart than the data allows, so the graph is
    sparse and each point has as many neighbours as it needs.

    Parameters
    ----------
    data : array, sparse matrix, DataFrame, mapping or graph
        One row per node. A DataFrame's index or a mapping's keys name the nodes. A graph gives its
        nodes and their attributes, and its links are ignored.
    features : str, list of str, mapping, DataFrame or matrix, optional
        For a graph: a vector attribute, scalar attributes, vectors keyed by node, or rows that
        follow `nodelist`.
    metric : str or callable
        "sqeuclidean", "euclidean", "manhattan", "minkowski", "gaussian", "kernel", "cosine",
        "correlation", "chi2", "jaccard", "hamming", "geodesic", "precomputed", or a symmetric
        function of two vectors. "gower" takes a table with categories and missing values.
        "learned" is that of `learn_metric`, which suits images and columns in unlike units.
    metric_params : dict or its JSON text, optional
        ``p`` for minkowski, ``h`` for gaussian, ``n_neighbors`` for geodesic, ``kernel`` and its
        parameters for kernel, or keywords for a callable. For gower, how to read a column, by its
        name: "category", "number", a range, a list of ordered levels, or "ignore".
    lam : float or "auto"
        The density of the graph, λ* in the paper. A larger value gives more edges, more of them
        at full weight. "auto" derives it from the dissimilarities.
    degree : float, optional
        The mean degree to aim for, instead of `lam`.
    n_neighbors : int, None or "auto"
        The candidates, which are the pairs that may become edges: the symmetric k-NN graph, or all
        pairs for None. "auto" is all pairs up to 2,000 nodes and 15 neighbours beyond.
    search : {"auto", "exact"}
        "auto" finds neighbours approximately where an exact search would be slow: for sparse
        features and Gower's metric, and with the extra ``large`` for dense ones.
        The report gives the recall.
    scale : float, optional
        The dissimilarity from which no pair is joined. By default the largest of all.
    keep_connected : bool
        Make the graph connected, by holding a minimum spanning forest of the candidates at weight
        0.3 or more.
    tol : float
        The residual to reach. It measures how far the weights of all candidates are from optimal.
    solver : {"auto", "exact", "sampled"}
        "sampled" estimates the gradient from random probes, which is quicker on large inputs and
        a few percent off. "auto" samples only the components that are too costly to factorise.
    max_iter : int
        The most evaluations of the gradient for one value of `lam`.
    nodelist : iterable, optional
        The nodes that the rows of a bare matrix belong to. It is required for a graph whose nodes
        are row numbers in another order.
    weight : str
        The edge attribute to write the similarity to.
    seed : int, Generator, RandomState or None
        For the random probes of a sampled solve. The default repeats the same graph.
    n_jobs : int, optional
        Workers for joblib. By default one for each core.

    Returns
    -------
    nx.Graph
        Every node in order, and the solve's report in ``G.graph``. An edge's ``weight`` is a
        similarity in (0, 1]. For shortest paths use its ``distance``: the metric's dissimilarity
        φ, or √φ if φ is a squared distance.

    Raises
    ------
    ValueError
        If the features or an argument are unusable, or no graph has the `degree` asked for.
    MemoryError
        If the request cannot fit. The message names an option that would.
    nx.NetworkXPointlessConcept
        If there are no nodes.
    nx.ExceededMaxIterations
        If `tol` is not reached within `max_iter` evaluations.

    References
    ----------
    L. Wang, H. Yin and J. Zhang, "Density-Based Distance Preserving Graph: Theoretical and
    Practical Analyses", IEEE Trans. Neural Netw. Learn. Syst., 2021.
    https://doi.org/10.1109/TNNLS.2021.3123089

    Examples
    --------
    >>> G = ddpg_graph([[0.0], [1.0], [9.0], [10.0]], lam=0.1)
    >>> G[0][1], G.has_edge(0, 3)
    ({'weight': 1.0, 'distance': 1.0}, False)
    """
    options = Options(lam, degree, scale, keep_connected, tol, solver, max_iter, seed, search)
    check_weight_name(weight)
    points = as_points(data, features, nodelist, metric)
    with solving(n_jobs):
        bound = points.bind(metric, metric_params)
        solution = _learner(bound, n_neighbors, options).learn()
    return _graph(points, bound.metric, solution, weight)


def ddpg_matrix(
    data: DataLike,
    features: FeaturesLike | None = None,
    *,
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    lam: float | Auto = "auto",
    degree: float | None = None,
    n_neighbors: int | Auto | None = "auto",
    search: Search = "auto",
    scale: float | None = None,
    keep_connected: bool = False,
    tol: float = 1e-3,
    solver: Solver = "auto",
    max_iter: int = 3000,
    nodelist: Iterable[Hashable] | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> tuple[sparse.csr_array, dict[str, Any]]:
    """Learn a DDPG as a sparse matrix, for inputs too large for NetworkX.

    Takes the keywords of `ddpg_graph` except ``weight``, and raises the same errors.

    Returns
    -------
    W : csr_array
        The symmetric weights, in the order of the data's rows or of the graph's nodes.
    report : dict
        The report that `ddpg_graph` puts in ``G.graph``.

    Examples
    --------
    >>> W, report = ddpg_matrix([[0.0], [0.0], [5.0]])
    >>> W.toarray()[0], report["engine"]
    (array([0., 1., 0.]), 'dense')
    """
    options = Options(lam, degree, scale, keep_connected, tol, solver, max_iter, seed, search)
    points = as_points(data, features, nodelist, metric)
    with solving(n_jobs):
        solution = _learner(points.bind(metric, metric_params), n_neighbors, options).learn()
    W = solution.pairs.matrix(solution.weights, len(points.nodes))
    W.indices, W.indptr = sparse.safely_cast_index_arrays(W)  # scikit-learn wants 32 bits.
    return W, solution.report


def ddpg_path(
    data: DataLike,
    lams: Iterable[float],
    features: FeaturesLike | None = None,
    *,
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    n_neighbors: int | Auto | None = "auto",
    search: Search = "auto",
    scale: float | None = None,
    keep_connected: bool = False,
    tol: float = 1e-3,
    solver: Solver = "auto",
    max_iter: int = 3000,
    nodelist: Iterable[Hashable] | None = None,
    weight: str = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> list[nx.Graph]:
    """Learn a DDPG for each λ* in `lams`, sharing the set-up and starting each from the last.

    Takes the keywords of `ddpg_graph` except ``lam`` and ``degree``, and raises the same errors.

    Returns
    -------
    list of nx.Graph
        In the order of `lams`.

    Examples
    --------
    >>> points = [[x] for x in range(10)]
    >>> [G.number_of_edges() for G in ddpg_path(points, [0.001, 1000])]
    [9, 44]
    """
    check_weight_name(weight)
    values = [positive_number("each of lams", lam) for lam in lams]
    for lam in values:
        Options(lam)  # Checks its range.
    options = Options("auto", None, scale, keep_connected, tol, solver, max_iter, seed, search)
    points = as_points(data, features, nodelist, metric)
    with solving(n_jobs):
        bound = points.bind(metric, metric_params)
        learner = _learner(bound, n_neighbors, options)
        solutions = {lam: learner.solve(lam) for lam in sorted(set(values))}
    return [_graph(points, bound.metric, solutions[lam], weight) for lam in values]


def _graph(points: Points, metric: Metric, solution: Solution, weight: str) -> nx.Graph:
    pairs, weights, report = solution
    distances = metric.distances(metric.paired(*pairs))
    return build_graph(points, pairs, weights, distances, report, weight=weight)


def _learner(bound: BoundMetric, n_neighbors: int | Auto | None, options: Options) -> Learner:
    learner = Learner.on_points(bound.metric, n_neighbors, options)
    learner.facts.update(bound.report)
    return learner
