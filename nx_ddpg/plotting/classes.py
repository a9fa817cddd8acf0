"""The classes that a picture shows: their colours, their names, and where to write those."""

import textwrap
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from nx_ddpg._data.titles import printable
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.io.formats.appearance import PALETTE, UNLABELLED, class_colors, node_labels
from nx_ddpg.typing import LabelsLike

#: More classes than this cannot be told apart by colour, so only the largest are named.
MAX_NAMED_CLASSES = 30
#: Characters of a name that are shown, and of those on one line among the dots.
NAME_WIDTH, LINE_WIDTH = 50, 18
#: The width of a character and the height of a line, as shares of the picture's longer side.
CHARACTER_SIZE = (0.013, 0.032)
#: Members of a class that are tried as the place for its name.
PLACES_TRIED = 200
#: The most dots around a place that are looked at: about as many as a name covers.
SURROUNDING_DOTS = 150


class Classes(NamedTuple):
    #: The position of each node's class in the lists below, or -1.
    of_node: Ints
    names: list[str]
    colors: list[str]

    def node_colors(self) -> np.ndarray:
        return np.array([*self.colors, UNLABELLED if self.colors else PALETTE[0]])[self.of_node]

    def largest(self) -> list[int]:
        """Return the classes that get a name, the largest first."""
        sizes = np.bincount(self.of_node[self.of_node >= 0])
        return np.argsort(-sizes, kind="stable")[:MAX_NAMED_CLASSES].tolist()


def read_classes(G: nx.Graph, labels: LabelsLike | None) -> Classes:
    """Read any form of labels. Communities go by the names in their summary."""
    by_node = {} if labels is None else node_labels(G, labels)
    colors = class_colors(by_node.values())
    names: dict[Hashable, Hashable] = {label: label for label in colors}
    if isinstance(summary := getattr(labels, "summary", None), pd.DataFrame):
        names = {label: name for label, name in summary["name"].items() if label in colors}
    rank = {label: rank for rank, label in enumerate(names)}
    return Classes(
        np.array([rank.get(by_node.get(node), -1) for node in G], np.intp),
        [shortened(name) for name in names.values()],
        [colors[label] for label in names],
    )


def shortened(name: Hashable, width: int = NAME_WIDTH) -> str:
    text = printable(str(name))
    return text if len(text) <= width else text[: width - 1] + "…"


def cluster_names(
    xy: Floats, classes: Classes, linked: np.ndarray, *, inside: bool = False
) -> Iterator[tuple[list[str], Floats, str]]:
    """Yield the lines, the place and the colour of each name that can stand among its nodes.

    A name goes where its class most outnumbers the others, unless a larger class's name is there.
    Nodes without links form no cluster, so they do not count. ``inside`` moves names in from the
    edge, which suits a still picture: on a map, zooming would take them far from their clusters.
    """
    if not len(xy):
        return
    extent, middle = np.ptp(xy, axis=0), (xy.min(axis=0) + xy.max(axis=0)) / 2
    of_node, xy = classes.of_node[linked], xy[linked]
    tree = KDTree(xy)
    taken: list[tuple[Floats, Floats]] = []
    for at in classes.largest():
        members = xy[of_node == at]
        if len(members) < 2:
            continue
        places = members[:: -(-len(members) // PLACES_TRIED)]
        distances, around = tree.query(places, min(len(members), SURROUNDING_DOTS))
        share = (of_node[around] == at).mean(axis=1)
        # Among places that are about as pure, the densest is the best.
        order = np.lexsort([distances.mean(axis=1), -share.round(1)])
        lines = textwrap.wrap(classes.names[at], LINE_WIDTH) or [""]
        size = extent.max() * np.multiply(CHARACTER_SIZE, [max(map(len, lines)) + 1, len(lines)])
        play = np.maximum(extent - size, 0) / 2 if inside else np.inf
        for place in places[order[share[order] > 1 / 3]].clip(middle - play, middle + play):
            if all((np.abs(place - other) >= (size + room) / 2).any() for other, room in taken):
                taken.append((place, size))
                yield lines, place, classes.colors[at]
                break
