"""Graphs in JSON, as NetworkX, D3, Cytoscape, Graphology, sigma.js and VOSviewer write them."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import networkx as nx

from nx_ddpg.io.formats.assembly import Edge, assemble, use_value_as_weight
from nx_ddpg.io.formats.vosviewer import is_vosviewer, vosviewer_graph


def json_graph(document: Any, directed: bool | None) -> nx.Graph | None:
    """Return the graph of a document that lists nodes and links, and None for any other."""
    if not isinstance(document, dict):
        return None
    inner = (document.get(name) for name in ("elements", "graph"))
    parts = next((part for part in inner if isinstance(part, dict) and "nodes" in part), document)
    try:
        if isinstance(listed := parts.get("nodes"), list | dict):
            return _graph(listed, parts, directed)
        return vosviewer_graph(document) if is_vosviewer(document) else None
    except KeyError as error:
        raise ValueError(f"a node or link lacks {error}") from None
    except (TypeError, AttributeError) as error:
        raise ValueError(f"not a graph of nodes and links ({error})") from None


def _graph(listed: Any, parts: dict[str, Any], directed: bool | None) -> nx.Graph:
    if isinstance(listed, dict):
        listed = [{**data, "id": node} for node, data in listed.items()]
    records = [_record(item) if isinstance(item, dict) else {"id": item} for item in listed]
    name = next((n for n in ("id", "key", "name") if all(n in data for data in records)), None)
    ids = [_node(data.pop(name)) if name else row for row, data in enumerate(records)]
    nodes = dict(zip(ids, records, strict=True))
    if "adjacency" in parts:
        raise ValueError("adjacency JSON is not read; save the graph with nx.node_link_data")
    links = [_link(item) for item in parts.get("links", parts.get("edges", []))]
    ends = {end for link in links for end in link[:2]}
    # D3 counts the nodes, and its older files may repeat a name.
    numbered = all(type(end) is int and 0 <= end < len(ids) for end in ends)
    if numbered and (not ends <= nodes.keys() or len(nodes) < len(ids)):
        if name and len(nodes) < len(ids):
            nodes = {row: {name: ids[row], **data} for row, data in enumerate(records)}
        else:
            links = [(ids[u], ids[v], data) for u, v, data in links]
    elif len(nodes) < len(ids):
        raise ValueError(f"two nodes have the same {name}")
    elif nodes and (unknown := ends - nodes.keys()):
        raise ValueError(f"a link ends at {unknown.pop()!r}, which is not among the nodes")
    use_value_as_weight(links)
    says = parts.get("directed", parts.get("options", {}).get("type") in ("directed", "mixed"))
    directed = bool(says or directed)
    edges: dict[bool, list[Edge]] = {False: [], True: []}
    for link in links:
        edges[directed and not link[2].pop("undirected", False)].append(link)
    key = "key" if parts.get("multigraph") else None
    G = assemble(nodes, *edges.values(), directed=directed, key=key)
    G.graph.update(parts.get("graph") or {})
    return G


def _record(item: dict[str, Any]) -> dict[str, Any]:
    """Lift the attributes that some programs keep one level down."""
    record = dict(item)
    for name in "data", "attributes", "metadata":
        if isinstance(record.get(name), dict) and not (record[name].keys() & record.keys()):
            record |= record.pop(name)
    return record


def _link(item: Any) -> Edge:
    if isinstance(item, list):
        item = dict(zip(["source", "target", "weight"][: len(item)], item, strict=True))
    data = _record(item)
    if isinstance(data.get("weight"), str):
        with suppress(ValueError):
            data["weight"] = float(data["weight"])
    source, target = (
        ("from", "to") if "source" not in data and "to" in data else ("source", "target")
    )
    return _node(data.pop(source)), _node(data.pop(target)), data


def _node(value: Any) -> Hashable:
    if isinstance(value, dict):  # D3 puts the node itself in place of its id.
        return _node(value["id"])
    return tuple(map(_node, value)) if isinstance(value, list) else value
