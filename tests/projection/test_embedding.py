import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nx_ddpg as nd
from nx_ddpg.projection import _spectrum as spectrum
from tests.graphs.test_sample_dependent import seeds


def kernel_pca(G, count, lam=1):
    n = len(G)
    K = np.linalg.inv(np.eye(n) + nx.laplacian_matrix(G).toarray() / lam)
    K -= K.mean(axis=0)
    values, vectors = np.linalg.eigh(K - K.mean(axis=1, keepdims=True))
    return (vectors * np.sqrt(np.abs(values)))[:, : -count - 1 : -1]


def assert_same_up_to_rotation(found, expected, share=1e-3):
    found = found.to_numpy()
    gram = expected @ expected.T
    np.testing.assert_allclose(found @ found.T, gram, atol=share * gram.max())


def points_graph(n, dimensions, **options):
    X = np.random.default_rng(n).normal(size=(n, dimensions))
    return nd.knn_graph(X, 8, **{"weighting": "heat", **options})


@pytest.mark.parametrize(
    "build",
    [
        lambda: points_graph(100, 3),
        lambda: points_graph(900, 2),
        lambda: points_graph(900, 20),
        lambda: points_graph(900, 2, weighting="inverse"),
        lambda: nx.barabasi_albert_graph(900, 2, seed=0),
        lambda: nx.disjoint_union(points_graph(800, 2), nx.empty_graph(1)),
        lambda: nx.disjoint_union_all([nx.path_graph(n) for n in (300, 500, 7)]),
        lambda: nx.disjoint_union_all([nx.path_graph(n) for n in (3, 5, 7, 1)]),
    ],
)
def test_equals_kernel_pca_of_the_covariance(build):
    G = build()
    G.graph["lam"] = 0.1  # The user's own, and no λ*.
    Y = nd.mpme_embedding(G, 3)
    assert_same_up_to_rotation(Y, kernel_pca(G, 3))
    assert (Y.max() >= -0.999 * Y.min()).all()


def test_only_learned_weights_are_divided_by_lam():
    G = nd.ddpg_graph(np.random.default_rng(0).normal(size=(50, 2)), lam=0.1, keep_connected=True)
    assert_same_up_to_rotation(nd.mpme_embedding(G.copy()), kernel_pca(G, 2, 0.1))
    binary = nx.from_numpy_array(nx.to_numpy_array(G, weight=None))
    assert_same_up_to_rotation(nd.mpme_embedding(G, weight=None), kernel_pca(binary, 2))


def test_a_long_path_unrolls_to_cosines():
    n = 5000
    waves = np.cos(np.pi * np.outer(np.arange(n) + 0.5, [1, 2]) / n) * np.sqrt(2 / n)
    np.testing.assert_allclose(nd.mpme_embedding(nx.path_graph(n)).abs(), abs(waves), atol=1e-5)


@pytest.mark.parametrize(("G", "gamma"), [(nx.star_graph(700), 1), (nx.complete_graph(620), 620)])
def test_repeated_eigenvalues(G, gamma):
    Y = nd.mpme_embedding(G).to_numpy()
    np.testing.assert_allclose(Y.T @ Y, np.eye(2) / (1 + gamma), atol=1e-9)
    np.testing.assert_allclose(nx.laplacian_matrix(G) @ Y, gamma * Y, atol=1e-5)


@given(seeds)
def test_node_order_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    G = nx.relabel_nodes(points_graph(30, 3), lambda node: ("n", node))
    shuffled = nx.Graph()
    shuffled.add_nodes_from(("n", node) for node in rng.permutation(30).tolist())
    shuffled.add_edges_from(G.edges(data=True))
    Y = nd.mpme_embedding(shuffled)
    assert list(Y.index) == list(shuffled)
    np.testing.assert_allclose(Y.sort_index(), nd.mpme_embedding(G), atol=1e-9)


def test_direction_and_self_loops():
    D = nx.DiGraph([(0, 1), (1, 0), (1, 2), (2, 3), (3, 3)])
    G = nx.Graph([(0, 1, {"weight": 2}), (1, 2), (2, 3)])
    assert_same_up_to_rotation(nd.mpme_embedding(D), kernel_pca(G, 2), 1e-9)


def test_tiny_graphs_still_give_a_layout():
    assert nd.mpme_embedding(nx.empty_graph(1)).to_numpy().tolist() == [[0, 0]]
    side = 6**-0.5
    np.testing.assert_allclose(nd.mpme_embedding(nx.path_graph(2)), [[side, 0], [-side, 0]])
    assert_same_up_to_rotation(
        nd.mpme_embedding(nx.empty_graph(3)), kernel_pca(nx.empty_graph(3), 2)
    )
    with pytest.raises(nx.NetworkXPointlessConcept):
        nd.mpme_embedding(nx.Graph())


def test_running_out_of_steps_is_an_error(monkeypatch):
    monkeypatch.setattr(spectrum, "STEPS", 1)
    monkeypatch.setattr(spectrum, "ROUNDS", 1)
    with pytest.raises(nx.ExceededMaxIterations):
        nd.mpme_embedding(nx.path_graph(2000))


@pytest.mark.parametrize("weight", [1e-4, 1e-6, 1e-8, 1e-9, 2e-10, 1e-12, 1e-300])
@pytest.mark.parametrize("size", [1, 100])
def test_a_barely_attached_piece(weight, size):
    G = nx.disjoint_union(points_graph(700, 3), nx.path_graph(size))
    G.add_edge(0, 700, weight=weight)
    assert_same_up_to_rotation(nd.mpme_embedding(G, 3), kernel_pca(G, 3))
