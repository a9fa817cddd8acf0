"""The edges that a picture shows, and which of them changed."""

from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse

from nx_ddpg._data.links import positions_in
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._utils.arrays import Floats, Pairs

KEPT, REMOVED, ADDED = "#404040", "#e8505b", "#3d9be0"
#: More edges than this are drawn ever fainter, so that the nodes stay visible.
OPAQUE_EDGES = 300


class Changes(NamedTuple):
    """The given links, and masks of those removed and of the result's edges that were added."""

    given: Pairs
    removed: np.ndarray
    added: np.ndarray


def edges_of(W: sparse.csr_array) -> tuple[Pairs, Floats]:
    """Return each edge once, and its weight as a share of the greatest."""
    upper = sparse.triu(W, 1, format="coo")
    return Pairs(upper.row, upper.col), upper.data / upper.data.max(initial=0)


def changes(G: nx.Graph, H: nx.Graph, found: Pairs) -> Changes:
    """Compare G's links with the edges found in H. Nodes are numbered in H's order."""
    order = positions_in(G, H)
    given, _ = edges_of(weight_matrix(G, None)[order][:, order])
    old, new = given.keys(len(H)), found.keys(len(H))
    return Changes(given, ~np.isin(old, new), ~np.isin(new, old))


def opacity_of(pairs: Pairs) -> float:
    return float(np.clip(np.sqrt(OPAQUE_EDGES / max(pairs.size, 1)), 0.05, 1))
