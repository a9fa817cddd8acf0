import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_wine

import nx_ddpg as nd
from benchmarks.data import three_moons
from tests import awkward, oracles

WINE, KINDS = load_wine(return_X_y=True)
rng = np.random.default_rng


def purity(G, y):
    return np.mean([y[u] == y[v] for u, v in G.edges])


def test_the_graph_is_the_exact_ddpg_of_the_mapped_points():
    G, linear = nd.ddpg_graph(WINE, metric="learned"), nd.learn_metric(WINE)
    mapped = (WINE - linear.mean) @ linear.components.T
    np.testing.assert_allclose(linear.transform(WINE), mapped)
    assert G.graph["metric"] == "learned"
    assert oracles.residual(G, oracles.dissimilarities(mapped, "sqeuclidean")) <= 1e-3
    assert purity(G, KINDS) > 0.9 > 0.75 > purity(nd.ddpg_graph(WINE), KINDS)


def test_a_direction_in_which_neighbours_differ_is_shrunk():
    """As lighting does to faces, one direction varies more than those that tell the classes."""
    y = np.arange(120) // 6
    X = rng(0).normal(size=(20, 30))[y] + 0.6 * rng(1).normal(size=(120, 30))
    X += 2.5 * rng(2).normal(size=(120, 2)) @ rng(3).choice([-1, 1], (2, 30)) / 2
    learned, plain = (nd.ddpg_graph(X, metric=m) for m in ("learned", "sqeuclidean"))
    assert purity(learned, y) > purity(plain, y) + 0.1


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_units_origins_and_order_change_nothing(seed):
    order, units = rng(seed).permutation(178), 10.0 ** rng(seed).integers(-6, 6, 13)
    moved = pd.DataFrame((WINE + 5) * units).iloc[order]
    W, expected = (
        nx.to_numpy_array(nd.ddpg_graph(X, metric="learned"), range(178)) for X in (moved, WINE)
    )
    np.testing.assert_allclose(W, expected, atol=0.02)


def test_one_wild_cell_does_not_erase_its_column():
    X = WINE.copy()
    X[0, [0, 6, 9, 12]] *= 1000
    assert purity(nd.ddpg_graph(X, metric="learned"), KINDS) > 0.88


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_awkward_data_gets_a_graph(seed):
    G = nd.ddpg_graph(awkward.features(seed), metric="learned")
    assert all(0 < weight <= 1 for *_, weight in G.edges(data="weight"))


@pytest.mark.parametrize("X", [[[1.0]], [[1.0], [2.0]], np.ones((5, 3)), sparse.eye_array(150)])
def test_degenerate_points(X):
    assert np.isfinite(nd.learn_metric(X).embedding).all(axis=None)
    assert len(nd.ddpg_graph(X, metric="learned")) == np.shape(X)[0]


def test_a_sample_serves_for_many_points(monkeypatch):
    monkeypatch.setattr("nx_ddpg._solver.learned_metric.SAMPLE", 90)
    assert purity(nd.ddpg_graph(WINE, metric="learned"), KINDS) > 0.88


def test_the_seeds_choose_the_graph_that_suits():
    found = nd.classify_nodes(None, WINE, dict(list(enumerate(KINDS))[::10]))
    assert (found.labels == KINDS).mean() > 0.92
    assert found.evidence["weight"]["plain graph"] < 0.15
    X, y = three_moons(600)  # Scaling blows up the 98 columns of noise.
    found = nd.classify_nodes(None, X, dict(list(enumerate(y))[::10]))
    assert (found.labels == y).mean() > 0.9
    assert found.evidence["weight"].idxmax() == "plain graph"


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csr_matrix, sparse.csr_array.toarray])
def test_a_matrix_serves_as_a_graph(form):
    W, G, seeds = form(nd.ddpg_matrix(WINE)[0]), nd.ddpg_graph(WINE), {0: "a", 100: "b", 170: "c"}
    pd.testing.assert_frame_equal(*(nd.propagate_labels(H, seeds).scores for H in (W, G)))
    pd.testing.assert_frame_equal(*(nd.audit_labels(H, KINDS).sort_index() for H in (W, G)))
    with pytest.raises(ValueError, match="square"):
        nd.propagate_labels(WINE, seeds)
