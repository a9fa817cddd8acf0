"""The captions, positions and colours that a file holds for Gephi to draw."""

import re
from collections.abc import Hashable, Iterator
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg._data.titles import TITLES
from nx_ddpg._utils.arrays import Floats
from nx_ddpg.io.formats.appearance import UNLABELLED, class_styles
from nx_ddpg.io.formats.xml_text import FORBIDDEN
from nx_ddpg.io.node_attributes import Nodes
from nx_ddpg.typing import LabelsLike

#: Gephi's import scales the whole picture until equal nodes have this radius.
NODE_RADIUS = 4.0
#: Gephi's import shrinks a picture that extends further than this from its centroid.
MAX_EXTENT = 5000
#: A small graph extends at least this far, which leaves room for its captions.
MIN_EXTENT = 250
#: All but this share of the nodes get a gap of one radius to their nearest neighbour.
CROWDED_SHARE = 0.1
_SCALARS = (str, int, float, np.number, np.bool_)


class Drawing(NamedTuple):
    """Each node's caption, its position in Gephi's units and its colour as ``#rrggbb``."""

    captions: Iterator[str]
    positions: list[list[float]] | None
    colors: list[str] | None


def has_captions(nodes: Nodes) -> bool:
    """Whether each node has a ``label`` of its own: a caption from Gephi or yEd, not a class."""
    labels = (data.get("label") for data in nodes.values())
    return len({str(label) for label in labels if label is not None}) == len(nodes)


def plan_drawing(G: nx.Graph, nodes: Nodes, labels: LabelsLike | None) -> Drawing:
    """Return the drawing of the nodes, coloured by ``labels`` if there are any."""
    names = set(chain.from_iterable(nodes.values()))
    if labels is not None:
        colors = _colors(G, labels)
    elif not (colors := _own_colors(nodes)):
        name = "predicted" if "predicted" in names else "label"
        has_classes = name in names and (name == "predicted" or not has_captions(nodes))
        colors = _colors(G, _scalars(nodes, name)) if has_classes else []
    return Drawing(captions(nodes), _positions(nodes), colors or None)


def captions(nodes: Nodes) -> Iterator[str]:
    """Yield each node's title, or else its id."""
    titles = [*TITLES, "label"] if has_captions(nodes) else TITLES
    for node, data in nodes.items():
        for name in titles:
            if isinstance(caption := data.get(name), str) and caption.strip():
                break
        else:
            caption = str(node)
        yield caption if caption.isprintable() else FORBIDDEN.sub(" ", caption)


def _scalars(nodes: Nodes, name: str) -> dict[Hashable, Any]:
    """Return the values that can be classes. Default colouring skips others without an error."""
    return {
        node: data[name] for node, data in nodes.items() if isinstance(data.get(name), _SCALARS)
    }


def _colors(G: nx.Graph, labels: LabelsLike) -> list[str]:
    classes, styles = class_styles(G, labels)
    colors = {label: style.color for label, style in styles.items()}
    return [colors.get(classes.get(node), UNLABELLED) for node in G] if classes else []


def _own_colors(nodes: Nodes) -> list[str]:
    """Return the colours that every node has as ``color`` or as ``r``, ``g`` and ``b``, if so."""
    colors = []
    for data in nodes.values():
        color, channels = data.get("color"), [data.get(channel, -1) for channel in "rgb"]
        if isinstance(color, str) and re.fullmatch("#[0-9a-fA-F]{6}", color):
            colors.append(color)
        elif all(isinstance(value, int | np.integer) and 0 <= value <= 255 for value in channels):
            colors.append("#{:02x}{:02x}{:02x}".format(*channels))
        else:
            return []
    return colors


def _positions(nodes: Nodes) -> list[list[float]] | None:
    """Return the attributes ``x`` and ``y`` in Gephi's units, if every node has them."""
    if not nodes or not all("x" in data and "y" in data for data in nodes.values()):
        return None
    values = [data[axis] for data in nodes.values() for axis in "xy"]
    if not all(issubclass(kind, Real) for kind in set(map(type, values))):
        return None
    xy = np.reshape(values, (-1, 2))
    if xy.dtype.kind not in "iuf" or not np.isfinite(xy).all():
        return None
    return _in_gephi_units(xy.astype(float)).round(2).tolist()


def _in_gephi_units(xy: Floats) -> Floats:
    """Centre the points and scale them, so that nodes stand apart and Gephi rescales nothing."""
    xy = xy / (np.abs(xy).max() or 1)  # Keeps the sum below from overflowing.
    xy -= xy.mean(axis=0)
    xy /= np.abs(xy).max() or 1
    from scipy.spatial import KDTree

    distinct = np.unique(xy @ [1, 1j]).view(float).reshape(-1, 2)
    if len(distinct) < 2:
        return np.zeros_like(xy)
    gap = np.quantile(KDTree(distinct).query(distinct, [2])[0], CROWDED_SHARE)
    room = 3 * NODE_RADIUS
    return xy * max(room / max(gap, room / (MAX_EXTENT - NODE_RADIUS)), MIN_EXTENT)
