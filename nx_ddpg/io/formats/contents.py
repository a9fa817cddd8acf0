"""What the GraphML, GEXF and GML writers write, gathered once for all three."""

from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.attributes import unused_name
from nx_ddpg._data.communities import community_attributes
from nx_ddpg.io.formats.appearance import node_labels, node_positions
from nx_ddpg.io.formats.columns import Column, Record, Reserved, plan_columns
from nx_ddpg.io.formats.drawing import Drawing, plan_drawing
from nx_ddpg.io.node_attributes import Attributes, Nodes, set_attributes
from nx_ddpg.typing import FeaturesLike, LabelsLike


class Contents:
    """A graph's attributes and drawing, after the options of ``write_graphml``. G is unchanged."""

    def __init__(
        self,
        G: nx.Graph,
        features: bool = True,
        positions: FeaturesLike | None = None,
        labels: LabelsLike | None = None,
    ) -> None:
        self.G, self.labels = G, labels
        self.nodes: Nodes = G._node  # A plain dictionary is several times quicker than its view.
        added = _added_attributes(G, positions, labels)
        if added or not features:
            copy = dict if features else _without_features
            self.nodes = {node: copy(data) for node, data in self.nodes.items()}
            set_attributes(self.nodes, added)
        #: ``G.graph`` without the empty entries that NetworkX's readers leave in it.
        self.report = {
            name: value
            for name, value in G.graph.items()
            if name not in ("node_default", "edge_default") or value != {}
        }
        #: The edge attribute that holds a multigraph's keys.
        self.edge_key = None
        if G.is_multigraph():
            taken = {name for *_, data in G.edges(data=True) for name in data}
            self.edge_key = unused_name("multigraph key", taken)

    def drawing(self) -> Drawing:
        return plan_drawing(self.G, self.nodes, self.labels)

    def edges(self) -> Iterator[tuple[Hashable, Hashable, Record]]:
        G = self.G
        if self.edge_key is not None:
            keyed = G.edges(keys=True, data=True)
            return ((u, v, {**data, self.edge_key: key}) for u, v, key, data in keyed)
        if G.is_directed() or set(map(type, G)) not in ({int}, {str}):
            return iter(G.edges(data=True))
        # Taking each edge from its smaller end needs no set of visited nodes.
        return ((u, v, data) for u, row in G.adjacency() for v, data in row.items() if u <= v)

    def columns(self, of_nodes: Reserved, of_edges: Reserved) -> dict[str, dict[str, Column]]:
        """Return the columns of the nodes and of the edges, avoiding a format's reserved names."""
        return {
            "node": plan_columns("node", self.nodes.values(), of_nodes),
            "edge": plan_columns("edge", (data for _, _, data in self.edges()), of_edges),
        }


def _without_features(data: Record) -> dict[str, Any]:
    return {
        name: value
        for name, value in data.items()
        if not (name == "features" or isinstance(value, np.ndarray) or sparse.issparse(value))
    }


def _added_attributes(
    G: nx.Graph, positions: FeaturesLike | None, labels: LabelsLike | None
) -> Attributes:
    added = {}
    if positions is not None:
        for name, values in zip("xy", node_positions(G, positions).T.tolist(), strict=True):
            added[name] = dict(zip(G, values, strict=True))
    if labels is not None and not isinstance(labels, str):
        added["predicted"] = node_labels(G, labels)
    if isinstance(getattr(labels, "summary", None), pd.DataFrame):
        added |= community_attributes(labels)
    if isinstance(confidence := getattr(labels, "confidence", None), pd.Series):
        added["confidence"] = confidence.dropna().to_dict()
    return added
