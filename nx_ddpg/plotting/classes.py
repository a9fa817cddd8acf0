"""The classes that a picture shows: their colours, their names, and where to write those."""

import textwrap
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from nx_ddpg._data.titles import printable
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.io.formats.appearance import PALETTE, UNLABELLED, class_styles
from nx_ddpg.typing import LabelsLike

#: More classes than this cannot be told apart by colour, so only the largest are named.
MAX_NAMED_CLASSES = 30
#: Characters of a name that are shown, and of those on one line among the dots.
NAME_WIDTH, LINE_WIDTH = 60, 20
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


def read_classes(G: nx.Graph, labels: LabelsLike | None) -> Classes:
    """Read any form of labels. Communities go by their names."""
    by_node, styles = ({}, {}) if labels is None else class_styles(G, labels)
    rank = {label: rank for rank, label in enumerate(styles)}
    return Classes(
        np.array([rank.get(by_node.get(node), -1) for node in G], np.intp),
        [shortened(style.name) for style in styles.values()],
        [style.color for style in styles.values()],
    )


def shortened(name: Hashable, width: int = NAME_WIDTH) -> str:
    text = printable(str(name))
    return text if len(text) <= width else text[: width - 1] + "…"


def name_places(xy: Floats, of_node: Ints, count: int) -> Iterator[tuple[int, Floats]]:
    """Yield the largest classes, each with the places where it prevails, best first."""
    sizes, tree = np.bincount(of_node[of_node >= 0]), KDTree(xy)
    for at in np.argsort(-sizes, kind="stable")[: min(count, (sizes > 1).sum())].tolist():
        members = xy[of_node == at]
        places = members[:: -(-len(members) // PLACES_TRIED)]
        distances, around = tree.query(places, min(len(members), SURROUNDING_DOTS))
        share = (of_node[around] == at).mean(axis=1)
        # Among places that are about as pure, the densest is the best.
        order = np.lexsort([distances.mean(axis=1), -share.round(1)])
        if len(found := places[order[share[order] > 1 / 3]]):
            yield at, found


def cluster_names(xy: Floats, classes: Classes) -> Iterator[tuple[list[str], Floats, str]]:
    """Yield the lines, the place and the colour of each name that has room in a still picture."""
    extent, middle = np.ptp(xy, axis=0), (xy.min(axis=0) + xy.max(axis=0)) / 2
    taken: list[tuple[Floats, Floats]] = []
    for at, places in name_places(xy, classes.of_node, MAX_NAMED_CLASSES):
        lines = textwrap.wrap(classes.names[at], LINE_WIDTH) or [""]
        size = extent.max() * np.multiply(CHARACTER_SIZE, [max(map(len, lines)) + 1, len(lines)])
        play = np.maximum(extent - size, 0) / 2
        for place in places.clip(middle - play, middle + play):
            if all((np.abs(place - other) >= (size + room) / 2).any() for other, room in taken):
                taken.append((place, size))
                yield lines, place, classes.colors[at]
                break
