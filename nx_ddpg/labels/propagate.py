"""Labels for every node of a graph, from the labels of a few."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.frames import as_series, node_index
from nx_ddpg._data.labels import as_labels
from nx_ddpg._data.points import check_not_empty
from nx_ddpg._data.solving import solving
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import abbreviated, positive_number
from nx_ddpg.labels._accuracy import Estimate, propagation_accuracy
from nx_ddpg.labels._propagation import UNLABELLED, propagate, winners
from nx_ddpg.typing import Auto, LabelsLike


@dataclass(frozen=True, eq=False, repr=False)
class Propagation:
    """The result of `propagate_labels`, by node in the graph's order."""

    #: A Series of each node's class, or None where no seed reaches it.
    labels: pd.Series
    #: A Series of the best score's lead over the second, from 0 (a tie, or unreached) to 1 (a
    #: seed). It ranks nodes, but is not a calibrated probability.
    confidence: pd.Series
    #: A DataFrame with a column for each class. Rows sum to 1, or to 0 where no seed reaches.
    scores: pd.DataFrame
    #: The rule that was used: "lgc", "harmonic" or "poisson", or "blend" after `classify_nodes`.
    method: str
    #: The rule's α.
    alpha: float
    #: Where the classes' sizes came from: "given", "auto", or None if they were not corrected.
    priors: str | None
    #: The given values that were read as no label, besides None and NaN.
    unlabeled: tuple[Hashable, ...]
    #: Estimates the accuracy, which can take ten more solves, so it runs on first use.
    _estimator: Callable[[], Estimate | None]

    @property
    def accuracy(self) -> float | None:
        """The estimated share of the unlabelled nodes that are right, from the seeds alone.

        A node that no seed reaches is wrong. None if every node is a seed, or if the seeds are too
        few: it takes ten that other seeds reach, and two a class on average.
        """
        return None if self._estimate is None else self._estimate.accuracy

    @property
    def accuracy_interval(self) -> tuple[float, float] | None:
        """The ends of a 95% confidence interval for `accuracy`, or None where that is None."""
        return None if self._estimate is None else self._estimate.interval

    @cached_property
    def _estimate(self) -> Estimate | None:
        return self._estimator()

    def __repr__(self) -> str:
        nodes, classes = self.scores.shape
        names = "method", "alpha", "priors", "unlabeled"
        decided = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"<{type(self).__name__} of {classes:,} classes to {nodes:,} nodes: {decided}>"


def propagate_labels(
    G: nx.Graph,
    labels: LabelsLike,
    *,
    unlabeled: Collection[Hashable] | None = None,
    method: str = "auto",
    alpha: float | None = None,
    laplacian: str = "normalized",
    priors: Mapping[Any, float] | pd.Series | Auto | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> Propagation:
    """Spread the labels of a few nodes, the seeds, to every node that they reach.

    Parameters
    ----------
    G : graph
        Of any NetworkX class. Parallel edges, and the two directions of an edge, add up.
    labels : mapping, Series, str, array or Propagation
        Classes by node, the node attribute that holds them, or one for each node in G's order.
        Any hashable is a class, and None or NaN is no label. Seeds keep their labels.
    unlabeled : list, optional
        The other values that mean no label. By default -1 does if every node has a value, unless
        the values are just -1 and 1. An empty list makes -1 a class.
    method : {"auto", "lgc", "harmonic", "poisson"}
        Local and global consistency [1]_, the harmonic function [2]_ or Poisson learning [3]_, each
        solved to convergence. "auto" solves "harmonic", or "lgc" if many seeds look wrong. It then
        corrects for class sizes, and takes a vote among each node's neighbours. Where the graph
        fails to predict the seeds, it favours the classes with the most seeds.
    alpha : float, optional
        How far labels travel, above 0 and up to 1. By default 0.9 for "lgc", which needs less than
        1, 0.99 for "auto", and 1 for the other two.
    laplacian : {"normalized", "unnormalized"}
        The system to solve: ``(I − αS) F = Y``, or ``(L + μI) F = μY`` with ``α = 1 / (1 + μ)``.
        Unused if α is 1.
    priors : mapping, Series or "auto", optional
        The classes' relative sizes, which the labels of the other nodes are then made to follow.
        "auto" infers a milder correction from the graph and the seeds.
    weight : str or None
        The edge attribute to read. A missing weight is 1.
    n_jobs : int, optional
        Workers for joblib. By default one for each core.

    Returns
    -------
    Propagation
        ``labels``, ``confidence`` and ``scores`` by node, and the ``method``, ``alpha``,
        ``priors`` and ``unlabeled`` that were used. A node that no seed reaches has the label None.
        ``accuracy`` and its 95% ``accuracy_interval`` are cross-validated when first read.

    Raises
    ------
    ValueError
        If there is no seed, a weight is negative or not a number, or an argument is unusable.
        If the labels are an array and the nodes are row numbers in another order.
    nx.NodeNotFound
        If a seed is not a node of G.
    nx.NetworkXPointlessConcept
        If there are no nodes.
    MemoryError
        If a score for each node and class cannot fit.

    References
    ----------
    .. [1] Zhou et al., "Learning with Local and Global Consistency", NIPS 2003.
    .. [2] Zhu, Ghahramani and Lafferty, "Semi-Supervised Learning Using Gaussian Fields
       and Harmonic Functions", ICML 2003.
    .. [3] Calder et al., "Poisson Learning: Graph Based Semi-Supervised Learning at Very Low
       Label Rates", ICML 2020.

    Examples
    --------
    >>> G = nx.path_graph(4)
    >>> G.add_node("apart")
    >>> found = propagate_labels(G, {0: "left", 3: "right"})
    >>> found.labels.tolist()
    ['left', 'left', 'right', 'right', None]
    >>> found.method, found.alpha
    ('harmonic', 0.99)
    """
    W = weight_matrix(G, weight)
    check_not_empty(G)
    classes, seeds, markers = numbered_seeds(G, labels, unlabeled)
    shares = priors if priors is None or isinstance(priors, str) else _shares(priors, classes)
    rule: dict[str, Any] = {
        "method": method,
        "alpha": alpha,
        "laplacian": laplacian,
        "priors": shares,
    }
    with solving(n_jobs):
        found = propagate(W, seeds, **rule)
    tables = score_tables(G, classes, found.scores)
    estimator = partial(_accuracy, W, seeds, found.classes, rule, n_jobs)
    return Propagation(*tables, found.method, found.alpha, found.priors, markers, estimator)


def _accuracy(
    W: sparse.csr_array, seeds: Ints, predicted: Ints, rule: dict[str, Any], n_jobs: int | None
) -> Estimate | None:
    with solving(n_jobs):
        return propagation_accuracy(W, seeds, predicted, **rule)


def numbered_seeds(
    G: nx.Graph, labels: LabelsLike, unlabeled: Collection[Hashable] | None
) -> tuple[list[Hashable], Ints, tuple[Hashable, ...]]:
    """Return the classes, each node's position among them or -1, and the marks of no label."""
    given = as_labels(G, labels, unlabeled)
    if not given.by_node:
        reason = f", since {abbreviated(given.unlabeled)} means none (see `unlabeled`)"
        raise ValueError(f"no node has a label to propagate{reason if given.unlabeled else ''}")
    return *given.numbered(G), given.unlabeled


def score_tables(
    G: nx.Graph, classes: list[Hashable], scores: Floats
) -> tuple[pd.Series, pd.Series, pd.DataFrame]:
    """Return the labels, the confidence and the scores, by node."""
    index, (best, lead) = node_index(G), winners(scores)
    return (
        class_names(classes, best).set_axis(index),
        pd.Series(lead, index, name="confidence"),
        pd.DataFrame(scores, index, pd.Index(classes, tupleize_cols=False), copy=False),
    )


def class_names(classes: list[Hashable], numbers: Ints) -> pd.Series:
    """Return the class of each number, and None for `UNLABELLED`."""
    named = pd.Series(np.fromiter([*classes, None], object)[numbers], dtype=object, name="label")
    return named if UNLABELLED in numbers else named.infer_objects()


def _shares(priors: Any, classes: list[Hashable]) -> Floats:
    if not isinstance(priors := as_series(priors), Mapping | pd.Series):
        raise TypeError(f"priors must map classes to their sizes, not be {type(priors).__name__}")
    sizes = dict(priors.items())
    if unmatched := set(sizes) ^ set(classes):
        raise ValueError(
            f"priors and seeds must name the same classes, unlike {abbreviated(unmatched)}"
        )
    return np.array([positive_number(f"priors[{label!r}]", sizes[label]) for label in classes])
