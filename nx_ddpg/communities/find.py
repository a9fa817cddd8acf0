"""The communities of a network, each with a name."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.comparison import share_or_auto
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.frames import node_index
from nx_ddpg._data.report import report_of
from nx_ddpg._data.solving import solving
from nx_ddpg._data.terms import Terms, read_terms
from nx_ddpg._data.titles import shortened, title_of
from nx_ddpg._solver.options import SEARCHES
from nx_ddpg._utils.arrays import Floats, Ints, ranks_in_groups
from nx_ddpg._utils.checks import one_of, positive_integer, positive_number
from nx_ddpg.communities import _partition as partition
from nx_ddpg.communities._clusters import clusters, table_clusters
from nx_ddpg.typing import Auto, ColumnTypes, FeaturesLike, GraphLike, Missing, Search

#: The typical nodes that are listed, and the terms and the characters that fit a legend.
TYPICAL_NODES, NAME_TERMS, NAME_WIDTH = 3, 3, 50


@dataclass(frozen=True, eq=False, repr=False)
class Communities:
    """The result of `find_communities`. Communities are numbered from 0, the largest first."""

    #: A Series of each node's community, or -1 if it has neither links nor features.
    labels: pd.Series
    #: A DataFrame by community, with its ``size``, a unique ``name``, and lists of its most telling
    #: ``terms`` and most ``typical`` nodes.
    summary: pd.DataFrame
    #: The ``method``, the ``weight`` that was read, and how the features were read.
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
        ``labels`` by node, and a ``summary`` by community. A community is named by its terms if
        the columns have names, and else by the title of its most typical node.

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

    A term is a word that is present, a category such as "city: Paris", or a measurement in the top
    or bottom quarter, such as "high income".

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
    with solving(n_jobs):
        report = {"method": "leiden", "weight": data.weight} | data.report
        order, trust, made = data.order, 1.0, report_of(data.G).values
        W = data.relations[order][:, order].sorted_indices()
        as_points = resolution is None and h is None
        if as_points and "lam" in made and "links_given" not in made:
            labels, report["method"] = clusters(W, k, seed).labels, "merging"
        elif as_points and data.is_table:
            labels, report["metric"] = table_clusters(data, k, search, seed)
            Z, trust, report["method"] = data.prepared.broad[order], 0.0, "merging"
        else:
            if features is not None or k is not None:
                h = data.prepared.smoothing() if h is None else h
                Z = data.prepared.smoothed(h)[order]
            if features is not None:
                report["smoothing"], trust = h, data.prepared.irrelevance()
                W = partition.affinities(W, trust, Z, search, seed)
            if k is None:
                labels = partition.leiden(W, seed, resolution or 1.0)
            else:
                labels, report["method"] = partition.into_k(W, Z, k, trust, seed)
    by_links = trust > partition.MAINLY
    typicality = partition.inner_degree(labels, W) if by_links else partition.centrality(labels, Z)
    labels, typicality = partition.by_size(labels[np.argsort(order)]), typicality[np.argsort(order)]
    if k is not None and labels.max() + 1 < k:
        raise ValueError(
            f"n_communities is {k:,}, but the links and features tell only "
            f"{labels.max() + 1:,} groups of nodes apart"
        )
    summary = _summary(data.G, labels, typicality, read_terms(data, feature_names))
    return Communities(pd.Series(labels, node_index(data.G), name="community"), summary, report)


def _summary(G: nx.Graph, labels: Ints, typicality: Floats, terms: Terms | None) -> pd.DataFrame:
    members, nodes = partition.membership(labels), list(G)
    typical: list[list[Hashable]] = [[] for _ in range(members.shape[0])]
    order = np.lexsort((-typicality, labels))
    order = order[labels[order] != partition.UNPLACED]
    for row in order[ranks_in_groups(labels[order]) < TYPICAL_NODES]:
        typical[labels[row]].append(nodes[row])
    telling = terms.telling(members) if terms else [[] for _ in typical]
    names = pd.Series(
        [
            ", ".join(words[:NAME_TERMS])
            if terms and terms.named and words
            else "around " + shortened(title_of(G, node), NAME_WIDTH)
            for words, (node, *_) in zip(telling, typical, strict=True)
        ],
        dtype=object,
    )
    names = names.mask(names.duplicated(keep=False), names + names.index.map(" ({})".format))
    sizes = np.diff(members.indptr)
    table = pd.DataFrame({"size": sizes, "name": names, "terms": telling, "typical": typical})
    return table.rename_axis("community")
