"""The links of a NetworkX graph, as unordered pairs of node positions."""

from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg.arrays import Floats, Pairs
from nx_ddpg.convert.build import collector_paused


class Links(NamedTuple):
    """A graph's distinct unordered pairs, by position in ``list(G)``, and what was left out."""

    pairs: Pairs
    self_loops: int
    #: Links that repeat another, in either direction.
    merged: int

    def report(self, kept: int) -> dict[str, int]:
        return {
            "links_given": self.pairs.size,
            "links_kept": kept,
            "links_removed": self.pairs.size - kept,
            "links_merged": self.merged,
            "self_loops_dropped": self.self_loops,
        }


def arcs_of(G: nx.Graph) -> Pairs:
    """Return every entry of G's adjacency, in its order: both ways round for an undirected edge."""
    position = {node: row for row, node in enumerate(G)}
    adjacent = dict(G.adjacency())
    counts = np.fromiter(map(len, adjacent.values()), np.intp, len(adjacent))
    tails = np.fromiter(map(position.__getitem__, adjacent), np.intp, len(adjacent))
    heads = np.fromiter(map(position.__getitem__, chain.from_iterable(adjacent.values())), np.intp)
    return Pairs(np.repeat(tails, counts), heads)


def links_of(G: nx.Graph) -> Links:
    if not isinstance(G, nx.Graph):
        raise TypeError(f"G must be a NetworkX graph, not {type(G).__name__}")
    pairs = Pairs.unordered(*arcs_of(G), len(G))
    self_loops = nx.number_of_selfloops(G)
    return Links(pairs, self_loops, G.number_of_edges() - self_loops - pairs.size)


@collector_paused()
def add_kept_links(H: nx.Graph, G: nx.Graph, pairs: Pairs, weights: Floats, weight: str) -> None:
    """Copy G's links on these pairs into H, with their attributes and the new weights.

    Links that H cannot tell apart are merged: the first to have an attribute gives its value, and
    their former weights add up to ``original_weight``.
    """
    nodes, adjacent = list(G), dict(G.adjacency())
    directed, multi, apart = G.is_directed(), G.is_multigraph(), H.is_directed()
    kept = []
    for i, j, value in zip(pairs.i.tolist(), pairs.j.tolist(), weights.tolist(), strict=True):
        u, v = nodes[i], nodes[j]
        ways = [(a, b) for a, b in ((u, v), (v, u)) if b in adjacent[a]] if directed else [(u, v)]
        for group in ([way] for way in ways) if apart else [ways]:
            links = [adjacent[a][b] for a, b in group]
            parallel = (link for keyed in links for link in keyed.values()) if multi else links
            kept.append((*group[0], _merged(parallel, weight) | {weight: value}))
    H.add_edges_from(kept)


def _merged(links: Iterable[Mapping[str, Any]], weight: str) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    former = []
    for link in links:
        attributes = {**link, **attributes}
        if weight in link:
            former.append(link[weight])
    if former:
        summable = len(former) > 1 and all(isinstance(value, Real) for value in former)
        attributes["original_weight"] = sum(former) if summable else former[0]
    return attributes
