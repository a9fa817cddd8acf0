"""Adding many edges to a graph, one node at a time rather than one edge at a time."""

from itertools import islice
from typing import Any

import networkx as nx
import numpy as np

from nx_ddpg._utils.arrays import Ints


def add_edges(G: nx.Graph, ends: Ints, records: list[dict[str, Any]]) -> None:
    """Do what ``add_edges_from`` does to a Graph or DiGraph that has nodes and no edges yet.

    Row k of ``ends`` holds two positions in ``list(G)``, and ``records[k]`` becomes that edge's
    attribute dictionary. Filling each node's neighbours at once is several times quicker than
    reaching into two far-apart dictionaries for every edge.
    """
    data = np.fromiter(records, object, len(records))
    if G.is_directed():
        _fill(G._succ, ends[:, 0], ends[:, 1], data)
        _fill(G._pred, ends[:, 1], ends[:, 0], data)
    else:
        _fill(G._adj, ends.ravel(), ends[:, ::-1].ravel(), data.repeat(2))


def _fill(adjacency: dict[Any, dict[Any, Any]], tails: Ints, heads: Ints, data: np.ndarray) -> None:
    nodes = np.fromiter(adjacency, object, len(adjacency))
    order = np.argsort(tails, kind="stable")
    entries = zip(nodes[heads[order]], data[order], strict=True)
    degrees = np.bincount(tails, minlength=len(nodes)).tolist()
    for neighbors, degree in zip(adjacency.values(), degrees, strict=True):
        neighbors.update(islice(entries, degree))
