import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

import nx_ddpg as nd
from tests.graphs.test_sample_dependent import seeds, transcribed_weights


def transcribed_lpp(X, W, count, rank=None, rho=0):
    """Return γ and the directions, for an asymmetric W or half of a symmetric one."""
    X, power = X - X.mean(axis=0), min(rho, 1)
    axes = np.linalg.svd(X, full_matrices=False)[2][: rank or np.linalg.matrix_rank(X, rtol=1e-9)]
    Z = X @ axes.T
    W = W / np.maximum(W.sum(axis=1, keepdims=True), 1e-300) ** power
    D = np.diag(W.sum(axis=0) + W.sum(axis=1))
    rough = Z.T @ (D - W - W.T) @ Z
    ridge = rho * np.linalg.eigvalsh(rough)[::-1][min(count, len(axes) - 1)]
    gamma, vectors = linalg.eigh(rough + ridge * np.eye(len(axes)), Z.T @ D @ Z)
    directions = (vectors[:, :count] * (gamma[0] / gamma[:count]) ** (power / 2)).T @ axes
    largest = directions[np.arange(count), abs(directions).argmax(axis=1)]
    return gamma[:count], directions * np.sign(largest)[:, None]


def assert_close(found, expected, share=1e-6):
    np.testing.assert_allclose(found, expected, atol=share * np.abs(expected).max().max())


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("rho", [0, 0.5, 2])
@pytest.mark.parametrize("self_loops", [False, True])
@pytest.mark.parametrize("shape", [(2600, 6), (300, 6), (30, 80)])
def test_slpp_equals_the_formulas(shape, self_loops, rho, form):
    rng = np.random.default_rng(0)
    X, new = rng.gamma(2, size=shape), rng.gamma(2, size=(5, shape[1]))
    X[:, 2] = 0.1
    t = None if shape[0] > shape[1] else 1.0
    W = transcribed_weights(cdist(X, X) ** 2, t, self_loops)
    gamma, directions = transcribed_lpp(X, W, 3, rho=rho)
    found = nd.slpp(form(X), 3, t=t or "auto", self_loops=self_loops, regularization=rho)
    assert found.rank == min(shape) - 1
    assert_close(found.eigenvalues, gamma)
    assert_close(found.components, directions)
    assert_close(found.embedding, (X - X.mean(axis=0)) @ directions.T)
    assert_close(found.transform(form(new)), (new - X.mean(axis=0)) @ directions.T)


@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine"])
def test_slpp_is_lpp_on_the_sample_dependent_graph(metric):
    X = np.random.default_rng(1).normal(size=(120, 5))
    G = nd.sample_dependent_graph(X, metric=metric)
    assert_close(nd.lpp(G, X, 2).embedding, nd.slpp(X, 2, metric=metric).embedding)


def decaying(n, d, seed=3):
    return np.random.default_rng(seed).normal(size=(n, d)) / np.arange(1, d + 1) + 1


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("rho", [0, 0.5, 2])
@pytest.mark.parametrize("max_rank", [None, 6])
@pytest.mark.parametrize("shape", [(80, 10), (25, 60), (80, 3)])
def test_lpp_equals_the_formulas(shape, max_rank, rho, form):
    X = np.random.default_rng(2).normal(size=shape)
    G = nd.knn_graph(X, 5, weighting="heat")
    gamma, directions = transcribed_lpp(X, nx.to_numpy_array(G) / 2, 3, max_rank, rho)
    found = nd.lpp(G, form(X), 3, max_rank=max_rank, regularization=rho)
    assert_close(found.eigenvalues, gamma)
    # Dividing by the row sums undoes the halving of W, but an edge still counts once.
    assert_close(found.components, directions * 2 ** (min(rho, 1) / 2))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(650, 600), (650, 601), (600, 650), (601, 650)])
@pytest.mark.parametrize(
    ("rho", "max_rank", "rank", "error"), [(2, None, 36, 1e-3), (2, 9, 9, 1e-6), (0, 9, 9, 1e-6)]
)
def test_results_do_not_jump_where_principal_axes_are_iterated(
    shape, rho, max_rank, rank, error, form
):
    X = decaying(*shape)
    G = nd.knn_graph(X, 5).to_directed()
    found = nd.lpp(G, form(X), 2, regularization=rho, max_rank=max_rank)
    assert found.rank == rank
    assert_close(found.components, transcribed_lpp(X, nx.to_numpy_array(G), 2, rank, rho)[1], error)


def test_the_papers_problem_uses_the_whole_range_and_is_the_limit():
    X = decaying(700, 610)
    plain, weak = (nd.slpp(X, 2, regularization=rho) for rho in (0, 1e-10))
    assert plain.rank == weak.rank == 610
    assert_close(weak.embedding, plain.embedding, 1e-3)


def test_a_search_too_large_for_memory_is_refused():
    X = sparse.eye_array(300_000, format="csr")
    with pytest.raises(MemoryError, match="max_rank"):
        nd.slpp(X, regularization=0)


@pytest.mark.parametrize("shape", [(60, 5), (60, 50), (50, 90), (610, 610)])
def test_reported_values_give_the_same_projection(shape):
    X = decaying(*shape)
    found = nd.slpp(X, 3)
    again = nd.slpp(X, 3, regularization=found.regularization, max_rank=found.rank, t=found.t)
    assert_close(again.embedding, found.embedding, 1e-12)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("width", [5, 100, 610])
def test_rank_is_told_from_units(width, form):
    X = decaying(610, width)
    with pytest.raises(ValueError, match="only 2 independent"):
        nd.slpp(form(X[:, :2] @ X[:2]), 3)
    X[:, 3] *= 1e9
    embedding = nd.slpp(form(X), 3).embedding
    assert np.linalg.matrix_rank(embedding.corr(), 1e-3) == 3


@pytest.mark.parametrize("rho", [0, 2])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_large_constant_features_are_refused(form, rho):
    X = form(np.full((610, 610), 0.1))
    with pytest.raises(ValueError, match="only 0"):
        nd.lpp(nx.path_graph(610), X, max_rank=3, regularization=rho)


@given(seeds, st.sampled_from([1e-30, 1, 1e30]))
def test_rotation_scale_and_constant_columns_change_nothing(seed, unit):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 4))
    G = nd.knn_graph(X, 4)
    rotated = X @ np.linalg.qr(rng.normal(size=(6, 4)))[0].T
    other = unit * np.column_stack([rotated, np.full(50, 7)])
    assert_close(nd.lpp(G, other, 2).embedding.abs(), nd.lpp(G, X, 2).embedding.abs())


@pytest.mark.parametrize(("load", "count", "gain"), [(load_digits, 10, -1), (load_wine, 5, 10)])
@pytest.mark.parametrize("projector", [nd.SLPP, nd.LPP])
def test_unseen_points_are_recognised_as_well_as_after_pca(projector, load, count, gain):
    X, y = load(return_X_y=True)

    def accuracy(method):
        Y = method(count).fit(X[::2]).transform(X)
        return 100 * KNeighborsClassifier(1).fit(Y[::2], y[::2]).score(Y[1::2], y[1::2])

    assert accuracy(projector) > accuracy(PCA) + gain


@given(seeds)
def test_units_order_and_redundant_columns_leave_the_papers_problem_alone(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 3))
    G = nd.knn_graph(X, 4)
    shuffled = nx.Graph()
    shuffled.add_nodes_from(rng.permutation(50).tolist())
    shuffled.add_edges_from(G.edges)
    other = np.column_stack([X * [1e-9, 1, 1e7], X[:, 1] + 1e3, np.full(50, 1e9 / 7)])
    kept = other.copy()
    found = nd.lpp(shuffled, other, 2, regularization=0, nodelist=range(50))
    assert found.rank == 3
    assert_close(
        found.embedding.sort_index().abs(), nd.lpp(G, X, 2, regularization=0).embedding.abs()
    )
    np.testing.assert_array_equal(other, kept)


def test_auto_copes_with_more_features_than_points():
    X = np.random.default_rng(0).normal(size=(20, 200))
    found = nd.slpp(X, 2)
    assert np.linalg.matrix_rank(found.embedding) == 2
    assert_close(found.transform(X), found.embedding)


def test_features_of_isolated_nodes_alone_are_ignored():
    G = nx.disjoint_union(nx.path_graph(6), nx.empty_graph(2))
    X = np.column_stack([[0, 1, 2, 3, 4, 5, 9, -4], [0, 0, 0, 0, 0, 0, 1, -1]])
    found = nd.lpp(G, X, 1)
    assert found.rank == 1
    assert found.components[0, 1] == 0
    assert found.embedding[0][:6].is_monotonic_increasing


def test_transform_matches_columns_and_nodes_by_name():
    names = [("n", row) for row in range(40)]
    table = pd.DataFrame(np.random.default_rng(4).normal(size=(40, 3)), names, list("abc"))
    found = pickle.loads(pickle.dumps(nd.slpp(table, 2)))
    assert list(found.embedding.index) == names
    pd.testing.assert_frame_equal(found.transform(table[list("cab")]), found.embedding)
    G = nx.Graph()
    G.add_nodes_from(table.to_dict("index").items())
    pd.testing.assert_frame_equal(found.transform(G, list("bca")), found.embedding)
    with pytest.raises(ValueError, match="'c' are missing"):
        found.transform(table[["a", "b"]])
    with pytest.raises(ValueError, match="fitted on 3 features"):
        found.transform(np.ones((2, 4)))


X = np.random.default_rng(5).normal(size=(30, 2))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nd.slpp(X, 3), ValueError, "only 2 independent"),
        (lambda: nd.slpp(X, 0), ValueError, "n_components"),
        (lambda: nd.slpp(X, 2, max_rank=1), ValueError, "max_rank"),
        (lambda: nd.slpp(X, regularization=-1), ValueError, "regularization must"),
        (lambda: nd.slpp(X, regularization=np.nan), ValueError, "regularization must"),
        (lambda: nd.slpp(X, regularization=None), ValueError, "regularization must"),
        (lambda: nd.slpp(X, t=1e-9), ValueError, "no arcs"),
        (lambda: nd.slpp(np.full((5, 2), 0.1)), ValueError, "only 0"),
        (lambda: nd.slpp(sparse.csr_array(np.full((3, 7), 0.1))), ValueError, "only 0"),
        (lambda: nd.slpp(cdist(X, X), metric="precomputed"), ValueError, "use lpp"),
        (lambda: nd.slpp(X[:0]), nx.NetworkXPointlessConcept, "no nodes"),
        (lambda: nd.lpp(nx.empty_graph(30), X), nx.NetworkXPointlessConcept, "without edges"),
        (lambda: nd.lpp(X, X), TypeError, "NetworkX graph"),
        (lambda: nd.lpp(nx.path_graph(3), {0: [1], 1: [2]}), ValueError, "nodes 2 have no"),
        (lambda: nd.lpp(nx.Graph([(0, 1, {"weight": -1})]), X[:2], 1), ValueError, "zero or more"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_landmarks_give_nearly_the_exact_projection():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 8))
    X[:, :2] += 6 * rng.integers(2, size=(2000, 2))
    exact, rough = nd.slpp(X), nd.slpp(X, landmarks=400)
    assert (exact.landmarks, rough.landmarks) == (2000, 400)
    assert 0 < subspace_angles(exact.components.T, rough.components.T).max() < 0.1
    assert np.linalg.norm(rough.embedding) == pytest.approx(
        np.linalg.norm(exact.embedding), rel=0.1
    )
