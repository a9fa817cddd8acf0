"""Accuracy on point clouds, beside peers: ``python -m benchmarks.accuracy [TABLE ...]``.

Accuracy counts the nodes that are not seeds, and no answer is a wrong answer.
"""

import signal
import sys
from functools import partial

import graphlearning
import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

import nx_ddpg as nd
from benchmarks import data
from benchmarks.attributed import accuracy, propagated
from benchmarks.data import at_random, per_class, ssl_book_splits
from benchmarks.harness import table

#: A peer gets this long for one row of the table of points.
PEER_SECONDS = 60


def point_peers(X, metric):
    """Return the peers as functions of the seeds. Cosine means Euclidean on unit rows."""
    X = normalize(X) if metric == "cosine" else X
    distances, rows = NearestNeighbors().fit(X).kneighbors(X, 11)
    W = graphlearning.weightmatrix.knn(None, 10, knn_data=(rows, distances + 1e-9))  # Twins: 0 / 0.

    def spreading(seeds):
        known = np.array([seeds.get(row, -1) for row in range(X.shape[0])])
        return LabelSpreading("knn").fit(X, known).transduction_

    def learning(model, seeds):
        return model(W).fit_predict(np.array(list(seeds)), np.array(list(seeds.values())))

    # The published solver. The default one is less accurate on USPS and needs a connected graph.
    poisson = partial(graphlearning.ssl.poisson, solver="gradient_descent")
    return spreading, partial(learning, graphlearning.ssl.laplace), partial(learning, poisson)


def _within_time_limit(score):
    """Return the score as text, unless it takes over `PEER_SECONDS` of processor time."""

    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, PEER_SECONDS)
    try:
        return f"{score():.1f}"
    except TimeoutError:
        return "too slow"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _point_splits(name, y):
    if name in ("USPS", "TEXT"):
        return {f"{count}": ssl_book_splits(name.lower(), count) for count in (10, 100)}
    splits, many = (2, 2000) if name == "Letter" else (10, 100)
    if name in ("digits", "Letter"):
        few = {f"{count} a class": per_class(y, count, splits) for count in (1, 5, 20)}
        return few | {f"{many:,} at random": at_random(y, many, splits)}
    count = 2 if name in ("ORL", "Yale") else 5
    return {f"{count} a class": per_class(y, count, splits)}


def points():
    rows = []
    for name in data.POINT_SETS:
        X, y, metric = data.points(name)
        G, peers = nd.ddpg_graph(X, metric=metric), point_peers(X, metric)
        degree = f"{2 * G.number_of_edges() / len(G):.1f}"
        for seeds, splits in _point_splits(name, y).items():
            theirs = [_within_time_limit(partial(accuracy, peer, y, splits)) for peer in peers]
            rows.append([name, seeds, degree, f"{propagated(G, y, splits):.1f}", *theirs])
    header = ["data", "seeds", "mean degree", "nx-ddpg", "LabelSpreading", "Laplace", "Poisson"]
    return table(header, rows)


def phoneme():
    """Show how much of an accuracy comes from which class happens to be the first."""
    X, y, metric = data.points("phoneme")
    G, spreading, splits = nd.ddpg_graph(X), point_peers(X, metric)[0], per_class(y, 5)
    rows = [
        [
            name,
            f"{propagated(G, classes, splits):.1f}",
            f"{accuracy(spreading, classes, splits):.1f}",
        ]
        for name, classes in [("as published", y), ("swapped", 1 - y)]
    ]
    return table(["class numbers", "nx-ddpg", "LabelSpreading"], rows)


TABLES = points, phoneme

if __name__ == "__main__":
    by_name = {make.__name__: make for make in TABLES}
    for chosen in sys.argv[1:] or by_name:
        print(f"## {chosen}\n\n{by_name[chosen]()}\n", flush=True)
