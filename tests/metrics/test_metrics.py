import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.manifold import Isomap
from sklearn.neighbors import kneighbors_graph

from nx_ddpg._data.metrics import make_metric
from nx_ddpg._metrics.extent import largest_dissimilarity, mean_dissimilarity
from nx_ddpg._neighbors.search import nearest
from tests.metrics.formulas import ORACLES, SCIPY_ORACLES, brute_force, chi2, counts

SEPARABLE_ORACLES = [
    ("chi2", None, chi2),
    *(
        ("minkowski", {"p": p}, lambda X, p=p: cdist(X, X, "minkowski", p=p) ** 2)
        for p in (1, 1.5, 3, 4)
    ),
]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("name", "params", "oracle"), ORACLES)
def test_metric_matches_its_formula(name, params, oracle, form):
    X = counts(60, 7)
    metric, expected = make_metric(form(X), name, params), oracle(X)
    i, j = np.triu_indices(60, 1)
    rows, columns = np.array([7, 3, 1]), np.array([2, 50, 5, 4])
    np.testing.assert_allclose(metric.paired(i, j), expected[i, j], atol=1e-12)
    np.testing.assert_allclose(metric.block(rows, columns), expected[rows][:, columns], atol=1e-6)
    assert largest_dissimilarity(metric) == pytest.approx(expected.max())
    np.testing.assert_array_equal(nearest(metric, 6).indices, brute_force(expected, 6))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", ["counts", "binary", "outlier", "offset"])
@pytest.mark.parametrize(("name", "params", "oracle"), SCIPY_ORACLES + SEPARABLE_ORACLES)
def test_compiled_metric_matches_scipy(name, params, oracle, kind, form):
    X = counts(1100, 23)
    if kind == "binary":
        X = np.minimum(X, 1)
    elif kind == "outlier":
        X[20, 2] = 1e9
    elif kind == "offset":
        X[600:] += 1e5 + np.random.default_rng(0).random((500, 23))
    metric, expected = make_metric(form(X), name, params), oracle(X)
    rows = np.arange(0, 1100, 7)
    for columns in np.arange(1100), rows[::-1]:
        block = metric.block(rows, columns)
        np.testing.assert_allclose(block, expected[rows][:, columns], rtol=1e-7, atol=1e-7)
    np.fill_diagonal(expected, np.inf)
    found = nearest(metric, 6).dissimilarity
    np.testing.assert_allclose(found, np.sort(expected)[:, :6], rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("name", [name for name, *_ in SCIPY_ORACLES])
def test_wide_sparse_features_stay_sparse_and_stored_zeros_are_zeros(name):
    X = sparse.csr_array(([1.0, 0, 2, 1, 2, 5], [0, 3, 7, 0, 7, 9], [0, 3, 5, 6]), (3, 10**7))
    X = sparse.vstack([X, sparse.eye_array(2000, 10**7, k=20)], format="csr")  # 160 GB if dense.
    found = nearest(make_metric(X, name), 1)
    assert (found.indices[0, 0], found.dissimilarity[0, 0]) == (1, 0)


@pytest.mark.parametrize("factor", [1e-8, 1e8])
def test_high_minkowski_powers_neither_overflow_nor_underflow(factor):
    X = np.random.default_rng(0).random((30, 4))
    found = nearest(make_metric(factor * X, "minkowski", {"p": 60}), 3)
    np.testing.assert_array_equal(found.indices, brute_force(cdist(X, X, "minkowski", p=60), 3))


def test_geodesic_is_isomaps_distance_squared():
    angle = np.random.default_rng(0).uniform(0, 5, 120)
    X = np.column_stack([np.cos(angle), np.sin(angle)])
    expected = Isomap(n_neighbors=12).fit(X).dist_matrix_ ** 2
    metric = make_metric(X, "geodesic", {"n_neighbors": 12})
    i, j = np.triu_indices(120, 1)
    np.testing.assert_allclose(metric.paired(i, j), expected[i, j], atol=1e-12)
    for k in (5, 30):
        np.testing.assert_array_equal(nearest(metric, k).indices, brute_force(expected * 1e6, k))


@pytest.mark.parametrize("d", [2, 8])
def test_geodesics_of_many_points_match_networkx(d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, d)) + 100 * (np.arange(900) >= 800)[:, None]  # Two components.
    G = nx.from_scipy_sparse_array(kneighbors_graph(X, 5, mode="distance"))
    i, j = rng.zipf(1.5, 3000) * 101 % 900, rng.integers(900, size=3000)
    lengths = {source: nx.single_source_dijkstra_path_length(G, source) for source in set(i)}
    expected = [lengths[source].get(target, np.inf) for source, target in zip(i, j, strict=True)]
    metric = make_metric(X, "geodesic", {"n_neighbors": 5})
    np.testing.assert_allclose(metric.paired(i, j), np.square(expected), rtol=1e-12)


@pytest.mark.parametrize("name", ["sqeuclidean", "cosine"])
def test_largest_dissimilarity_is_exact_where_bounds_prune(name):
    X = np.random.default_rng(0).normal(size=(3000, 12))
    assert largest_dissimilarity(make_metric(X, name)) == pytest.approx(pdist(X, name).max())


@pytest.mark.parametrize("offset", [0, 1e6])
def test_largest_dissimilarity_is_exact_among_pairs_that_float32_cannot_tell_apart(offset):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 40))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    X = np.vstack([X, 1e-4 * rng.normal(size=X.shape) - X])
    X = X / np.linalg.norm(X, axis=1, keepdims=True) + offset
    largest = largest_dissimilarity(make_metric(X, "sqeuclidean"))
    assert largest == pytest.approx(pdist(X, "sqeuclidean").max(), rel=1e-10)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_pairs_and_blocks_of_many_wide_rows(form):
    X, (i, j) = counts(700, 50), np.random.default_rng(0).integers(700, size=(2, 200))
    metric, expected = make_metric(form(X), "sqeuclidean"), cdist(X, X, "sqeuclidean")
    np.testing.assert_allclose(metric.paired(i, j), expected[i, j])
    for columns in j, np.arange(100, 300):
        np.testing.assert_allclose(metric.block(i, columns), expected[i][:, columns])


def test_mean_dissimilarity_of_a_large_input_is_close():
    X = np.random.default_rng(0).exponential(size=(6000, 5))
    mean = mean_dissimilarity(make_metric(X, "euclidean"))
    assert mean == pytest.approx(pdist(X).mean(), rel=2e-3)


@pytest.mark.parametrize(
    ("X", "name", "params", "message"),
    [
        ([[1, 0], [0, -1]], "chi2", None, "rows 1 have negative"),
        ([[0, 1], [2, 0]], "precomputed", None, r"symmetric, but \[1, 0\] is 2"),
        ([[0, -1], [-1, 0]], "precomputed", None, "negative"),
        ([[0, 1, 2], [1, 0, 2]], "precomputed", None, "square"),
        ([[0], [1]], "taxicab", None, "metric must be one of"),
        ([[0], [1]], "cosine", {"p": 1}, "metric_params"),
        ([[0], [1]], "minkowski", {"p": 0.5}, "at least 1"),
        ([[0], [1e200]], "sqeuclidean", None, "rescale"),
        ([[0], [1]], lambda x, y: np.nan, None, "metric returned nan"),
    ],
)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_bad_metric_input_is_named(X, name, params, message, form):
    with pytest.raises(ValueError, match=message):
        nearest(make_metric(form(np.array(X, float)), name, params), 1)
