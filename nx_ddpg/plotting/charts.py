"""Pictures with axes: the adjacency matrix, sparsity against λ*, and a projection."""

from __future__ import annotations

from collections.abc import Iterable

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.links import links_of
from nx_ddpg._data.points import as_points
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg.plotting import canvas
from nx_ddpg.plotting.canvas import Axes
from nx_ddpg.plotting.classes import MAX_NAMED_CLASSES, read_classes
from nx_ddpg.projection.linear import Projection
from nx_ddpg.typing import LabelsLike, MatrixLike

#: Cells along each side of an adjacency picture: a few pixels each, so that one edge still shows.
MAX_CELLS = 250
#: A class with a smaller share of the nodes has no room for its name beside the matrix.
MIN_NAMED_SHARE = 0.02


def draw_adjacency(
    G: nx.Graph,
    labels: LabelsLike | None = None,
    *,
    weight: str | None = "weight",
    ax: Axes | None = None,
) -> Axes:
    """Draw the weight matrix with nodes sorted by class, so that a good graph shows blocks.

    Beyond 250 nodes each cell sums the weights of several nodes. A directed graph is drawn as
    ``W + Wᵀ``. Arguments, result and errors are those of :func:`draw_graph`.

    Examples
    --------
    >>> draw_adjacency(nx.karate_club_graph(), "club").images[0].get_array().shape
    (34, 34)
    """
    W, n = sparse.coo_array(weight_matrix(G, weight)), max(len(G), 1)
    classes = read_classes(G, labels)
    ranks = np.where(classes.of_node < 0, len(classes.names), classes.of_node)
    side = min(n, MAX_CELLS)
    cell = np.argsort(np.argsort(ranks, kind="stable")) * side // n
    sums = sparse.coo_array((W.data, (cell[W.row], cell[W.col])), (side, side)).toarray()

    ax = canvas.new_axes(ax)
    # The few heaviest cells must not wash out all the others.
    darkest = np.quantile(sums[sums > 0], 0.9) if W.nnz else 1
    shades = canvas.pyplot().get_cmap("viridis_r").with_extremes(bad="white")
    image = ax.imshow(
        np.ma.masked_equal(sums, 0),
        shades,
        vmin=0,
        vmax=darkest,
        extent=(0, n, n, 0),
        interpolation="nearest",
    )
    ax.figure.colorbar(
        image, ax=ax, shrink=0.6, extend="max", label="weight" if side == n else "summed weight"
    )
    if 0 < len(classes.names) <= MAX_NAMED_CLASSES:
        _mark_classes(ax, [*map(canvas.literal, classes.names), "no label"], np.bincount(ranks))
    return ax


def _mark_classes(ax: Axes, names: list[str], sizes: np.ndarray) -> None:
    ends = np.cumsum(sizes)
    for end in ends[:-1]:
        ax.axhline(end, color="0.7", linewidth=0.5)
        ax.axvline(end, color="0.7", linewidth=0.5)
    named = np.flatnonzero(sizes >= MIN_NAMED_SHARE * ends[-1])
    middles, shown = (ends - sizes / 2)[named], [names[k] for k in named]
    ax.set_xticks(middles, shown, rotation=90, size="small")
    ax.set_yticks(middles, shown, size="small")
    ax.tick_params(length=0)


def draw_sparsity(graphs: Iterable[nx.Graph], *, ax: Axes | None = None) -> Axes:
    """Draw the share of pairs without an edge against λ*, for the graphs of ``ddpg_path``.

    The right-hand scale gives the same curve as a mean degree.

    Raises
    ------
    ValueError
        If there is no graph, or one does not record its λ* in ``G.graph["lam"]``.

    Examples
    --------
    >>> graphs = [nx.Graph(nx.complete_graph(4), lam=10), nx.Graph(nx.path_graph(4), lam=0.1)]
    >>> draw_sparsity(graphs).lines[0].get_ydata().tolist()
    [50.0, 0.0]
    """
    graphs = list(graphs)
    if not graphs or not all("lam" in getattr(G, "graph", ()) for G in graphs):
        raise ValueError("expected graphs that record their lam, such as those of ddpg_path")
    graphs.sort(key=lambda G: G.graph["lam"])
    empty = [100 * (1 - links_of(G).size / max(len(G) * (len(G) - 1) / 2, 1)) for G in graphs]
    ax = canvas.new_axes(ax, (6.5, 4))
    ax.semilogx([G.graph["lam"] for G in graphs], empty, marker="o")
    ax.set(xlabel="λ*", ylabel="pairs without an edge (%)")
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.grid(alpha=0.3)
    others = max(len(graphs[0]) - 1, 1)
    scales = (lambda share: (1 - share / 100) * others, lambda degree: 100 * (1 - degree / others))
    ax.secondary_yaxis("right", functions=scales).set_ylabel("mean degree")
    return ax


def draw_projection(
    projection: Projection | MatrixLike, labels: LabelsLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the first two coordinates of each point, coloured by class.

    Parameters
    ----------
    projection : result of slpp or lpp, DataFrame or array
    labels : mapping, Series, sequence or result of propagate_labels, optional
        Classes by node, or a sequence with one for each row.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    ValueError
        If there are fewer than two coordinates, or the labels are for other nodes.

    Examples
    --------
    >>> draw_projection([[0, 0], [1, 2]], ["a", "b"]).get_xlabel()
    'component 1'
    """
    nodes, xy, *_ = as_points(getattr(projection, "embedding", projection))
    if xy.shape[1] < 2:
        raise ValueError("a picture needs two components; project with n_components=2")
    if isinstance(labels, list | np.ndarray | pd.Index):
        nodes = list(range(len(nodes)))  # Such labels follow the rows.
    classes = read_classes(nx.empty_graph(nodes), labels)
    ax = canvas.new_axes(ax)
    canvas.scatter(ax, xy[:, :2], classes)
    canvas.class_legend(ax, classes)
    ax.set(xlabel="component 1", ylabel="component 2")
    ax.locator_params(nbins=5)
    return ax
