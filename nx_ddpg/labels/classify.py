"""The best labels for a network's nodes, from its links, its features and a few seeds."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import partial

import networkx as nx
import pandas as pd

from nx_ddpg._data.comparison import share_or_auto
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.solving import solving
from nx_ddpg._solver.options import SEARCHES
from nx_ddpg._utils.checks import one_of, require_memory
from nx_ddpg.labels._accuracy import estimate_accuracy
from nx_ddpg.labels._blend import classify
from nx_ddpg.labels._propagation import winners
from nx_ddpg.labels.propagate import Propagation, numbered_seeds, score_tables
from nx_ddpg.typing import Auto, ColumnTypes, FeaturesLike, LabelsLike, Missing, Search

#: The peak, for each node and class: the predictions of every view, and a few temporaries.
BYTES_PER_SCORE = 120


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Propagation):
    """The result of `classify_nodes`: a `Propagation`, and the evidence behind it."""

    #: A DataFrame with the rows "features", "links" and "both". ``accuracy`` is the share of seeds
    #: that the source gets right when they are left out, and ``weight`` is its share in the answer.
    #: A seed of which the source says nothing counts as wrong. A class's only seed cannot be left
    #: out, and does not count.
    evidence: pd.DataFrame
    #: How the features were read: ``smoothing``, ``column_types`` and ``nodes_without_features``.
    report: dict[str, object]


def classify_nodes(
    G: nx.Graph,
    features: FeaturesLike | None,
    labels: LabelsLike,
    *,
    unlabeled: Collection[Hashable] | None = None,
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
    predict each seed from the others, and the blend is propagated. Nothing is trained in a loop.

    Parameters
    ----------
    G : graph
        Of any NetworkX class. Directions and links of a node to itself play no part.
    features, smoothing, missing, column_types, strength, references, nodelist
        As in `smooth_features`. With ``features=None`` the links are the only evidence.
    labels, unlabeled
        As in `propagate_labels`. Seeds keep their labels.
    search, n_jobs
        As in `ddpg_graph`.

    Returns
    -------
    Classification
        What `propagate_labels` returns, and ``evidence``, which tells whether the links help. A
        node has the label None if neither features nor links connect it with a seed.

    Raises
    ------
    ValueError
        If there is no seed, or the features or an argument are unusable.
    nx.NodeNotFound, nx.NetworkXPointlessConcept, MemoryError
        As in `propagate_labels`.

    Examples
    --------
    >>> import numpy as np
    >>> G, y = nx.gnm_random_graph(200, 600, seed=0), np.arange(200) % 2
    >>> X = np.random.default_rng(0).normal(3 * y, size=(4, 200)).T
    >>> found = classify_nodes(G, X, dict(enumerate(y[:40])))
    >>> bool((found.labels == y).mean() > 0.95), found.evidence["accuracy"].idxmin()
    (True, 'links')
    """
    h = share_or_auto("smoothing", smoothing, least=-1)
    one_of("search", search, SEARCHES)
    data = Dataset(G, features, nodelist, missing, column_types, strength, references)
    classes, seeds, markers = numbered_seeds(G, labels, unlabeled)
    what = f"{len(classes):,} classes on {len(G):,} nodes"
    require_memory(BYTES_PER_SCORE * len(G) * len(classes), what, "merge some classes")
    with solving(n_jobs):
        h = data.prepared.smoothing() if h is None else h
        blend, report = classify(data.prepared, h, seeds, search), data.report | {"smoothing": h}
    evidence = pd.DataFrame({"accuracy": blend.accuracies, "weight": blend.weights})
    evidence.index.name = "source"
    tables = score_tables(G, classes, blend.scores)
    estimator = partial(estimate_accuracy, seeds, blend.held_out, winners(blend.scores)[0])
    return Classification(
        *tables, "blend", blend.alpha, "auto", markers, estimator, evidence, report
    )
