import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

import nx_ddpg as nd
from nx_ddpg._solver import working_set
from nx_ddpg._solver.learner import Learner
from tests import oracles

DIGITS = load_digits().data[:800]


def short_texts(n):
    rng = np.random.default_rng(0)
    return rng.poisson(0.02 + 0.05 * (np.arange(1500) % 5 == np.arange(n)[:, None] % 5))


@pytest.mark.parametrize(("margin", "incomplete"), [(1.2, False), (0.5, True)])
def test_pairs_outside_the_working_set_are_checked(margin, incomplete, monkeypatch):
    """Too narrow a margin, drawn from the local optimum, leaves out pairs that are needed."""
    sets, solve = [], working_set._optimum_among

    def recorded(problem, members, *rest):
        sets.append(set(zip(*problem.pairs.take(members), strict=True)))
        return solve(problem, members, *rest)

    monkeypatch.setattr(working_set, "_optimum_among", recorded)
    monkeypatch.setattr(working_set, "promising", lambda costs, R: costs < margin * R)
    if incomplete:
        monkeypatch.setattr("nx_ddpg._solver.local_start.WARM_START_FLOPS", 0)
        monkeypatch.setattr(working_set, "ROUGH", 1)
    G = nd.ddpg_graph(DIGITS, n_neighbors=20, lam=0.05)
    phi = oracles.dissimilarities(DIGITS, "sqeuclidean")
    assert oracles.residual(G, phi, oracles.knn_mask(phi, 20)) <= 1e-3
    assert bool(set(G.edges) - sets[0]) == incomplete


@pytest.mark.parametrize("keywords", [{}, {"lam": 5}, {"degree": 12}])
@pytest.mark.parametrize("n", [300, 800])
def test_weakly_joined_points_are_optimal_over_all_pairs(n, keywords):
    X = short_texts(n)
    G = nd.ddpg_graph(sparse.csr_array(X), metric="cosine", **keywords)
    assert oracles.residual(G, oracles.dissimilarities(X, "cosine")) <= 1e-3


@pytest.mark.parametrize("n_neighbors", [None, 20])
def test_a_degree_takes_one_or_two_full_solves(n_neighbors, monkeypatch):
    lams, solve = [], Learner.solve
    monkeypatch.setattr(Learner, "solve", lambda self, lam: lams.append(lam) or solve(self, lam))
    G = nd.ddpg_graph(DIGITS, degree=10, n_neighbors=n_neighbors)
    assert 2 * G.number_of_edges() / len(G) == pytest.approx(10, rel=0.01)
    assert len(lams) <= 2
    phi = oracles.dissimilarities(DIGITS, "sqeuclidean")
    assert oracles.residual(G, phi, n_neighbors and oracles.knn_mask(phi, n_neighbors)) <= 1e-3
