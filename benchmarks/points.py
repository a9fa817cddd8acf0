"""A default DDPG beside scikit-learn's 15-NN graph in NetworkX, on every point set.

The calls take turns, so that a machine whose speed drifts treats them alike.
"""

from functools import partial
from statistics import median

import networkx as nx
from sklearn.neighbors import kneighbors_graph

import nx_ddpg as nd
from benchmarks.data import POINT_SETS, points
from benchmarks.harness import table, timed

MOST_POINTS = 10_000
TURNS = 7


def peer_graph(X):
    return nx.from_scipy_sparse_array(kneighbors_graph(X, 15, mode="distance"))


def measure(name):
    """Return a row of the table, and the two ratios. ``degree`` asks for a tenth more edges."""
    X, _, metric = points(name)
    X = X[:MOST_POINTS]
    default = partial(nd.ddpg_graph, X, metric=metric)
    G = default()
    degree = 1.1 * 2 * G.number_of_edges() / len(G)
    calls = partial(peer_graph, X), default, partial(default, degree=degree)
    turns = [[timed(call)[0] for call in calls] for _ in range(TURNS)]
    peer, ours, by_degree = map(median, zip(*turns, strict=True))
    row = [name, f"{X.shape[0]:,} x {X.shape[1]:,}", G.graph["engine"], G.graph["evaluations"]]
    return [*row, f"{ours:.3f}", f"{peer:.3f}"], (ours / peer, by_degree / ours)


if __name__ == "__main__":
    rows, ratios = zip(*map(measure, POINT_SETS), strict=True)
    rows += (["median", *[""] * 5],)
    ratios += (map(median, zip(*ratios, strict=True)),)
    header = "data", "size", "engine", "evaluations", "DDPG, s", "15-NN, s", "ratio"
    lines = [
        row + [f"{ratio:.1f}" for ratio in pair] for row, pair in zip(rows, ratios, strict=True)
    ]
    print(table([*header, "`degree` / default"], lines))
