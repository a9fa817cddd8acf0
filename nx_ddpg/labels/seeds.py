"""Better seeds: which given labels to check, and which nodes to label next."""

from __future__ import annotations

from collections.abc import Collection, Hashable

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.frames import node_index
from nx_ddpg._data.labels import as_labels
from nx_ddpg._data.points import check_not_empty
from nx_ddpg._data.solving import solving
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._utils.checks import positive_integer
from nx_ddpg.labels._propagation import UNLABELLED, winners
from nx_ddpg.labels._selection import next_seeds
from nx_ddpg.labels._validation import cross_validated
from nx_ddpg.labels.propagate import class_names, numbered_seeds
from nx_ddpg.typing import LabelsLike


def audit_labels(
    G: nx.Graph,
    labels: LabelsLike,
    *,
    unlabeled: Collection[Hashable] | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Rank the given labels by how strongly the other labels contradict them.

    A tenth of the labels at a time is hidden, and predicted from the rest by the rule "lgc".

    Parameters
    ----------
    G, labels, unlabeled, weight, n_jobs
        As in `propagate_labels`. All nodes or only some may have a label.

    Returns
    -------
    DataFrame
        A row for each labelled node, the most suspect first. ``label`` is the given class and
        ``suggested`` the predicted one. ``suspicion``, from 0 to 1, is the share of the node's
        scores that other classes get. Where no other label reaches, these are None and 0. A class's
        only label, such as a misspelt one, has suspicion 1. Suspicion is not a probability.

    Raises
    ------
    ValueError, nx.NodeNotFound, nx.NetworkXPointlessConcept, MemoryError
        As in `propagate_labels`.

    Examples
    --------
    >>> G = nx.barbell_graph(6, 0)
    >>> audit = audit_labels(G, list("aabaaabbbbbb"))
    >>> audit[["label", "suggested"]].head(1).to_dict("index")
    {2: {'label': 'b', 'suggested': 'a'}}
    """
    W = weight_matrix(G, weight)
    check_not_empty(G)
    classes, seeds, _ = numbered_seeds(G, labels, unlabeled)
    suggested, suspicion = np.full(len(G), UNLABELLED), np.zeros(len(G))
    with solving(n_jobs):
        for fold, scores in cross_validated(W, seeds, method="lgc"):
            suggested[fold] = winners(scores)[0]
            scores[np.arange(len(fold)), seeds[fold]] = 0
            suspicion[fold] = np.minimum(scores.sum(axis=1), 1)
    rows = np.flatnonzero(seeds != UNLABELLED)
    rows = rows[np.argsort(-suspicion[rows], kind="stable")]
    columns = {
        "label": class_names(classes, seeds[rows]),
        "suggested": class_names(classes, suggested[rows]),
        "suspicion": suspicion[rows],
    }
    return pd.DataFrame(columns).set_axis(node_index(G)[rows])


def suggest_seeds(
    G: nx.Graph,
    labels: LabelsLike | None,
    n: int,
    *,
    unlabeled: Collection[Hashable] | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> list[Hashable]:
    """Choose the nodes to label next, so that `propagate_labels` gains the most.

    Each is typical of a part of the graph whose labels are in doubt or missing, and unlike both the
    seeds and the other choices.

    Parameters
    ----------
    G, unlabeled, weight, n_jobs
        As in `propagate_labels`.
    labels : mapping, Series, str, array or None
        The labels so far, as in `propagate_labels`. They may be empty or None.
    n : int
        How many nodes to choose.

    Returns
    -------
    list
        Distinct nodes without a label, the most useful first.

    Raises
    ------
    ValueError
        If fewer than n nodes lack a label, or an argument is unusable.
    nx.NodeNotFound, nx.NetworkXPointlessConcept, MemoryError
        As in `propagate_labels`.

    Examples
    --------
    >>> G = nx.disjoint_union_all([nx.complete_graph(5)] * 3)
    >>> sorted(node // 5 for node in suggest_seeds(G, {0: "first"}, 2))
    [1, 2]
    """
    W, n = weight_matrix(G, weight), positive_integer("n", n)
    check_not_empty(G)
    if labels is None or (isinstance(labels, list | tuple | np.ndarray) and not len(labels)):
        labels = {}
    _, seeds = as_labels(G, labels, unlabeled).numbered(G)
    if n > (free := int((seeds == UNLABELLED).sum())):
        raise ValueError(f"`n` is {n:,}, but only {free:,} of the {len(G):,} nodes lack a label")
    with solving(n_jobs):
        rows = next_seeds(W, seeds, n)
    nodes = list(G)
    return [nodes[row] for row in rows]
