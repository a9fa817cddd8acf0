import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

import nx_ddpg as nd
from tests import oracles

DIGITS = load_digits().data[:800]


def short_texts(n):
    rng = np.random.default_rng(0)
    return rng.poisson(0.02 + 0.05 * (np.arange(1500) % 5 == np.arange(n)[:, None] % 5))


@pytest.mark.parametrize("lam", [0.002, 0.05, 2])
def test_listed_neighbours_are_optimal_however_few_are_edges(lam):
    G = nd.ddpg_graph(DIGITS, n_neighbors=20, lam=lam)
    phi = oracles.dissimilarities(DIGITS, "sqeuclidean")
    assert oracles.residual(G, phi, oracles.knn_mask(phi, 20)) <= 1e-3


def test_more_dimensions_get_more_edges():
    rng = np.random.default_rng(0)
    edges = [nd.ddpg_graph(rng.normal(size=(500, d))).size() for d in (3, 12, 40)]
    assert edges[0] < edges[1] < edges[2] < 500 * 15


@pytest.mark.parametrize("keywords", [{}, {"lam": 5}, {"degree": 12}])
@pytest.mark.parametrize("n", [300, 800])
def test_weakly_joined_points_are_optimal_over_all_pairs(n, keywords):
    X = short_texts(n)
    G = nd.ddpg_graph(sparse.csr_array(X), metric="cosine", **keywords)
    assert oracles.residual(G, oracles.dissimilarities(X, "cosine")) <= 1e-3


@pytest.mark.parametrize("n_neighbors", [None, 20])
def test_a_degree_is_met_by_an_optimal_graph(n_neighbors):
    G = nd.ddpg_graph(DIGITS, degree=10, n_neighbors=n_neighbors)
    assert 2 * G.number_of_edges() / len(G) == pytest.approx(10, rel=0.01)
    phi = oracles.dissimilarities(DIGITS, "sqeuclidean")
    assert oracles.residual(G, phi, n_neighbors and oracles.knn_mask(phi, n_neighbors)) <= 1e-3
