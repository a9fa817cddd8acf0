"""Better seeds: which given labels to check, and which nodes to label next."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.frames import node_index
from nx_ddpg._data.labels import numbered_seeds
from nx_ddpg._data.points import check_not_empty
from nx_ddpg._data.solving import solving
from nx_ddpg._data.weights import as_graph, weight_matrix
from nx_ddpg._neighbors.similar import neighbor_graph
from nx_ddpg._utils.checks import abbreviated, positive_integer
from nx_ddpg.labels._audit import audit
from nx_ddpg.labels._rules import UNLABELLED
from nx_ddpg.labels._screening import Screening
from nx_ddpg.labels._selection import next_seeds
from nx_ddpg.labels.result import class_names
from nx_ddpg.typing import FeaturesLike, GraphLike, LabelsLike, Missing


def audit_labels(
    G: GraphLike,
    labels: LabelsLike,
    *,
    unlabeled: Collection[Hashable] | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Rank the given labels by how strongly the other labels contradict them.

    A tenth of the labels at a time is hidden, and predicted from the rest by the rule "lgc". A
    label is disputed only if its support is unusually low for its class, however small that is.

    Parameters
    ----------
    G, labels, unlabeled, weight, n_jobs
        As in `propagate_labels`. All nodes or only some may have a label.

    Returns
    -------
    DataFrame
        A row for each labelled node, the most suspect first. ``label`` is the given class, and
        ``suggested`` another if it is disputed, or else the same. ``suspicion``, from 0 to 1, ranks
        the labels and is no probability. Where no other label reaches, these are None and 0. A
        class's only label, such as a misspelt one, has suspicion 1. ``attrs`` has ``unlabeled``.

    Raises
    ------
    ValueError
        As in `propagate_labels`, and if -1 may be a class as well as the mark of no label: every
        node has a value, and fewer than half have -1.
    nx.NodeNotFound, nx.NetworkXPointlessConcept, MemoryError
        As in `propagate_labels`.

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.barbell_graph(6, 0)
    >>> audit = audit_labels(G, list("aabaaabbbbbb"))
    >>> audit[["label", "suggested"]].head(1).to_dict("index")
    {2: {'label': 'b', 'suggested': 'a'}}
    """
    W = weight_matrix(G := as_graph(G), weight)
    check_not_empty(G)
    classes, seeds, markers = numbered_seeds(G, labels, unlabeled)
    if unlabeled is None and markers and 2 * (seeds == UNLABELLED).sum() < len(G):
        raise ValueError(
            "-1 may be a class or mean no label; list what means none in `unlabeled`, "
            "which is empty if -1 is a class"
        )
    with solving(n_jobs):
        suggested, suspicion = audit(W, seeds)
    rows = np.flatnonzero(seeds != UNLABELLED)
    rows = rows[np.argsort(-suspicion[rows], kind="stable")]
    columns = {
        "label": class_names(classes, seeds[rows]),
        "suggested": class_names(classes, suggested[rows]),
        "suspicion": suspicion[rows],
    }
    table = pd.DataFrame(columns).set_axis(node_index(G)[rows])
    table.attrs["unlabeled"] = markers
    return table


def suggest_seeds(
    G: GraphLike | None,
    labels: LabelsLike | None,
    n: int,
    features: FeaturesLike | None = None,
    target: Hashable | None = None,
    *,
    unlabeled: Collection[Hashable] | None = None,
    weight: str | None = "weight",
    missing: Missing = "error",
    references: str | None = "references",
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> list[Hashable]:
    """Choose the nodes to label next: the most informative, or the likeliest of one class.

    Without a target, each is typical of a part of the data whose labels are in doubt or missing,
    and unlike both the seeds and the other choices.

    Parameters
    ----------
    G : graph, matrix of weights, or None
        Of any NetworkX class. With None, the rows of `features` are nodes without links.
    labels : mapping, Series, str, array or None
        The labels so far, as in `propagate_labels`. Without a target they may be empty or None.
    n : int
        How many nodes to choose.
    features, missing, references, nodelist
        As in `smooth_features`. With neither features nor a target, only G's edges count.
    target : hashable, optional
        The class to find more of, as when screening papers for a review. It needs a seed.
    unlabeled, weight, n_jobs
        As in `propagate_labels`.

    Returns
    -------
    list
        Distinct nodes without a label, the best first.

    Raises
    ------
    ValueError
        If fewer than n nodes lack a label, no seed has the target, or an argument is unusable.
    nx.NodeNotFound, nx.NetworkXPointlessConcept, MemoryError
        As in `propagate_labels`.

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.disjoint_union_all([nx.complete_graph(5)] * 3)
    >>> sorted(node // 5 for node in suggest_seeds(G, {0: "first"}, 2))
    [1, 2]
    >>> sorted(suggest_seeds(G, {0: "include", 5: "exclude"}, 4, target="include"))
    [1, 2, 3, 4]
    """
    reading = weight, missing, references, nodelist
    with solving(n_jobs):
        return next_nodes(G, labels, n, features, target, unlabeled, *reading)[0]


def next_nodes(
    G: GraphLike | None,
    labels: LabelsLike | None,
    n: int,
    features: FeaturesLike | None,
    target: Hashable | None,
    unlabeled: Collection[Hashable] | None,
    weight: str | None = "weight",
    missing: Missing = "error",
    references: str | None = "references",
    nodelist: Iterable[Hashable] | None = None,
) -> tuple[list[Hashable], Screening | None]:
    """Return the nodes of `suggest_seeds`, and with a target the screening that ranked them."""
    n, strength = positive_integer("n", n), "auto" if weight == "weight" else weight
    if features is None and missing != "error":
        raise ValueError("missing has no effect without features")
    data = Dataset.of(G, features, nodelist, missing, "auto", strength, references)
    if labels is None or (isinstance(labels, list | tuple | np.ndarray) and not len(labels)):
        labels = {}
    classes, seeds, _ = numbered_seeds(data.G, labels, unlabeled, needed=False)
    nodes, free = np.fromiter(data.G, object), np.flatnonzero(seeds == UNLABELLED)
    if n > len(free):
        raise ValueError(
            f"`n` is {n:,}, but only {len(free):,} of the {data.n:,} nodes lack a label"
        )
    if target is None:
        W = weight_matrix(data.G, weight) if features is None else _similarities(data)
        return nodes[next_seeds(W, seeds, n)].tolist(), None
    if target not in classes:
        known = f"the labels are {abbreviated(classes)}" if classes else "none has a label"
        raise ValueError(f"`target` is {target!r}, but no node is of that class yet; {known}")
    read = np.flatnonzero(seeds != UNLABELLED)
    screening = Screening.of(data, read, seeds[read] == classes.index(target))
    best = np.argsort(-screening.relevance()[free], kind="stable")[:n]
    return nodes[free[best]].tolist(), screening


def _similarities(data: Dataset) -> sparse.csr_array:
    """Join each node to its nearest, and by its links as far as the features miss them."""
    prepared = data.prepared
    near = neighbor_graph(prepared.smoothed(prepared.smoothing()), "auto")
    return near + prepared.irrelevance() * near.nnz / max(data.A.nnz, 1) * data.A
