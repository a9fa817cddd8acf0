"""Ten times the size: ``python -m benchmarks.growth [networks] [points] [accuracy]``."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import KNeighborsClassifier

import nx_ddpg as nd
from benchmarks import data, inputs
from benchmarks.harness import GIB, best_time, in_fresh_process, run_cases

NETWORK_CALLS = (
    "refine_graph",
    "rewire_graph",
    "classify_nodes",
    "classify_nodes, half labelled",
    "find_communities",
    "suggest_links",
)


def texts(n):
    X, y = inputs.topics(n)
    return sparse.csr_array(TfidfTransformer().fit_transform(X)), y


def mixed_table(n):
    X, y = inputs.mixture(n, 12)
    table = pd.DataFrame(X).rename(columns=str)
    return table.assign(**{c: pd.qcut(table[c], 4, labels=list("abcd")) for c in "0123"}), y


def job(name, n):
    if name in NETWORK_CALLS:
        G, X, y = inputs.citations(n)
        name, _, half = name.partition(",")
        seeds = [dict(enumerate(y[: n // 2 if half else 200]))] * (name == "classify_nodes")
        return lambda: getattr(nd, name)(G, X, *seeds)
    if name == "slpp":
        X, _ = inputs.mixture(n, 64)
        return lambda: nd.slpp(X, 10)
    X, _ = texts(n) if name == "cosine" else mixed_table(n)
    return lambda: nd.ddpg_matrix(X, metric=name)


def seconds(name, n):
    job(name, 3000)()  # Loads the libraries. The best of two runs leaves out any compiling.
    return best_time(job(name, n), 2 if n <= 20_000 else 1)


def rows(names, sizes):
    for name in names:
        for n in sizes:
            (small, _), (large, peak) = (in_fresh_process(seconds, name, m) for m in (n, 10 * n))
            figures = (
                f"{small:.1f} s and {large:.1f} s, {large / small:.1f} times, {peak / GIB:.1f} GiB"
            )
            yield f"{name} from {n:,}", figures


def networks():
    return rows(NETWORK_CALLS, (6000, 20_000))


def points():
    return rows(("cosine", "gower", "slpp"), (20_000,))


def accuracy():
    """Compare the approximate with the exact. Real texts are too few, so their cells shrink."""
    from nx_ddpg._neighbors import landmarks, search

    _, cora, fields = data.cora_text(embedded=False)
    search.EXACT_SEARCH_WORK = 0
    for name, (X, y), metric, landmarks.CELL in (
        ("Cora's abstracts", (TfidfTransformer().fit_transform(cora), fields), "cosine", 60),
        ("60,000 made-up texts", texts(60_000), "cosine", 600),
        ("a table of 60,000", mixed_table(60_000), "gower", 600),
    ):
        scores = []
        for how in "exact", "auto":
            W, report = nd.ddpg_matrix(X, metric=metric, search=how)
            drawn = (data.seeds_at(rows, y) for rows in data.per_class(y, splits=3))
            found = (nd.propagate_labels(W, seeds).labels.to_numpy() for seeds in drawn)
            scores.append(100 * np.mean([labels == y for labels in found]))
        yield (
            name,
            "exact {:.1f}, by landmarks {:.1f}".format(*scores)
            + f", recall {report['neighbor_recall']:.2f}",
        )
    X, y = inputs.mixture(40_000, 64)
    fits = (nd.slpp(X, 5, landmarks=count).embedding.to_numpy() for count in (len(X), "auto"))
    scores = [
        100 * KNeighborsClassifier().fit(Z[::2], y[::2]).score(Z[1::2], y[1::2]) for Z in fits
    ]
    yield "slpp of 40,000 points", "exact {:.1f}, by landmarks {:.1f}".format(*scores)


if __name__ == "__main__":
    run_cases(["case", "result"], [networks, points, accuracy])
