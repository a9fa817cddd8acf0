"""Positions, labels and colours by node, for files and plots alike."""

import colorsys
from collections.abc import Hashable
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg._data.communities import community_names
from nx_ddpg._data.labels import as_labels
from nx_ddpg._data.points import as_points
from nx_ddpg._utils.arrays import Floats
from nx_ddpg.typing import FeaturesLike, LabelsLike

#: Tableau's categorical colours, dark and then light. Grey is kept for unlabelled nodes.
PALETTE = (
    *("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#bcbd22"),
    *("#17becf", "#aec7e8", "#ffbb78", "#98df8a", "#ff9896", "#c5b0d5", "#c49c94", "#f7b6d2"),
    *("#dbdb8d", "#9edae5"),
)
UNLABELLED = "#b0b0b0"
#: The golden angle, in turns. Hues this far apart never repeat, however many classes there are.
GOLDEN_ANGLE = 0.381966


class Style(NamedTuple):
    name: str
    color: str


def node_labels(G: nx.Graph, labels: LabelsLike) -> dict[Hashable, Hashable]:
    """Return the class of each labelled node."""
    return as_labels(G, labels).by_node


def node_positions(G: nx.Graph, positions: FeaturesLike) -> Floats:
    """Return the first two coordinates of each node, in G's order."""
    try:
        xy = as_points(G, positions).matrix
    except ValueError as error:
        raise ValueError(str(error).replace("features", "positions")) from None
    if len(G) and xy.shape[1] < 2:
        raise ValueError("positions need two coordinates for each node")
    return np.reshape(xy[:, :2], (-1, 2))


def class_styles(
    G: nx.Graph, labels: LabelsLike
) -> tuple[dict[Hashable, Hashable], dict[Hashable, Style]]:
    """Return the class of each labelled node, and the name and colour of each class, in order.

    Numbers come first, and then the rest by their text. A community's colour follows its number,
    so that it stays when others come and go.
    """
    by_node = node_labels(G, labels)
    classes: list[Any] = sorted(
        dict.fromkeys(by_node.values()),
        key=lambda c: (0, c) if isinstance(c, Real) else (1, str(c)),
    )
    if (names := community_names(G, labels)) is None:
        return by_node, {c: Style(str(c), _color(rank)) for rank, c in enumerate(classes)}
    return by_node, {c: Style(names.get(c, str(c)), _color(c)) for c in classes if c >= 0}


def _color(rank: int) -> str:
    if rank < len(PALETTE):
        return PALETTE[rank]
    channels = colorsys.hsv_to_rgb(rank * GOLDEN_ANGLE % 1, 0.8, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
