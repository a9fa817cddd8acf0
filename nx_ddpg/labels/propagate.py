"""Labels for every node of a graph, from the labels of a few."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from functools import partial

from nx_ddpg._data.labels import class_sizes, numbered_seeds
from nx_ddpg._data.points import check_not_empty
from nx_ddpg._data.solving import solving
from nx_ddpg._data.weights import as_graph, weight_matrix
from nx_ddpg.labels._calibration import Assessment
from nx_ddpg.labels._propagation import Diffusion, winners
from nx_ddpg.labels.result import Propagation, tables
from nx_ddpg.typing import GraphLike, LabelsLike, Priors


def propagate_labels(
    G: GraphLike,
    labels: LabelsLike,
    *,
    unlabeled: Collection[Hashable] | None = None,
    method: str = "auto",
    alpha: float | None = None,
    laplacian: str = "normalized",
    priors: Priors = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> Propagation:
    """Spread the labels of a few nodes, the seeds, to every node that they reach.

    Parameters
    ----------
    G : graph or matrix of weights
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
        takes a vote among each node's neighbours, and calibrates it on held-out seeds. A node gets
        its likeliest class, but a rare class keeps those where it is far likelier than usual.
    alpha : float, optional
        How far labels travel, above 0 and up to 1. By default 0.9 for "lgc", which needs less than
        1, 0.99 for "auto", and 1 for the other two.
    laplacian : {"normalized", "unnormalized"}
        The system to solve: ``(I − αS) F = Y``, or ``(L + μI) F = μY`` with ``α = 1 / (1 + μ)``.
        Unused if α is 1.
    priors : mapping, Series or "auto", optional
        The classes' relative sizes, which the labels of the other nodes are then made to follow.
        "auto" gives a named `method` the sizes that the automatic one finds.
    weight : str or None
        The edge attribute to read. A missing weight is 1.
    n_jobs : int, optional
        Workers for joblib. By default one for each core.

    Returns
    -------
    Propagation
        ``labels``, ``scores``, ``probabilities`` and ``confidence`` by node, and the ``method``,
        ``alpha``, ``priors`` and ``unlabeled`` that were used. A node that no seed reaches has the
        label None. ``per_class``, ``accuracy`` and its 95% ``accuracy_interval`` are estimates.

    Raises
    ------
    ValueError
        If there is no seed, the labels are measurements, a weight is negative or not a number, or
        an argument is unusable. If the labels are an array and the nodes are row numbers in another
        order.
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
    >>> import networkx as nx
    >>> G = nx.path_graph(4)
    >>> G.add_node("apart")
    >>> found = propagate_labels(G, {0: "left", 3: "right"})
    >>> found.labels.tolist()
    ['left', 'left', 'right', 'right', None]
    >>> found.method, found.alpha
    ('harmonic', 0.99)
    """
    W = weight_matrix(G := as_graph(G), weight)
    check_not_empty(G)
    classes, seeds, markers = numbered_seeds(G, labels, unlabeled)
    with solving(n_jobs):
        found = Diffusion(W, seeds, method, alpha, laplacian, class_sizes(priors, classes))
        numbers = winners(found.scores)
    return Propagation(
        *tables(G, classes, numbers, found.scores),
        found.rule.method,
        found.rule.alpha,
        found.priors,
        markers,
        seeds,
        numbers,
        found.assessment if found.priors == "auto" else partial(_assess, found, n_jobs),
    )


def _assess(found: Diffusion, n_jobs: int | None) -> Assessment:
    with solving(n_jobs):
        return found.assessment
