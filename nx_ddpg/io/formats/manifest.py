"""The note in a GraphML, GEXF or GML file from which the graph is restored as it was given.

Files that users keep must open in every later release. A change that an older reader would
misread needs a new ``VERSION``, and the readers must go on reading all the older ones.
"""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import networkx as nx

from nx_ddpg.io.formats.columns import Column, Record
from nx_ddpg.io.json_values import from_json

VERSION = 2
#: The name of the XML processing instruction that holds the manifest. Other programs skip it.
INSTRUCTION = "nx-ddpg"

#: Converters of the parsed values of GEXF and GML, by kind.
_RESTORERS: dict[str, Callable[[Any], Any]] = {
    "boolean": bool,
    "json": from_json,
}


def newer_format(version: Any) -> ValueError:
    return ValueError(f"format {version} is newer than this release reads; upgrade nx-ddpg")


@dataclass
class Manifest:
    """How a file differs from the graph that it holds. The default describes a foreign file."""

    json_ids: bool = False
    #: The edge attribute that holds the keys, if the graph is a multigraph.
    edge_key: str | None = None
    #: The node attribute that holds the ids, in GML, whose own ids are row numbers.
    node_id: str | None = None
    #: The node columns that only tell other programs how to draw.
    drawing: Sequence[str] = ()
    #: The attributes' columns, for "graph", "node" and "edge".
    columns: Mapping[str, Mapping[str, Column]] = field(default_factory=dict)
    #: ``G.graph`` as JSON text, in GEXF and GML.
    graph: str | None = None

    def __str__(self) -> str:
        fields = {name: value for name, value in vars(self).items() if value}
        return json.dumps({"format": VERSION} | fields).replace(">", r"\u003e")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            fields = json.loads(text)
            if (version := fields.pop("format")) > VERSION:
                raise newer_format(version)
            columns = {
                domain: {attribute: Column(*column) for attribute, column in planned.items()}
                for domain, planned in fields.pop("columns", {}).items()
            }
            return cls(columns=columns, **fields)
        except (json.JSONDecodeError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"the {INSTRUCTION} manifest is damaged ({error!r})") from error

    def attributes(self, domain: str) -> dict[str, tuple[str, str]]:
        """Return the attribute and the kind that each column's name stands for."""
        planned = self.columns.get(domain, {})
        return {name: (attribute, kind) for attribute, (name, kind) in planned.items()}

    def restore(self, parsed: nx.Graph) -> nx.Graph:
        """Return the graph that was written, from what was parsed of a GEXF or GML file."""
        simple, multi = (
            (nx.DiGraph, nx.MultiDiGraph) if parsed.is_directed() else (nx.Graph, nx.MultiGraph)
        )
        G = multi() if self.edge_key or parsed.is_multigraph() else simple()
        G.graph.update(from_json(self.graph) if self.graph else {})
        of_nodes, of_edges = self.attributes("node"), self.attributes("edge")
        nodes: dict[Hashable, Hashable] = {}
        for written, data in parsed.nodes.items():
            record = _restored(data, of_nodes, self.drawing)
            node = from_json(written) if self.json_ids else written
            nodes[written] = record.pop(self.node_id, node) if self.node_id else node
            G.add_nodes_from([(nodes[written], record)])
        for u, v, data in parsed.edges(data=True):
            record = _restored(data, of_edges)
            key = [record.pop(self.edge_key, None)] if self.edge_key else []
            G.add_edges_from([(nodes[u], nodes[v], *key, record)])
        return G


def _restored(
    data: Record, attributes: Mapping[str, tuple[str, str]], skipped: Sequence[str] = ()
) -> dict[str, Any]:
    record = {}
    for name, value in data.items():
        if name not in skipped:
            attribute, kind = attributes.get(name, (name, ""))
            record[attribute] = _RESTORERS[kind](value) if kind in _RESTORERS else value
    return record
