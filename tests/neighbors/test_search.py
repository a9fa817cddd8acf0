import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from nx_ddpg._data.metrics import make_metric
from nx_ddpg._metrics.city_block import Gower
from nx_ddpg._neighbors.radius import pairs_within
from nx_ddpg._neighbors.search import nearest, nearest_among
from tests.metrics.formulas import ORACLES, brute_force, counts


@pytest.mark.parametrize("d", [1, 2, 12])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("name", "params", "oracle"), [ORACLES[0], ORACLES[2], ORACLES[5]])
def test_large_searches_break_ties_by_index(name, params, oracle, form, d):
    X = counts(1300, d) + (d < 3) * np.random.default_rng(1).integers(0, 30, (1300, d))
    found = nearest(make_metric(form(X), name, params), 5)
    np.testing.assert_array_equal(found.indices, brute_force(oracle(X), 5))


@given(
    seed=st.integers(0, 999),
    shift=st.sampled_from([0, 1e9]),
    factor=st.sampled_from([1, 1e-8, 0.1, 3e30]),
    k=st.integers(1, 50),
    form=st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_neighbours_ignore_shift_and_scale(seed, shift, factor, k, form):
    X = counts(40, 4, seed)
    moved = form(X + shift if shift else X * factor)
    expected = brute_force(cdist(X, X, "sqeuclidean"), min(k, 39))
    np.testing.assert_array_equal(nearest(make_metric(moved, "sqeuclidean"), k).indices, expected)


@pytest.mark.parametrize("gap", [1e6, 1e8])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_search_is_exact_in_tight_clusters_far_apart(form, gap):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 20)) + gap * rng.integers(0, 3, (400, 1))
    found = nearest(make_metric(form(X), "sqeuclidean"), 4)
    np.testing.assert_array_equal(found.indices, brute_force(cdist(X, X), 4))


def test_unseen_points_search_only_the_known():
    X = np.random.default_rng(0).normal(size=(50, 3))
    found = nearest_among(make_metric(X, "euclidean"), np.arange(40, 50), np.arange(40), 3)
    np.testing.assert_array_equal(found.indices, cdist(X[40:], X[:40]).argsort()[:, :3])


def test_approximate_neighbours_report_their_true_recall(monkeypatch):
    monkeypatch.setattr("nx_ddpg._neighbors.search.EXACT_SEARCH_WORK", 0)
    X = np.random.default_rng(0).normal(size=(12_000, 12))
    truth = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(X).kneighbors()[1]
    found = nearest(make_metric(X, "sqeuclidean"), 10, "auto")
    recall = (found.indices[:, :, None] == truth[:, None, :]).sum() / truth.size
    assert 0.88 < recall < 1
    assert found.recall == pytest.approx(recall, abs=0.025)


@pytest.mark.parametrize("quantile", [0, 0.001, 0.02, 1])
@pytest.mark.parametrize(("name", "params", "oracle"), [*ORACLES[:4], ORACLES[5]])
def test_a_radius_search_by_tree_finds_every_pair(name, params, oracle, quantile):
    X = np.random.default_rng(0).integers(1, 60, (1100, 2)).astype(float)
    i, j = np.triu_indices(len(X), 1)
    values = oracle(X)[i, j]
    radius = np.quantile(values, quantile, method="lower") + 1e-10
    pairs, _ = pairs_within(make_metric(X, name, params), radius)
    np.testing.assert_array_equal(pairs, [i[values <= radius], j[values <= radius]])


@pytest.mark.parametrize("name", ["sqeuclidean", "cosine"])
@pytest.mark.parametrize("k", [1, 7, 60])
def test_a_scan_of_each_pair_once_is_exact(name, k, monkeypatch):
    for constant, value in (
        ("SYMMETRIC_DIMENSIONS", 1),
        ("SYMMETRIC_POINTS", 1),
        ("TILE_POINTS", 99),
    ):
        monkeypatch.setattr(f"nx_ddpg._neighbors.filters.{constant}", value)
    X = counts(701, 40)
    X[100:120] = X[100]
    if name == "sqeuclidean":
        X[400:] += 1e5  # In float32, all of these are alike.
    oracle = next(oracle for metric, _, oracle in ORACLES if metric == name)
    found = nearest(make_metric(X, name), k)
    np.testing.assert_array_equal(found.indices, brute_force(oracle(X), k))


@pytest.mark.parametrize("kind", ["texts", "gower"])
def test_a_search_by_landmarks_reports_its_recall(kind, monkeypatch):
    monkeypatch.setattr("nx_ddpg._neighbors.search.EXACT_SEARCH_WORK", 0)
    monkeypatch.setattr("nx_ddpg._neighbors.landmarks.CELL", 50)
    rng = np.random.default_rng(0)
    if kind == "texts":
        X = rng.poisson(30 * rng.dirichlet([0.1] * 8, 2000) @ rng.dirichlet([0.05] * 300, 8))
        X[:200] = 0  # No landmark is nearer to these than another.
        metric = make_metric(sparse.csr_array(X, dtype=float), "cosine")
    else:
        metric = Gower(np.column_stack([rng.random((2000, 6)), rng.integers(3, size=(2000, 2))]))
    exact, found = nearest(metric, 10), nearest(metric, 10, "auto")
    recall = np.mean(found.dissimilarity <= exact.dissimilarity[:, -1:] * (1 + 1e-6))
    assert 0.8 < recall < 1
    assert found.recall == pytest.approx(recall, abs=0.04)
    assert all(len({row, *near}) == 11 for row, near in enumerate(found.indices.tolist()))
    np.testing.assert_allclose(
        found.dissimilarity[:, 0], metric.paired(np.arange(2000), found.indices[:, 0])
    )


def test_approximate_neighbours_are_found_within_tight_clusters(monkeypatch):
    monkeypatch.setattr("nx_ddpg._neighbors.search.EXACT_SEARCH_WORK", 0)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12_000, 12)) + 30 * rng.normal(size=(20, 12)).repeat(600, axis=0)
    assert 0.88 < nearest(make_metric(X, "sqeuclidean"), 10, "auto").recall < 1
