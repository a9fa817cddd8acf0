"""Refinement: the DDPG whose candidates are a network's own links."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import networkx as nx

from nx_ddpg.convert.build import collector_paused, empty_graph
from nx_ddpg.convert.bulk import add_edges
from nx_ddpg.convert.links import kept_links, links_of
from nx_ddpg.convert.points import as_points
from nx_ddpg.convert.solving import solving
from nx_ddpg.geometry.metrics import MetricLike
from nx_ddpg.geometry.smoothing import checked_smoothing, smooth
from nx_ddpg.graphs.explain import record_dissimilarities
from nx_ddpg.solver.auto_lam import refining_lam
from nx_ddpg.solver.learner import Learner
from nx_ddpg.solver.options import Options

#: Below this strength, a node's neighbours say too little about it to judge its links by.
USEFUL_SMOOTHING = 0.1


def refine_graph(
    G: nx.Graph,
    features: Any,
    *,
    metric: MetricLike = "cosine",
    metric_params: dict[str, Any] | None = None,
    smoothing: float | str = "auto",
    lam: float | str = "auto",
    degree: float | None = None,
    keep_connected: bool = True,
    scale: float | None = None,
    tol: float = 1e-3,
    solver: str = "auto",
    max_iter: int = 3000,
    nodelist: Iterable[Hashable] | None = None,
    weight: str = "weight",
    seed: Any = 0,
    n_jobs: int | None = None,
) -> nx.Graph:
    """Keep and reweigh the links of a network that its nodes' features support.

    Parameters
    ----------
    G : graph
        Of any NetworkX class. Links between the same two nodes share one weight, and links of a
        node to itself are dropped.
    features : str, list of str, mapping, DataFrame or matrix
        A vector attribute, scalar attributes, vectors keyed by node, or rows that follow
        `nodelist`, by default ``list(G)``.
    smoothing : float or "auto"
        0 compares the features as they are, as the paper does. Another number compares their
        `smooth_features`, which judges a link by the surroundings of its ends too. "auto" smooths
        if like joins like and `metric`, `lam`, `degree` and `scale` are all left at their defaults.
    lam : float or "auto"
        The paper's λ*. "auto" keeps about half of the links of a dense network, and most of those
        of a sparse one.
    keep_connected : bool
        Hold a minimum spanning forest of the links at weight 0.3 or more, so that the connected
        components stay as they are.
    metric, metric_params, degree, scale, tol, solver, max_iter, nodelist, weight, seed, n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    nx.Graph, or nx.DiGraph if G is directed
        All of G's nodes and some of its links, with their attributes. A weight that a link had
        becomes ``original_weight``. The report is in ``graph``.

    Raises
    ------
    ValueError, MemoryError, nx.NetworkXPointlessConcept, nx.ExceededMaxIterations
        As in `ddpg_graph`.

    Examples
    --------
    >>> G = nx.cycle_graph(["cats", "dogs", "taxes"])
    >>> words = {"cats": [3, 1, 0], "dogs": [2, 1, 1], "taxes": [0, 0, 4]}
    >>> list(refine_graph(G, words).edges)
    [('cats', 'dogs'), ('dogs', 'taxes')]
    """
    options = Options(lam, degree, scale, keep_connected, tol, solver, max_iter, seed)
    strength = checked_smoothing(smoothing)
    if strength and metric != "cosine":
        raise ValueError(
            "smoothed features are compared by cosine; set smoothing or metric, not both"
        )
    at_defaults = (metric, lam, degree, scale) == ("cosine", "auto", None, None)
    links = links_of(G)
    points = as_points(G, features, nodelist)
    with solving(n_jobs):
        if points.nodes and (strength or (strength is None and at_defaults)):
            vectors, found = smooth(points.matrix, links.pairs, strength)
            if strength or found > USEFUL_SMOOTHING:
                points, strength = points._replace(matrix=vectors), found
        measure = points.metric(metric, metric_params)
        dissimilarities = measure.paired(*links.pairs)
        learner = Learner.on_pairs(measure, links.pairs, options, dissimilarities)
        pairs, weights, report = learner.learn(partial(refining_lam, smoothed=bool(strength)))
    report |= {"smoothed": bool(strength), "smoothing": strength or 0.0}
    H = empty_graph(points, report | links.report(pairs.size), directed=G.is_directed())
    with collector_paused():
        add_edges(H, *kept_links(G, pairs, weights, weight, directed=G.is_directed()))
    record_dissimilarities(H, links.pairs, dissimilarities)
    return H
