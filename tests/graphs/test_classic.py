from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import kneighbors_graph

import nx_ddpg as nd
from tests.graphs.test_sample_dependent import seeds

WEIGHTINGS = ["binary", "heat", "inverse", "llr"]
BUILDERS = [
    partial(nd.knn_graph, n_neighbors=4),
    partial(nd.epsilon_graph, epsilon=2),
    partial(nd.b_matching_graph, b=4),
]
X = np.random.default_rng(0).normal(size=(60, 3))


@pytest.mark.parametrize("mutual", [False, True])
@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine"])
def test_knn_equals_scikit_learn(metric, mutual):
    A = kneighbors_graph(X, 5, metric=metric).toarray()
    G = nd.knn_graph(X, 5, metric=metric, mutual=mutual)
    np.testing.assert_array_equal(nx.to_numpy_array(G), A * A.T if mutual else np.maximum(A, A.T))


def test_ties_break_by_position():
    assert list(nd.knn_graph([-1, 0, 1], 1, mutual=True).edges) == [(0, 1)]


@given(seeds, st.floats(0.01, 5), st.sampled_from(["sqeuclidean", "euclidean", "cosine"]))
def test_epsilon_graph_holds_exactly_the_near_pairs(seed, epsilon, metric):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(100, 3))
    points[:8] = points[0]
    expected = (cdist(points, points, metric) <= epsilon) & ~np.eye(100, dtype=bool)
    for form in (np.array, sparse.csr_array):
        G = nd.epsilon_graph(form(points), epsilon, metric=metric)
        np.testing.assert_array_equal(nx.to_numpy_array(G), expected)


def test_epsilon_graph_of_a_lattice_is_the_grid():
    grid = nx.grid_2d_graph(7, 9)
    G = nd.epsilon_graph(0.1 * np.array(grid), 0.1, metric="euclidean", nodelist=grid)
    assert nx.utils.edges_equal(G.edges, grid.edges)


def test_sparse_precomputed_pairs():
    D = sparse.csr_array(([0, 0, 1, 1, 5, 5], ([0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2])))
    assert list(nd.epsilon_graph(D, 2, metric="precomputed").edges) == [(0, 1), (1, 2)]
    assert list(nd.b_matching_graph(D, 1, metric="precomputed").edges) == [(0, 1), (2, 3)]
    with pytest.raises(nx.NetworkXUnfeasible, match="lower b"):
        nd.b_matching_graph(D, 2, metric="precomputed")
    with pytest.raises(ValueError, match="dense matrix"):
        nd.knn_graph(D, 2, metric="precomputed", weighting="llr")


@pytest.mark.parametrize(("n", "dimensions", "excess"), [(30, 2, 1e-4), (120, 30, 1e-3)])
def test_one_matching_equals_the_blossom_algorithm(n, dimensions, excess):
    points = np.random.default_rng(n).normal(size=(n, dimensions))
    D = cdist(points, points) ** 2
    least = sum(D[pair] for pair in nx.min_weight_matching(nx.from_numpy_array(D)))
    G = nd.b_matching_graph(points, 1)
    assert nx.is_perfect_matching(G, set(G.edges))
    assert G.graph["total"] == pytest.approx(sum(D[pair] for pair in G.edges))
    assert G.graph["lower_bound"] - 1e-9 <= least
    assert G.graph["total"] == pytest.approx(least, rel=excess)


def test_b_matching_with_hubs_equals_the_program_on_all_pairs():
    cp, rng = pytest.importorskip("cvxpy"), np.random.default_rng(1)
    points = rng.normal(size=(130, 40)) * rng.uniform(0.2, 1, size=(130, 1))
    taken = cp.Variable(130 * 129 // 2, boolean=True)
    incidence = nx.incidence_matrix(
        nx.complete_graph(130), edgelist=list(combinations(range(130), 2))
    )
    program = cp.Problem(cp.Minimize(pdist(points) ** 2 @ taken), [incidence @ taken == 5])
    G = nd.b_matching_graph(points, 5)
    assert nx.is_k_regular(G, 5)
    assert G.graph["total"] == pytest.approx(program.solve(solver="HIGHS"), rel=2e-4)


def test_odd_clusters_are_bridged_where_they_are_closest():
    points = np.random.default_rng(2).normal(size=(202, 2))
    points[101:] += 50
    G = nd.b_matching_graph(points, 3)
    assert nx.is_k_regular(G, 3)
    (bridge,) = nx.edge_boundary(G, range(101))
    D = cdist(points, points)
    assert D[bridge] < 1.01 * D[:101, 101:].min()


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
def test_heat_and_inverse_weights(metric):
    build = partial(nd.knn_graph, X, 5, metric=metric)
    D = cdist(X, X)
    d = np.array([D[pair] for pair in build().edges])
    for G, expected in [
        (build(weighting="heat", width=0.7), np.exp(-(d**2) / (2 * 0.7**2))),
        (build(weighting="heat"), np.exp(-(d**2) / (2 * d.mean() ** 2))),
        (build(weighting="inverse"), d.min() / d),
    ]:
        np.testing.assert_allclose([weight for *_, weight in G.edges(data="weight")], expected)


@pytest.mark.parametrize("k", [4, 24])
def test_llr_equals_the_quadratic_program(k):
    cp = pytest.importorskip("cvxpy")
    points = np.random.default_rng(3).normal(size=(30, 40))
    A = nx.to_numpy_array(nd.knn_graph(points, k))
    shares = cp.Variable((30, 30), nonneg=True)
    rules = [cp.sum(shares, axis=1) == 1, shares <= A]
    cp.Problem(cp.Minimize(cp.sum_squares(points - shares @ points)), rules).solve("CLARABEL")
    G = nd.knn_graph(points, k, weighting="llr")
    np.testing.assert_allclose(nx.to_numpy_array(G), (shares.value + shares.value.T) / 2, atol=1e-3)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("build", BUILDERS)
def test_degenerate_inputs_give_sensible_graphs(build, weighting):
    build = partial(build, weighting=weighting)
    assert list(build([[1, 2]])) == [0]
    assert build([0, 1]).number_of_edges() == 1
    for points in (np.ones((3, 2)), [0, 0, 5], [0, 0, 0, 0, 1, 1e6]):
        G = build(points)
        weights = [weight for *_, weight in G.edges(data="weight")]
        assert nx.number_of_selfloops(G) == 0
        assert 0 < min(weights) <= max(weights) <= 1
    twins = build([0, 0, 5])
    assert twins.edges[0, 1]["weight"] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("build", [nd.knn_graph, nd.b_matching_graph])
def test_scale_shift_and_storage_change_nothing(build, weighting):
    expected = nx.to_numpy_array(build(X, 4, weighting=weighting))
    for points in (X * 1e-8, X + 1e5, sparse.csr_array(X)):
        found = nx.to_numpy_array(build(points, 4, weighting=weighting))
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("build", BUILDERS)
def test_a_graph_keeps_its_nodes_and_is_not_changed(build):
    G = nx.path_graph("dcbae")
    nx.set_node_attributes(G, dict(zip("abcde", X.tolist(), strict=False)), "x")
    before = G.copy()
    assert list(build(G, features="x").nodes(data=True)) == list(G.nodes(data=True))
    assert nx.utils.graphs_equal(G, before)


MANY = np.random.default_rng(0).random((300_000, 2))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nd.knn_graph(X, 0), ValueError, "n_neighbors"),
        (lambda: nd.knn_graph(X, weighting="rbf"), ValueError, "'heat'"),
        (lambda: nd.knn_graph(X, width=1), ValueError, "width goes with"),
        (lambda: nd.epsilon_graph(X, -1), ValueError, "epsilon"),
        (lambda: nd.b_matching_graph(X[:7], 3), nx.NetworkXUnfeasible, "even b"),
        (lambda: nd.b_matching_graph(MANY), ValueError, "up to 50,000"),
        (lambda: nd.knn_graph(MANY, 200_000), MemoryError, "lower n_neighbors"),
        (lambda: nd.epsilon_graph(MANY, 1), MemoryError, "lower epsilon"),
    ],
)
def test_bad_requests_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_round_off_does_not_set_the_unit_of_inverse_weights():
    G = nd.knn_graph([0.3, 0.1 + 0.2, 1.3, 3.3], 1, weighting="inverse")
    assert [weight for *_, weight in G.edges(data="weight")] == pytest.approx([1, 1, 0.5])


def test_epsilon_graph_in_the_plane_with_a_crowded_spot():
    points = np.random.default_rng(4).random((1500, 2))
    points[:80] *= 0.02
    expected = np.argwhere(np.triu(cdist(points, points) <= 0.03, 1))
    np.testing.assert_array_equal(
        nd.epsilon_graph(points, 0.03, metric="euclidean").edges, expected
    )
