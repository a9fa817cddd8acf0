"""Accuracy of ``method="auto"`` on every data set, with every kind of seeds.

    python -m benchmarks.seeds [--splits N] [--cache FOLDER] [DATA SET ...]

It prints the accuracy, what is lost without each automatic rule, and a check of the constants that
leaves one data set out. Accuracy counts the nodes that are not seeds, and no answer is wrong.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse

import nx_ddpg as nd
from benchmarks import data
from benchmarks.harness import table
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg.labels import _auto as auto
from nx_ddpg.labels import _noise as noise
from nx_ddpg.labels import _priors as priors
from nx_ddpg.labels import _propagation as labels
from nx_ddpg.labels import _rules as rules

#: For each automatic rule, the replacement that takes it out.
ABLATIONS = {
    "the test for noisy seeds": (noise, "USUAL_SUSPECTS", 1),
    "the vote": (auto, "OWN_VOTE", 1),
    "calibration": (auto, "TIE", 1e9),
    "ties with the vote": (auto, "TIE", 0),
}
#: Each constant at two thirds and at one and a half times its value.
RIVALS = {
    f"{name} × {factor:.2f}": (module, name, getattr(module, name) * factor)
    for module, name in [(auto, "TIE"), (auto, "BIAS_SPREAD"), (priors, "SHARPNESS")]
    for factor in (2 / 3, 3 / 2)
}


def graphs(name, folder):
    """Yield the kind, the weight matrix and the classes of each graph of a data set."""
    if name in data.NETWORKS:
        G, X, y = data.network(name)
        yield "links", weight_matrix(G), y
        kind, learn = "rewired", lambda: nd.rewire_graph(G, X)
    else:
        X, y, metric = data.points(name)
        kind, learn = "points", lambda: nd.ddpg_graph(X, metric=metric)
    path = folder and folder / f"{name}.npz"
    if path and path.exists():
        W = sparse.load_npz(path)
    else:
        W = weight_matrix(learn())
        if path:
            sparse.save_npz(path, W, compressed=False)
    yield kind, W, y


def draws(name, y, splits):
    """Return, by kind of seeds, the classes by node of each split."""
    usual = 20 if name in data.NETWORKS else 2 if name in ("ORL", "Yale") else 5
    rows = {
        "usual": data.per_class(y, usual, splits),
        "random": data.at_random(y, min(5 * (y.max() + 1), len(y) // 3), splits),
    }
    if name.lower() in data.SSL_BOOK:
        rows |= {f"official {n}": data.ssl_book_splits(name.lower(), n) for n in (10, 100)}
    drawn = {kind: [data.seeds_at(split, y) for split in rows[kind]] for kind in rows}
    return {kind: draw(y, splits) for kind, draw in data.SEEDS.items()} | drawn


def accuracies(W, y, given):
    """Return the accuracy of the defaults and of each variant, which share their solves."""
    rows, seeds = list(given), np.full(len(y), labels.UNLABELLED)
    classes, seeds[rows] = np.unique(list(given.values()), return_inverse=True)
    region, scores_of, solved = labels.Region.around(W, np.sort(rows)), rules.scores_of, {}

    def solve_once(region, seeds, rule):
        if (key := (seeds.n_classes, rule)) not in solved:
            solved[key] = scores_of(region, seeds, rule)
        return solved[key].copy()

    def accuracy(change):
        with patch.object(*change) if change else nullcontext():
            found = labels.winners(labels.Diffusion(W, seeds).scores)
        return 100 * np.delete((classes[found] == y) & (found != labels.UNLABELLED), rows).mean()

    with (
        patch.object(auto, "scores_of", solve_once),
        patch.object(labels.Region, "around", lambda *_: region),
    ):
        return {name: accuracy(c) for name, c in ({"auto": None} | ABLATIONS | RIVALS).items()}


def measure(names, splits, folder):
    """Return the mean accuracy of each variant, by data set, graph and kind of seeds."""
    means = {
        (name, graph, kind): pd.DataFrame([accuracies(W, y, seeds) for seeds in drawn]).mean()
        for name in names
        for graph, W, y in graphs(name, folder)
        for kind, drawn in draws(name, y, splits).items()
    }
    return pd.DataFrame(means).T.rename_axis(["data", "graph", "seeds"])


def accuracy_table(results):
    means = results["auto"].groupby(["graph", "seeds"], sort=False).mean()
    cells = pd.concat([results["auto"], pd.concat({"mean": means}, names=["data"])])
    cells = cells.map("{:.1f}".format)
    kinds = cells.index.unique("seeds")
    rows = [
        [*graph, *(cells.get((*graph, kind), "") for kind in kinds)]
        for graph in cells.index.droplevel("seeds").unique()
    ]
    return table(["data", "graph", *kinds], rows)


def ablation_table(results):
    rows = []
    for rule in ABLATIONS:
        gain = results["auto"] - results[rule]
        by_data = gain.groupby("data").mean()
        cases = (f"{gain[at]:+.1f} ({', '.join(at)})" for at in (gain.idxmax(), gain.idxmin()))
        best = f"{by_data.max():+.1f} ({by_data.idxmax()})"
        rows.append([rule, f"{by_data.mean():+.2f}", best, *cases])
    return table(["rule", "mean gain", "best data set", "best case", "worst case"], rows)


def leave_one_out_table(results):
    """Score each data set with the constants that are best on the others."""
    by_data = results[["auto", *RIVALS]].groupby("data").mean()
    chosen = pd.Series({name: by_data.drop(name).mean().idxmax() for name in by_data.index})
    held_out = np.mean([by_data.loc[name, variant] for name, variant in chosen.items()])
    means = by_data.mean()
    rows = {
        "the defaults": means["auto"],
        f"chosen without the data set (most often {chosen.mode()[0]})": held_out,
        f"the worst ({means.idxmin()})": means.min(),
    }
    return table(["constants", "mean accuracy"], [[row, f"{x:.2f}"] for row, x in rows.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=data.NETWORKS + data.POINT_SETS)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the learned graphs")
    options = parser.parse_args()
    results = measure(options.names, options.splits, options.cache)
    print(accuracy_table(results), ablation_table(results), sep="\n\n")
    if len(options.names) > 1:
        print(f"\n{leave_one_out_table(results)}")
