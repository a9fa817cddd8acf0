"""Label propagation beside NetworkX and graphlearning: ``python -m benchmarks.propagation``.

With ``growth``, the time and memory of propagation and rewiring at ten times the size.
"""

import sys
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

import nx_ddpg as nd
from benchmarks.harness import GIB, best_time, in_fresh_process, table, timed
from benchmarks.networks import planted_links, word_counts
from nx_ddpg.arrays import Pairs
from nx_ddpg.learning.diffusion import UNLABELLED, propagate


def neighbour_graph(n, dimensions, classes, count):
    """Return the 10-NN graph of random points, and seeds for classes that are slabs."""
    X = np.random.default_rng(0).random((n, dimensions))
    near = KDTree(X).query(X, 11, eps=1, workers=-1)[1]
    pairs = Pairs.unordered(np.repeat(np.arange(n), 11), near.ravel(), n)
    seeds = np.full(n, UNLABELLED)
    seeds[:count] = X[:count, 0].argsort().argsort() * classes // count
    return pairs.matrix(np.ones(pairs.size), n), seeds


def against_graphlearning():
    from graphlearning import ssl

    for n, dimensions, classes in (3000, 8, 10), (30_000, 2, 2), (30_000, 3, 10), (100_000, 8, 10):
        W, seeds = neighbour_graph(n, dimensions, classes, 100)
        matrix, rows = sparse.csr_matrix(W), np.arange(100)
        for method, model in ("harmonic", ssl.laplace), ("poisson", ssl.poisson):
            ours = partial(propagate, W, seeds, method=method)
            theirs = partial(_fit_predict, model, matrix, rows, seeds[rows])
            case = f"{method}, {n:,} points in {dimensions}-D, {classes} classes"
            yield _row(case, f"graphlearning's {model.__name__}", ours, theirs, ours().classes)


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
        steps = next(
            s for s in (30, 45, 70, 100, 150) if np.mean(lgc(max_iter=s) == labels) > 0.999
        )
        case = f"lgc, nx graph of 100,000 points in {dimensions}-D, 10 classes"
        yield _row(case, f"NetworkX, {steps} steps", ours, partial(lgc, max_iter=steps), labels)


def _row(case, peer, ours, theirs, labels):
    (first, answer), mine = timed(theirs), best_time(ours, 3)
    other = first if first > 1 else best_time(theirs, 3)
    same = np.mean(answer == labels)
    return [case, peer, f"{mine:.3f} s", f"{other:.3f} s", f"{other / mine:.1f}", f"{same:.2%}"]


def _propagation_seconds(n, classes, share):
    propagate(*neighbour_graph(5000, 6, 2, 10))
    return timed(partial(propagate, *neighbour_graph(n, 6, classes, int(share * n))))[0]


def _rewiring_seconds(n):
    def citations(size):
        rng = np.random.default_rng(0)
        y = rng.integers(10, size=size)
        return planted_links(y, 10, 0.8, rng), word_counts(y, 0.4, rng, 50, 20_000)

    nd.rewire_graph(*citations(2000))
    return timed(partial(nd.rewire_graph, *citations(n)))[0]


def growth():
    for case, function, n, arguments in [
        ("propagation, 10 classes, 0.1% seeds", _propagation_seconds, 1_000_000, (10, 0.001)),
        ("propagation, 10 classes, 30% seeds", _propagation_seconds, 1_000_000, (10, 0.3)),
        ("propagation, 100 classes, 1% seeds", _propagation_seconds, 1_000_000, (100, 0.01)),
        ("`rewire_graph`, 5 links a node, word counts", _rewiring_seconds, 200_000, ()),
    ]:
        (small, _), (large, peak) = (
            in_fresh_process(function, m, *arguments) for m in (n // 10, n)
        )
        yield [case, f"{n:,}", f"{small:.1f} s", f"{large:.1f} s", f"{peak / GIB:.1f} GiB"]


if __name__ == "__main__":
    if sys.argv[1:] == ["growth"]:
        print(table(["case", "nodes", "at a tenth", "time", "peak memory"], growth()))
    else:
        header = ["case", "peer", "ours", "peer's", "times faster", "same labels"]
        print(table(header, [*against_graphlearning(), *against_networkx()]))
