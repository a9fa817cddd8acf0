"""The audit of labels, and the choice of seeds.

    python -m benchmarks.trust [--splits N] [--cache FOLDER] [audit|seeds|scale ...]

The graphs are those of ``benchmarks.seeds``, and the two commands can share a cache.
"""

import argparse
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import roc_auc_score

import nx_ddpg as nd
from benchmarks import data
from benchmarks.harness import GIB, in_fresh_process, table
from benchmarks.seeds import graphs
from nx_ddpg.labels import _selection as selection
from nx_ddpg.labels._audit import held_out_scores
from nx_ddpg.labels._propagation import Diffusion, winners
from nx_ddpg.labels._rules import UNLABELLED
from nx_ddpg.labels._systems import Region

NETWORKS = "Wiki", "Cora", "Citeseer", "ACM", "WebKB"
POINT_SETS = "digits", "COIL20", "MNIST", "Isolet", "satimage", "segment", "phoneme", "USPS"
#: Other values for the constants that choose seeds.
RIVALS = {
    f"{name} = {value}": (selection, name, value)
    for name, values in {
        "HALF_SKILL": (1e-9,),
        "SAME_COMPONENT": (0.3,),
        "DOUBT_POWER": (0,),
    }.items()
    for value in values
}


def cases(folder):
    for name in NETWORKS + POINT_SETS:
        for kind, W, y in graphs(name, folder):
            yield name, kind, W, y


def share_right(predicted, y, rows):
    return np.delete(np.asarray(predicted) == y, rows).mean()


def markdown(frame, digits=1):
    cells = frame.map(f"{{:.{digits}f}}".format).reset_index()
    return table(list(cells), cells.to_numpy().tolist())


def audit(splits, folder):
    """Flip a tenth of the labels, and measure how well the suspicion finds them.

    cleanlab ranks the same held-out scores. Disputes are counted with no label flipped, in the
    classes of less than half the mean size.
    """
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    rows = {}
    for name, kind, W, y in cases(folder):
        k, figures = y.max() + 1, []
        for rng in map(np.random.default_rng, range(splits)):
            flipped = rng.permutation(len(y)) < len(y) // 10
            given = (y + flipped * rng.integers(1, k, len(y))) % k
            ours = nd.audit_labels(W, given).sort_index()
            quality = get_label_quality_scores(given, _held_out(W, given))
            disputed = ours["suggested"].notna() & (ours["suggested"] != given)
            areas = [roc_auc_score(flipped, score) for score in (ours["suspicion"], -quality)]
            figures.append([*areas, disputed[flipped].mean()])
        small, ours = np.bincount(y)[y] < len(y) / k / 2, nd.audit_labels(W, y).sort_index()
        disputes = [ours["suggested"].notna() & (ours["suggested"] != y)]
        disputes.append(find_label_issues(y, _held_out(W, y), n_jobs=1))
        rows[name, kind] = [
            *np.mean(figures, axis=0),
            *(pd.Series(d)[small].mean() for d in disputes),
        ]
    columns = ["AUC", "cleanlab's", "flips disputed", "small classes disputed", "by cleanlab"]
    results = 100 * pd.DataFrame(rows, columns).T.rename_axis(["data", "graph"])
    results.loc[("mean", ""), :] = results.mean()
    print(markdown(results).replace("nan", ""))


def _held_out(W, given):
    """Return each node's scores by LGC without its fold, and certainty where none reaches it."""
    scores = held_out_scores(W, given)
    return np.where(scores.any(axis=1, keepdims=True), scores, np.eye(given.max() + 1)[given])


def seeds(splits, folder):
    """Start from ten random seeds, add four batches of ten, and score ``method="auto"``."""
    rows = {}
    for name, kind, W, y in cases(folder):
        starts, row = data.at_random(y, 10, splits), {}
        growers = {
            "random": partial(_grow, _random, W, y),
            "least confident": partial(_grow, _least_confident, W, y),
            "graphlearning": _graphlearning(W, y),
        } | dict.fromkeys(["suggest_seeds", *RIVALS], partial(_grow, selection.next_seeds, W, y))
        sketch = selection._sketch(Region.around(W, np.arange(len(y))))  # The same in every call.
        for method, grow in growers.items():
            with (
                patch.object(selection, "_sketch", return_value=sketch),
                patch.object(*RIVALS[method]) if method in RIVALS else nullcontext(),
            ):
                row[method] = 100 * np.mean([_score(W, y, grow(start)) for start in starts])
        rows[name, kind] = row
    results = pd.DataFrame(rows).T.rename_axis(["data", "graph"])
    by_data = results[["suggest_seeds", *RIVALS]].groupby("data").mean()
    chosen = pd.Series({name: by_data.drop(name).mean().idxmax() for name in by_data.index})
    held_out = np.mean([by_data.loc[name, variant] for name, variant in chosen.items()])
    results.loc[("mean", ""), :] = results.mean()
    print(markdown(results))
    print(f"\nBy data set: {by_data.mean().round(1).to_dict()}")
    print(f"Chosen without each set (most often {chosen.mode()[0]}): {held_out:.1f}")


def _numbered(y, rows):
    given = np.full(len(y), UNLABELLED)
    classes, given[rows] = np.unique(y[rows], return_inverse=True)
    return np.append(classes, UNLABELLED), given


def _score(W, y, rows):
    classes, given = _numbered(y, rows)
    return share_right(classes[winners(Diffusion(W, given).scores)], y, rows)


def _grow(pick, W, y, rows):
    for _ in range(4):
        rows = np.append(rows, pick(W, _numbered(y, rows)[1], 10))
    return rows


def _random(W, given, count):
    rng = np.random.default_rng(np.flatnonzero(given != UNLABELLED))
    return rng.choice(np.flatnonzero(given == UNLABELLED), count, False)


def _least_confident(W, given, count):
    lead = np.diff(np.sort(np.pad(Diffusion(W, given).scores, [(0, 0), (1, 0)]))[:, -2:])[:, 0]
    return np.argsort(np.where(given == UNLABELLED, lead, np.inf))[:count]


def _graphlearning(W, y):
    """Return a `_grow` by MCVOpt on 50 eigenvectors, as in graphlearning's own example.

    Its top ten are neighbours, so each batch is picked one node at a time. The covariance is
    updated after each node, and the labels after each batch. The margins are those of our
    scores, since its Laplace learning returns NaN on graphs with small components.
    """
    from graphlearning import active_learning, graph

    looped = sparse.csr_matrix(W + sparse.diags_array(1.0 * (W.sum(axis=1) == 0)))
    values, vectors = graph(looped).eigen_decomp(normalization="normalized", k=50)
    covariance = np.diag(1 / (np.maximum(values, 0) + 1e-11))

    def grow(rows):
        gain = active_learning.model_change_var_opt(covariance, vectors)
        gain.update(rows, y[rows])
        for _ in range(4):
            scores = Diffusion(W, _numbered(y, rows)[1]).scores
            scores = np.column_stack([scores, np.zeros(len(y))])  # A margin needs two columns.
            for _ in range(10):
                free = np.delete(np.arange(len(y)), rows)
                rows = np.append(rows, free[gain.compute(scores, free).argmax()])
                gain.update(rows[-1:], y[rows[-1:]])
        return rows

    return grow


def scale(splits, folder):
    """Time each call on the 10-NN graph of ten overlapping clusters, at two sizes."""
    (small, _), (large, peak) = (in_fresh_process(_cpu_seconds, n) for n in (20_000, 200_000))
    times = pd.DataFrame({"20,000": small, "200,000": large}).rename_axis("CPU seconds")
    print(markdown(times.assign(ratio=times["200,000"] / times["20,000"]), 2))
    print(f"\nPeak memory, with the graph: {peak / GIB:.1f} GiB")


def _cpu_seconds(n):
    rng, y = np.random.default_rng(0), np.arange(n) % 10
    G = nd.knn_graph(3 * rng.normal(size=(10, 4))[y] + rng.normal(size=(n, 4)), 10)
    few = data.seeds_at(np.arange(200), y)
    calls = {
        "propagate_labels": lambda: nd.propagate_labels(G, few, n_jobs=1),
        "audit_labels": lambda: nd.audit_labels(G, y, n_jobs=1),
        "suggest_seeds": lambda: nd.suggest_seeds(G, few, 100, n_jobs=1),
    }
    calls["propagate_labels"]()  # Loads the compiled kernels.
    seconds = {}
    for name, call in calls.items():
        start = time.process_time()
        call()
        seconds[name] = time.process_time() - start
    return seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (audit, seeds, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the learned graphs")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.splits, options.cache)
        print(flush=True)
