"""Refinement: the DDPG whose candidates are a network's own links."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np

from nx_ddpg._data.comparison import compare, share_or_auto
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.result import Network
from nx_ddpg._data.solving import solving
from nx_ddpg._neighbors.spanning import spanning_forest
from nx_ddpg._solver.auto_lam import refining_lam
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options
from nx_ddpg.links._model import judge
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

#: The least weight of an accepted link: it stays in sight, and carries next to nothing.
FLOOR = 0.05


def refine_graph(
    G: nx.Graph,
    features: FeaturesLike | None = None,
    *,
    metric: MetricLike = "auto",
    metric_params: MetricParams | None = None,
    smoothing: float | Auto = "auto",
    missing: Missing = "error",
    column_types: ColumnTypes = "auto",
    strength: str | None = "auto",
    references: str | None = "references",
    reject: float | Auto = "auto",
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
    """Reject the links of a network that look like chance, and weigh the others by the DDPG.

    Each link is scored against random pairs, by its ends' features, references and neighbours.
    `explain_edges` lists the scores and the evidence.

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
        `ddpg_graph` compares the features as they are and rejects nothing, as the paper does: the
        DDPG alone then decides which links stay.
    smoothing : float or "auto"
        As in `smooth_features`. 0 with ``metric="auto"`` compares the features as they are, by
        cosine.
    missing : {"error", "infer"}
        "infer" accepts nodes without features, and infers them from their surroundings.
    column_types : str or mapping
        How to read the columns, as in `smooth_features`.
    strength : str or None
        The edge attribute by which links count for more. "auto" is "weight" if the links have it,
        and no metric is named.
    references : str or None
        The node attribute that lists what a node cites, used if the nodes have it. Works outside G
        that both ends cite speak for a link.
    reject : float or "auto"
        The share of random pairs that a link must outscore; 0 rejects none. "auto" is at most 0.85,
        and lower as far as real links would fail too. It is 0 if all links look like chance.
    link_trust : float or "auto"
        The least weight of a link that is not rejected; at 0 the DDPG thins them to a backbone.
        "auto" is 0.05, or 0 with `degree` or a named metric, and up to 1 if the links have a
        structure of which the features say nothing.
    lam : float or "auto"
        A larger value gives more links full weight. "auto" gives it to about a third.
    keep_connected : bool
        Keep the connected components as they are. A minimum spanning forest of the accepted links
        weighs 0.3 or more. Rejected links that are still needed weigh 0.002.
    metric_params, degree, scale, tol, solver, max_iter, nodelist, weight, seed, n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    nx.Graph, or nx.DiGraph if G is directed
        All of G's nodes and some of its links, with their attributes. A weight that a link had
        becomes ``original_weight``, and parallel links are listed in ``merged_links``. If any link
        could be rejected, each says in ``rejected`` whether it was. The report is in ``graph``.

    Raises
    ------
    ValueError, MemoryError, nx.NetworkXPointlessConcept, nx.ExceededMaxIterations
        As in `ddpg_graph`.

    Examples
    --------
    >>> G = nx.ring_of_cliques(6, 8)
    >>> topics = {node: np.eye(6)[node // 8] for node in G}
    >>> H = refine_graph(G, topics, keep_connected=False)
    >>> sorted(G.edges - H.edges)
    [(0, 41), (1, 8), (9, 16), (17, 24), (25, 32), (33, 40)]
    """
    options = Options(lam, degree, scale, keep_connected, tol, solver, max_iter, seed)
    trust, least = share_or_auto("link_trust", link_trust), share_or_auto("reject", reject)
    if metric == "auto" and smoothing == 0:
        metric = "cosine"
    with solving(n_jobs):
        data = Dataset(G, features, nodelist, missing, column_types, strength, references)
        comparison = compare(data, metric, metric_params, smoothing)
        links, n, prepared = data.links, data.n, comparison.prepared
        network = Network(G, links, weight, rewired=False)
        record = {"values": (values := comparison.dissimilarities(links))}
        rejected = held = np.zeros(links.size, bool)
        irrelevance = prepared.irrelevance() if prepared else 0.0
        if prepared:
            verdict = judge(data, links)
            record |= verdict.columns()
            least = round(verdict.reject * (1 - irrelevance), 3) if least is None else least
            rejected = (verdict.scores < least) & prepared.known[np.array(links)].all(axis=0)
            if keep_connected:
                held = rejected & spanning_forest(links, rejected * (2 - verdict.scores), n)
        elif least:
            raise ValueError(f"`reject` has no effect under the metric {metric!r}; leave one out")
        if trust is None:
            trust = max(irrelevance, FLOOR if prepared and not degree else 0.0)
        if degree and degree > (taken := 2 * held.sum() / n):
            options = replace(options, degree=degree - taken)
        accepted, floors = links.take(~rejected), comparison.floors(links, trust)[~rejected]
        learner = Learner.on_pairs(
            comparison.metric, accepted, options, values[~rejected], None, floors
        )
        solution = learner.learn(partial(refining_lam, smoothed=prepared is not None))
    solution.report.update(comparison.report, link_trust=trust, reject=least or 0.0)
    solution.report.update(links_rejected=int(rejected.sum()), links_held=int(held.sum()))
    bridges = links.take(held) if least else None
    return network.result(solution, links, record, comparison.metric, bridges)
