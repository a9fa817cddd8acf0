"""Whether confidence means what it says: ``python -m benchmarks.calibration [PICTURE]``.

There are 200 random seeds, and the nodes that get a label are judged. Point sets are samples.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import nx_ddpg as nd
from benchmarks import data
from benchmarks.harness import table

BINS, SPLITS = 10, 3


def _bins(confidence, right):
    """Return the size, mean confidence and share of right labels in each bin of equal count."""
    confidence, right = np.asarray(confidence), np.asarray(right)
    order = np.lexsort((np.random.default_rng(0).random(len(right)), confidence))
    parts = np.array_split(order, BINS)
    return np.array([(len(part), confidence[part].mean(), right[part].mean()) for part in parts]).T


def calibration_error(confidence, right):
    sizes, said, true = _bins(confidence, right)
    return np.average(np.abs(said - true), weights=sizes)


def calls():
    for name in data.NETWORKS:
        G, X, y = data.network(name)
        yield "networks", "`classify_nodes`", name, partial(nd.classify_nodes, G, X), y
        for kind, H in ("the links", G), ("the rewired graph", nd.rewire_graph(G, X)):
            yield (
                "networks",
                f"`propagate_labels` on {kind}",
                name,
                partial(nd.propagate_labels, H),
                y,
            )
    for name in data.TABLES:
        X, y = data.sampled(name)
        if len(y) >= 2 * 200:
            yield "points", "`classify_nodes`", name, partial(nd.classify_nodes, None, X), y
            propagate = partial(nd.propagate_labels, nd.ddpg_graph(X))
            yield "points", "`propagate_labels` on the DDPG", name, propagate, y


def draw(results, path):
    from matplotlib import pyplot

    groups = results.groupby(["data", "call"], sort=False)
    figure, axes = pyplot.subplots(1, len(groups), figsize=(13, 3), sharey=True, layout="tight")
    for ax, ((kind, call), group) in zip(axes, groups, strict=True):
        ax.plot([0, 1], [0, 1], color="black", linewidth=0.8)
        for _, runs in group.groupby("name")["bins"]:
            ax.plot(*np.mean(list(runs), axis=0)[1:], ".-", linewidth=0.8, markersize=3)
        ax.set_title(f"{kind}\n{call.replace('`', '')}", fontsize=9)
        ax.set(xlabel="confidence", aspect=1)
    axes[0].set_ylabel("share of right labels")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    records = []
    for kind, call, name, label, y in calls():
        for rows in data.at_random(y, 200, SPLITS):
            found = label(data.seeds_at(rows, y))
            right = (found.labels == y).drop(rows)
            judged = found.labels.drop(rows).dropna().index
            pair = found.confidence[judged], right[judged]
            low, high = found.accuracy_interval
            figures = calibration_error(*pair), abs(found.accuracy - right.mean())
            records.append([kind, call, name, *figures, low <= right.mean() <= high, _bins(*pair)])
    columns = ["data", "call", "name", "error", "estimate", "covered", "bins"]
    results, lines = pd.DataFrame(records, columns=columns), []
    for key, group in results.groupby(["data", "call"], sort=False):
        errors = 100 * group.groupby("name")["error"].mean()
        means = (f"{100 * group[column].mean():.1f}" for column in ("estimate", "covered"))
        lines.append(
            [*key, f"{errors.mean():.1f}", f"{errors.max():.1f} ({errors.idxmax()})", *means]
        )
    print(table(["data", "call", "mean error", "worst", "error of `.accuracy`", "covered"], lines))
    if sys.argv[1:]:
        draw(results, sys.argv[1])
