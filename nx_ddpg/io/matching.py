"""Joining a file about nodes to a graph, by id."""

from collections import Counter
from collections.abc import Collection, Hashable

import networkx as nx

from nx_ddpg._data.feature_names import FEATURE_NAMES, FEATURE_SOURCES, FEATURE_TYPE
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.formats.matrices import node_vectors
from nx_ddpg.io.ids import id_key
from nx_ddpg.io.node_attributes import set_attributes
from nx_ddpg.io.tables.nodes import FEATURE_TEXTS, NodeData
from nx_ddpg.io.tables.table import are_integers, nodes_by_text

_ABOUT_FEATURES = (
    FEATURE_NAMES,
    FEATURE_SOURCES,
    FEATURE_TYPE,
    FEATURE_TEXTS,
    "empty_texts",
    "placeholder_texts",
    "placeholders",
)


def known_ids(G: nx.Graph) -> set[str]:
    return {*map(str, G), *_nodes_by_name(G), *_nodes_by_doi(G)}


def add_features(G: nx.Graph, data: NodeData, missing: str, counts: Counter[str]) -> nx.Graph:
    """Return G with the features added, and its nodes in the order of their rows."""
    ids = data.row_ids
    nodes = _match(G, ids)
    with_rows = set(nodes)
    if absent := [node for node in G if node not in with_rows]:
        if data.features is None and missing == "error":
            missing = "keep"
        _settle_absent(G, absent, data, missing, counts)
    if list(G)[: len(nodes)] != nodes:
        given, G = G, type(G)()
        G.add_nodes_from(nodes)
        G.update(given)
    columns = dict(data.attributes)
    if data.features is not None:
        columns["features"] = node_vectors(data.features)
        for stale in _ABOUT_FEATURES:
            G.graph.pop(stale, None)
    G.graph.update(data.about)
    _set_columns(G, nodes, columns)
    return G


def _settle_absent(
    G: nx.Graph, absent: list[Hashable], data: NodeData, missing: str, counts: Counter[str]
) -> None:
    ids, outside = data.row_ids, set(absent)
    if data.ids is None:
        raise ValueError(
            f"rows without ids are the nodes from 0 to {len(ids) - 1}, so nodes "
            f"{abbreviated(absent)} have no features; number the nodes from 0, or add an id column"
        )
    problem = (
        f"nodes {abbreviated(absent)} have no features; the rows have the ids {abbreviated(ids)}"
    )
    if missing == "error":
        raise ValueError(f"{problem}; add their rows, or say what becomes of them with `missing`")
    links = G.number_of_edges()
    if missing == "drop":
        _keep_as_references(G, outside)
        G.remove_nodes_from(absent)
        counts.update(nodes_dropped=len(absent), links_dropped=links - G.number_of_edges())
    elif data.features is not None:
        counts["nodes_kept"] += len(absent)
    if links and not any(degree for node, degree in G.degree if node not in outside):
        raise ValueError(f"{problem}; no link is left among those, so check how ids are written")


def _keep_as_references(G: nx.Graph, outside: set[Hashable]) -> None:
    """List on each node the ones that it links to among those that are about to be dropped."""
    cited = {u: [v for v in G[u] if v in outside] for u in G if u not in outside}
    for node, earlier in G.nodes(data="references"):
        if node in cited and isinstance(earlier, list):
            cited[node] = list(dict.fromkeys(G.nodes[node].pop("references") + cited[node]))
    set_attributes(G.nodes, {"references": {u: ends for u, ends in cited.items() if ends}})


def add_labels(G: nx.Graph, data: NodeData, missing: str, counts: Counter[str]) -> None:
    nodes = _match(G, data.row_ids)
    if unknown := [node for node in nodes if node not in G]:
        if missing == "error" or data.ids is None or len(unknown) == len(nodes):
            advice = ", or say what becomes of them with `missing`" * (len(unknown) < len(nodes))
            raise ValueError(
                f"{abbreviated(unknown)} have labels but are not nodes; correct the ids{advice}"
            )
        if missing == "keep":
            G.add_nodes_from(unknown)
        counts["nodes_kept" if missing == "keep" else "labels_dropped"] += len(unknown)
    listed = set(nodes)  # The other nodes keep what the file repeats, such as their titles.
    others = [node for node in G if node not in listed]
    columns = {
        name: values + [None if name == "label" else G.nodes[u].get(name) for u in others]
        for name, values in data.attributes.items()
    }
    _set_columns(G, nodes + others, columns)


def _nodes_by_name(G: nx.Graph) -> dict[str, Hashable]:
    """igraph, Cytoscape and yEd number their nodes, and keep the user's ids in an attribute."""
    for attribute in "name", "label":
        named = {str(name): node for node, name in G.nodes(data=attribute) if name is not None}
        if len(named) == len(G):
            return named
    return {}


def _nodes_by_doi(G: nx.Graph) -> dict[str, Hashable]:
    return {doi: node for node, doi in G.nodes(data="doi") if isinstance(doi, str)}


def _match(G: nx.Graph, ids: Collection[str]) -> list[Hashable]:
    """Return the node that each id stands for, which may not be in G."""
    by_id = max(nodes_by_text(G), _nodes_by_name(G), key=lambda nodes: len(nodes.keys() & ids))
    if unmatched := set(ids) - by_id.keys():
        by_key = {id_key(text): node for text, node in (_nodes_by_doi(G) | by_id).items()}
        by_id |= {text: by_key[key] for text in unmatched if (key := id_key(text)) in by_key}
    numbered = all(isinstance(node, int) for node in G) and are_integers(ids)
    return [by_id.get(text, int(text) if numbered else text) for text in ids]


def _set_columns(G: nx.Graph, nodes: list[Hashable], columns: dict[str, list]) -> None:
    """Set the columns' values on the nodes, skipping empty cells."""
    by_name = {
        name: {u: value for u, value in zip(nodes, values, strict=True) if value is not None}
        for name, values in columns.items()
    }
    set_attributes(G.nodes, by_name)
