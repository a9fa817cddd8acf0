"""The learned metric, labels and clusters on tables: ``python -m benchmarks.tables [TABLE ...]``.

Accuracy counts the points that are not seeds, and no answer is a wrong answer.
"""

import sys
import warnings
from functools import partial
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

import nx_ddpg as nd
from benchmarks import data
from benchmarks.attributed import accuracy, classified, propagated
from benchmarks.harness import best_time, table
from nx_ddpg._solver import learned_metric

SPLITS = 10
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "versus-peers.png"


def _case(name):
    X, y = data.sampled(name)
    return X, y, data.per_class(y, 2 if name in ("ORL", "Yale") else 5, SPLITS)


def _markdown(rows, digits=1):
    figures = pd.DataFrame(rows).T
    figures.loc["mean"] = figures.mean()
    cells = figures.map(f"{{:.{digits}f}}".format)
    return table(["data", *cells], cells.reset_index().to_numpy().tolist())


def _peers(X, y, splits):
    """Yield the accuracy of nine k-NN graphs, two of graphlearning's rules and a regression."""
    from benchmarks.accuracy import point_peers
    from benchmarks.versus_knn import knn_graphs

    for _, G in knn_graphs(X, "sqeuclidean"):
        yield propagated(G, y, splits)
    for peer in point_peers(X, "sqeuclidean")[1:]:
        yield accuracy(peer, y, splits)
    yield _logistic(X, y, splits)


def _logistic(X, y, splits):
    def predict(seeds):
        return LogisticRegression(max_iter=300).fit(X[list(seeds)], y[list(seeds)]).predict(X)

    with warnings.catch_warnings(action="ignore"):
        return accuracy(predict, y, splits)


def labels():
    rows = {}
    for name in data.TABLES:
        X, y, splits = _case(name)
        rows[name] = {
            "best peer": (best := max(_peers(X, y, splits))),
            "or logistic, standardised": max(best, _logistic(scale(X), y, splits)),
            "DDPG": propagated(nd.ddpg_graph(X), y, splits),
            "learned": propagated(nd.ddpg_graph(X, metric="learned"), y, splits),
            "`classify_nodes`": classified(None, X, y, splits),
        }
    _draw(pd.DataFrame(rows).T)
    return _markdown(rows)


def _draw(results):
    """Draw the README's picture."""
    from matplotlib import pyplot

    names = {
        "DDPG": "plain DDPG",
        "learned": 'metric="learned"',
        "`classify_nodes`": "classify_nodes",
    }
    gains = results[list(names)].sub(results["best peer"], axis=0).rename(columns=names)
    gains = gains.sort_values("classify_nodes", ascending=False)
    gains.columns = [f"{name} (mean {mean:+.1f})" for name, mean in gains.mean().items()]
    figure, ax = pyplot.subplots(figsize=(9, 3.2), layout="constrained")
    gains.plot.bar(ax=ax, width=0.8, color=["#b9b9b9", "#f0a63c", "#1f5fa8"])
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_xticks(range(len(gains)), gains.index, rotation=30, ha="right", rotation_mode="anchor")
    ax.set_ylabel("percentage points")
    ax.set_title("Accuracy beside the best of twelve peers for each data set", loc="left")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    figure.savefig(PICTURE, dpi=100)


def constants():
    """Score each data set with the variant of the learned metric that is best on the others."""
    changes = [("RIDGE", v) for v in (0.3, 0.1, 0.9)] + [("DIMENSIONS", v) for v in (50, 200)]
    scores = []
    for change in [*changes, ("ROUNDS", 1), ("ROUNDS", 3), ("ROUNDS", 0)]:
        with patch.object(learned_metric, *change):
            cases = map(_case, data.TABLES)
            scores.append([propagated(nd.ddpg_graph(X, metric="learned"), *c) for X, *c in cases])
    *scores, scaled = scores = np.array(scores)
    chosen = (np.sum(scores, axis=1, keepdims=True) - scores).argmax(axis=0)
    left_out = np.array(scores)[chosen, range(len(chosen))]
    means = scores[0], left_out, np.mean(scores, axis=1).min(), scaled
    header = "the defaults", "chosen without the set", "the worst variant", "scaling alone"
    return table(header, [[f"{np.mean(mean):.1f}" for mean in means]])


def _shapes():
    """Apart from the real ones, these are not the sets on which the rule was chosen."""
    yield "moons", *datasets.make_moons(800, noise=0.08, random_state=5)
    yield "circles", *datasets.make_circles(900, noise=0.06, factor=0.4, random_state=5)
    yield "blobs", *datasets.make_blobs(1000, centers=5, random_state=5)
    yield (
        "blobs in 30 dimensions",
        *datasets.make_blobs(1000, 30, centers=6, cluster_std=6, random_state=5),
    )
    yield "three moons", *data.three_moons(seed=5)
    yield "iris", *datasets.load_iris(return_X_y=True)
    for name in "wine", "wdbc", "digits", "COIL20", "ORL", "MNIST", "Isolet", "satimage", "segment":
        yield name, *data.sampled(name)


def clusters():
    rows = {}
    for name, X, y in _shapes():
        parts = nx.community.louvain_communities(nx.Graph(kneighbors_graph(X, 15)), seed=0)
        louvain = {node: number for number, part in enumerate(parts) for node in part}
        found = {
            "Louvain on 15-NN": [louvain[node] for node in range(len(X))],
            "HDBSCAN": HDBSCAN(copy=True).fit_predict(X),
            "from `ddpg_graph`": nd.find_communities(nd.ddpg_graph(X)).labels,
            "from the table": nd.find_communities(None, X).labels,
        }
        rows[name] = {method: adjusted_rand_score(y, labels) for method, labels in found.items()}
    return _markdown(rows, 2)


def time():
    """Give the time of the learned metric as a multiple of a plain call's."""
    ratios = {}
    for name in data.TABLES:
        call = partial(nd.ddpg_graph, data.sampled(name, 5000)[0])
        ratios[name] = best_time(partial(call, metric="learned"), 3) / best_time(call, 3)
    call = partial(nd.ddpg_matrix, datasets.make_blobs(100_000, 20, centers=10, random_state=0)[0])
    large = best_time(partial(call, metric="learned"), 1) / best_time(call, 1)
    worst = max(ratios, key=ratios.get)
    row = (
        f"{np.median(list(ratios.values())):.1f}",
        f"{ratios[worst]:.1f} ({worst})",
        f"{large:.1f}",
    )
    return table(["median", "worst", "100,000 points"], [row])


if __name__ == "__main__":
    by_name = {make.__name__: make for make in (labels, constants, clusters, time)}
    for chosen in sys.argv[1:] or by_name:
        print(f"## {chosen}\n\n{by_name[chosen]()}\n", flush=True)
