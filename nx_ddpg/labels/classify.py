"""The best labels for a network's nodes, from its links, its features and a few seeds."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable

from nx_ddpg._data.comparison import share_or_auto
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.labels import class_sizes, numbered_seeds
from nx_ddpg._data.solving import solving
from nx_ddpg._solver.options import SEARCHES
from nx_ddpg._utils.checks import one_of
from nx_ddpg.labels._blend import classify
from nx_ddpg.labels.result import Classification, evidence_table, tables
from nx_ddpg.typing import (
    Auto,
    ColumnTypes,
    FeaturesLike,
    GraphLike,
    LabelsLike,
    Missing,
    Priors,
    Search,
)


def classify_nodes(
    G: GraphLike | None,
    features: FeaturesLike | None,
    labels: LabelsLike,
    *,
    unlabeled: Collection[Hashable] | None = None,
    priors: Priors = None,
    smoothing: float | Auto = "auto",
    missing: Missing = "error",
    column_types: ColumnTypes = "auto",
    strength: str | None = "auto",
    references: str | None = "references",
    search: Search = "auto",
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> Classification:
    """Label every node, and let the seeds decide how much the links and the features count.

    Kernel ridge regression is fitted to the seeds on several views of the network: the features,
    the links, and the features smoothed over the links. The views are blended by how well they
    predict held-out seeds, and the blend is propagated and calibrated. Seeds may be a random
    sample, equal numbers of each class, or a few known cases of a rare one.

    On a dense table without links, the views include its DDPGs: on the columns as they are, on
    standardised ones, and under the learned metric. So columns need no scaling by hand.

    Parameters
    ----------
    G : graph, matrix of weights, or None
        Of any NetworkX class. Directions and links of a node to itself play no part. With None,
        the rows of `features` are nodes without links.
    features, smoothing, missing, column_types, strength, references, nodelist
        As in `smooth_features`. With ``features=None`` the links are the only evidence.
    labels, unlabeled, priors
        As in `propagate_labels`. Seeds keep their labels.
    search : {"auto", "exact"}
        "auto" seeks each node's neighbours among at most 20,000 random nodes, and those of a table
        without links as `ddpg_graph` does.
    n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    Classification
        What `propagate_labels` returns, and ``evidence``, which tells whether the links help. A
        node has the label None if neither features nor links connect it with a seed. Any other
        has its likeliest class, except that a rare class keeps the nodes where it is far likelier
        than usual, and that given `priors` set the classes' counts.

    Raises
    ------
    ValueError
        If there is no seed, or the features or an argument are unusable.
    nx.NodeNotFound, nx.NetworkXPointlessConcept, MemoryError
        As in `propagate_labels`.

    Examples
    --------
    >>> import networkx as nx, numpy as np
    >>> G, y = nx.gnm_random_graph(200, 600, seed=0), np.arange(200) % 2
    >>> X = np.random.default_rng(0).normal(3 * y, size=(4, 200)).T
    >>> found = classify_nodes(G, X, dict(enumerate(y[:40])))
    >>> bool((found.labels == y).mean() > 0.95), found.evidence["accuracy"].idxmin()
    (True, 'links')
    """
    h = share_or_auto("smoothing", smoothing, least=-1)
    one_of("search", search, SEARCHES)
    data = Dataset.of(G, features, nodelist, missing, column_types, strength, references)
    classes, seeds, markers = numbered_seeds(data.G, labels, unlabeled)
    sizes = class_sizes(priors, classes)
    given = None if isinstance(sizes, str) else sizes
    with solving(n_jobs):
        h = data.prepared.smoothing() if h is None else h
        blend = classify(data, h, seeds, search, given)
    return Classification(
        *tables(data.G, classes, blend.labels, blend.assessment.probabilities),
        "blend",
        blend.alpha,
        "auto" if given is None else "given",
        markers,
        seeds,
        blend.labels,
        blend.assessment,
        evidence_table(blend.accuracies, blend.weights),
        data.report | {"smoothing": h},
    )
