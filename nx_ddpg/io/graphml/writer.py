"""Writing GraphML as a stream: one pass to plan the keys, and one to write the elements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx

from nx_ddpg._data.links import check_graph
from nx_ddpg.io.formats.columns import (
    CYTOSCAPE,
    CYTOSCAPE_EDGES,
    NUMERIC,
    Column,
    Writer,
    plan_columns,
    record_text,
    reserve,
    value_writer,
)
from nx_ddpg.io.formats.contents import Contents
from nx_ddpg.io.formats.drawing import NODE_RADIUS, Drawing
from nx_ddpg.io.formats.manifest import INSTRUCTION, Manifest
from nx_ddpg.io.formats.xml_text import (
    escape_attribute,
    escape_content,
    formatter,
    node_ids,
    xml_type,
)
from nx_ddpg.io.paths import PathLike, writing
from nx_ddpg.typing import FeaturesLike, LabelsLike

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
#: The processing instruction that stands in place of ``<data>`` for the value None.
NONE_INSTRUCTION = f"{INSTRUCTION}-none"

#: Gephi draws from these and makes no column of them. igraph keeps the nodes' ids in "id".
_OF_NODES = CYTOSCAPE | reserve("label", "d3", "xpos", "ypos", "size", "color", "id", *"xyzrgb")
_OF_EDGES = CYTOSCAPE_EDGES | {"weight": NUMERIC}
_OF_EDGES |= reserve("edgelabel", "d7", "edge weight", "id", "edgeid", "color", *"rgb")


def write_graphml(
    G: nx.Graph,
    path: PathLike,
    *,
    features: bool = True,
    positions: FeaturesLike | None = None,
    labels: LabelsLike | None = None,
) -> None:
    """Write a graph as GraphML, from which :func:`read_graphml` restores it as it was.

    Numbers, booleans and strings are ordinary GraphML attributes. Arrays, sparse rows, lists,
    dictionaries and the like are stored as JSON text. Other programs see the node attribute
    ``label`` as ``class``, and get a caption, a colour and a position for each node. A file that
    is already at ``path`` is replaced only once the new one is complete.

    Parameters
    ----------
    G : nx.Graph
        Any kind of NetworkX graph.
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is compressed.
    features : bool
        If False, leave out the node attribute ``"features"`` and any other that holds arrays.
    positions : mapping, DataFrame or str, optional
        Coordinates by node, or the name of their attribute. They are read back as ``x`` and
        ``y``, the attributes that place the nodes by default.
    labels : result of propagate_labels, mapping, Series or str, optional
        Classes by node, which give the colours and are read back as ``predicted``, with
        ``confidence`` if there is one. The name of a node attribute gives only the colours.
        An attribute that positions or labels would change is kept as ``original_<name>``.

    Raises
    ------
    TypeError
        If a node or a value is of a type that cannot be stored. The message names it.
    ValueError
        If an attribute's name is not a string.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from nx_ddpg import read_graphml
    >>> G = nx.Graph([((0, 0), (0, 1), {"weight": 0.5})])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_graphml(G, pathlib.Path(folder, "grid.graphml"))
    ...     read_graphml(pathlib.Path(folder, "grid.graphml")).edges(data=True)
    EdgeDataView([((0, 0), (0, 1), {'weight': 0.5})])
    """
    check_graph(G)
    lines = graphml_lines(Contents(G, features, positions, labels))
    with writing(path, "wt", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)


def graphml_lines(contents: Contents) -> Iterator[str]:
    G, nodes, report, drawing = contents.G, contents.nodes, contents.report, contents.drawing()
    # NetworkX merges parallel edges that agree in an attribute called "key".
    of_edges = _OF_EDGES | reserve("key") if G.is_multigraph() else _OF_EDGES
    columns = {"graph": plan_columns("graph", [report], CYTOSCAPE)}
    columns |= contents.columns(_OF_NODES, of_edges)
    ids, drawn = node_ids(G), _drawing_types(drawing)
    manifest = Manifest(ids.are_json, contents.edge_key, drawing=list(drawn), columns=columns)

    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="{NAMESPACE}">\n'
    yield f"<?{INSTRUCTION} {manifest}?>\n"
    yield from (_declaration(name, "node", Column(name, kind)) for name, kind in drawn.items())
    for domain, planned in columns.items():
        for number, column in enumerate(planned.values()):
            yield _declaration(_key_id(domain, number), domain, column)
    graph_data, node_data, edge_data = (_data_writers(*pair) for pair in columns.items())

    yield f'<graph id="G" edgedefault="{"directed" if G.is_directed() else "undirected"}">\n'
    # Cytoscape would give the graph's data to the node or edge before it, so it comes first.
    yield record_text(report, graph_data, "the graph") + "\n"
    text = ids.text
    for (node, data), drawn_data in zip(nodes.items(), _drawing_data(drawing), strict=True):
        values = record_text(data, node_data, "node", node)
        yield f'<node id="{text(node)}">{drawn_data}{values}</node>\n'
    for u, v, record in contents.edges():
        values = record_text(record, edge_data, "edge", u, v)
        yield f'<edge source="{text(u)}" target="{text(v)}">{values}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _key_id(domain: str, number: int) -> str:
    """Not d0, d1, ... as is customary: Gephi takes the keys d3 and d7 for captions."""
    return f"{domain[0]}{number}"


def _declaration(key_id: str, domain: str, column: Column) -> str:
    name, kind = escape_attribute(column.name), xml_type(column.kind)
    return f'<key id="{key_id}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>\n'


def _data_writers(domain: str, columns: Mapping[str, Column]) -> dict[str, Writer]:
    return {
        attribute: _data_writer(_key_id(domain, number), column.kind)
        for number, (attribute, column) in enumerate(columns.items())
    }


def _data_writer(key_id: str, kind: str) -> Writer:
    start, none = f'<data key="{key_id}">', f"<?{NONE_INSTRUCTION} {key_id}?>"
    element = value_writer(start, formatter(kind, escape_content), "</data>", none)

    def double(value: Any) -> str:
        """A fast path for finite floats, such as the weights that make up most of a file."""
        if type(value) is float and value - value == 0:
            return f"{start}{value!r}</data>"
        return element(value)

    return double if kind in ("double", "number") else element


def _drawing_types(drawing: Drawing) -> dict[str, str]:
    place = dict.fromkeys(["x", "y", "size"], "double") if drawing.positions else {}
    return {"label": "string"} | place | (dict.fromkeys("rgb", "int") if drawing.colors else {})


def _drawing_data(drawing: Drawing) -> Iterator[str]:
    size = f'<data key="size">{NODE_RADIUS}</data>'
    rgb_data = {
        color: "".join(map('<data key="{}">{}</data>'.format, "rgb", bytes.fromhex(color[1:])))
        for color in set(drawing.colors or ())
    }
    for row, caption in enumerate(drawing.captions):
        text = f'<data key="label">{escape_content(caption)}</data>'
        if drawing.positions:
            x, y = drawing.positions[row]
            text += f'<data key="x">{x}</data><data key="y">{y}</data>{size}'
        yield text + rgb_data[drawing.colors[row]] if drawing.colors else text
