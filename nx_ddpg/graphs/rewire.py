"""Rewiring: the DDPG on a network's links and on the links that its features suggest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nx_ddpg._data.comparison import Comparison, compare, share_or_auto
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.frames import node_index
from nx_ddpg._data.result import Network
from nx_ddpg._data.solving import solving
from nx_ddpg._neighbors.paths import shared_neighbors
from nx_ddpg._neighbors.search import nearest, usual_neighbors
from nx_ddpg._solver.auto_lam import lam_for_degree
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg._utils.checks import positive_integer
from nx_ddpg.typing import (
    Auto,
    ColumnTypes,
    FeaturesLike,
    MetricLike,
    MetricParams,
    Missing,
    Search,
    Seed,
    Solver,
)

#: ``lam="auto"`` aims at this share of the number of pairs that the neighbours alone give.
EDGE_SHARE = 0.7
#: The trust in links of which none looks random, and the random share at which it ends. Even weak
#: ties keep a large network's communities in touch, which its labels need.
WEAK_TIE, TOO_RANDOM = 0.4, 0.3


def rewire_graph(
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
    link_trust: float | Auto = "auto",
    n_neighbors: int | Auto = "auto",
    search: Search = "auto",
    lam: float | Auto = "auto",
    degree: float | None = None,
    keep_connected: bool = False,
    scale: float | None = None,
    tol: float = 1e-3,
    solver: Solver = "auto",
    max_iter: int = 3000,
    nodelist: Iterable[Hashable] | None = None,
    weight: str = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> nx.Graph:
    """Keep the links that the features support, and add edges between similar nodes.

    The candidates are the links and each node's nearest neighbours, by the cosine of
    `smooth_features`. A DDPG chooses among them and weighs them.

    Parameters
    ----------
    G : graph
        Of any NetworkX class. Directions and links of a node to itself play no part.
    features, smoothing, missing, column_types, strength, references
        As in `smooth_features`.
    metric : str or callable
        "auto" is the cosine of `smooth_features`, which the report calls "prepared_cosine". A
        metric of `ddpg_graph` compares the features as they are.
    link_trust : float or "auto"
        The least weight of a link that closes a triangle. At 1 every link stays. "auto" is up to
        0.4 if few links look random, and 1 if there are no features, or they say nothing of the
        links' structure.
    n_neighbors : int or "auto"
        The nearest neighbours that each node proposes. "auto" is 15, or ``√n`` if that is fewer.
        It is half of that without features, and 0 if they say nothing.
    lam : float or "auto"
        A larger value keeps more edges. "auto" keeps somewhat fewer than the neighbours alone
        would give.
    metric_params, search, degree, keep_connected, scale, tol, solver, max_iter
        As in `ddpg_graph`.
    nodelist, weight, seed, n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    nx.Graph
        All of G's nodes. Each edge has a weight in (0, 1] and an ``origin``, "given" or "added".
        Given links keep their attributes, a former weight becomes ``original_weight``, and links
        between the same two nodes are listed in ``merged_links``. The report is in ``graph``.

    Raises
    ------
    ValueError, MemoryError, nx.NetworkXPointlessConcept, nx.ExceededMaxIterations
        As in `ddpg_graph`.

    Examples
    --------
    >>> G = nx.Graph([("cats", "taxes"), ("taxes", "loans"), ("loans", "dogs")])
    >>> sizes = {"cats": [9, 1], "dogs": [8, 2], "taxes": [1, 9], "loans": [2, 8]}
    >>> R = rewire_graph(G, sizes, smoothing=0, n_neighbors=1)
    >>> R["cats"]["dogs"]["origin"], R["taxes"]["loans"]["origin"], R.has_edge("cats", "taxes")
    ('added', 'given', False)
    """
    options = Options(lam, degree, scale, keep_connected, tol, solver, max_iter, seed, search)
    trust = share_or_auto("link_trust", link_trust)
    if n_neighbors not in ("auto", 0):
        positive_integer("n_neighbors", n_neighbors)
    with solving(n_jobs):
        data = Dataset(G, features, nodelist, missing, column_types, strength, references)
        comparison, n = compare(data, metric, metric_params, smoothing), data.n
        network = Network(G, data.links, weight, rewired=True)
        usual_trust, say = _weigh_evidence(comparison)
        trust = usual_trust if trust is None else trust
        if n_neighbors == "auto":
            n_neighbors = max(round(say * usual_neighbors(n)), int(degree or 0))
        neighbors = nearest(comparison.metric, n_neighbors, search)
        near = _founded(neighbors.pairs()[0], comparison)
        # The pairs that share references get the say that the features lack.
        coupled = Pairs(*sparse.triu((data.relations if say < 1 else data.A) - data.A).nonzero())
        candidates = data.links.union(near, n).union(coupled, n)
        dissimilarities = comparison.dissimilarities(candidates)
        floors = comparison.floors(candidates, _weak_ties(data.links, n, trust))
        floors[np.searchsorted(candidates.keys(n), coupled.keys(n))] = 1 - say
        learner = Learner.on_pairs(
            comparison.metric, candidates, options, dissimilarities, None, floors
        )
        target = EDGE_SHARE * 2 * (near.size or data.shares.sum()) / max(comparison.known.sum(), 1)
        solution = learner.learn(partial(lam_for_degree, degree=target))
        linked = data.links.union(solution.pairs, n)
        record = {"values": dissimilarities[np.searchsorted(candidates.keys(n), linked.keys(n))]}
    solution.report.update(comparison.report, link_trust=trust, n_neighbors=int(n_neighbors))
    solution.report["neighbor_recall"] = neighbors.recall
    return network.result(solution, linked, record, comparison.metric)


def _weigh_evidence(comparison: Comparison) -> tuple[float, float]:
    """Return the trust that the links deserve, and the share of the usual neighbours to add."""
    if (prepared := comparison.prepared) is None:
        return 0.0, 1.0
    if not prepared.has_features:
        return 1.0, 0.5
    weak_tie = prepared.significance * WEAK_TIE * (1 - prepared.random_share() / TOO_RANDOM)
    irrelevance = prepared.irrelevance()
    return max(irrelevance, weak_tie), 1 - irrelevance


def _weak_ties(links: Pairs, n: int, trust: float) -> Floats:
    """Give ``trust`` to links that close a triangle. The others catch up as it goes from ½ to 1."""
    held = np.full(links.size, max(2 * trust - 1, 0.0))
    if 0 < trust < 1:
        held[shared_neighbors(links, links, n) > 0] = trust
    return held


def _founded(near: Pairs, comparison: Comparison) -> Pairs:
    """Leave out the pairs for which there is no evidence."""
    if comparison.prepared and not comparison.prepared.has_features:
        component = connected_components(comparison.prepared.A, directed=False)[1]
        near = near.take(component[near.i] == component[near.j])
    return near.take(comparison.known[near.i] & comparison.known[near.j])


def smooth_features(
    G: nx.Graph,
    features: FeaturesLike | None = None,
    *,
    smoothing: float | Auto = "auto",
    missing: Missing = "error",
    column_types: ColumnTypes = "auto",
    strength: str | None = "auto",
    references: str | None = "references",
    nodelist: Iterable[Hashable] | None = None,
) -> pd.DataFrame:
    """Condense the features of a network's nodes, and smooth them over its links.

    Words are weighted by TF-IDF, measurements standardised and categories one-hot encoded. Of at
    most 96 principal directions, those that the links follow count for more. If the links show
    communities that the features miss, their coordinates are added.

    Parameters
    ----------
    G : graph
        Of any NetworkX class. Directions play no part.
    features : str, list of str, mapping, DataFrame or matrix
        A vector attribute, scalar attributes, vectors keyed by node, or rows that follow
        `nodelist`, by default ``list(G)``. Without features, a node is described by its links.
    smoothing : float or "auto"
        How alike linked nodes are taken to be, noise aside, from -1 (opposites) through 0 (links
        are ignored) to 1. "auto" estimates it from the links and the features.
    missing : {"error", "infer"}
        "infer" accepts nodes without features, and infers them from their surroundings.
    column_types : str or mapping
        "word", "measurement", "mixed" or "category", for all columns or by column, where the key
        "*" stands for the rest. "auto" takes mostly zero columns as words, text that repeats as a
        category, and the rest as measurements, with "mixed" between 30 and 70% of zeros.
    strength : str or None
        The edge attribute by which links count for more. "auto" is "weight" if the links have it.
    references : str or None
        The node attribute that lists what a node cites, used if the nodes have it. Nodes that cite
        the same works outside G count as linked while their features are smoothed.
    nodelist : iterable, optional
        The nodes that the rows of a bare matrix belong to.

    Returns
    -------
    DataFrame
        A row of unit length for each node, to be compared by cosine, or of zeros if nothing is
        known of it. ``attrs`` holds the ``smoothing`` and the ``column_types`` that were used.

    Raises
    ------
    ValueError
        If the features or `smoothing` are unusable.
    nx.NetworkXPointlessConcept
        If there are no nodes.

    Examples
    --------
    >>> import numpy as np
    >>> G = nx.ring_of_cliques(2, 20)
    >>> noisy = np.random.default_rng(0).normal(np.arange(40) // 20, size=(5, 40)).T
    >>> Z = smooth_features(G, noisy)
    >>> Z.shape, Z.attrs["smoothing"] > 0.5
    ((40, 6), True)
    """
    h = share_or_auto("smoothing", smoothing, least=-1)
    data = Dataset(G, features, nodelist, missing, column_types, strength, references)
    h = data.prepared.smoothing() if h is None else h
    table = pd.DataFrame(data.prepared.smoothed(h), node_index(G))
    table.attrs.update(data.report, smoothing=h)
    return table
