import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

import nx_ddpg as nd
from benchmarks.networks import measurements, planted_links, word_counts
from nx_ddpg._features.smoothing import diffuse
from nx_ddpg.labels._ridge import RIDGE, Training, kernel_ridge, operator_ridge
from tests import awkward

Y = np.arange(900) % 3
rng = np.random.default_rng


def accuracy(found, y=Y, seeds=60):
    return (found.labels == y)[seeds:].mean()


def classified(G, X, seeds=60, **keywords):
    return nd.classify_nodes(G, X, dict(enumerate(Y[:seeds])), **keywords)


def training(seeds, targets, folds=4):
    fold = np.arange(len(seeds)) % folds
    return Training(seeds, targets, fold[:, None] != np.arange(-1, folds))


@pytest.mark.parametrize("explicit", [True, False])
def test_ridge_equals_refitting_without_each_fold(explicit):
    Z = rng(0).normal(size=(50, 30)) / 30**0.5
    fitted, K = training(np.arange(0, 40, 2), rng(1).normal(size=(20, 3))), Z @ Z.T
    gram = K[np.ix_(fitted.seeds, fitted.seeds)]
    if explicit:
        penalty = RIDGE * (gram.diagonal().mean() - gram.mean())
        found = kernel_ridge(K[:, fitted.seeds], fitted.seeds, fitted)
    else:
        penalty, found = RIDGE, operator_ridge(K.__matmul__, 50, fitted)
    for at, used in enumerate(fitted.used.T):
        rows = fitted.seeds[used]
        model = KernelRidge(penalty, kernel="precomputed")
        expected = model.fit(K[np.ix_(rows, rows)], fitted.targets[used]).predict(K[:, rows])
        np.testing.assert_allclose(found[:, at], expected, atol=1e-3 if explicit else 0.03)


def test_a_seed_that_is_like_no_other_has_no_held_out_prediction():
    K, seeds = np.diag(rng(0).uniform(0.1, 1, 40)).astype(np.float32), np.arange(40)
    fitted = training(seeds, rng(1).normal(size=(40, 3)))
    assert not kernel_ridge(K, seeds, fitted)[~fitted.used].any()


def cliques_and_loners(size):
    """Return 30 nodes in a clique for each class, then components of this size, of mixed class."""
    G = nx.empty_graph(900)
    G.add_edges_from((u, v) for u in range(30) for v in range(u % 3, u, 3))
    G.add_edges_from((u, u + 1) for u in range(30, 899) if (u + 1) % size)
    return G


@pytest.mark.parametrize("with_features", [True, False])
def test_the_links_get_no_credit_for_seeds_without_links(with_features):
    X = measurements(Y, 4, rng(0)) if with_features else None
    found = classified(cliques_and_loners(1), X, seeds=120)
    assert found.evidence.accuracy["links"] == 30 / 120


def test_features_get_no_credit_for_words_that_no_other_seed_has():
    G, X = planted_links(Y, 10, 0.9, rng(0)), sparse.eye_array(900, format="csr")
    assert classified(G, X, seeds=300).evidence.accuracy["features"] < 0.4


def test_the_estimate_skips_seeds_that_no_other_would_reach():
    G, seeds = cliques_and_loners(3), [*range(6), *range(30, 330, 3)]
    assert nd.classify_nodes(G, None, {node: Y[node] for node in seeds}).accuracy is None


def test_one_class_is_no_evidence():
    found = nd.classify_nodes(nx.path_graph(40), None, dict.fromkeys(range(20), "a"))
    assert found.evidence.accuracy.isna().all()
    assert found.accuracy == pytest.approx(1)


def test_landmarks_that_span_the_features_lose_nothing():
    Z, targets = rng(0).normal(size=(300, 5)), rng(1).normal(size=(300, 2))
    fit = kernel_ridge(Z @ Z[:100].T, np.arange(100), training(np.arange(300), targets))
    np.testing.assert_allclose(fit[:, 0], Z @ np.linalg.lstsq(Z, targets)[0], atol=0.01)


def test_the_seeds_tell_useless_links_from_useless_features():
    good_links, random_links = (planted_links(Y, 10, share, rng(0)) for share in (0.9, 1 / 3))
    by_features = classified(random_links, measurements(Y, 5, rng(0)))
    by_links = classified(good_links, rng(0).normal(size=(900, 20)))
    assert min(accuracy(by_features), accuracy(by_links)) > 0.9
    assert by_features.evidence.accuracy["links"] < 0.5 < by_features.evidence.accuracy["features"]
    assert by_links.evidence.accuracy["features"] < 0.5 < by_links.evidence.accuracy["links"]
    assert by_links.evidence.weight.sum() == pytest.approx(1)


def test_links_and_features_together_beat_either():
    G, X = planted_links(Y, 6, 0.65, rng(0)), word_counts(Y, 0.3, rng(0))
    alone = accuracy(classified(G, None)), accuracy(classified(nx.empty_graph(900), X))
    assert accuracy(classified(G, X)) > max(alone) + 0.05


@pytest.mark.parametrize("counts", [(1, 1, 1), (100, 2, 2), (250, 250, 250)])
def test_one_seed_a_class_lopsided_seeds_and_many(counts, monkeypatch):
    monkeypatch.setattr("nx_ddpg.labels._blend.MOST_LANDMARKS", 100)
    G, X = planted_links(Y, 10, 0.85, rng(0)), measurements(Y, 4, rng(0))
    seeds = {3 * k + c: c for c, count in enumerate(counts) for k in range(count)}
    found = nd.classify_nodes(G, X, seeds)
    assert (found.labels == Y).drop(list(seeds)).mean() > 0.9
    assert found.evidence.accuracy.isna().all() == (max(counts) == 1)


def test_seeds_beyond_the_landmarks_still_teach_their_rare_words(monkeypatch):
    monkeypatch.setattr("nx_ddpg.labels._blend.MOST_LANDMARKS", 30)
    X = sparse.csr_array((np.ones(900), (np.arange(900), np.arange(900) % 300)))
    assert accuracy(classified(planted_links(Y, 1, 1 / 3, rng(0)), X, 600), seeds=600) > 0.8


def test_classes_that_differ_only_in_degree_are_told_apart():
    G = nx.expected_degree_graph(np.array([4, 16, 50])[Y], seed=0)
    assert accuracy(classified(G, None, 150), seeds=150) > 0.85


def test_many_seeds_do_not_inflate_rare_classes():
    rng = np.random.default_rng(0)
    y = rng.choice(12, 1500, p=[0.244] * 4 + [0.003] * 8)
    G, X = planted_links(y, 6, 0.5, rng), word_counts(y, 0.3, rng)
    found = nd.classify_nodes(G, X, dict(enumerate(y[:750]))).labels.to_numpy()
    assert (found == y)[750:].mean() > 0.92


def test_a_node_of_which_nothing_is_known_gets_no_label():
    G, X = planted_links(Y, 10, 0.9, rng(0)), measurements(Y, 4, rng(0))
    G.add_edges_from([("reference", 0), ("reference", 3), ("lost", "forgotten")])
    found = classified(G, dict(enumerate(X)), missing="infer")
    assert found.labels[["reference", "lost"]].tolist() == [0, None]
    assert found.scores.loc["lost"].sum() == 0
    assert found.report["nodes_without_features"] == 3


def test_labels_and_features_are_matched_by_node():
    G, X = planted_links(Y, 10, 0.8, rng(0)), measurements(Y, 3, rng(0))
    shuffled = nx.empty_graph(rng(0).permutation(900).tolist())
    shuffled.add_edges_from(G.edges)
    moved = classified(shuffled, pd.DataFrame(X)).labels.sort_index()
    assert (moved == classified(G, sparse.csr_array(X)).labels).mean() > 0.99


@given(seed=st.integers(0, 10**6), classes=st.integers(1, 4), seeds=st.integers(1, 8))
def test_awkward_data_gives_scores_that_sum_to_one(seed, classes, seeds):
    X = awkward.features(seed)
    labels = {node: f"class {node % classes}" for node in range(min(seeds, len(X)))}
    found = nd.classify_nodes(awkward.network(len(X), seed), X, labels)
    np.testing.assert_allclose(found.scores.sum(axis=1), 1)
    assert found.labels[list(labels)].to_dict() == labels


@pytest.mark.parametrize("G", [nx.empty_graph(1), nx.empty_graph(3), nx.path_graph(2)])
@pytest.mark.parametrize("constant", [None, 0, 1])
def test_degenerate_networks(G, constant):
    X = None if constant is None else np.full((len(G), 5), constant)
    found = nd.classify_nodes(G, X, {0: "a"})
    assert found.labels[0] == "a"
    assert np.isfinite(found.scores.to_numpy()).all()


def test_cora(data_folder):
    G, X, y = nd.datasets.load_cora(return_X_y=True)
    seeds = pd.Series(y).groupby(y).sample(20, random_state=0)
    assert (nd.classify_nodes(G, X, seeds).labels == y).mean() > 0.8


def test_diffusion_in_strips_of_columns_is_personalised_pagerank(monkeypatch):
    monkeypatch.setattr("nx_ddpg._features.smoothing.BLOCK_ENTRIES", 1)
    G = nx.cycle_graph(150)
    G.add_edges_from([(0, 70), (0, 100)])
    step = nx.to_scipy_sparse_array(nx.stochastic_graph(G.to_directed())).T.tocsr()
    found = diffuse(0.5 * step, np.eye(150), 50, 0.5)
    for node in 0, 70, 149:
        expected = nx.pagerank(G, 0.5, {node: 1}, tol=1e-13)
        np.testing.assert_allclose(found[:, node], list(expected.values()), atol=1e-10)


def test_classes_with_few_seeds_are_not_lost_to_those_with_many(data_folder):
    from benchmarks import data

    G, X, y = data.network("Cora")
    scores = [
        (nd.classify_nodes(G, X, seeds).labels == y).mean() for seeds in data.lopsided_seeds(y, 3)
    ]
    assert np.mean(scores) > 0.725
