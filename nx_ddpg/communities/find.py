"""The communities of a network, each with a name."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.communities import COMMUNITY
from nx_ddpg._data.comparison import share_or_auto
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.frames import node_index
from nx_ddpg._data.report import origin_of
from nx_ddpg._data.solving import solving
from nx_ddpg._solver.options import SEARCHES
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import one_of, positive_integer, positive_number
from nx_ddpg.communities import _partition as partition
from nx_ddpg.communities._clusters import clusters, table_clusters
from nx_ddpg.communities._partition import UNPLACED
from nx_ddpg.communities._summary import summarise
from nx_ddpg.communities._updates import read_start, updated
from nx_ddpg.typing import Auto, ColumnTypes, FeaturesLike, GraphLike, LabelsLike, Missing, Search


@dataclass(frozen=True, eq=False, repr=False)
class Communities:
    """The result of `find_communities`.

    Communities are numbered from 0, the largest first. After an update they keep their numbers.
    """

    #: A Series of each node's community, or -1 if it has neither links nor features.
    labels: pd.Series
    #: A DataFrame by community, with its ``size``, a unique ``name``, and lists of its most telling
    #: ``terms`` and most ``typical`` nodes. Papers also give its ``most_cited`` nodes, and its
    #: ``first_year``, ``median_year`` and ``last_year``. An update counts its ``new`` nodes.
    summary: pd.DataFrame
    #: The ``method``, the ``weight`` that was read, and how the features were read. An update adds
    #: ``nodes_new``, ``nodes_gone``, ``nodes_moved``, ``communities_new`` and ``communities_gone``.
    report: dict[str, object]

    def __repr__(self) -> str:
        sizes = f"{len(self.summary):,} among {len(self.labels):,} nodes"
        return f"<Communities: {sizes}, by {self.report['method']}>"


def find_communities(
    G: GraphLike | None,
    features: FeaturesLike | None = None,
    n_communities: int | None = None,
    *,
    resolution: float | None = None,
    start: LabelsLike | nx.Graph | None = None,
    weight: str | None = "weight",
    feature_names: Iterable[str] | None = None,
    smoothing: float | Auto = "auto",
    missing: Missing = "error",
    column_types: ColumnTypes = "auto",
    references: str | None = "references",
    search: Search = "auto",
    nodelist: Iterable[Hashable] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Communities:
    """Divide a network into communities, and name each by what sets it apart.

    Both the links and the features count, so a node without links still joins a community.

    Parameters
    ----------
    G : graph, matrix of weights, or None
        Of any NetworkX class. Directions and links of a node to itself play no part. With None,
        the rows of `features` are nodes without links.
    features, smoothing, missing, column_types, references, nodelist
        As in `smooth_features`. With ``features=None`` the links are the only evidence.
    n_communities : int, optional
        How many to find. By default the data decides.
    resolution : float, optional
        Modularity's resolution, by default 1. A larger one gives more and smaller communities.
    start : Communities, graph, or numbers by node, optional
        Earlier communities to update, or a graph whose nodes have ``community`` and
        ``community_name``. They keep their numbers and names, and a node leaves one only if it is
        tied three times as strongly to another. A group of mostly new nodes gets a new number.
        A larger `n_communities` adds communities in any case.
    weight : str or None
        The edge attribute by which links count for more, as ``strength`` in `smooth_features`.
    feature_names : list of str, optional
        A name for each column of the features. By default a table's own, or the vocabulary that
        `read_network` stored.
    search : {"auto", "exact"}
        "auto" seeks each node's neighbours among at most 20,000 random nodes.
    n_jobs
        As in `ddpg_graph`.
    seed : int
        The seed of the partition's random choices.

    Returns
    -------
    Communities
        ``labels`` by node, and a ``summary`` by community. A community is named by phrases of
        the nodes' texts, or by the features' columns, or else by its most typical node.

    Raises
    ------
    ValueError
        If the features or an argument are unusable, or too few nodes differ for `n_communities`.
    nx.NetworkXPointlessConcept
        If there are no nodes.

    Notes
    -----
    The method depends on what is given.

    - Features: the Leiden algorithm [1]_, from graspologic-native, on each node's 15 nearest by
      `smooth_features`. The links take over as far as the features say nothing of them.
    - Features and `n_communities`: k-means on those features, averaged over that graph.
    - Only links: Leiden on the links.
    - Links and `n_communities`: Leiden's communities merged, or k-means on the nodes'
      neighbourhoods, whichever has the higher modularity.
    - Points, which are a dense table without links or a result of `ddpg_graph`: Leiden's
      communities on their DDPG, merged until the next merge is far weaker than the last. Separate
      components are joined last. A table is tried under the plain and the learned metric.
      Setting `resolution` or `smoothing` treats points as a network.

    The terms are phrases and authors' keywords, from the texts that `read_network` made the
    features of. No phrase stands for two communities, and no word twice for one. Other features
    with named columns give words, categories such as "city: Paris", and measurements in the top or
    bottom quarter, such as "high income". Without names, the nodes' titles, ``abstract``,
    ``keywords`` and ``text`` give the phrases.

    References
    ----------
    .. [1] Traag, Waltman and van Eck (2019). From Louvain to Leiden.

    Examples
    --------
    >>> G = nx.ring_of_cliques(2, 5)
    >>> words = pd.DataFrame({"cats": [1] * 5 + [0] * 5, "taxes": [0] * 5 + [1] * 5})
    >>> find_communities(G, words).summary[["size", "name"]].values.tolist()
    [[5, 'cats'], [5, 'taxes']]
    """
    h = share_or_auto("smoothing", smoothing, least=-1)
    one_of("search", search, SEARCHES)
    k = None if n_communities is None else positive_integer("n_communities", n_communities)
    if resolution is not None:
        positive_number("resolution", resolution)
        if k is not None:
            raise ValueError("set `resolution` or n_communities, not both")
    if features is None and (h is not None or missing != "error"):
        raise ValueError("smoothing and missing have no effect without features")
    strength = "auto" if weight == "weight" else weight
    data = Dataset.of(G, features, nodelist, missing, column_types, strength, references)
    earlier = None if start is None else read_start(data.G, start)
    with solving(n_jobs):
        report = {"method": "leiden", "weight": data.weight} | data.report
        labels, W, Z, decided = _divide(data, k, resolution, h, search, seed)
    if k is not None and (found := len(set(labels) - {UNPLACED})) < k:
        raise ValueError(
            f"n_communities is {k:,}, but the links and features tell only "
            f"{found:,} groups of nodes apart"
        )
    back = np.argsort(data.order)
    if earlier is not None:
        labels = updated(W, earlier.labels[data.order], labels, max(earlier.names) + 1, k)
        decided |= earlier.changes(labels[back])
    typicality = partition.inner_degree(labels, W) if Z is None else partition.centrality(labels, Z)
    labels = labels[back] if earlier else partition.by_size(labels[back])
    summary = summarise(data, labels, typicality[back], feature_names, earlier, seed)
    by_node = pd.Series(labels, node_index(data.G), name=COMMUNITY)
    return Communities(by_node, summary, report | decided)


def _divide(
    data: Dataset, k: int | None, resolution: float | None, h: float | None, search: str, seed: int
) -> tuple[Ints, sparse.csr_array, Floats | None, dict[str, Any]]:
    """Return the communities, the graph and any vectors that they rest on, and what was decided.

    The nodes are in ``data.order``.
    """
    order, Z, trust = data.order, None, 1.0
    W = data.relations[order][:, order].sorted_indices()
    as_points = resolution is None and h is None
    if as_points and origin_of(data.G) == "learned":
        return clusters(W, k, seed).labels, W, None, {"method": "merging"}
    if as_points and data.is_table:
        found, metric = table_clusters(data, k, search, seed)
        return (
            found.labels,
            found.W,
            data.prepared.broad[order],
            {"method": "merging", "metric": metric},
        )
    decided: dict[str, Any] = {}
    if data.features is not None or k is not None:
        h = data.prepared.smoothing() if h is None else h
        Z = data.prepared.smoothed(h)[order]
        if data.features is not None:
            decided["smoothing"], trust = h, data.prepared.irrelevance()
            W = partition.affinities(W, trust, Z, search, seed)
    if k is None or Z is None:
        labels = partition.leiden(W, seed, resolution or 1.0)
    else:
        labels, decided["method"] = partition.into_k(W, Z, k, trust, seed)
    return labels, W, None if trust > partition.MAINLY else Z, decided
