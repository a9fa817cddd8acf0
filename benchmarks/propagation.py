"""Label propagation beside NetworkX and graphlearning: ``python -m benchmarks.propagation``.

With ``growth``, the time and memory of the default rule on up to a million nodes.
"""

import sys
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

import nx_ddpg as nd
from benchmarks.harness import GIB, best_time, in_fresh_process, table, timed
from nx_ddpg._utils.arrays import Pairs
from nx_ddpg.labels._propagation import Diffusion, winners
from nx_ddpg.labels._rules import UNLABELLED


def neighbour_graph(n, dimensions, classes, count):
    """Return the 10-NN graph of random points, and seeds for classes that are slabs."""
    X = np.random.default_rng(0).random((n, dimensions))
    near = KDTree(X).query(X, 11, eps=1, workers=-1)[1]
    pairs = Pairs.unordered(np.repeat(np.arange(n), 11), near.ravel(), n)
    seeds = np.full(n, UNLABELLED)
    seeds[:count] = X[:count, 0].argsort().argsort() * classes // count
    return pairs.matrix(np.ones(pairs.size), n), seeds


def propagate(W, seeds, method="auto"):
    return winners(Diffusion(W, seeds, method).scores)


def against_graphlearning():
    from graphlearning import ssl

    for n, dimensions, classes in (3000, 8, 10), (30_000, 2, 2), (30_000, 3, 10), (100_000, 8, 10):
        W, seeds = neighbour_graph(n, dimensions, classes, 100)
        matrix, rows = sparse.csr_matrix(W), np.arange(100)
        for method, model in ("harmonic", ssl.laplace), ("poisson", ssl.poisson):
            ours = partial(propagate, W, seeds, method=method)
            theirs = partial(_fit_predict, model, matrix, rows, seeds[rows])
            seconds, answer = timed(theirs)
            seconds = seconds if seconds > 1 else best_time(theirs, 3)
            case = f"{method}, {n:,} points in {dimensions}-D, {classes} classes"
            same = np.mean(answer == ours())
            yield _row(case, model.__name__, best_time(ours, 3), seconds, same)


def _fit_predict(model, W, rows, classes):
    return model(W).fit_predict(rows, classes)


def against_networkx():
    for dimensions in 3, 8:
        W, seeds = neighbour_graph(100_000, dimensions, 10, 100)
        G = nx.from_scipy_sparse_array(W)
        nx.set_node_attributes(G, dict(enumerate(seeds[:100].tolist())), "label")
        ours = partial(nd.propagate_labels, G, "label", method="lgc")
        labels = ours().labels.to_numpy()
        lgc = partial(nx.node_classification.local_and_global_consistency, G, alpha=0.9)
        for steps in 50, 100, 200:
            seconds, answer = timed(partial(lgc, max_iter=steps))
            if (same := np.mean(answer == labels)) > 0.999:
                break
        case = f"lgc, nx graph of 100,000 points in {dimensions}-D, 10 classes"
        yield _row(case, f"NetworkX, {steps} steps", best_time(ours, 2), seconds, same)


def _row(case, peer, ours, theirs, same):
    return [case, peer, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}", f"{same:.2%}"]


def _propagation_seconds(n, classes, share):
    propagate(*neighbour_graph(5000, 6, 2, 10))
    return timed(partial(propagate, *neighbour_graph(n, 6, classes, int(share * n))))[0]


def growth():
    for classes, share in (10, 0.001), (50, 0.3):
        (small, _), (large, peak) = (
            in_fresh_process(_propagation_seconds, n, classes, share) for n in (100_000, 1_000_000)
        )
        yield [classes, f"{share:.1%}", f"{small:.1f} s", f"{large:.1f} s", f"{peak / GIB:.1f} GiB"]


if __name__ == "__main__":
    if sys.argv[1:] == ["growth"]:
        print(table(["classes", "seeds", "100,000 nodes", "a million", "its peak"], growth()))
    else:
        header = ["case", "peer", "ours", "peer's", "times faster", "same labels"]
        print(table(header, [*against_graphlearning(), *against_networkx()]))
