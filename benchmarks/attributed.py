"""Networks with features, beside peers: ``python -m benchmarks.attributed [TABLE ...]``.

Accuracy counts the nodes that are not seeds, and no answer is a wrong answer.
"""

import argparse
from contextlib import nullcontext
from functools import cache, partial
from unittest.mock import patch

import joblib
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

import nx_ddpg as nd
from benchmarks import data
from benchmarks.data import NETWORKS, at_random, per_class, seeds_at
from benchmarks.harness import best_time, table
from benchmarks.networks import measurements, planted_links, word_counts
from nx_ddpg._features import directions, network, smoothing
from nx_ddpg.graphs import rewire
from nx_ddpg.labels import _blend as blend
from nx_ddpg.labels import _ridge as ridge

#: Neither informed a default.
HELD_OUT = "Cora text", "Cora MiniLM"
SEEDS = {
    "20 a class": lambda y: per_class(y, 20, 10),
    "3 a class": lambda y: per_class(y, 3, 5),
    "half of the nodes": lambda y: at_random(y, len(y) // 2, 1),
}


@cache
def load(name):
    return (
        data.cora_text(embedded=name == "Cora MiniLM") if name in HELD_OUT else data.network(name)
    )


@cache
def rewired(name):
    return nd.rewire_graph(*load(name)[:2])


def accuracy(predict, y, splits=None):
    splits = per_class(y) if splits is None else splits
    return 100 * np.mean([np.delete(predict(seeds_at(s, y)) == y, s).mean() for s in splits])


def propagated(G, y, splits=None):
    return accuracy(lambda seeds: nd.propagate_labels(G, seeds).labels.to_numpy(), y, splits)


def classified(G, X, y, splits=None):
    return accuracy(lambda seeds: nd.classify_nodes(G, X, seeds).labels.to_numpy(), y, splits)


def for_peers(X):
    return (
        TfidfTransformer(sublinear_tf=X.data.min() >= 1).fit_transform(X)
        if sparse.issparse(X)
        else X
    )


def gcn(G, X, seeds):
    from benchmarks.gcn import gcn_labels

    return gcn_labels(G, X, seeds)


def peers(name, seeds):
    """Return the accuracy of a logistic regression and of a GCN, both on TF-IDF if X is words."""
    G, X, y = load(name)
    X, splits = for_peers(X), SEEDS[seeds](y)

    def logistic(seeds):
        return LogisticRegression(C=10, max_iter=500).fit(X[list(seeds)], y[list(seeds)]).predict(X)

    return accuracy(logistic, y, splits), accuracy(partial(gcn, G, X), y, splits)


def by_network(row, names=NETWORKS):
    """Tabulate a function that gives one network's figures by column, with their means."""
    figures = pd.DataFrame({name: row(name) for name in names}).T
    figures.loc["mean"] = figures.mean()
    digits = np.where(figures.max() < 2, 3, 1)
    rows = [[name, *map("{:.{}f}".format, values, digits)] for name, values in figures.iterrows()]
    return table(["network", *figures], rows)


def classification():
    def row(seeds, name):
        G, X, y = load(name)
        splits = SEEDS[seeds](y)
        return dict(zip(["logistic", "GCN"], peers(name, seeds), strict=True)) | {
            "links": propagated(G, y, splits),
            "rewired": propagated(rewired(name), y, splits),
            "`classify_nodes`": classified(G, X, y, splits),
        }

    return "\n\n".join(f"{s}\n\n{by_network(partial(row, s), NETWORKS + HELD_OUT)}" for s in SEEDS)


def ablation():
    def row(name):
        G, X, y = load(name)

        def neighbors(**keywords):
            Z = nd.smooth_features(G, X, **keywords)
            return nx.compose(
                nx.empty_graph(G), nd.knn_graph(Z[Z.any(axis=1)], 15, metric="cosine")
            )

        plain = neighbors(smoothing=0)
        with patch.object(smoothing, "SURROUNDINGS", 1e-9):
            turned = neighbors()
        smoothed = neighbors()
        graphs = {
            "15-NN on PCA": plain,
            "+ the links' directions": turned,
            "+ smoothing": smoothed,
            "+ all links": nx.compose(G, smoothed),
            "DDPG, no weak ties": nd.rewire_graph(G, X, link_trust=0),
            "`rewire_graph`": rewired(name),
        }
        return {column: propagated(graph, y) for column, graph in graphs.items()}

    return by_network(row)


def incomplete():
    def row(name):
        G, X, y = load(name)
        rng = np.random.default_rng(0)
        rows = np.flatnonzero(rng.random(len(y)) >= 0.3)
        graphs = {
            "links": G,
            "rewired, no features": nd.rewire_graph(G),
            "rewired, noise": nd.rewire_graph(G, rng.normal(size=(len(y), 30))),
            "rewired, 30% missing": nd.rewire_graph(G, X[rows], nodelist=rows, missing="infer"),
        }
        return {column: propagated(graph, y) for column, graph in graphs.items()}

    return by_network(row)


def false_links():
    def row(name):
        G, X, y = load(name)
        noisy = nx.compose(G, nx.gnm_random_graph(len(G), G.number_of_edges(), seed=0))
        H, unit = nd.refine_graph(noisy, X), normalize(X)
        links = nd.explain_edges(noisy, H)
        ends = links["source"].to_numpy(int), links["target"].to_numpy(int)
        false = [not G.has_edge(u, v) for u, v in zip(*ends, strict=True)]
        return {
            "with false links": propagated(noisy, y),
            "refined": propagated(H, y),
            "rewired": propagated(nd.rewire_graph(noisy, X), y),
            "AUC of `suspicion`": roc_auc_score(false, links["suspicion"]),
            "AUC of cosine": roc_auc_score(false, -unit[ends[0]].multiply(unit[ends[1]]).sum(1)),
        }

    return by_network(row, NETWORKS[:3])


def synthetic():
    rows = []
    cases = [("words", 6, share) for share in (0.9, 0.6, 0.25, 0)]
    cases += [("words", 60, share) for share in (0.5, 0.35, 0.05)]
    cases += [("numbers", 6, 0.8), ("numbers", 6, 0.25), ("numbers", 30, 0.5), ("numbers", 30, 0)]
    for seed, (kind, degree, share) in enumerate(cases):
        rng = np.random.default_rng(seed)
        y = rng.integers(4, size=1500)
        G, splits = planted_links(y, degree, share, rng), per_class(y, splits=3)
        X = word_counts(y, 0.33, rng) if kind == "words" else measurements(y, 2.5, rng)
        graphs = G, nd.rewire_graph(nx.empty_graph(len(y)), X), nd.rewire_graph(G, X)
        scores = [propagated(graph, y, splits) for graph in graphs]
        scores += [classified(G, X, y, splits), accuracy(partial(gcn, G, X), y, splits)]
        rows.append([kind, degree, share, *(f"{score:.1f}" for score in scores)])
    header = ["features", "degree", "same-class share", "links", "features only", "rewired"]
    return table([*header, "`classify_nodes`", "GCN"], rows)


def constants():
    """Score each network with the variant that is best on the other nine."""

    def rewiring(G, X, y):
        return propagated(nd.rewire_graph(G, X), y)

    def classifying(G, X, y):
        return classified(G, X, y, per_class(y, splits=3))

    rows = []
    for call, score, tried in [
        (
            "rewiring",
            rewiring,
            [
                (smoothing, "SURROUNDINGS"),
                (directions, "RIDGE"),
                (network, "DIMENSIONS"),
                (rewire, "WEAK_TIE"),
            ],
        ),
        (
            "`classify_nodes`",
            classifying,
            [(ridge, "RIDGE"), (blend, "SEED_SCORE"), (blend, "FAVOUR")],
        ),
    ]:
        changes = [None] + [
            (module, name, type(value := getattr(module, name))(value * factor))
            for module, name in tried
            for factor in (2 / 3, 3 / 2)
        ]
        scores = []
        for change in changes:
            with patch.object(*change) if change else nullcontext():
                scores.append([score(*load(name)) for name in NETWORKS])
        scores = np.array(scores)
        chosen = (scores.sum(axis=1, keepdims=True) - scores).argmax(axis=0)
        means = scores[0], scores[chosen, range(len(NETWORKS))], scores.mean(axis=1).min()
        rows.append([call, *(f"{np.mean(mean):.2f}" for mean in means)])
    return table(["call", "the defaults", "chosen without the network", "the worst variant"], rows)


def time():
    rows = []
    for name in NETWORKS:
        G, X, y = load(name)
        seeds, words = seeds_at(per_class(y)[0], y), for_peers(X)
        calls = nd.rewire_graph, partial(nd.classify_nodes, labels=seeds)
        ours = [best_time(partial(call, G, X), 2) for call in calls]
        theirs = best_time(partial(gcn, G, words, seeds), 2)
        rows.append([name, *(f"{s:.2f} s" for s in (*ours, theirs)), f"{ours[1] / theirs:.2f}"])
    return table(["network", "`rewire_graph`", "`classify_nodes`", "the GCN", "ratio"], rows)


TABLES = classification, ablation, incomplete, false_links, synthetic, constants, time

if __name__ == "__main__":
    by_name = {make.__name__: make for make in TABLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(by_name))
    parser.add_argument("--cache", help="a folder that keeps the peers' results and the embedding")
    options = parser.parse_args()
    memory = joblib.Memory(options.cache, verbose=0)
    peers, data.cora_text = memory.cache(peers), memory.cache(data.cora_text)
    for chosen in options.tables:
        print(f"## {chosen}\n\n{by_name[chosen]()}\n", flush=True)
