from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import nx_ddpg as nd
from nx_ddpg._solver.cholesky.counts import eliminate
from nx_ddpg._solver.engines import choice
from nx_ddpg._solver.engines.components import ComponentsEngine, balanced_cuts
from nx_ddpg._solver.engines.dense import DenseEngine
from nx_ddpg._solver.engines.peeling import PeelingEngine, peel
from nx_ddpg._solver.engines.sparse import SparseEngine
from nx_ddpg._utils.arrays import Pairs
from nx_ddpg._utils.parallel import workers


def pairs_of(G):
    return Pairs.unordered(*np.array(G.edges, int).reshape(-1, 2).T, len(G))


def precision(pairs, weights, n):
    W = pairs.matrix(weights, n).toarray()
    return np.eye(n) + np.diag(W.sum(axis=1)) - W


def components_engine(pairs, n):
    tree = eliminate(pairs, n)
    with patch("nx_ddpg._solver.engines.components.BRANCH_FLOPS", 1):
        return ComponentsEngine(pairs, tree, balanced_cuts(tree))


def sparse_engine(pairs, n):
    return SparseEngine(pairs, eliminate(pairs, n))


def peeling_engine(pairs, n):
    with patch("nx_ddpg._solver.engines.peeling.CORE_PER_DEGREE", 5):
        return PeelingEngine(pairs, n, peel(pairs, n))


graphs = st.one_of(
    st.builds(nx.gnm_random_graph, st.integers(2, 150), st.integers(1, 400), st.integers(0, 99)),
    st.builds(nx.barabasi_albert_graph, st.integers(5, 300), st.integers(1, 4), st.integers(0, 99)),
    st.builds(nx.random_geometric_graph, st.just(400), st.just(0.06), seed=st.integers(0, 99)),
    st.builds(nx.star_graph, st.integers(1, 200)),
)


@pytest.mark.parametrize("build", [DenseEngine, sparse_engine, components_engine, peeling_engine])
@given(G=graphs)
def test_engines_equal_a_dense_inverse(build, G):
    pairs, n, rng = pairs_of(G), len(G), np.random.default_rng(0)
    weights = 10 ** rng.uniform(-3, 3, pairs.size) * (rng.random(pairs.size) < 0.8)
    K = np.linalg.inv(precision(pairs, weights, n))
    engine, (i, j) = build(pairs, n), pairs
    engine.resistances(np.ones(pairs.size))  # Nothing may be left over from an earlier call.
    np.testing.assert_allclose(engine.resistances(weights), K[i, i] + K[j, j] - 2 * K[i, j], 1e-7)
    assert engine.log_det == pytest.approx(-np.linalg.slogdet(K)[1], abs=1e-7)

    if hasattr(engine, "inverse"):
        inverse, assembled = engine.inverse(weights), np.full((n, n), np.nan)
        np.fill_diagonal(assembled, inverse.diagonal)
        for part in inverse.blocks:
            row, column = np.tril_indices(n - part.start, -1, part.stop - part.start)
            for some in np.array_split(np.arange(len(row)), 3):  # Each leaves out some supernodes.
                at = part.start + row[some], part.start + column[some]
                assembled[inverse.order[at[0]], inverse.order[at[1]]] = inverse.entries(part, *at)
        np.testing.assert_allclose(np.fmin(assembled, assembled.T), K, atol=1e-9)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_branches_of_the_factor_do_not_disturb_each_other(n_jobs, monkeypatch):
    monkeypatch.setattr("nx_ddpg._solver.cholesky.schedule.FLOPS_PER_CALL", 1e7)
    pairs = pairs_of(nx.random_geometric_graph(3072, 0.17, dim=3, seed=0))
    weights = np.random.default_rng(0).random(pairs.size)
    engine = sparse_engine(pairs, 3072)
    assert engine._layout.depth.max() > 0
    with workers(n_jobs):
        R = engine.resistances(weights)
    np.testing.assert_allclose(R, DenseEngine(pairs, 3072).resistances(weights))


@given(G=graphs)
def test_column_counts_equal_the_fill_of_an_elimination(G):
    tree = eliminate(pairs_of(G), len(G))
    filled = nx.to_numpy_array(G, tree.order) > 0
    for k in range(len(G)):
        later = k + 1 + np.flatnonzero(filled[k, k + 1 :])
        filled[np.ix_(later, later)] = True
        assert (tree.below[k], tree.parent[k]) == (len(later), later[0] if len(later) else -1)


def test_the_same_graph_without_pymetis(monkeypatch):
    X = np.random.default_rng(0).normal(size=(1500, 3))
    expected, _ = nd.ddpg_matrix(X, n_neighbors=8, tol=1e-8)
    monkeypatch.setattr("nx_ddpg._solver.cholesky.ordering.pymetis", None)
    W, report = nd.ddpg_matrix(X, n_neighbors=8, tol=1e-8)
    assert report["engine"] == "sparse"
    assert abs(W - expected).max() < 1e-5
    grid = pairs_of(nx.convert_node_labels_to_integers(nx.grid_2d_graph(60, 60)))
    assert eliminate(grid, 3600).below.sum() < 3600 * 60 / 3  # A third of the banded factor.


def gaussian(n, d=20, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def word_counts(n):
    rng = np.random.default_rng(0)
    return sparse.csr_array(
        rng.poisson(40 * rng.dirichlet(np.full(500, 0.05), 8)[np.arange(n) % 8])
    )


@pytest.mark.parametrize(
    ("X", "metric"),
    [
        (gaussian(900), "sqeuclidean"),
        (np.vstack([gaussian(800), gaussian(100)]), "sqeuclidean"),
        (word_counts(900), "cosine"),
    ],
)
def test_sampled_weights_are_close_and_the_estimate_is_honest(X, metric):
    exact, _ = nd.ddpg_matrix(X, metric=metric, n_neighbors=10, solver="exact")
    W, report = nd.ddpg_matrix(X, metric=metric, n_neighbors=10, solver="sampled")
    error = abs(W - exact).sum() / exact.sum()
    assert report["engine"] == "sampled"
    assert error < 0.05
    assert error / 1.25 < report["sampling_error"] < 3 * error


def test_sampling_is_repeatable_for_any_number_of_workers():
    def solve(**keywords):
        return nd.ddpg_matrix(gaussian(700), n_neighbors=10, solver="sampled", **keywords)[0]

    assert (solve() != solve(n_jobs=1)).nnz == 0
    assert (solve() != solve(seed=1)).nnz > 0


def test_only_the_components_that_fill_in_are_sampled(monkeypatch):
    monkeypatch.setattr(choice, "AFFORDABLE_FLOPS", 1e6)
    monkeypatch.setattr(choice, "FLOPS_PER_PAIR", 2e3)
    X = np.vstack([gaussian(900), np.pad(gaussian(700, 2), [(0, 0), (0, 18)]) + 50])
    exact, _ = nd.ddpg_matrix(X, n_neighbors=10, solver="exact", tol=1e-8)
    W, report = nd.ddpg_matrix(X, n_neighbors=10, tol=1e-8)
    gaps = abs(W - exact).sum(axis=1)
    assert report["engine"] == "sparse+sampled"
    assert gaps[900:].max() < 1e-5 < gaps[:900].max()


@pytest.mark.parametrize("metis", [True, False])
def test_a_factorisation_that_cannot_fit_is_never_started(metis, monkeypatch):
    if not metis:
        monkeypatch.setattr("nx_ddpg._solver.cholesky.ordering.pymetis", None)
    n, rng = 300_000, np.random.default_rng(0)
    pairs = Pairs.unordered(*rng.integers(0, n, (2, 12 * n)), n)
    sampled, plan = choice.split_by_solver(pairs, n, "auto")
    assert sampled.mean() > 0.99
    assert plan.flops < 1e6
    with pytest.raises(MemoryError, match="solver='auto'"):
        nd.ddpg_matrix(pairs.matrix(np.ones(pairs.size), n), metric="precomputed", solver="exact")
