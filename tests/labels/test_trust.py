import pickle
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

import nx_ddpg as nd
from nx_ddpg.labels import _selection as selection
from nx_ddpg.labels import result

X, Y = load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def digits():
    return nd.knn_graph(X, 10)


def at(rows, y=Y):
    return {int(row): y[row] for row in rows}


def truth(found, seeds, y=Y):
    return (found.labels == y).drop(list(seeds)).mean()


def cliques(*sizes):
    G = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    return G, np.repeat(np.arange(len(sizes)), sizes)


def test_the_interval_holds_the_truth_on_overlapping_classes():
    y, errors, covered = np.arange(500) % 3, [], 0
    for rng in map(np.random.default_rng, range(20)):
        G = nd.knn_graph(rng.normal(size=(500, 3)) + 1.5 * np.eye(3)[y], 8)
        seeds = at(range(120), y)
        found = nd.propagate_labels(G, seeds)
        low, high = found.accuracy_interval
        assert low < found.accuracy < high < low + 0.3
        errors.append(found.accuracy - truth(found, seeds, y))
        covered += low <= truth(found, seeds, y) <= high
    assert covered >= 17
    assert abs(np.mean(errors)) < 0.03


def test_unreached_nodes_count_as_wrong():
    G, y = cliques(40, 40, 60)
    found = nd.propagate_labels(G, at([*range(10), *range(40, 50)], y))
    assert 0.44 < found.accuracy <= found.accuracy_interval[1] <= 0.5


def test_the_interval_is_clopper_and_pearsons():
    expected = stats.binomtest(17, 20).proportion_ci(0.95)
    tested = np.array([20 * result.DESIGN_EFFECT])
    assert result._interval(0.85, np.array([1e12]), tested) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("rows", [range(9), range(0, 120, 10), range(120)])
def test_no_estimate_from_few_seeds_or_one_a_class_or_without_other_nodes(rows):
    G, y = cliques(*[10] * 12)
    nx.add_path(G, range(0, 120, 10))
    found = nd.propagate_labels(G, at(rows, y))
    assert (found.accuracy, found.accuracy_interval) == (None, None)


@pytest.mark.parametrize("method", ["auto", "lgc"])
def test_the_estimate_survives_pickling_and_changes_to_the_graph(digits, method):
    G, seeds = digits.copy(), at(range(100))
    found = nd.propagate_labels(G, seeds, method=method)
    copy = pickle.loads(pickle.dumps(found))
    G.clear()
    assert copy.accuracy == found.accuracy == pytest.approx(truth(found, seeds), abs=0.06)


@pytest.mark.parametrize(
    "rule", [{"method": "poisson"}, {"method": "lgc"}, {"priors": dict.fromkeys(range(10), 1)}]
)
def test_every_rule_is_estimated_also_when_a_fold_lacks_a_class(digits, rule):
    seeds = at([0, *np.flatnonzero(Y > 0)[::12]])
    found = nd.propagate_labels(digits, seeds, **rule)
    assert found.accuracy == pytest.approx(truth(found, seeds), abs=0.12)


def test_classify_nodes_estimates_its_accuracy():
    G, y = nx.gnm_random_graph(600, 1500, seed=0), np.arange(600) % 2
    seeds = at(range(200), y)
    found = nd.classify_nodes(G, np.random.default_rng(0).normal(0.7 * y, size=(4, 600)).T, seeds)
    low, high = pickle.loads(pickle.dumps(found)).accuracy_interval
    assert 0.55 < low < truth(found, seeds, y) < high < 0.9


def test_the_audit_finds_flipped_labels(digits):
    rng = np.random.default_rng(0)
    flipped = rng.random(len(Y)) < 0.1
    labels = (Y + flipped * rng.integers(1, 10, len(Y))) % 10
    audit = nd.audit_labels(digits, labels)
    assert list(audit) == ["label", "suggested", "suspicion"]
    assert audit["suspicion"].is_monotonic_decreasing
    assert (audit["label"] == labels[audit.index]).all()
    assert (audit["suggested"] == Y[audit.index]).mean() > 0.96
    assert roc_auc_score(flipped[audit.index], audit["suspicion"]) > 0.99


def test_the_audit_matches_a_dense_solve_without_each_label():
    G = nx.karate_club_graph()
    labels = {0: 0, 1: 0, 5: 1, 8: 0, 30: 1, 32: 1, 33: 1}
    W = nx.to_numpy_array(G)
    kernel = np.linalg.inv(np.eye(34) - 0.9 * W / np.sqrt(np.outer(W.sum(0), W.sum(0))))
    held_out = (kernel - np.diag(kernel.diagonal()))[np.ix_(list(labels), list(labels))]
    scores = normalize(held_out @ np.eye(2)[list(labels.values())], "l1")
    expected = (
        1 - normalize(scores / scores.mean(axis=0) ** 0.5, "l1")[range(7), [*labels.values()]]
    )
    np.testing.assert_allclose(nd.audit_labels(G, labels)["suspicion"][list(labels)], expected)


UNEQUAL = nx.stochastic_block_model([900, 60], [[0.01, 0.002], [0.002, 0.1]], seed=0)


def test_the_audit_spares_a_small_class_and_finds_mistakes_in_both():
    y = np.repeat([0, 1], [900, 60])
    assert nd.audit_labels(UNEQUAL, y).query("label == 1").eval("suggested != label").mean() < 0.05
    wrong = [*range(0, 900, 100), 905, 925, 945]
    y[wrong] = 1 - y[wrong]
    disputed = set(nd.audit_labels(UNEQUAL, y).query("suggested != label").index)
    assert len(disputed & set(wrong)) >= 8  # The graph differs between NetworkX's versions.
    assert len(disputed - set(wrong)) <= 20


def test_the_audit_disputes_little_where_the_graph_says_nothing():
    audit = nd.audit_labels(nx.gnm_random_graph(900, 4000, seed=0), np.arange(900) % 3)
    assert audit.dropna().eval("suggested != label").mean() < 0.05


def test_the_audit_asks_whether_minus_one_is_a_class():
    G, y = cliques(10, 10, 10)
    with pytest.raises(ValueError, match="-1 may be a class"):
        nd.audit_labels(G, y - 1)
    assert len(nd.audit_labels(G, y - 1, unlabeled=[])) == 30
    assert nd.audit_labels(G, np.where(np.arange(30) % 3, -1, y)).attrs == {"unlabeled": (-1,)}


def test_nothing_contradicts_a_label_that_no_other_reaches():
    G = nx.Graph([((0, 1), "b"), ("c", "d")])
    audit = nd.audit_labels(G, {(0, 1): "x", "c": "x", "d": "y"})
    assert audit.index.tolist() == ["c", "d", (0, 1)]
    assert audit.to_numpy().tolist() == [["x", "x", 1], ["y", "x", 1], ["x", None, 0]]
    assert nd.audit_labels(G, {"b": "x"})["suspicion"].tolist() == [0]


def test_suggested_seeds_beat_random_ones(digits):
    rows = nd.suggest_seeds(digits, None, 15)
    drawn = (np.random.default_rng(i).choice(len(Y), 15, False) for i in range(5))
    ours, *random = (truth(nd.propagate_labels(digits, at(r)), at(r)) for r in (rows, *drawn))
    assert ours > max(np.mean(random) + 0.05, 0.85)


@pytest.mark.parametrize("empty", [None, {}, [], pd.Series([], dtype=object), [-1] * 65])
def test_a_first_batch_takes_the_components_by_size(empty):
    G, y = cliques(5, 30, 10, 20)
    assert y[nd.suggest_seeds(G, empty, 4)].tolist() == [1, 3, 2, 0]


def test_a_batch_reaches_small_components_beside_a_large_labelled_one(digits):
    G = nx.disjoint_union_all([digits, nx.path_graph(12), nx.star_graph(11)])
    beyond = [node - len(Y) for node in nd.suggest_seeds(G, at(range(50)), 10) if node >= len(Y)]
    assert {node // 12 for node in beyond} == {0, 1}


def test_picks_show_the_classes_sizes_only_if_the_graph_fails_to_predict_seeds():
    """A large clique needs few labels to be known, but gets most of a random sample."""
    G, y = cliques(300, *[10] * 10)
    rows = [*range(20), *(row for row in range(300, 350) if row % 10 < 4)]
    shuffled = np.random.default_rng(0).permutation(np.arange(len(G)) % 2)
    for labels, least, most in (y > 0, 0, 0), (shuffled, 0.4, 1):
        picks = nd.suggest_seeds(G, at(rows, labels), 5)
        assert least <= np.mean(y[picks] == 0) <= most


def test_facility_location_matches_the_plain_greedy_rule():
    rng = np.random.default_rng(0)
    Z, weights, covered = rng.random((40, 40)), rng.random(40), rng.random(40)
    similarity, expected, best = Z + Z.T, [], covered
    for _ in range(6):
        expected.append((np.maximum(similarity, best) @ weights).argmax())
        best = np.maximum(best, similarity[expected[-1]])
    assert selection._facility_location(similarity, weights, covered, 6) == expected


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 30), st.integers(0, 60), st.integers(0, 29), st.booleans())
def test_suggestions_are_distinct_unlabelled_nodes(size, edges, labelled, directed):
    G = nx.relabel_nodes(nx.gnm_random_graph(size, edges, seed=0, directed=directed), str)
    G.add_edge("0", "0")
    labels = {str(node): node % 3 for node in range(labelled % size)}
    with patch.multiple(selection, SAMPLE=8, PICKS=3):
        nodes = nd.suggest_seeds(G, labels, size - len(labels))
    assert sorted([*nodes, *labels]) == sorted(G)


def test_unusable_requests_are_refused():
    G = nx.path_graph(3)
    with pytest.raises(ValueError, match="only 2 of the 3 nodes lack a label"):
        nd.suggest_seeds(G, {0: "a"}, 3)
    with pytest.raises(ValueError, match="n must be a positive integer"):
        nd.suggest_seeds(G, {}, 0)
    with pytest.raises(ValueError, match="no node has a label"):
        nd.audit_labels(G, {})
    with pytest.raises(nx.NetworkXPointlessConcept):
        nd.suggest_seeds(nx.Graph(), {}, 1)
