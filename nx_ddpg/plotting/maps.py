"""A graph as an interactive map, which Plotly draws with WebGL."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ForwardRef

import networkx as nx
import numpy as np

from nx_ddpg._data.titles import shown_attributes, title_of
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg.io.formats.appearance import node_positions
from nx_ddpg.io.formats.drawing import captions
from nx_ddpg.plotting.classes import Classes, cluster_names, read_classes, shortened
from nx_ddpg.plotting.edges import ADDED, KEPT, REMOVED, changes, degrees_of, edges_of, opacity_of
from nx_ddpg.plotting.placement import layout
from nx_ddpg.typing import FeaturesLike, LabelsLike

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
else:
    Figure = ForwardRef("plotly.graph_objects.Figure")

#: Characters of a title that are shown on hover, and of those on one line.
TITLE_WIDTH, HOVER_WIDTH = 300, 60
#: Plotly reads ``$x$`` as a formula and ``%{x}`` as a template, but not if written as entities.
_ENTITIES = str.maketrans({"$": "&#36;", "%": "&#37;"})
#: Marks the traces that hold links.
LINK_LAYER = "links"
#: The opacity of a few links, at which the dots still stand out.
LINK_OPACITY = 0.6


def draw_map(
    G: nx.Graph,
    labels: LabelsLike | None = None,
    *,
    before: nx.Graph | None = None,
    positions: FeaturesLike | None = None,
    title: str | None = None,
    show: str | Iterable[str] | None = None,
    weight: str | None = "weight",
) -> Figure:
    """Draw a graph as a map to pan and zoom, with titles on hover and a legend of switches.

    Parameters
    ----------
    G, labels, positions, weight
        As for :func:`draw_graph`.
    before : nx.Graph, optional
        The network that G was made from. Kept, removed and added links are then separate layers.
    title : str, optional
        The node attribute to show on hover. By default, ``title`` or ``name``.
    show : str or list of str, optional
        More node attributes to show on hover. The first that is text stands in for a missing title.

    Returns
    -------
    plotly.graph_objects.Figure
        A notebook shows it, and :func:`write_map` saves it. All links of a layer look alike,
        whatever their weight. A notebook draws every link, so use the file for a large graph.

    Raises
    ------
    ValueError
        If no node has an attribute that ``title`` or ``show`` names, if the graphs have different
        nodes, and as :func:`draw_graph` does.
    ImportError
        If Plotly is not installed.

    Examples
    --------
    >>> [layer.name for layer in draw_map(nx.karate_club_graph(), "club").data]
    ['links (78)', 'Mr. Hi (17)', 'Officer (17)']
    """
    try:
        from plotly.graph_objects import Figure
    except ImportError:
        raise ImportError("maps need plotly: pip install 'nx-ddpg[plot]'") from None

    pairs, _ = edges_of(weight_matrix(G, weight))
    layers = [("links", pairs, KEPT)]
    if before is not None:
        given, removed, added = changes(before, G, pairs)
        layers = [
            ("removed links", given.take(removed), REMOVED),
            ("added links", pairs.take(added), ADDED),
            ("kept links", pairs.take(~added), KEPT),
        ]
    classes = read_classes(G, labels)
    texts = _hover_texts(G, title, shown_attributes(G, show or ()), classes, pairs)
    xy = node_positions(G, layout(G, weight=weight) if positions is None else positions)
    lines = [_lines(xy, name, links, color) for name, links, color in layers if links.size]
    names = _names(xy, classes, degrees_of(pairs, len(G)) > 0)
    return Figure([*lines, *_dots(xy, classes, texts)], _frame(names))


def _literal(*lines: str) -> str:
    """Return lines that Plotly shows as they are."""
    return "<br>".join(html.escape(line, quote=False).translate(_ENTITIES) for line in lines)


def _hover_texts(
    G: nx.Graph, title: str | None, shown: list[str], classes: Classes, pairs: Pairs
) -> np.ndarray:
    if title is None:
        titles = list(captions(G.nodes))
    elif given := {node: text for node, text in G.nodes(data=title) if text is not None}:
        titles = [str(given.get(node, node)) for node in G]
    else:
        raise ValueError(f"no node has a {title!r} attribute")
    degrees = degrees_of(pairs, len(G)).tolist()
    texts = []
    for node, text, at, degree in zip(G, titles, classes.of_node.tolist(), degrees, strict=True):
        heading = title_of(G, node, shown) if shown and text == str(node) else text
        facts = [] if heading == str(node) else [f"id: {shortened(node)}"]
        for name in shown:
            if (value := G.nodes[node].get(name)) is not None and str(value) != heading:
                facts += _wrapped(f"{name}: {value}")
        facts += [classes.names[at]] if at >= 0 else []
        facts.append(f"links: {degree:,}")
        texts.append(f"<b>{_literal(*_wrapped(heading))}</b><br>{_literal(*facts)}")
    return np.array(texts, object)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(shortened(text, TITLE_WIDTH), HOVER_WIDTH)


def _lines(xy: Floats, name: str, pairs: Pairs, color: str) -> dict[str, Any]:
    """Return all the links as one line, broken by NaN."""
    ends = np.stack([xy[pairs.i], xy[pairs.j], np.full((pairs.size, 2), np.nan)], axis=1)
    return {
        "type": "scattergl",
        "mode": "lines",
        "meta": LINK_LAYER,
        "name": f"{name} ({pairs.size:,})",
        "x": ends[..., 0].ravel(),
        "y": ends[..., 1].ravel(),
        "line": {"color": color, "width": 1},
        "opacity": LINK_OPACITY * opacity_of(pairs),
        "hoverinfo": "skip",
    }


def _dots(xy: Floats, classes: Classes, texts: np.ndarray) -> Iterator[dict[str, Any]]:
    """Yield a layer for each named class, above one for the other classes and one for no class."""
    named, colors = sorted(classes.largest()), classes.node_colors()
    unlabelled = classes.of_node < 0
    layers = [
        ("no label" if named else "nodes", unlabelled),
        ("other classes", ~unlabelled & ~np.isin(classes.of_node, named)),
        *((classes.names[at], classes.of_node == at) for at in named),
    ]
    size = float(np.clip(300 / np.sqrt(max(len(xy), 1)), 3, 12))
    for name, rows in layers:
        if shades := colors[rows].tolist():
            yield {
                "type": "scattergl",
                "mode": "markers",
                "name": f"{_literal(name)} ({len(shades):,})",
                "x": xy[rows, 0],
                "y": xy[rows, 1],
                "marker": {"color": shades if len(set(shades)) > 1 else shades[0], "size": size},
                "hovertext": texts[rows],
                "hoverinfo": "text",
            }


def _names(xy: Floats, classes: Classes, linked: np.ndarray) -> list[dict[str, Any]]:
    style = {"showarrow": False, "bgcolor": "rgba(255, 255, 255, 0.7)"}
    return [
        {"text": _literal(*lines), "x": x, "y": y, "bordercolor": color, **style}
        for lines, (x, y), color in cluster_names(xy, classes, linked)
    ]


def _frame(names: list[dict[str, Any]]) -> dict[str, Any]:
    """Return all that surrounds the layers, with a button that hides the clusters' names."""
    hide, show = (
        [{f"annotations[{at}].visible": visible for at in range(len(names))}]
        for visible in (False, True)
    )
    button = {"label": "Hide names", "method": "relayout", "args": hide, "args2": show}
    corner = {"x": 0, "y": 1, "xanchor": "left", "yanchor": "top"}
    return {
        "template": "none",
        "xaxis": {"visible": False},
        "yaxis": {"visible": False, "scaleanchor": "x"},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "dragmode": "pan",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "align": "left"},
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
        "annotations": names,
        "updatemenus": [{"type": "buttons", "active": -1, "buttons": [button], **corner}]
        if names
        else [],
    }
