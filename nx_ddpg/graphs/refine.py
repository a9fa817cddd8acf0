"""Refinement: the DDPG whose candidates are a network's own links."""

from collections.abc import Hashable, Iterable
from functools import partial

import networkx as nx

from nx_ddpg._convert.comparison import Attributed, compare, share_or_auto
from nx_ddpg._convert.network import Network
from nx_ddpg._convert.solving import solving
from nx_ddpg._solver.auto_lam import refining_lam
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options
from nx_ddpg.typing import (
    Auto,
    ColumnTypes,
    FeaturesLike,
    MetricLike,
    MetricParams,
    Missing,
    Seed,
    Solver,
)


def refine_graph(
    G: nx.Graph,
    features: FeaturesLike | None = None,
    *,
    metric: MetricLike = "auto",
    metric_params: MetricParams | None = None,
    smoothing: float | Auto = "auto",
    missing: Missing = "error",
    column_types: ColumnTypes = "auto",
    strength: str | None = None,
    link_trust: float | Auto = "auto",
    lam: float | Auto = "auto",
    degree: float | None = None,
    keep_connected: bool = True,
    scale: float | None = None,
    tol: float = 1e-3,
    solver: Solver = "auto",
    max_iter: int = 3000,
    nodelist: Iterable[Hashable] | None = None,
    weight: str = "weight",
    seed: Seed = 0,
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
        `nodelist`, by default ``list(G)``. Without features, nodes are compared by their links.
    metric : str or callable
        "auto" compares the features' `smooth_features` by cosine, so the neighbourhoods of a
        link's ends count too. The report calls that "prepared_cosine". A metric of
        `ddpg_graph` compares the features as they are, as the paper does.
    smoothing : float or "auto"
        As in `smooth_features`. 0 with ``metric="auto"`` compares the features as they are, by
        cosine.
    missing : {"error", "infer"}
        "infer" accepts nodes without features, and infers them from their surroundings.
    column_types : str or mapping
        How to read the columns, as in `smooth_features`.
    strength : str, optional
        An edge attribute by which links count for more.
    link_trust : float or "auto"
        The least weight of a link that closes a triangle. At 1 every link stays. "auto" is 0,
        unless the links have a structure of which the features say nothing.
    lam : float or "auto"
        A larger value keeps more links. "auto" keeps about half of the links of a dense network,
        and most of those of a sparse one.
    keep_connected : bool
        Hold a minimum spanning forest of the links at weight 0.3 or more, so that the connected
        components stay as they are.
    metric_params, degree, scale, tol, solver, max_iter, nodelist, weight, seed, n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    nx.Graph, or nx.DiGraph if G is directed
        All of G's nodes and some of its links, with their attributes. A weight that a link had
        becomes ``original_weight``, and parallel links are listed in ``merged_links``. The report
        is in ``graph``.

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
    trust = share_or_auto("link_trust", link_trust)
    if metric == "auto" and smoothing == 0:
        metric = "cosine"
    with solving(n_jobs):
        given = Attributed(G, features, nodelist, missing, column_types, strength)
        comparison = compare(given, metric, metric_params, smoothing)
        links, prepared = comparison.links, comparison.prepared
        network = Network(G, links, weight, rewired=False)
        if trust is None:
            trust = prepared.irrelevance() if prepared else 0.0
        dissimilarities, floors = comparison.dissimilarities(links), comparison.floors(links, trust)
        learner = Learner.on_pairs(comparison.metric, links, options, dissimilarities, None, floors)
        solution = learner.learn(partial(refining_lam, smoothed=prepared is not None))
    solution.report.update(comparison.report, link_trust=trust)
    return network.result(solution, links, dissimilarities, comparison.metric)
