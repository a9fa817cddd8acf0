"""Graphs drawn as dots and lines."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import networkx as nx
import numpy as np

from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg.io.formats.appearance import node_positions
from nx_ddpg.plotting import canvas
from nx_ddpg.plotting.canvas import Axes
from nx_ddpg.plotting.classes import Classes, cluster_names, read_classes
from nx_ddpg.plotting.edges import ADDED, KEPT, REMOVED, changes, edges_of, opacity_of
from nx_ddpg.plotting.placement import layout
from nx_ddpg.typing import FeaturesLike, LabelsLike

#: Up to this many nodes are named in the picture. Beyond that, their clusters are.
MAX_CAPTIONS = 40


def draw_graph(
    G: nx.Graph,
    labels: LabelsLike | None = None,
    *,
    positions: FeaturesLike | None = None,
    weight: str | None = "weight",
    names: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a graph with nodes coloured by class, and heavier edges darker and wider.

    Parameters
    ----------
    G : nx.Graph
        Directions are not drawn.
    labels : str, mapping, Series or result, optional
        The nodes' classes, the name of their attribute, or the result of ``propagate_labels`` or
        ``find_communities``.
    positions : mapping, DataFrame or str, optional
        Coordinates by node, or the name of their attribute. By default, :func:`layout`.
    weight : str or None
        The edge attribute that holds weights.
    names : bool
        Whether to write each class's name on its cluster.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    ValueError
        If a node has no position, or a weight is negative or not a number.
    ImportError
        If matplotlib is not installed.

    Examples
    --------
    >>> ax = draw_graph(nx.karate_club_graph(), "club")
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Mr. Hi', 'Officer']
    """
    pairs, weights = edges_of(weight_matrix(G, weight))
    classes = read_classes(G, labels)
    xy = node_positions(G, layout(G, weight=weight) if positions is None else positions)
    ax = canvas.new_axes(ax)
    _draw_edges(ax, xy, pairs, weights, KEPT)
    _draw_nodes(ax, xy, list(G), classes)
    if names:
        _name_clusters(ax, xy, classes)
    canvas.class_legend(ax, classes)
    return ax


def draw_refinement(
    G: nx.Graph,
    H: nx.Graph,
    labels: LabelsLike | None = None,
    *,
    positions: FeaturesLike | None = None,
    weight: str | None = "weight",
    names: bool = True,
    axes: Sequence[Axes] | None = None,
) -> Sequence[Axes]:
    """Draw a network before and after refining or rewiring, with nodes in the same places.

    Removed links are red on the left, and added ones blue on the right. Both sides use the result's
    layout by default, which is why removed links look long.

    Parameters
    ----------
    G, H : nx.Graph
        The network as given, and the result.
    labels, positions, weight, names
        As for :func:`draw_graph`. They are looked up in H, and the default layout is H's.
    axes : pair of Axes, optional

    Returns
    -------
    pair of Axes

    Raises
    ------
    ValueError
        If the graphs have different nodes, and as :func:`draw_graph` does.

    Examples
    --------
    >>> before, after = draw_refinement(nx.cycle_graph(4), nx.path_graph(4))
    >>> before.get_title()
    'Before: 4 links, 1 removed (red)'
    """
    found, weights = edges_of(weight_matrix(H, weight))
    given, removed, added = changes(G, H, found)
    classes = read_classes(H, labels)
    xy = node_positions(H, layout(H, weight=weight) if positions is None else positions)

    if axes is None:
        axes = canvas.pyplot().subplots(1, 2, figsize=(12, 5.6), layout="constrained")[1]
    before, after = axes
    typical = np.median(weights) if found.size else 1
    for chosen, color in (~removed, KEPT), (removed, REMOVED):
        _draw_edges(before, xy, given.take(chosen), np.full(chosen.sum(), typical), color)
    for chosen, color in (added, ADDED), (~added, KEPT):
        _draw_edges(after, xy, found.take(chosen), weights[chosen], color)
    before.set_title(_title("Before", removed, "removed (red)"))
    after.set_title(_title("After", added, "added (blue)"))
    for ax in axes:
        _draw_nodes(ax, xy, list(H), classes)
    if names:
        _name_clusters(after, xy, classes)
    canvas.class_legend(after, classes)
    return axes


def _title(when: str, changed: np.ndarray, how: str) -> str:
    title = f"{when}: {changed.size:,} links"
    return f"{title}, {changed.sum():,} {how}" if changed.any() else title


def _draw_edges(ax: Axes, xy: Floats, pairs: Pairs, weights: Floats, color: str) -> None:
    from matplotlib.collections import LineCollection

    opacity = opacity_of(pairs)
    strength = np.sqrt(weights)
    lines = LineCollection(
        list(np.stack([xy[pairs.i], xy[pairs.j]], axis=1)),
        colors=color,
        linewidths=(0.3 + 1.5 * opacity) * (0.3 + 0.7 * strength),
        rasterized=pairs.size > canvas.MAX_VECTOR_MARKS,
    )
    if pairs.size:
        lines.set_alpha((0.8 * opacity * (0.4 + 0.6 * strength)).tolist())
        ax.add_collection(lines, autolim=False)


def _draw_nodes(ax: Axes, xy: Floats, nodes: list[Hashable], classes: Classes) -> None:
    canvas.scatter(ax, xy, classes)
    if len(nodes) <= MAX_CAPTIONS:
        for node, place in zip(nodes, xy, strict=True):
            ax.annotate(canvas.literal(node), place, (4, 4), textcoords="offset points", size=8)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.03)
    ax.set_axis_off()


def _name_clusters(ax: Axes, xy: Floats, classes: Classes) -> None:
    if len(xy) <= MAX_CAPTIONS:
        return
    for lines, (x, y), color in cluster_names(xy, classes):
        box = {"boxstyle": "round,pad=0.2", "facecolor": ("white", 0.7), "edgecolor": color}
        text = "\n".join(map(canvas.literal, lines))
        ax.text(x, y, text, size=8, ha="center", va="center", bbox=box, wrap=True, zorder=4)
