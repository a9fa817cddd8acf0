"""Screening two systematic reviews: ``python -m benchmarks.screening [TABLE ...]``.

The reviews are those of Cohen et al. (2006), from ASReview's SYNERGY collection. Their files,
``screening-ADHD.csv.gz`` and ``screening-Triptans.csv.gz``, must be in the folder that
``NX_DDPG_DATA`` names. ASReview's default runs too if ``asreview`` can be imported.
"""

import os
import sys
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import nx_ddpg as nd
from benchmarks.data import fetch, known_cases, seeds_at
from benchmarks.harness import best_time, table
from nx_ddpg._data.dataset import Dataset
from nx_ddpg.labels._screening import Screening

REVIEWS = "ADHD", "Triptans"
BATCH, STARTS = 10, 20


def _path(name):
    return Path(os.environ["NX_DDPG_DATA"], f"screening-{name}.csv.gz")


@cache
def review(name):
    """Return the TF-IDF that `read_network` makes, and 1 for each included paper."""
    G = nd.read_network(None, _path(name), text=["title", "abstract"], labels="label_included")
    X = sparse.vstack([row.reshape(1, -1) for _, row in G.nodes(data="features")], "csr")
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
    return X, np.array([label for _, label in G.nodes(data="label")])


def found_after(pick, y, rows):
    """Read a batch at a time. Return the relevant papers among the first 10% and 30% read."""
    while len(rows) < 0.3 * len(y):
        rows = np.append(rows, pick(rows))
    return [y[rows[: int(share * len(y))]].sum() for share in (0.1, 0.3)]


def _ours(X, y, rows):
    return nd.suggest_seeds(None, seeds_at(rows, y), BATCH, X, target=1)


def _svm(X, y, rows):
    scores = LinearSVC(class_weight="balanced").fit(X[rows], y[rows]).decision_function(X)
    scores[rows] = -np.inf
    return np.argsort(-scores)[:BATCH]


def _asreview(papers, y):
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    X = cycle.transform(papers)

    def pick(rows):
        cycle.fit(X[rows], y[rows])
        others = np.delete(np.arange(len(y)), rows)
        return others[cycle.rank(X[others])[:BATCH]]

    return pick


def labels():
    rows = []
    for name in REVIEWS:
        X, y = review(name)
        counts, sure = [], []
        for start in known_cases(y, 3, 17, STARTS):
            found = nd.classify_nodes(None, X, seeds_at(start, y))
            counts.append(found.per_class["count"][1])
            sure += y[(found.probabilities[1] > 0.9) & (found.confidence < 1)].tolist()
        spread = f"{np.median(counts):.0f} ({min(counts)} to {max(counts)})"
        rows.append([name, y.sum(), spread, f"{sum(sure)} of {len(sure)}"])
    return table(["review", "included", "labelled so", "right, of those above 0.9"], rows)


def reading():
    rows = []
    for name in REVIEWS:
        (X, y), papers = review(name), pd.read_csv(_path(name))[["title", "abstract"]].fillna("")
        words = TfidfVectorizer(stop_words="english").fit_transform(papers.agg(" ".join, axis=1))
        pickers = {"`suggest_seeds`": partial(_ours, X, y), "SVM": partial(_svm, X, y)}
        pickers["SVM, scikit-learn's TF-IDF"] = partial(_svm, words, y)
        if find_spec("asreview"):
            pickers["ASReview"] = _asreview(papers, y)
        starts = known_cases(y, 2, 8, STARTS)
        found = [np.mean([found_after(p, y, s) for s in starts], 0) for p in pickers.values()]
        for share, counts in zip(("10%", "30%"), np.transpose(found), strict=True):
            rows.append([f"{name}, of {y.sum()}", share, *(f"{count:.1f}" for count in counts)])
    return table(["review", "read", *pickers], rows)


def remaining():
    """Compare the estimate of the relevant papers that remain with the truth, in brackets."""
    rows = []
    for name in REVIEWS:
        X, y = review(name)
        figures = {count: [] for count in (10, 50, 100, 200)}
        for read in known_cases(y, 2, 8, STARTS // 2):
            for count, pairs in figures.items():
                while len(read) < count:
                    read = np.append(read, _ours(X, y, read))
                estimate = Screening.of(Dataset.of(None, X, None), read, y[read] == 1).remaining()
                pairs.append([estimate, y.sum() - y[read].sum()])
        rows.append([name, *("{:.0f} ({:.0f})".format(*np.median(p, 0)) for p in figures.values())])
    return table(["review", *(f"after {count}" for count in figures)], rows)


def time():
    """Time a round on 2,000 abstracts, which are already TF-IDF."""
    texts = fetch("cora-text-data.txt").read_text().splitlines()[:2000]
    X = TfidfVectorizer(stop_words="english").fit_transform(texts)
    X.sort_indices()  # As those of `read_network` are. Else `suggest_seeds` sorts a copy.
    y, rows = (np.arange(2000) % 10 == 0).astype(int), []
    for count in 20, 200, 600:
        ours, svm = (best_time(partial(f, X, y, np.arange(count)), 30) for f in (_ours, _svm))
        rows.append([count, f"{1000 * ours:.1f}", f"{1000 * svm:.1f}", f"{ours / svm:.1f}"])
    return table(["labelled", "`suggest_seeds`, ms", "SVM, ms", "ratio"], rows)


if __name__ == "__main__":
    by_name = {make.__name__: make for make in (labels, reading, remaining, time)}
    for chosen in sys.argv[1:] or by_name:
        print(f"## {chosen}\n\n{by_name[chosen]()}\n", flush=True)
