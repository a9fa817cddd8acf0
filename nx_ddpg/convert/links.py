"""The links of a NetworkX graph, as unordered pairs of node positions."""

from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg.arrays import Floats, Ints, Pairs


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


def kept_links(
    G: nx.Graph, pairs: Pairs, weights: Floats, weight: str, *, directed: bool
) -> tuple[Ints, list[dict[str, Any]]]:
    """Return the ends and attributes of G's links on these pairs, with their new weights.

    There is one for each pair, or for each direction if ``directed``. Where several are merged, the
    first to have an attribute gives its value, and former weights add up to ``original_weight``.
    """
    nodes, adjacent, multi = list(G), dict(G.adjacency()), G.is_multigraph()
    ends, records = [], []
    for i, j, value in zip(pairs.i.tolist(), pairs.j.tolist(), weights.tolist(), strict=True):
        ways = [(i, j)]
        if G.is_directed():
            ways = [(a, b) for a, b in ((i, j), (j, i)) if nodes[b] in adjacent[nodes[a]]]
        for group in ([way] for way in ways) if directed else [ways]:
            links = [adjacent[nodes[a]][nodes[b]] for a, b in group]
            parallel = (link for keyed in links for link in keyed.values()) if multi else links
            ends.append(group[0])
            records.append(_merged(parallel, weight) | {weight: value})
    return np.array(ends, np.intp).reshape(-1, 2), records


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
