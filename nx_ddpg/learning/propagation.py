"""Labels for every node of a graph, from the labels of a few."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg.convert.weights import weight_matrix
from nx_ddpg.learning.diffusion import UNLABELLED, propagate


class Propagation(NamedTuple):
    """The result of `propagate_labels`."""

    labels: pd.Series
    confidence: pd.Series
    scores: pd.DataFrame
    method: str
    alpha: float


def propagate_labels(
    G: nx.Graph,
    labels: Mapping[Hashable, Any] | pd.Series | str,
    *,
    method: str = "auto",
    alpha: float | None = None,
    laplacian: str = "normalized",
    priors: Any = None,
    weight: str | None = "weight",
) -> Propagation:
    """Label every node that a labelled node reaches. Unreached nodes get None."""
    given = dict(G.nodes(data=labels)) if isinstance(labels, str) else dict(labels)
    number: dict[Any, int] = {}
    seeds = np.array(
        [
            UNLABELLED if given.get(node) is None else number.setdefault(given[node], len(number))
            for node in G
        ]
    )
    found = propagate(
        weight_matrix(G, weight), seeds, method=method, alpha=alpha, laplacian=laplacian
    )
    index = pd.Index(list(G), tupleize_cols=False, name="node")
    names = np.fromiter([*number, None], object)
    return Propagation(
        pd.Series(names[found.classes], index, dtype=object, name="label"),
        pd.Series(found.confidence, index, name="confidence"),
        pd.DataFrame(found.scores, index, pd.Index(list(number), tupleize_cols=False)),
        found.method,
        found.alpha,
    )
