"""A graph as a map to search, filter and save."""

from __future__ import annotations

import html
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from nx_ddpg._data.titles import printable, shown_attributes
from nx_ddpg._utils.arrays import Floats
from nx_ddpg.io.formats.appearance import PALETTE, UNLABELLED, node_positions
from nx_ddpg.io.formats.vosviewer import vosviewer_document
from nx_ddpg.io.paths import PathLike, format_of, writing
from nx_ddpg.plotting.classes import Classes, name_places, read_classes
from nx_ddpg.plotting.edges import ADDED, KEPT, REMOVED
from nx_ddpg.plotting.map_tables import detail_table, link_table, node_table
from nx_ddpg.plotting.page import page
from nx_ddpg.plotting.placement import layout
from nx_ddpg.typing import FeaturesLike, LabelsLike

#: The colour of each status of a link, in the order in which they are drawn.
LINK_COLORS = {"": KEPT, "removed": REMOVED, "added": ADDED, "kept": KEPT}
#: The classes that get their name on the map. The legend lists all.
NAMED_CLASSES = 200
#: In a notebook, in pixels.
FRAME_HEIGHT = 640


class Layer(NamedTuple):
    """An entry of a map's legend: some links, or the nodes of a class."""

    subject: str
    size: int
    color: str

    @property
    def name(self) -> str:
        return f"{self.subject} ({self.size:,})"


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """The result of `draw_map`. A notebook shows it, and `write_map` saves it."""

    heading: str
    #: A row for each node: ``id``, ``title``, ``x``, ``y``, its position among the classes as
    #: ``group`` or -1, and ``year`` and ``citations`` where they are known.
    nodes: pd.DataFrame
    #: The other attributes that are listed, and those of them that show on hover.
    details: pd.DataFrame
    shown: list[str]
    #: A row for each link: the rows of its ``source`` and ``target``, ``weight`` and ``status``.
    links: pd.DataFrame
    classes: Classes

    @property
    def data(self) -> list[Layer]:
        """The entries of the legend."""
        return [*self._link_layers().values(), *self._node_layers().values()]

    def to_html(self) -> str:
        """Return the page that `write_map` saves."""
        xy = self.nodes[["x", "y"]].to_numpy()
        xy = ((xy - xy[:1]) / _usual_gap(xy)).round(2)
        places = {
            at: found[0].tolist()
            for at, found in name_places(xy, self.classes.of_node, NAMED_CLASSES)
        }
        groups, layers = self._node_layers(), self._link_layers()
        ends = self.links.loc[self.links["status"] != "removed", ["source", "target"]]
        nodes = self.nodes.assign(
            x=xy[:, 0],
            y=xy[:, 1],
            group=pd.Index(groups).get_indexer(self.nodes["group"]),
            links=np.bincount(ends.to_numpy(int).ravel(), minlength=len(xy)),
        )
        links = self.links.drop(columns="status").assign(
            layer=pd.Index(layers).get_indexer(self.links["status"]),
            weight=[float(f"{weight:.3g}") for weight in self.links["weight"].tolist()],
        )
        document = {
            "heading": self.heading,
            "nodes": _columns(nodes),
            "links": _columns(links),
            "fields": [
                {"name": str(name), "values": values, "asked": name in self.shown}
                for name, values in _columns(self.details).items()
            ],
            "groups": [
                _entry(layer, named=at >= 0, place=places.get(at)) for at, layer in groups.items()
            ],
            "layers": [
                _entry(layer, status=status, removed=status == "removed")
                for status, layer in layers.items()
            ],
        }
        return page(document)

    def _link_layers(self) -> dict[str, Layer]:
        sizes = self.links["status"].value_counts()
        return {
            status: Layer(f"{status} links".strip(), int(sizes[status]), color)
            for status, color in LINK_COLORS.items()
            if status in sizes
        }

    def _node_layers(self) -> dict[int, Layer]:
        _, names, colors = self.classes
        sizes = self.nodes["group"].value_counts()
        rest = ("no label", UNLABELLED) if names else ("nodes", PALETTE[0])
        entries = [*enumerate(zip(names, colors, strict=True)), (-1, rest)]
        return {
            at: Layer(name, int(sizes[at]), color) for at, (name, color) in entries if at in sizes
        }

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {FRAME_HEIGHT}px; border: 1px solid #ddd"
        return f'<iframe srcdoc="{html.escape(self.to_html())}" style="{style}"></iframe>'

    def __repr__(self) -> str:
        return f"<Map of {len(self.nodes):,} nodes and {len(self.links):,} links>"


def draw_map(
    G: nx.Graph,
    labels: LabelsLike | None = None,
    *,
    before: nx.Graph | None = None,
    positions: FeaturesLike | None = None,
    title: str | None = None,
    show: str | Iterable[str] | None = None,
    heading: str | None = None,
    weight: str | None = "weight",
) -> Map:
    """Draw a graph as a map in which to search, inspect, filter, and save tables and figures.

    Dots are sized by citations: the database's count, or else those within the graph. A graph
    without either has them sized by their links.

    Parameters
    ----------
    G, labels, positions, weight
        As for :func:`draw_graph`.
    before : nx.Graph, optional
        The network that G was made from. Kept, removed and added links are then separate layers,
        each link with its reason from `explain_edges`.
    title : str, optional
        The node attribute to show as its title. By default ``title`` or ``name``, or else the text
        that `read_network` made its features of.
    show : str or list of str, optional
        More node attributes to show. The first that is text stands in for a missing title. A click
        also lists ``authors``, ``venue``, ``keywords``, ``doi`` and ``abstract``.
    heading : str, optional
        What stands above the map and its saved figures. By default, G's name or its size.

    Returns
    -------
    Map
        A notebook shows it, and :func:`write_map` saves it.

    Raises
    ------
    ValueError
        If no node has an attribute that ``title`` or ``show`` names, if the graphs have different
        nodes, and as :func:`draw_graph` does.

    Examples
    --------
    >>> [layer.name for layer in draw_map(nx.karate_club_graph(), "club").data]
    ['links (78)', 'Mr. Hi (17)', 'Officer (17)']
    """
    shown, classes = shown_attributes(G, show or ()), read_classes(G, labels)
    nodes, links, details = (
        node_table(G, before, title, shown),
        link_table(G, before, weight),
        detail_table(G, shown),
    )
    if isinstance(confidence := getattr(labels, "confidence", None), pd.Series):
        by_node = confidence.round(2).to_dict()
        details["label confidence"] = [by_node.get(node) for node in G]
        shown = [*shown, "label confidence"]
    xy = node_positions(G, layout(G, weight=weight) if positions is None else positions)
    nodes = nodes.assign(x=xy[:, 0], y=xy[:, 1], group=classes.of_node)
    heading = printable(str(heading or G.name or f"A network of {len(G):,} nodes"))
    return Map(heading, nodes, details, shown, links, classes)


def write_map(figure: Map, path: PathLike) -> None:
    """Save the result of :func:`draw_map` as one HTML file, which opens without a network.

    A path that ends in ``.json`` gets a map for VOSviewer, with the links that were not removed.

    Raises
    ------
    ValueError
        If VOSviewer would refuse the map: it needs three nodes, and takes up to 1,000 classes.
    """
    if format_of(path) == ".json":
        links = figure.links[figure.links["status"] != "removed"]
        clusters = list(zip(figure.classes.names, figure.classes.colors, strict=True))
        document = vosviewer_document(figure.heading, figure.nodes, figure.details, links, clusters)
        text = json.dumps(document, allow_nan=False)
    else:
        text = figure.to_html()
    with writing(path) as file:
        file.write(text.encode())


def _usual_gap(xy: Floats) -> float:
    """Return the median distance from a place to the next."""
    distinct = np.unique(xy @ [1, 1j]).view(float).reshape(-1, 2)
    return float(np.median(KDTree(distinct).query(distinct, [2])[0])) if len(distinct) > 1 else 1


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {
        name: column.astype(object).where(column.notna(), None).tolist()
        for name, column in table.items()
    }


def _entry(layer: Layer, **more: object) -> dict[str, object]:
    return {
        "name": layer.subject,
        "caption": layer.name,
        "size": layer.size,
        "color": layer.color,
        **more,
    }
