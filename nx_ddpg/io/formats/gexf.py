"""GEXF, Gephi's own format."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import networkx as nx

from nx_ddpg._data.attributes import with_attributes
from nx_ddpg.io.formats.assembly import Edge, assemble
from nx_ddpg.io.formats.columns import (
    NUMERIC,
    Column,
    Reserved,
    Writer,
    record_text,
    reserve,
    value_writer,
)
from nx_ddpg.io.formats.contents import Contents
from nx_ddpg.io.formats.drawing import NODE_RADIUS, Drawing
from nx_ddpg.io.formats.manifest import INSTRUCTION, Manifest
from nx_ddpg.io.formats.xml_text import (
    PARSERS,
    escape_attribute,
    formatter,
    node_ids,
    refuse_entity,
    xml_type,
)
from nx_ddpg.io.json_values import to_json
from nx_ddpg.io.limits import read_bytes

#: Version 1.2, the latest that every supported NetworkX reads.
NAMESPACE = "http://www.gexf.net/1.2draft"
#: Names under which NetworkX's reader keeps the parts of an element, or its writer expects them.
_PARTS = reserve("id", "start", "end", "viz", "spells", "slices")
_OF_NODES = _PARTS | reserve("label", "pid", "parents")
_OF_EDGES = _PARTS | reserve("key", "networkx_key", "type")
#: The columns that are XML attributes of an edge, from which Gephi takes its width and caption.
_INLINE: Reserved = {"weight": NUMERIC, "label": ("string",)}


def read_gexf(file: IO[bytes]) -> nx.Graph:
    """Read any version of GEXF, with the attribute names of NetworkX's reader.

    That reader refuses Gephi's own namespace, lists and mixed directions, and skips defaults.
    """
    contents = read_bytes(file)
    if entity := re.search(rb"<!ENTITY\s+(\S+)", contents.replace(b"\0", b"")):
        refuse_entity(entity[1].decode(errors="replace"))
    root = ElementTree.fromstring(contents)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if len(graphs := root.findall("graph")) != 1:
        raise ValueError("the file must hold exactly one graph")
    G = _graph(graphs[0])
    if found := re.search(rf"<\?{INSTRUCTION} (.*?)\?>".encode(), contents):
        for *_, data in G.edges(data=True):
            data.pop("id", None)
        return Manifest.parse(found[1].decode()).restore(G)
    if all(label in (node, None) for node, label in G.nodes(data="label")):
        for data in G.nodes.values():
            data.pop("label", None)
    return G


def _graph(graph: Element) -> nx.Graph:
    of_node, of_edge = _record_reader(graph, "node"), _record_reader(graph, "edge")
    nodes: dict[str, dict[str, Any]] = {}
    for node in graph.iter("node"):
        nodes.setdefault(node.attrib["id"], {}).update(of_node(node))
        for child in node.findall("nodes/node"):
            nodes.setdefault(child.attrib["id"], {})["pid"] = node.attrib["id"]
    default = graph.get("defaultedgetype", "undirected")
    edges: dict[bool, list[Edge]] = {False: [], True: []}
    for edge in graph.iter("edge"):
        data = of_edge(edge) | {name: edge.get(name) for name in ("id", "kind") if edge.get(name)}
        data.pop("networkx_key", None)
        if "weight" in edge.attrib:
            data["weight"] = float(edge.attrib["weight"])
        directed = edge.get("type", default).lower() == "directed"
        edges[directed].append((edge.attrib["source"], edge.attrib["target"], data))
    G = assemble(nodes, *edges.values(), directed=default == "directed")
    G.graph.update({name: graph.get(name) for name in ("name", "start", "end") if graph.get(name)})
    return G


def _record_reader(graph: Element, domain: str) -> Callable[[Element], dict[str, Any]]:
    """Return the function that reads the attributes of a node, or of an edge."""
    columns: dict[str, tuple[str, Callable[[str], Any]]] = {"weight": ("weight", float)}
    defaults = {}
    for attribute in graph.findall(f"attributes[@class='{domain}']/attribute"):
        name = attribute.get("title", attribute.attrib["id"])
        parse = PARSERS.get(attribute.get("type", "").lower(), str)
        columns[attribute.attrib["id"]] = name, parse
        if default := attribute.findtext("default", "").strip():
            defaults[name] = parse(default)
    parse_time = PARSERS.get(graph.get("timeformat", ""), str)

    def period(element: Element) -> tuple[Any, ...]:
        times = (element.get(side) or element.get("timestamp") for side in ("start", "end"))
        return tuple(time and parse_time(time) for time in times)

    def read(element: Element) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for value in element.findall("attvalues/attvalue"):
            if (key := value.get("for", value.get("id"))) not in columns:
                raise ValueError(f"the {domain} attribute {key!r} is not declared")
            (name, parse), text = columns[key], value.attrib["value"]
            if parse is not str and not text.strip():
                continue
            if (times := period(value)) == (None, None):
                data[name] = parse(text)
            else:
                data.setdefault(name, []).append((parse(text), *times))
        own = {name: element.get(name) for name in ("label", "pid")}
        own |= zip(("start", "end"), period(element), strict=True)
        data = with_attributes(defaults | data, {k: v for k, v in own.items() if v is not None})
        for part in element:
            if part.tag in ("spells", "slices"):
                data[part.tag] = list(map(period, part))
            elif part.tag == "parents":
                data[part.tag] = [parent.get("for") for parent in part]
            elif part.tag in ("color", "position", "size", "thickness", "shape"):
                data.setdefault("viz", {})[part.tag] = _viz_value(part)
        return data

    return read


def _viz_value(part: Element) -> Any:
    if part.tag == "position":
        return {axis: float(part.get(axis, 0)) for axis in "xyz"}
    if part.tag == "color":
        given = bytes.fromhex(part.get("hex", "#000000")[1:7])
        channels = {
            name: int(part.get(name, value)) for name, value in zip("rgb", given, strict=True)
        }
        return channels | {"a": float(part.get("a", 1))}
    return (
        part.get("uri", part.get("value")) if part.tag == "shape" else float(part.get("value", 1))
    )


def gexf_lines(contents: Contents) -> Iterator[str]:
    G, nodes, drawing, ids = contents.G, contents.nodes, contents.drawing(), node_ids(contents.G)
    columns, report = contents.columns(_OF_NODES, _OF_EDGES | _INLINE), to_json(contents.report)
    manifest = Manifest(ids.are_json, contents.edge_key, None, ["label", "viz"], columns, report)
    direction = "directed" if G.is_directed() else "undirected"

    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<gexf xmlns="{NAMESPACE}" xmlns:viz="{NAMESPACE}/viz" version="1.2">\n'
    yield f'<?{INSTRUCTION} {manifest}?>\n<graph defaultedgetype="{direction}" mode="static">\n'
    for domain, planned in columns.items():
        yield from _declarations(domain, planned)
    node_values, edge_values = (_value_writers(*pair) for pair in columns.items())
    inline = {
        attribute: value_writer(f' {name}="', formatter(kind, escape_attribute), '"')
        for attribute, (name, kind) in columns["edge"].items()
        if name in _INLINE
    }

    yield "<nodes>\n"
    for row, (node, caption) in enumerate(zip(nodes, drawing.captions, strict=True)):
        start = f'<node id="{ids.text(node)}" label="{escape_attribute(caption)}">'
        values = _grouped(record_text(nodes[node], node_values, "node", node))
        yield f"{start}{values}{_viz(drawing, row)}</node>\n"
    yield "</nodes>\n<edges>\n"
    for row, (u, v, data) in enumerate(contents.edges()):
        start = f'<edge id="{row}" source="{ids.text(u)}" target="{ids.text(v)}"'
        for attribute, write in inline.items():
            start += write(data.get(attribute))
        yield f"{start}>{_grouped(record_text(data, edge_values, 'edge', u, v))}</edge>\n"
    yield "</edges>\n</graph>\n</gexf>\n"


def _declarations(domain: str, columns: Mapping[str, Column]) -> Iterator[str]:
    yield f'<attributes class="{domain}" mode="static">\n'
    for number, (name, kind) in enumerate(columns.values()):
        if name not in _INLINE or domain == "node":
            title = escape_attribute(name)
            yield f'<attribute id="{number}" title="{title}" type="{xml_type(kind)}"/>\n'
    yield "</attributes>\n"


def _value_writers(domain: str, columns: Mapping[str, Column]) -> dict[str, Writer]:
    writers = {}
    for number, (attribute, (name, kind)) in enumerate(columns.items()):
        spell = formatter(kind, escape_attribute)
        writer = value_writer(f'<attvalue for="{number}" value="', spell, '"/>')
        writers[attribute] = (lambda _: "") if domain == "edge" and name in _INLINE else writer
    return writers


def _grouped(values: str) -> str:
    return values and f"<attvalues>{values}</attvalues>"


def _viz(drawing: Drawing, row: int) -> str:
    text = ""
    if drawing.colors:
        text += '<viz:color r="{}" g="{}" b="{}"/>'.format(*bytes.fromhex(drawing.colors[row][1:]))
    if drawing.positions:
        x, y = drawing.positions[row]
        text += f'<viz:position x="{x}" y="{y}" z="0.0"/><viz:size value="{NODE_RADIUS}"/>'
    return text
