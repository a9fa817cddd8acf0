"""Refinement: the DDPG whose candidates are a network's own links."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from nx_ddpg.arrays import Floats
from nx_ddpg.convert.build import empty_graph
from nx_ddpg.convert.links import add_kept_links, links_of
from nx_ddpg.convert.points import as_points
from nx_ddpg.geometry.base import Metric
from nx_ddpg.geometry.metrics import MetricLike, make_metric
from nx_ddpg.geometry.smoothing import checked_smoothing, smooth
from nx_ddpg.graphs.explain import record_dissimilarities
from nx_ddpg.graphs.solving import metric_of, solving
from nx_ddpg.solver.auto_lam import refining_lam
from nx_ddpg.solver.learner import Learner
from nx_ddpg.solver.options import Options

#: Enough random pairs to place their median within a percentile or so.
RANDOM_PAIRS = 2000
#: Many pairs of texts share no word. Round-off must not part them.
TIE = 1 - 1e-9
#: Below this strength, a node's neighbours say too little about it to judge its links by.
USEFUL_SMOOTHING = 0.2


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
    max_iter: int = 1000,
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
        0 compares the features as they are. Another number compares their `smooth_features`.
        "auto" does the latter only if most links are no more alike than random pairs, smoothing
        can tell them apart, and `metric`, `lam`, `degree` and `scale` are left alone.
    lam : float or "auto"
        The paper's λ*. "auto" keeps about two fifths of the links, and nearly all in a network as
        sparse as 3.5 links a node.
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
        measure = metric_of(points, metric, metric_params)
        dissimilarities = measure.paired(*links.pairs)
        if strength or (
            strength is None and at_defaults and _look_random(measure, dissimilarities)
        ):
            vectors, found = smooth(points.matrix, links.pairs, strength)
            if strength or found > USEFUL_SMOOTHING:
                measure, strength = make_metric(vectors, "cosine"), found
                dissimilarities = measure.paired(*links.pairs)
        learner = Learner.on_pairs(measure, links.pairs, options, dissimilarities)
        pairs, weights, report = learner.learn(refining_lam)
    report |= {"smoothed": bool(strength), "smoothing": strength or 0.0}
    H = empty_graph(points, report | links.report(pairs.size), directed=G.is_directed())
    add_kept_links(H, G, pairs, weights, weight)
    record_dissimilarities(H, links.pairs, dissimilarities)
    return H


def _look_random(metric: Metric, dissimilarities: Floats) -> bool:
    """Tell whether most links could be random pairs, by how many lie in those pairs' far half."""
    if not len(dissimilarities):
        return False
    chance = metric.paired(*np.random.default_rng(0).integers(metric.n, size=(2, RANDOM_PAIRS)))
    far = TIE * np.median(chance)
    return bool(np.mean(dissimilarities >= far) > np.mean(chance >= far) / 2)
