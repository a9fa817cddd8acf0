from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering
from sklearn.datasets import load_wine, make_moons
from sklearn.manifold import SpectralEmbedding
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import nx_ddpg as nd

X, y = make_moons(200, noise=0.05, random_state=0)
NEW, new_y = make_moons(50, noise=0.05, random_state=1)
FEW = np.where(np.arange(200) < 30, y, -1)


@parametrize_with_checks(
    [nd.SLPP(), nd.LPP(), nd.LPP(graph="knn"), nd.DDPGAffinity(), nd.DDPGClassifier()]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (nd.SLPP(1, t=0.1), lambda: nd.slpp(X, 1, t=0.1)),
        (nd.SLPP(regularization=0), lambda: nd.slpp(X, regularization=0)),
        (nd.LPP(regularization=0), lambda: nd.lpp(nd.ddpg_graph(X), X, regularization=0)),
        (nd.LPP(1, lam=0.1), lambda: nd.lpp(nd.ddpg_graph(X, lam=0.1), X, 1)),
        (
            nd.LPP(1, graph="knn", n_neighbors=4),
            lambda: nd.lpp(nd.knn_graph(X, 4, weighting="heat"), X, 1),
        ),
        (
            nd.LPP(1, graph=partial(nd.epsilon_graph, epsilon=0.1)),
            lambda: nd.lpp(nd.epsilon_graph(X, 0.1), X, 1),
        ),
    ],
)
def test_projectors_equal_their_functions(estimator, expected):
    np.testing.assert_allclose(estimator.fit(X).transform(NEW), expected().transform(NEW))


@pytest.mark.parametrize("projector", [nd.SLPP(), nd.LPP()])
def test_projectors_in_a_searched_pipeline(projector):
    wine = load_wine(as_frame=True)
    pipeline = make_pipeline(StandardScaler(), projector, KNeighborsClassifier(1))
    name = pipeline.steps[1][0]
    pipeline.set_output(transform="pandas")
    search = GridSearchCV(pipeline, {f"{name}__n_components": [1, 3]}, cv=3, error_score="raise")
    assert search.fit(wine.data, wine.target).best_score_ > 0.9
    assert search.best_estimator_[:2].transform(wine.data).columns[0] == f"{name}0"


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_affinity_feeds_spectral_methods():
    clusters = SpectralClustering(2, affinity="precomputed", random_state=0)
    assert adjusted_rand_score(y, make_pipeline(nd.DDPGAffinity(), clusters).fit_predict(X)) == 1
    embed = make_pipeline(nd.DDPGAffinity(), SpectralEmbedding(1, affinity="precomputed"))
    line = embed.fit_transform(X)[:, 0]
    assert adjusted_rand_score(y, line > np.median(line)) == 1


def test_affinity_is_the_graph_also_with_twins():
    points = np.vstack([X[:40], X[:2]])
    model = nd.DDPGAffinity(lam=0.1)
    W = nx.to_numpy_array(nd.ddpg_graph(points, lam=0.1))
    np.testing.assert_allclose(model.fit_transform(points).toarray(), W)
    np.testing.assert_allclose(model.transform(points[5:9]).toarray(), W[5:9])


def test_classifier_equals_propagation_on_the_graph():
    options = {"method": "lgc", "alpha": 0.9}
    model = nd.DDPGClassifier(lam=0.1, **options).fit(X, FEW)
    found = nd.propagate_labels(nd.ddpg_graph(X, lam=0.1), dict(enumerate(y[:30])), **options)
    assert model.transduction_.tolist() == found.labels.tolist() == model.predict(X).tolist()
    np.testing.assert_allclose(model.label_distributions_, found.scores[[0, 1]], atol=1e-6)


def test_unseen_points_mix_their_five_nearest():
    model = nd.DDPGClassifier(metric="sqeuclidean").fit(X, FEW)
    D = cdist(NEW, X) ** 2
    shares = (np.sort(D)[:, [4]] >= D) / D
    expected = shares @ model.probabilities_ / shares.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(NEW), expected)
    np.testing.assert_allclose(model.predict_proba(sparse.csr_array(NEW)), expected)


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "gaussian", "geodesic", "kernel"])
def test_a_prediction_does_not_depend_on_its_batch(metric):
    model = nd.DDPGClassifier(metric=metric).fit(X, FEW)
    assert model.score(NEW, new_y) > 0.95
    np.testing.assert_allclose(model.predict_proba(NEW[:1]), model.predict_proba(NEW)[:1])


@pytest.mark.parametrize("form", [np.array, lambda D: sparse.csr_array(D * (D < 0.2))])
def test_precomputed_dissimilarities(form):
    model = nd.DDPGClassifier(metric="precomputed").fit(form(cdist(X, X) ** 2), FEW)
    assert model.score(form(cdist(NEW, X) ** 2), new_y) > 0.95
    assert cross_val_score(model, form(cdist(X, X) ** 2), y, cv=2).min() > 0.95


@pytest.mark.parametrize(
    "labels",
    [
        ["a", -1, -1, -1, -1, "b"],
        ["a", None, None, None, None, "b"],
        pd.Series(["a", None, None, None, None, "b"], dtype="string"),
        [3, None, None, None, None, 4],
        [-1, np.nan, np.nan, np.nan, np.nan, 1],
    ],
)
def test_ways_to_leave_a_point_unlabelled(labels):
    model = nd.DDPGClassifier().fit([[0], [1], [2], [10], [11], [12]], labels)
    assert model.transduction_.tolist() == [labels[0]] * 3 + [labels[5]] * 3


def test_a_component_without_a_seed_has_no_label():
    points = [[0], [1], [10], [11], [100], [101]]
    model = nd.DDPGClassifier(n_neighbors=1).fit(points, ["a", None, "b", None, None, None])
    assert model.transduction_.tolist() == ["a", "a", "b", "b", -1, -1]
    assert model.predict([[99]]).tolist() == ["b"]


def test_a_search_scores_only_the_labelled_points():
    search = GridSearchCV(nd.DDPGClassifier(), {"lam": [0.01, 0.1]}, cv=2, error_score="raise")
    assert search.fit(X, np.where(np.arange(200) % 3, -1, y)).best_score_ > 0.95


def test_no_labels_is_an_error():
    with pytest.raises(ValueError, match="no labels"):
        nd.DDPGClassifier().fit(X, np.full(200, -1))


def test_priors_follow_the_order_of_the_classes():
    line, labels = np.arange(41)[:, None], ["b", *[None] * 39, "a"]
    model = nd.DDPGClassifier(method="harmonic", priors=[3, 1]).fit(line, labels)
    assert (model.transduction_ == "a").mean() == pytest.approx(0.75, abs=0.05)
    with pytest.raises(ValueError, match="each of the classes"):
        model.set_params(priors=[1]).fit(line, labels)


@pytest.mark.parametrize("kind", [nd.SLPP, nd.LPP, nd.DDPGAffinity, nd.DDPGClassifier])
def test_column_names_are_checked(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())


def test_random_state_is_the_seed():
    def weights(**seed):
        return nd.DDPGAffinity(solver="sampled", **seed).fit_transform(X).toarray()

    np.testing.assert_array_equal(weights(random_state=3), weights(seed=3))
    assert (weights(random_state=3) != weights()).any()
    with pytest.raises(ValueError, match="only one"):
        weights(random_state=3, seed=4)


@pytest.mark.parametrize("metric", ["auto", "learned"])
def test_a_table_in_mixed_units_needs_no_scaling(metric):
    wine, classes = load_wine(return_X_y=True, as_frame=True)
    few = classes[::2].where(np.arange(89) % 5 == 0, -1)
    model = nd.DDPGClassifier(metric=metric).fit(wine[::2], few)
    assert model.score(wine[1::2], classes[1::2]) > 0.9
    assert model.predict(wine[::2]).tolist() == model.transduction_.tolist()
    assert model.report_["metric"] == "learned"
    assert (model.evidence_ is None) == (metric == "learned")
