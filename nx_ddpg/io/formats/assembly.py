"""A graph from the nodes and edges that a file lists, with none of them lost."""

from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from nx_ddpg._data.bulk import add_edges

Edge: TypeAlias = tuple[Any, Any, dict[str, Any]]


def assemble(
    nodes: Mapping[Any, dict[str, Any]],
    lines: list[Edge],
    arcs: list[Edge],
    *,
    directed: bool = False,
    key: str | None = None,
    names: Mapping[Any, Hashable] | None = None,
) -> nx.Graph:
    """Return a graph that is directed if it has ``arcs``, with ``lines`` then running both ways.

    ``directed`` decides if there are no edges. The result is a multigraph if edges repeat, or if
    ``key`` names the attribute that holds their keys. ``names`` gives the node for each id.
    """
    directed = bool(arcs) or (directed and not lines)
    edges = arcs + lines
    if directed:
        edges += [(v, u, data.copy()) for u, v, data in lines if u != v]
    ends = list(chain.from_iterable(edge[:2] for edge in edges))
    ids = dict.fromkeys(chain(nodes, ends))
    if "" in ids and "" not in nodes:
        raise ValueError("an edge has an empty source or target; correct it or remove it")
    names = {text: text for text in ids} if names is None else {text: names[text] for text in ids}

    def without_edges(G: nx.Graph) -> nx.Graph:
        G.add_nodes_from((node, nodes.get(text, {})) for text, node in names.items())
        return G

    if key is None:
        G = without_edges(nx.DiGraph() if directed else nx.Graph())
        row_of = {node: row for row, node in enumerate(G)}
        rows = {text: row_of[node] for text, node in names.items()}
        pairs = np.fromiter(map(rows.__getitem__, ends), np.intp).reshape(-1, 2)
        add_edges(G, pairs, [data for _, _, data in edges])
        if G.number_of_edges() == len(edges):
            return G
    G = without_edges(nx.MultiDiGraph() if directed else nx.MultiGraph())
    G.add_edges_from(
        (names[u], names[v], data.pop(key, None) if key else None, data) for u, v, data in edges
    )
    if G.number_of_edges() < len(edges):
        raise ValueError(f"two edges have the same ends and the same {key!r}")
    return G


def names_by_label(nodes: Mapping[Any, dict[str, Any]]) -> dict[Any, Hashable] | None:
    """Take each node's ``label`` for its name, if every node has a different one."""
    labels = [data.get("label") for data in nodes.values()]
    if len({label for label in labels if isinstance(label, str | int | float)}) < len(nodes):
        return None
    return {node: data.pop("label") for node, data in nodes.items()}


def use_value_as_weight(edges: list[Edge]) -> None:
    """Newman's GML files and D3 call the weight ``value``."""
    records = [data for _, _, data in edges]
    valued = [data for data in records if "value" in data]
    numeric = all(type(data["value"]) in (int, float) and data["value"] >= 0 for data in valued)
    if numeric and not any("weight" in data for data in records):
        for data in valued:
            data["weight"] = data["value"]
