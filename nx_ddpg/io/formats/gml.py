"""GML, within what the parsers of Gephi, Cytoscape, igraph and NetworkX all accept."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import IO, Any

import networkx as nx
from networkx.readwrite.gml import unescape

from nx_ddpg._data.attributes import unused_name
from nx_ddpg.io.formats.assembly import Edge, assemble, names_by_label, use_value_as_weight
from nx_ddpg.io.formats.columns import (
    CYTOSCAPE,
    CYTOSCAPE_EDGES,
    NUMERIC,
    Column,
    Record,
    Reserved,
    Writer,
    plan_columns,
    record_text,
    reserve,
    value_writer,
)
from nx_ddpg.io.formats.contents import Contents
from nx_ddpg.io.formats.drawing import NODE_RADIUS, Drawing
from nx_ddpg.io.formats.manifest import Manifest
from nx_ddpg.io.json_values import to_json
from nx_ddpg.io.limits import MAX_DEPTH
from nx_ddpg.io.paths import decode

#: The manifest follows the graph, split into strings that each have this key.
MANIFEST_KEY = "nx_ddpg"
#: The most characters in such a string. Gephi's time to read a string grows with their square.
STRING_LENGTH = 1000

_OF_ELEMENTS = reserve("id", "graphics", "fill", "timeset", "root_index")
_OF_GRAPHS = reserve("id", "label", "directed", "multigraph", "node", "edge")
_OF_NODES = _OF_ELEMENTS | reserve("label", *"xyzwhd")
_OF_EDGES = _OF_ELEMENTS | reserve("source", "target", "key", "value", "directed")
_OF_EDGES |= {"weight": NUMERIC, "label": ("string",)}

#: A comment, the end of a list, a key with its value, or anything else, which is an error.
_TOKEN = re.compile(r'#.*|(\])|([^\W\d][\w.]*+)(?:\s|#.*)*+(\[|"[^"]*"|(?<=\s)[^\s\[\]"]+)|(\S+)')
#: NetworkX repeats a key to write a list, and starts a list of one with this.
_LIST_START = "_networkx_list_start"


def read_gml(file: IO[bytes], encoding: str | None = None) -> nx.Graph:
    """Read GML. Other programs' nodes are named by label if labels are unique, else by id.

    NetworkX's parser refuses repeated edges, and reads igraph's ``1e-05`` as 1.
    """
    document = _parse(decode(file, encoding))
    if not isinstance(about := document.get("graph"), dict):
        raise ValueError("the file must hold exactly one graph")
    directed, multigraph = bool(about.pop("directed", 0)), about.pop("multigraph", 0)
    nodes: dict[Any, dict[str, Any]] = {}
    for data in _items(about.pop("node", [])):
        if nodes.setdefault(node := data.pop("id"), data) is not data:
            raise ValueError(f"two nodes have the id {node!r}")
    edges: list[Edge] = [
        (data.pop("source"), data.pop("target"), data) for data in _items(about.pop("edge", []))
    ]
    if unknown := [end for edge in edges for end in edge[:2] if end not in nodes]:
        raise ValueError(f"an edge ends at {unknown[0]!r}, which is no node's id")
    parts, names = _items(document.get(MANIFEST_KEY, [])), None
    if not parts:
        names = names_by_label(nodes)
        use_value_as_weight(edges)
    arcs = [edge for edge in edges if edge[2].get("directed", directed)]  # Gephi marks each edge.
    lines = [edge for edge in edges if not edge[2].pop("directed", directed)]
    key = "key" if multigraph else None
    G = assemble(nodes, lines, arcs, directed=directed, key=key, names=names)
    G.graph.update(about)
    return Manifest.parse("".join(parts)).restore(G) if parts else G


def _parse(text: str) -> dict[str, Any]:
    """Return GML's nested lists as dictionaries, in which a repeated key has a list of values."""
    open_lists: list[dict[str, Any]] = [{}]
    for token in _TOKEN.finditer(text):
        closing, key, word, other = token.groups()
        if other or (closing and len(open_lists) == 1):
            line = text.count("\n", 0, token.start()) + 1
            raise ValueError(f"line {line}: {token[0][:40]!r} is not a key with a value")
        if closing:
            open_lists.pop()
        elif key:
            record, value = open_lists[-1], _value(word)
            if key not in record:
                record[key] = [] if value == _LIST_START else value
            else:
                record[key] = _items(record[key])
                record[key].append(value)
            if word == "[":
                open_lists.append(value)
            if len(open_lists) > MAX_DEPTH:
                raise ValueError("its values are nested too deeply")
    if len(open_lists) > 1:
        raise ValueError("the file ends before its last ]")
    return open_lists[0]


def _value(word: str) -> Any:
    if word == "[":
        return {}
    if word[0] == '"':
        return unescape(word[1:-1]) if "&" in word else word[1:-1]
    try:
        return int(word) if word.lstrip("+-").isdecimal() else float(word)
    except ValueError:
        if not word[0].isalpha():
            raise ValueError(f"{word[:40]!r} is neither a number nor a quoted text") from None
        return word


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def gml_lines(contents: Contents) -> Iterator[str]:
    G, report, edge_key = contents.G, contents.report, contents.edge_key
    drawing = contents.drawing()
    node_id = unused_name("node_id", set().union(*contents.nodes.values()))
    nodes = {node: {**data, node_id: node} for node, data in contents.nodes.items()}
    edges = list(contents.edges())
    columns = {
        "node": _columns("node", nodes.values(), CYTOSCAPE | _OF_NODES),
        "edge": _columns("edge", [data for *_, data in edges], CYTOSCAPE_EDGES | _OF_EDGES),
    }
    node_values, edge_values = map(_value_writers, columns.values())

    yield f"graph [\n  directed {G.is_directed():d}\n" + "  multigraph 1\n" * G.is_multigraph()
    yield _summary(report)
    captions = _distinct(list(drawing.captions))
    for row, (node, caption) in enumerate(zip(nodes, captions, strict=True)):
        values = record_text(nodes[node], node_values, "node", node) + _graphics(drawing, row)
        yield f"  node [\n    id {row}\n    label {_string(caption)}\n{values}  ]\n"
    rows = {node: row for row, node in enumerate(nodes)}
    for u, v, data in edges:
        values = record_text(data, edge_values, "edge", u, v)
        yield f"  edge [\n    source {rows[u]}\n    target {rows[v]}\n{values}  ]\n"
    yield "]\n"
    text = str(Manifest(False, edge_key, node_id, ["label", "graphics"], columns, to_json(report)))
    for start in range(0, len(text), STRING_LENGTH):
        yield f"{MANIFEST_KEY} {_string(text[start : start + STRING_LENGTH])}\n"


def _summary(report: Record) -> str:
    """Return the graph's short values, for other programs. The manifest holds all of them."""
    short = {name: value for name, value in report.items() if len(str(value)) <= STRING_LENGTH}
    columns = _columns("graph", [short], CYTOSCAPE | _OF_GRAPHS)
    return record_text(short, _value_writers(columns), "the graph")


def _columns(domain: str, records: Collection[Record], reserved: Reserved) -> dict[str, Column]:
    """GML's numbers are finite and its integers have 32 bits, so others are written as text."""
    columns = plan_columns(domain, records, reserved, _key)
    for attribute, (name, kind) in columns.items():
        values = (data[attribute] for data in records if data.get(attribute) is not None)
        limit = 2**31 if kind == "long" else math.inf
        if kind in NUMERIC and not all(-limit < value < limit for value in values):
            columns[attribute] = Column(name, "json")
    return columns


def _key(attribute: str) -> str:
    key = re.sub("[^0-9A-Za-z]", "_", attribute)
    if key.lower() in ("weight", "label"):
        return key.lower()  # Gephi drops these in any other case.
    # Parsers would read the keys nan and inf as numbers.
    is_word = key[:1].isalpha() and not re.match("(?i)(nan|inf|infinity)$", key)
    return key if is_word else f"attribute_{key}"


def _string(text: str) -> str:
    """Strings are ASCII without quotes. Cytoscape also takes a backslash for an escape."""
    text = text.replace("&", "&amp;").replace('"', "&quot;")
    return '"' + re.sub(r"[^ -~]|\\", lambda found: f"&#{ord(found[0])};", text) + '"'


def _real(value: Any) -> str:
    """Cytoscape needs digits on both sides of a point, also before an exponent."""
    text = repr(float(value))
    return text if "." in text else text.replace("e", ".0e")


_FORMATTERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["boolean", "long"], int),
    **dict.fromkeys(["double", "number"], _real),
    "string": _string,
    "json": lambda value: _string(to_json(value)),
}


def _value_writers(columns: Mapping[str, Column]) -> dict[str, Writer]:
    return {
        attribute: value_writer(f"    {name} ", _FORMATTERS[kind], "\n")
        for attribute, (name, kind) in columns.items()
    }


def _distinct(captions: list[str]) -> list[str]:
    """Cytoscape and NetworkX refuse a file in which two nodes have the same label."""
    counts = Counter(captions)
    return [text if counts[text] == 1 else f"{text} ({row})" for row, text in enumerate(captions)]


def _graphics(drawing: Drawing, row: int) -> str:
    text = ""
    if drawing.positions:
        x, y = drawing.positions[row]
        text += f"x {x} y {y} w {NODE_RADIUS} h {NODE_RADIUS} "
    if drawing.colors:
        text += f'fill "{drawing.colors[row]}" '
    return text and f"    graphics [ {text}]\n"
