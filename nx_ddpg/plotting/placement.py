"""The layout of a graph: components are shaped by forces, and then set side by side.

Positions are complex numbers, in units of the gap between two dots. Nodes are sorted by component,
and ``sizes`` counts those of each.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.references import REFERENCES
from nx_ddpg._data.report import needs_features
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._utils.arrays import Floats, Ints, Mask
from nx_ddpg.communities._partition import affinities
from nx_ddpg.io.formats.appearance import node_positions
from nx_ddpg.plotting import forces
from nx_ddpg.typing import FeaturesLike, Seed

#: A component's spread over the root of its size: room for its dots, and for gaps between clusters.
SPREAD = 0.85
#: The space around a component, as a share of its longer side.
MARGIN = 0.15
#: The width over the height of a picture with many components, as on a slide.
ASPECT = 4 / 3
#: Rounds of averaging over neighbours, which bring a node with new links to their other ends.
SETTLING_ROUNDS = 10
#: The spread at which the forces leave a large component. A rerun starts from it.
SETTLED_SPREAD = 16
#: A node keeps its earlier place unless the forces move it by this multiple of that spread.
FAR = 1.0


def layout(
    G: nx.Graph,
    *,
    features: FeaturesLike | None = "auto",
    start: FeaturesLike | None = None,
    weight: str | None = "weight",
    seed: Seed = 0,
) -> dict[Hashable, Floats]:
    """Place nodes in the plane so that heavy edges are short and clusters stand apart.

    Edges pull and randomly drawn pairs push, as in t-SNE. Connected components stand side by side,
    the largest on the left and the nodes without links on the right. Distances between clusters
    mean little. Time grows with the number of edges, and no extra is needed.

    Parameters
    ----------
    G : nx.Graph
    features : "auto", None, or as in `smooth_features`
        With features, each node is drawn to its nearest by links and features together, so one
        without links stands among its like. "auto" takes the attribute ``features`` if the nodes
        have it, unless the edges were made from it, as by `ddpg_graph` or `rewire_graph`.
    start : mapping, DataFrame or str, optional
        Earlier coordinates by node, in any units, or the name of their attribute. The picture keeps
        their shape as far as the links allow. A mapping may lack nodes and have others. A new node
        starts at the nearest one that has a position, and a wholly new component goes on the right.
    weight : str or None
        The edge attribute that holds weights. None treats all edges alike.
    seed : int
        The same seed gives the same picture.

    Returns
    -------
    dict
        Two coordinates for each node, as ``nx.draw`` and ``write_graphml`` take them.

    Raises
    ------
    ValueError
        If a weight is negative or not a number, or ``start`` does not tell two of G's nodes apart.

    Examples
    --------
    >>> earlier = layout(nx.path_graph("abc"))
    >>> layout(nx.path_graph("abcd"), start=earlier)["d"].shape
    (2,)
    """
    if not len(G):
        return {}
    W = _attractions(G, features, weight)
    component = csgraph.connected_components(W, directed=False)[1]
    order = np.argsort(component, kind="stable")
    W, sizes, rng = W[order][:, order], np.bincount(component), np.random.default_rng(seed)
    z = np.empty(len(G), complex)
    if start is None:
        z[order] = _fresh(W, sizes, rng)
    else:
        z[order] = _continued(W, sizes, _earlier_positions(G, start)[order], rng)
    z -= z.mean()
    return dict(zip(G, np.column_stack([z.real, z.imag]), strict=True))


def _attractions(
    G: nx.Graph, features: FeaturesLike | None, weight: str | None
) -> sparse.csr_array:
    """Return the links' weights, or with features the graph that `find_communities` divides."""
    W = weight_matrix(G, weight)
    if isinstance(features, str) and features == "auto":
        features = "features" if needs_features(G) and _has_vectors(G) else None
    if features is None:
        return W
    data = Dataset(
        G, features, None, "infer", "auto", "auto" if weight == "weight" else weight, REFERENCES
    )
    prepared, order = data.prepared, data.order
    Z, back = prepared.smoothed(prepared.smoothing())[order], np.argsort(order)
    A = data.relations[order][:, order].sorted_indices()
    return affinities(A, prepared.irrelevance(), Z, "auto", 0)[back][:, back]


def _has_vectors(G: nx.Graph) -> bool:
    """Whether the nodes' ``features`` are numbers, and as many for each node."""
    given = (vector for _, vector in G.nodes(data="features") if vector is not None)
    vectors = (v if sparse.issparse(v) else np.asarray(v) for v in given)
    forms = {(vector.shape, vector.dtype.kind in "biuf") for vector in vectors}
    return len(forms) == 1 and forms.pop()[1]


def _fresh(W: sparse.csr_array, sizes: Ints, rng: np.random.Generator) -> np.ndarray:
    z = forces.simulate(W, sizes, forces.pivot_start(W, sizes, rng), rng)
    z = _pack(_with_spread(z, sizes, SPREAD * np.sqrt(sizes)), sizes)
    return forces.remove_overlaps(z)


def _continued(
    W: sparse.csr_array, sizes: Ints, earlier: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Keep the place of each component that has an earlier position, and set new ones beside."""
    known = np.flatnonzero(~np.isnan(earlier))
    nearest = csgraph.dijkstra(
        W, indices=known, unweighted=True, min_only=True, return_predecessors=True
    )[2]
    old = nearest >= 0
    is_old = old[np.cumsum(sizes) - 1]
    z = _rerun(W[old][:, old], sizes[is_old], earlier[nearest[old]], ~np.isnan(earlier[old]), rng)
    if old.all():
        return z
    new = _fresh(W[~old][:, ~old], sizes[~is_old], rng)
    right = z.real.max() + 1 + MARGIN * np.std(z)
    placed = np.empty(len(old), complex)
    placed[old], placed[~old] = z, new - new.real.min() + right + 1j * (z.mean() - new.mean()).imag
    return placed


def _rerun(
    W: sparse.csr_array, sizes: Ints, earlier: np.ndarray, known: Mask, rng: np.random.Generator
) -> np.ndarray:
    """Run the forces again, and put each known node back unless they took it far."""
    earlier = earlier + rng.normal(scale=0.01, size=(len(earlier), 2)) @ [1, 1j]  # To part equals.
    spreads = np.maximum(_spreads(earlier, sizes), SPREAD * np.sqrt(sizes))
    # Averaging contracts a small component to a point, so that one keeps its earlier shape.
    z = _averaged(W, earlier, np.repeat(sizes, sizes) < forces.MIN_CLUSTERED)
    z = _with_spread(z, sizes, np.minimum(np.sqrt(sizes), SETTLED_SPREAD))
    z = forces.simulate(W, sizes, z, rng, first_step=forces.STEPS // 2)
    z = _with_spread(z, sizes, spreads) + np.repeat(_means(earlier, sizes), sizes)
    stays = known & (np.abs(z - earlier) < FAR * np.repeat(spreads, sizes))
    return forces.remove_overlaps(z + _averaged(W, (earlier - z) * stays, stays))


def _averaged(W: sparse.csr_array, z: np.ndarray, fixed: Mask) -> np.ndarray:
    """Bring each value that is not fixed near those of its neighbours."""
    degrees = W.sum(axis=1)
    for _ in range(SETTLING_ROUNDS):
        z = (z + np.divide(W @ z, degrees, out=z.copy(), where=(degrees > 0) & ~fixed)) / 2
    return z


def _earlier_positions(G: nx.Graph, start: FeaturesLike) -> np.ndarray:
    """Return each node's position or NaN, scaled so that a typical gap is 1."""
    if isinstance(start, pd.DataFrame | pd.Series):
        start = dict(zip(start.index, start.to_numpy(), strict=True))
    known, placed = np.ones(len(G), bool), G
    if isinstance(start, Mapping):
        start = {node: start[node] for node in G if node in start}
        if not start:
            raise ValueError("none of the graph's nodes has a position in `start`")
        known, placed = np.array([node in start for node in G]), nx.empty_graph(start)
    xy = node_positions(placed, start).astype(float)
    xy /= np.abs(xy).max() or 1
    distinct = np.unique(xy, axis=0)
    if len(distinct) < min(len(G), 2):
        raise ValueError("`start` must give different positions to at least two nodes")
    gap = min(np.median(KDTree(distinct).query(distinct, [2])[0]), 1)
    z = np.full(len(G), np.nan, complex)
    z[known] = xy @ [1, 1j] / gap
    return z


def _pack(z: np.ndarray, sizes: Ints) -> np.ndarray:
    """Stack the components' bounding boxes in columns, the widest first."""
    firsts, xy = np.cumsum(sizes) - sizes, np.column_stack([z.real, z.imag])
    low, high = np.minimum.reduceat(xy, firsts), np.maximum.reduceat(xy, firsts)
    boxes = high - low + 1 + MARGIN * (high - low).max(axis=1, keepdims=True)
    column_height = max(boxes[:, 1].max(), np.sqrt(boxes.prod(axis=1).sum() / ASPECT))
    centres = np.empty(len(sizes), complex)
    left = right = depth = 0.0
    for at in np.argsort(-boxes[:, 0], kind="stable").tolist():
        width, height = boxes[at].tolist()
        if depth + height > column_height:
            left, depth = right, 0.0
        centres[at] = complex(left + width / 2, -depth - height / 2)
        right, depth = max(right, left + width), depth + height
    return z + np.repeat(centres - (low + high) @ [0.5, 0.5j], sizes)


def _means(values: np.ndarray, sizes: Ints) -> np.ndarray:
    return np.add.reduceat(values, np.cumsum(sizes) - sizes) / sizes


def _centred(z: np.ndarray, sizes: Ints) -> np.ndarray:
    return z - np.repeat(_means(z, sizes), sizes)


def _spreads(z: np.ndarray, sizes: Ints) -> Floats:
    """Return each component's root mean square distance from its centre."""
    return np.sqrt(_means(np.abs(_centred(z, sizes)) ** 2, sizes))


def _with_spread(z: np.ndarray, sizes: Ints, spreads: Floats) -> np.ndarray:
    """Centre each component on 0, and scale it."""
    current = _spreads(z, sizes)
    return _centred(z, sizes) * np.repeat(spreads / np.where(current > 0, current, 1), sizes)
