"""Round-off, near-duplicates, outliers and size set nothing, and a certificate is never false."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs

import nx_ddpg as nd
from nx_ddpg._solver.cholesky.counts import eliminate
from nx_ddpg._solver.engines.dense import DenseEngine
from nx_ddpg._solver.engines.sparse import SparseEngine
from nx_ddpg._utils.arrays import Pairs
from tests import awkward, oracles

DIGITS = load_digits().data
rng = np.random.default_rng
seeds = st.integers(0, 10**6)


def change(G, H, n=None):
    """Return the share of G's weight that differs in H, among the first n nodes."""
    A, B = (nx.to_scipy_sparse_array(graph)[:n, :n] for graph in (G, H))
    return abs(A - B).sum() / max(A.sum(), 1)


@pytest.mark.parametrize("call", awkward.CALLS)
@settings(max_examples=60)
@given(seed=seeds)
def test_default_calls_pass_the_dense_check(call, seed):
    assert awkward.checked_residual(call, seed) <= 1e-3


@pytest.mark.parametrize("seed", [1178, 1568, 6958])
def test_a_costly_forest_does_not_stall_the_line_search(seed):
    assert awkward.checked_residual("refine", seed) <= 1e-3


def test_tied_small_weights_are_not_removed_and_restored_forever():
    assert awkward.checked_residual("cosine", 691) <= 1e-3


@pytest.mark.parametrize("kind", awkward.KINDS)
@given(seed=seeds, copies=st.sampled_from([1, 2, 4]))
def test_noise_of_a_billionth_changes_next_to_nothing(kind, seed, copies):
    X = awkward.distinct_points(kind, 40, rng(seed)).repeat(copies, axis=0)
    blurred = X + 1e-9 * rng(seed).normal(size=X.shape)
    assert change(nd.ddpg_graph(X), nd.ddpg_graph(blurred)) < 0.02
    G = awkward.network(len(X), seed)
    blurred *= X.any(axis=0)  # A column of nothing but noise is a measurement in a small unit.
    assert change(nd.refine_graph(G, X), nd.refine_graph(G, blurred)) < 0.05


@pytest.mark.parametrize("noise", 10.0 ** np.arange(-15, -2, 2))
@pytest.mark.parametrize(("copies", "components"), [(4, 8), (20, 20)])
def test_near_duplicates_give_the_graph_of_exact_copies(copies, components, noise):
    X = DIGITS[: 400 // copies].repeat(copies, axis=0)
    G = nd.ddpg_graph(X + noise * rng(0).normal(size=X.shape))
    assert change(nd.ddpg_graph(X), G) < 0.01
    assert nx.number_connected_components(G) == components


@pytest.mark.parametrize("weighting", ["heat", "inverse"])
def test_near_duplicates_set_no_width_or_unit(weighting):
    X = DIGITS[:50].repeat(4, axis=0)
    blurred = X + 1e-4 * rng(0).normal(size=X.shape)
    assert change(*(nd.knn_graph(data, 7, weighting=weighting) for data in (X, blurred))) < 0.01


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_rescaled_float32_copies_are_duplicates_under_cosine(container):
    X = DIGITS[:100].repeat(4, axis=0)
    rescaled = (X * rng(0).uniform(0.1, 10, (400, 1))).astype(np.float32)
    G, H = (nd.ddpg_graph(container(data), metric="cosine") for data in (X, rescaled))
    assert change(G, H) < 0.01


@pytest.mark.parametrize("seed", [8, 10])
def test_links_that_agree_by_chance_smooth_nothing(seed):
    G, ages = nx.barabasi_albert_graph(700, 2, seed=seed), rng(seed).integers(18, 60, (700, 1))
    R = nd.rewire_graph(G, ages)
    assert R.graph["smoothing"] == 0
    assert change(R, nd.rewire_graph(G, ages, smoothing=0)) == 0


def test_a_small_weight_that_is_not_worth_its_cost_is_removed():
    G, x = nx.path_graph("cabd"), {"a": 0, "b": 0.1, "c": 0.2, "d": 9}
    H = nd.refine_graph(G, x, metric="sqeuclidean", lam=1, keep_connected=False)
    assert list(H.edges) == [("c", "a"), ("a", "b")]


@given(seed=seeds, lam=st.sampled_from([1e-3, 1, 100]))
def test_every_edge_is_worth_its_cost(seed, lam):
    X = rng(seed).normal(size=(60, 4))
    G = nd.ddpg_graph(X, lam=lam)
    K = np.linalg.inv(np.eye(60) + nx.laplacian_matrix(G).toarray() / lam)
    i, j = np.transpose(G.edges)
    costs = 2 * ((X[i] - X[j]) ** 2).sum(axis=1) / G.graph["scale"]
    assert ((K[i, i] + K[j, j] - 2 * K[i, j]) / costs).min() > 0.99


@pytest.mark.parametrize("value", [99_999, 1e12])
def test_an_outlier_sets_no_automatic_value(value):
    X = DIGITS[:500].copy()
    X[-1, 7] = value
    clean = X[:-1]
    assert change(nd.ddpg_graph(clean), nd.ddpg_graph(X), 499) < 0.01
    assert change(*(nd.ddpg_graph(data, metric="gaussian") for data in (clean, X)), 499) < 0.1
    widths = [nd.knn_graph(data, weighting="heat").graph["width"] for data in (clean, X)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)
    arcs = [nd.sample_dependent_graph(data).number_of_edges() for data in (clean, X)]
    assert arcs[1] == pytest.approx(arcs[0], rel=0.1)


def test_an_outlier_in_a_sparse_matrix_does_not_set_the_scale():
    D = sparse.diags_array([1.0] * 40 + [1e9], offsets=1).tocsr()
    assert nd.ddpg_graph(D + D.T, metric="precomputed").graph["scale"] == 2


def test_an_outlier_does_not_hide_a_column_from_smoothing():
    G = nx.ring_of_cliques(4, 30)
    X = rng(0).normal(size=(120, 3)) + (np.arange(120) // 30)[:, None] * [1, 0, 0]
    clean = nd.smooth_features(G, X).attrs["smoothing"]
    X[5, 0] = 99_999
    assert nd.smooth_features(G, X).attrs["smoothing"] == pytest.approx(clean, abs=0.15)


@pytest.mark.parametrize("k", [None, 5])
def test_a_problem_that_float64_cannot_solve_is_an_error(k):
    X = DIGITS[:50].repeat(4, axis=0) + 1e-7 * rng(0).normal(size=(200, 64))
    with pytest.raises(ValueError, match="float64 cannot solve"):
        nd.ddpg_graph(X, lam=1e-15, n_neighbors=k)


@pytest.mark.parametrize("lam", [1e-9, 1e-11, 1e-12])
def test_the_residual_bounds_the_one_in_exact_arithmetic(lam):
    X = rng(0).normal(size=(4, 2)).repeat(3, axis=0) + 1e-6 * rng(1).normal(size=(12, 2))
    G = nd.ddpg_graph(X, lam=lam)
    W = np.vectorize(Fraction, [object])(nx.to_numpy_array(G) / lam)
    rows = np.hstack([np.diag(1 + W.sum(axis=1)) - W, np.eye(12, dtype=int)])
    for k in range(12):  # Gauss-Jordan elimination.
        pivot = rows[k] / rows[k, k]
        rows = rows - np.outer(rows[:, k], pivot)
        rows[k] = pivot
    K, (i, j) = rows[:, 12:], np.triu_indices(12, 1)
    R, w = (K[i, i] + K[j, j] - 2 * K[i, j]).astype(float), W[i, j].astype(float)
    c = 2 * cdist(X, X, "sqeuclidean")[i, j] / G.graph["scale"]
    step = np.clip(w + (R - c) / (np.maximum(R, c) * R), 0, 1 / lam) - w
    assert (np.abs(step) * np.maximum(R, lam)).max() <= G.graph["residual"] <= 1e-3


@pytest.mark.parametrize("dense", [True, False])
def test_a_failed_factorisation_is_an_error(dense):
    pairs = Pairs(np.array([0, 1]), np.array([1, 2]))
    engine = DenseEngine(pairs, 3) if dense else SparseEngine(pairs, eliminate(pairs, 3))
    with pytest.raises(ValueError, match="float64 cannot solve"):
        engine.resistances(np.array([1.0, -2.0]))


def test_probes_that_do_not_converge_are_an_error(monkeypatch):
    monkeypatch.setattr("nx_ddpg._solver.engines.probes.MOST_STEPS", 1)
    with pytest.raises(nx.ExceededMaxIterations, match="probes did not converge"):
        nd.ddpg_graph(rng(0).normal(size=(100, 2)), n_neighbors=5, solver="sampled")


def test_many_nearly_parallel_edges_converge():
    generator = rng(25)
    X = awkward.distinct_points("clusters", generator.integers(10, 80), generator).repeat(4, axis=0)
    assert oracles.residual(nd.ddpg_graph(X), cdist(X, X, "sqeuclidean")) <= 1e-3


@pytest.mark.parametrize("keep_connected", [False, True])
@pytest.mark.parametrize(
    "X",
    [
        make_blobs(2001, n_features=3, centers=3, random_state=1, cluster_std=0.7)[0],
        make_blobs(2001, centers=40, random_state=0, cluster_std=0.1)[0],
        rng(0).normal(size=(2001, 1)),
    ],
)
def test_one_point_more_than_all_pairs_makes_no_jump(X, keep_connected):
    G, H = (nd.ddpg_graph(X[:n], keep_connected=keep_connected) for n in (2000, 2001))
    assert change(G, H, 2000) < 0.02
    assert nx.number_connected_components(H) == nx.number_connected_components(G)
    assert nx.is_connected(H) or not keep_connected


def test_candidates_reach_beyond_many_copies():
    ages = rng(0).integers(18, 60, (2001, 1))
    G, H = nd.ddpg_graph(ages[:700]), nd.ddpg_graph(ages)
    assert nx.is_connected(H)
    assert H.graph["lam"] == pytest.approx(G.graph["lam"], rel=0.2)


@pytest.mark.parametrize(
    "threshold",
    [
        "nx_ddpg._solver.engines.choice.NEVER_COMPILED",
        "nx_ddpg._metrics.vectors.NEVER_COMPILED",
        "nx_ddpg._solver.learner.TABULATED",
        "nx_ddpg._solver.learner.AUTO_ALL_PAIRS",
        "nx_ddpg._metrics.extent.EXACT_MEAN_NODES",
    ],
)
def test_both_sides_of_a_size_threshold_agree(threshold, monkeypatch):
    X = sparse.csr_array(DIGITS[:500])
    below = nd.ddpg_graph(X, metric="gaussian")
    monkeypatch.setattr(threshold, 499)
    assert change(below, nd.ddpg_graph(X, metric="gaussian")) < 0.02
