"""VOSviewer's JSON: items with places and clusters, and links with strengths."""

import html
from typing import Any
from urllib.parse import quote

import networkx as nx
import pandas as pd

from nx_ddpg._data.attributes import unused_name
from nx_ddpg._data.communities import COMMUNITY, COMMUNITY_NAME
from nx_ddpg._data.titles import shortened
from nx_ddpg.io.formats.assembly import assemble

#: VOSviewer Online refuses fewer items, and higher numbers of clusters.
LEAST_ITEMS, MOST_CLUSTERS = 3, 1000
#: It refuses the id 0 and reads "007" as 7, so items are numbered, and this is the node's id.
NODE = "node"
#: The characters of an attribute in an item's description, which is shown below the map.
DESCRIBED_WIDTH = 300


def is_vosviewer(document: Any) -> bool:
    network = document.get("network") if isinstance(document, dict) else None
    return isinstance(network, dict) and bool(network.keys() & {"items", "links"})


def vosviewer_graph(document: dict[str, Any]) -> nx.Graph:
    """Return the items as nodes. Clusters become communities, which are numbered from 0."""
    network = document["network"]
    named = {entry["cluster"]: entry.get("label") for entry in network.get("clusters") or ()}
    items = [
        {key.lower(): value for key, value in item.items()} for item in network.get("items") or ()
    ]
    nodes = {str(item["id" if "id" in item else "label"]): item for item in items}
    if len(nodes) < len(items):
        raise ValueError("two items have the same id")
    lines = []
    for link in map(dict, network.get("links") or ()):
        ends = [link.pop(end) for end in ("source_id", "target_id")]
        if unknown := [end for end in ends if items and str(end) not in nodes]:
            raise ValueError(f"a link ends at {unknown[0]!r}, which is not among the items")
        for end in ends:
            nodes.setdefault(str(end), {"id": end})
        if (strength := link.pop("strength", None)) is not None:
            link["weight"] = float(strength)
        lines.append((str(ends[0]), str(ends[1]), link))
    own = {item.get(NODE) for item in items} - {None}
    key = NODE if len(own) == len(nodes) else "id"
    names = {text: item.pop(key, text) for text, item in nodes.items()}
    G = assemble(
        {text: _attributes(item, named) for text, item in nodes.items()}, lines, [], names=names
    )
    info = dict(document.get("info") or {})
    G.graph.update({"name": info.pop("title")} if "title" in info else {}, **info)
    G.graph.update(
        {name: part for name, part in document.items() if name not in ("info", "network")}
    )
    return G


def _attributes(item: dict[str, Any], named: dict[int, str | None]) -> dict[str, Any]:
    item.pop("id", None)
    data: dict[str, Any] = {
        axis: float(item.pop(axis)) for axis in "xy" if item.get(axis) is not None
    }
    if (label := item.pop("label", None)) is not None:
        data["title"] = str(label)
    if (cluster := item.pop("cluster", None)) is not None:
        data[COMMUNITY] = int(cluster) - 1
        if named.get(cluster):
            data[COMMUNITY_NAME] = named[cluster]
    for part in item.pop("weights", None), item.pop("scores", None), item:
        for name, value in (part or {}).items():
            if data.get(name) != value:
                data[unused_name(name, data)] = value
    return data


def vosviewer_document(
    title: str,
    nodes: pd.DataFrame,
    details: pd.DataFrame,
    links: pd.DataFrame,
    clusters: list[tuple[str, str]],
) -> dict[str, Any]:
    """Return a map's tables as a document. ``clusters`` has the name and colour of each group."""
    if len(nodes) < LEAST_ITEMS or len(clusters) > MOST_CLUSTERS:
        raise ValueError(
            f"VOSviewer needs {LEAST_ITEMS} nodes or more, and at most {MOST_CLUSTERS:,} classes; "
            "write an html map instead"
        )
    items = []
    facts = details.drop(columns="abstract", errors="ignore").to_dict("index")
    for row, node in enumerate(nodes.to_dict("records")):
        item = {
            "id": row + 1,
            NODE: node["id"],
            "label": node["title"],
            "x": node["x"],
            "y": node["y"],
        }
        item["description"] = _description({"title": node["title"], **facts.get(row, {})})
        if node["group"] >= 0:
            item["cluster"] = node["group"] + 1
        if "citations" in node:
            item["weights"] = {"Citations": node["citations"]}
        scores = {"Pub. year": node.get("year"), "Citations": node.get("citations")}
        item["scores"] = {name: value for name, value in scores.items() if pd.notna(value)}
        if isinstance(doi := facts.get(row, {}).get("doi"), str):
            item["url"] = f"https://doi.org/{quote(doi)}"
        items.append(item)
    strengths = {
        "source_id": links["source"] + 1,
        "target_id": links["target"] + 1,
        "strength": links["weight"],
    }
    colors = [{"cluster": group + 1, "color": color} for group, (_, color) in enumerate(clusters)]
    return {
        "network": {
            "items": items,
            "links": pd.DataFrame(strengths).to_dict("records"),
            "clusters": [
                {"cluster": group + 1, "label": name} for group, (name, _) in enumerate(clusters)
            ],
        },
        "config": {
            "color_schemes": {"cluster_colors": colors},
            "parameters": {"largest_component": False},
        },
        "info": {"title": title},
    }


def _description(facts: dict[str, Any]) -> str:
    """Return a table in HTML. A tag follows each brace, as ``{x}`` would be a placeholder."""

    def cell(value: Any) -> str:
        return (
            "<td>"
            + html.escape(shortened(str(value), DESCRIBED_WIDTH)).replace("{", "{<wbr>")
            + "</td>"
        )

    rows = (
        f"<tr>{cell(f'{name}:')}{cell(value)}</tr>"
        for name, value in facts.items()
        if pd.notna(value)
    )
    return f"<table>{''.join(rows)}</table>"
