"""Writing GraphML as a stream: one pass to find the keys, and one to write the elements."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg.checks import some
from nx_ddpg.io.appearance import node_records
from nx_ddpg.io.graphml.format import EDGE_KEY, NAMESPACE, Header
from nx_ddpg.io.graphml.keys import FORBIDDEN, Key, declare_keys, escape
from nx_ddpg.io.paths import PathLike, open_file, replacing
from nx_ddpg.io.values import to_json

#: Empty entries that NetworkX's readers leave in ``G.graph``, and expect to be dictionaries.
_BOOKKEEPING = ("node_default", "edge_default")


def write_graphml(
    G: nx.Graph,
    path: PathLike,
    *,
    features: bool = True,
    positions: Any = None,
    labels: Any = None,
) -> None:
    """Write a graph as GraphML, from which :func:`read_graphml` restores it as it was.

    Numbers, booleans and strings are ordinary GraphML attributes. Arrays, sparse rows, lists,
    dictionaries and the like are stored as JSON text. A file that is already at ``path`` is
    replaced only once the new one is complete.

    Parameters
    ----------
    G : nx.Graph
        Any kind of NetworkX graph.
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is compressed.
    features : bool
        If False, leave out the node attribute ``"features"`` and any other that holds arrays.
    positions : mapping, DataFrame or str, optional
        Coordinates by node, or the name of their attribute. Written as ``x`` and ``y``.
    labels : result of propagate_labels, mapping, Series or str, optional
        Classes by node, written as ``predicted`` (with ``confidence`` if there is one) and as the
        colours ``r``, ``g`` and ``b``. The name of a node attribute gives only the colours.
        An attribute that one of these would overwrite is kept as ``original_<name>``.

    Raises
    ------
    TypeError
        If a node or a value is of a type that cannot be stored. The message names it.
    ValueError
        If a node or an attribute's name holds a character that XML forbids.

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
    if not isinstance(G, nx.Graph):
        raise TypeError(f"expected a NetworkX graph, not {type(G).__name__}")
    nodes = node_records(G, features=features, positions=positions, labels=labels)
    with replacing(path) as draft, open_file(draft, "wt", encoding="utf-8", newline="\n") as file:
        file.writelines(_document(G, nodes))


class _Ids(NamedTuple):
    text: Callable[[Any], Any]
    are_json: bool
    #: Whether any two nodes can be compared.
    ordered: bool


def _document(G: nx.Graph, nodes: Mapping[Hashable, Mapping[str, Any]]) -> Iterator[str]:
    ids = _ids(G)
    report = {name: value for name, value in G.graph.items() if name not in _BOOKKEEPING or value}
    graph_keys = declare_keys("graph", [report])
    node_keys = declare_keys("node", nodes.values())
    edge_keys = declare_keys("edge", (data for _, _, data in _edges(G, ids)))

    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="{NAMESPACE}">\n'
    yield f"<desc>{Header(ids.are_json, G.is_multigraph())}</desc>\n"
    for keys in graph_keys, node_keys, edge_keys:
        yield from (key.declaration for key in keys.values())
    yield f'<graph edgedefault="{"directed" if G.is_directed() else "undirected"}">\n'
    yield _data(report, graph_keys, "the graph") + "\n"
    text = ids.text
    for node, data in nodes.items():
        yield f'<node id="{text(node)}">{_data(data, node_keys, "node", node)}</node>\n'
    for u, v, data in _edges(G, ids):
        contents = _data(data, edge_keys, "edge", u, v)
        yield f'<edge source="{text(u)}" target="{text(v)}">{contents}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _data(record: Mapping[str, Any], keys: Mapping[str, Key], owner: str, *ends: Any) -> str:
    elements = ""
    for name, value in record.items():
        try:
            elements += keys[name].element(value)
        except TypeError as error:
            owner = f"{owner} {some(ends)}".strip()
            raise TypeError(f"attribute {name!r} of {owner}: {error}; convert it") from None
    return elements


def _edges(G: nx.Graph, ids: _Ids) -> Iterator[tuple[Any, Any, Mapping[str, Any]]]:
    if G.is_multigraph():
        return (
            (u, v, {**data, EDGE_KEY: key}) for u, v, key, data in G.edges(keys=True, data=True)
        )
    if G.is_directed() or not ids.ordered:
        return iter(G.edges(data=True))
    # Taking each edge from its lesser end needs no record of the nodes already passed.
    return ((u, v, data) for u, row in G.adjacency() for v, data in row.items() if u <= v)


def _ids(G: nx.Graph) -> _Ids:
    """Strings are their own ids. If any node is something else, all ids are JSON."""
    types = set(map(type, G))
    if types <= {str, np.str_}:
        if unfit := [node for node in G if FORBIDDEN.search(node)]:
            raise ValueError(f"nodes {some(unfit)} hold characters that XML forbids; rename them")
        escaped = {node: text for node in G if (text := escape(node)) != node}
        return _Ids(lambda node: escaped.get(node, node), are_json=False, ordered=True)
    if all(kind is int or issubclass(kind, np.integer) for kind in types):
        return _Ids(int, are_json=True, ordered=True)
    return _Ids({node: _json_id(node) for node in G}.__getitem__, are_json=True, ordered=False)


def _json_id(node: Hashable) -> str:
    try:
        return escape(to_json(node))
    except TypeError as error:
        raise TypeError(f"node {node!r}: {error}; rename it") from None
