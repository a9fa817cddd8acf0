"""The edge weights of a NetworkX graph, as a symmetric sparse matrix."""

import math
from numbers import Real

import networkx as nx
import numpy as np
from scipy import sparse

from nx_ddpg._data.build import gc_paused
from nx_ddpg._data.bulk import add_edges
from nx_ddpg._data.links import adjacency_entries, arcs_of, link_attributes
from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.typing import GraphLike

_NUMBERS = (Real, np.bool_)


def as_graph(G: GraphLike) -> nx.Graph:
    """Return a graph as it is, and a square matrix of weights as a graph on its row numbers."""
    return adjacency_graph(G) if sparse.issparse(G) or isinstance(G, np.ndarray) else G


@gc_paused()
def adjacency_graph(values: Matrix) -> nx.Graph:
    """Return a graph on 0, 1, ..., directed if the matrix is asymmetric. A zero is no link."""
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise ValueError(f"a matrix of weights must be square, not of the shape {values.shape}")
    if (
        values.dtype.kind not in "biuf"
        or not np.isfinite((W := sparse.csr_array(values)).data).all()
    ):
        raise ValueError("a matrix of weights must hold real, finite numbers")
    directed = bool((W != W.T).nnz)
    entries = sparse.coo_array(W if directed else sparse.triu(W), copy=True)
    G = nx.empty_graph(W.shape[0], nx.DiGraph if directed else nx.Graph)
    if zeros := int((entries.data == 0).sum()):
        G.graph["zero_entries"] = zeros
        entries.eliminate_zeros()
    add_edges(G, np.column_stack(entries.coords), [{"weight": w} for w in entries.data.tolist()])
    return G


def weight_matrix(G: nx.Graph, weight: str | None = "weight") -> sparse.csr_array:
    """Return G's symmetric float64 weights in canonical form, rows in the order of ``list(G)``.

    A directed graph gives ``W + Wᵀ``. Parallel edges add up, a missing weight is 1, an edge of
    weight 0 is no edge, and self-loops lie on the diagonal, as in NetworkX.
    """
    W = arc_matrix(G, weight)
    return W + W.T if G.is_directed() else W


def arc_matrix(G: nx.Graph, weight: str | None) -> sparse.csr_array:
    """Return the checked weights from each node to each, as `weight_matrix` reads them."""
    tails, heads = arcs_of(G)
    if G.is_multigraph():
        parallel = np.fromiter(map(len, adjacency_entries(G)), np.intp, len(tails))
        tails, heads = np.repeat(tails, parallel), np.repeat(heads, parallel)
    values = np.ones(len(tails)) if weight is None else _weights(G, weight)
    index = sparse.get_index_dtype(maxval=max(len(G), 2 * len(values)))
    W = sparse.csr_array((values, (tails.astype(index), heads.astype(index))), (len(G), len(G)))
    W.eliminate_zeros()
    return W


def _weights(G: nx.Graph, weight: str) -> Floats:
    given = [data.get(weight, 1.0) for data in link_attributes(G)]
    if all(issubclass(kind, _NUMBERS) for kind in set(map(type, given))):
        values = np.fromiter(given, np.float64, len(given))
        if ((values >= 0) & (values < math.inf)).all():
            return values
    bad = [
        edge
        for edge in G.edges(data=weight, default=1.0)
        if not (isinstance(edge[2], _NUMBERS) and 0 <= float(edge[2]) < math.inf)
    ]
    raise ValueError(
        f"{weight!r} must be a finite number, zero or more, on every edge, but it is {bad[0][2]!r} "
        f"on the first of {abbreviated(edge[:2] for edge in bad)}; fix those, or pass weight=None"
    )
