"""The nodes and links of a NetworkX graph, by position in ``list(G)``."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np

from nx_ddpg._utils.arrays import Ints, Pairs
from nx_ddpg._utils.checks import abbreviated


def check_graph(G: object) -> None:
    if not isinstance(G, nx.Graph):
        raise TypeError(f"expected a NetworkX graph, not {type(G).__name__}")


def positions_in(G: nx.Graph, H: nx.Graph) -> Ints:
    """Return the position in G of each node of H, which must have the same nodes."""
    check_graph(G)
    check_graph(H)
    if unshared := set(G) ^ set(H):
        raise ValueError(f"G and H must have the same nodes; only one has {abbreviated(unshared)}")
    position = {node: row for row, node in enumerate(G)}
    return np.array([position[node] for node in H], np.intp)


def arcs_of(G: nx.Graph) -> Pairs:
    """Return every entry of G's adjacency, in its order: both ways round for an undirected edge."""
    check_graph(G)
    position = {node: row for row, node in enumerate(G)}
    adjacent = dict(G.adjacency())
    counts = np.fromiter(map(len, adjacent.values()), np.intp, len(adjacent))
    tails = np.fromiter(map(position.__getitem__, adjacent), np.intp, len(adjacent))
    heads = np.fromiter(map(position.__getitem__, chain.from_iterable(adjacent.values())), np.intp)
    return Pairs(np.repeat(tails, counts), heads)


def links_of(G: nx.Graph) -> Pairs:
    """Return the distinct unordered pairs that G links, without self-loops."""
    return Pairs.unordered(*arcs_of(G), len(G))


def adjacency_entries(G: nx.Graph) -> Iterator[Any]:
    """Return what the adjacency holds for each arc, in the order of `arcs_of`."""
    return chain.from_iterable(neighbors.values() for _, neighbors in G.adjacency())


def link_attributes(G: nx.Graph) -> Iterator[Mapping[Any, Any]]:
    """Return the attributes of each arc, and in a multigraph of each parallel one."""
    if G.is_multigraph():
        return chain.from_iterable(keyed.values() for keyed in adjacency_entries(G))
    return adjacency_entries(G)
