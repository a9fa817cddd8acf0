"""1-NN accuracy on unseen points after SLPP and LPP, beside PCA with as many components.

``--ablation`` gives the mean and the worst difference from PCA with each rule changed instead.
"""

import sys
from contextlib import nullcontext
from functools import cache
from unittest import mock

import numpy as np
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import nx_ddpg as nd
from benchmarks.data import points
from benchmarks.harness import table
from nx_ddpg.projection import _subspace as subspace
from nx_ddpg.projection import linear as projection

SPLITS, MOST_POINTS = 5, 3000
COMPONENTS = {
    "COIL20": 10,
    "ORL": 30,
    "Yale": 30,
    "MNIST": 20,
    "Isolet": 30,
    "satimage": 8,
    "segment": 6,
    "digits": 10,
    "Letter": 8,
    "USPS": 10,
    "TEXT": 20,
    "BASEHOCK": 20,
    "RELATHE": 20,
}


def cases():
    """Yield a name, features, classes and a usual number of components."""
    for name, count in COMPONENTS.items():
        X, y, _ = points(name)
        step = 1 if len(y) <= MOST_POINTS else max(3, len(y) // MOST_POINTS)
        yield name, X[::step], y[::step], count
    for name, load in ("Wine", datasets.load_wine), ("Breast cancer", datasets.load_breast_cancer):
        X, y = load(return_X_y=True)
        yield f"{name}, standardised", scale(X), y, 5
        yield f"{name}, unlike units", X, y, 5


def accuracy(projector, X, y, train, test):
    seen, unseen = (np.asarray(projector.transform(X[rows])) for rows in (train, test))
    return 100 * KNeighborsClassifier(1).fit(seen, y[train]).score(unseen, y[test])


@cache
def halves():
    """Return for each case its data, and for each split its two halves and the first's DDPG."""
    splitter = StratifiedShuffleSplit(SPLITS, test_size=0.5, random_state=1)
    return [
        (name, X, y, count, [(a, b, nd.ddpg_graph(X[a])) for a, b in splitter.split(X, y)])
        for name, X, y, count in cases()
    ]


def scores(fit):
    """Return the mean accuracy by case, at 2 components, the usual number and twice that."""
    return np.array(
        [
            [
                np.mean([accuracy(fit(G, X[a], k), X, y, a, b) for a, b, G in splits])
                for k in (2, count, 2 * count)
            ]
            for _, X, y, count, splits in halves()
        ]
    )


def pca_scores():
    return scores(lambda _, X, k: PCA(k, random_state=0).fit(X))


def our_scores(**options):
    """Return the scores of SLPP, and of LPP on a DDPG."""
    slpp = scores(lambda _, X, k: nd.slpp(X, k, **options))
    return np.array([slpp, scores(lambda G, X, k: nd.lpp(G, X, k, **options))])


def comparison():
    found = np.array([pca_scores(), *our_scores()]).transpose(1, 2, 0)
    labels = [(name, count) for name, _, _, count, _ in halves()]
    rows = [
        [*label, *(" / ".join(f"{value:.1f}" for value in cell) for cell in cells)]
        for label, cells in zip([*labels, ("mean", "")], [*found, found.mean(axis=0)], strict=True)
    ]
    return table(["data", "k", "2 components", "k components", "2k components"], rows)


def raw_weights():
    graph_sums, similarity_sums = projection.graph_sums, projection.similarity_sums
    return mock.patch.multiple(
        projection,
        graph_sums=lambda W, Z, _: graph_sums(W, Z, 0.0),
        similarity_sums=lambda s, Z, _, **options: similarity_sums(s, Z, 0.0, **options),
    )


def ablation():
    pca, rows = pca_scores(), []
    for name, patch, options in [
        ("default", nullcontext(), {}),
        ("`regularization=1`", nullcontext(), {"regularization": 1}),
        ("`regularization=3`", nullcontext(), {"regularization": 3}),
        ("weights not divided by their sums", raw_weights(), {}),
        ("2k + 128 principal components", mock.patch.object(subspace, "SPARE_RANK", 128), {}),
    ]:
        with patch:
            gains = our_scores(**options) - pca
        rows.append([name, *(f"{f(gain):+.1f}" for gain in gains for f in (np.mean, np.min))])
    return table(["variant", "SLPP, mean", "worst", "LPP, mean", "worst"], rows)


if __name__ == "__main__":
    print(ablation() if "--ablation" in sys.argv else comparison())
