import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special
from sklearn.metrics import precision_score, recall_score
from sklearn.svm import LinearSVC

import nx_ddpg as nd
from benchmarks import data
from benchmarks.calibration import calibration_error
from benchmarks.networks import word_counts
from benchmarks.screening import found_after, review
from nx_ddpg.labels.seeds import next_nodes

rng = np.random.default_rng
BOTH_CALLS = pytest.mark.parametrize(
    "call",
    [
        lambda X, seeds, **more: nd.classify_nodes(None, X, seeds, **more),
        lambda X, seeds, **more: nd.propagate_labels(nd.ddpg_graph(X), seeds, **more),
    ],
    ids=["classify", "propagate"],
)


def gaussians(share, gap, seed=0, n=1000):
    """Return two classes, and the exact probability of the second."""
    y = (rng(seed).random(n) < share).astype(int)
    X = rng(seed + 100).normal(size=(n, 3)) + gap * y[:, None] / 3**0.5
    return X, y, special.expit(gap * X.sum(axis=1) / 3**0.5 - gap**2 / 2 + special.logit(share))


@BOTH_CALLS
@pytest.mark.parametrize(("share", "gap"), [(0.5, 1.5), (0.15, 2.5)])
def test_probabilities_are_near_those_of_bayes(call, share, gap):
    X, y, exact = gaussians(share, gap)
    found = call(X, dict(enumerate(y[:200])))
    assert np.abs(found.probabilities[1] - exact)[200:].mean() < 0.11
    assert calibration_error(found.confidence[200:], (found.labels == y)[200:]) < 0.08


@BOTH_CALLS
@pytest.mark.parametrize("shares", [(1 / 3, 1 / 3, 1 / 3), (0.7, 0.2, 0.1)])
def test_noise_gives_the_classes_shares(call, shares):
    y = rng(0).choice(3, 900, p=shares)
    found = call(rng(1).normal(size=(900, 10)), dict(enumerate(y[:150])))
    assert np.abs(found.probabilities.to_numpy()[150:] - shares).mean() < 0.06
    assert found.accuracy == pytest.approx(max(shares), abs=0.1)


def test_random_links_and_features_give_no_confidence():
    G, y = nx.gnm_random_graph(900, 2700, seed=0), np.arange(900) % 3
    noises = (rng(seed).normal(size=(900, 20)) for seed in range(4))
    means = [
        nd.classify_nodes(G, X, dict(enumerate(y[:60]))).confidence[60:].mean() for X in noises
    ]
    assert np.mean(means) < 0.45


@BOTH_CALLS
def test_one_seed_a_class_is_modest(call):
    X, y, _ = gaussians(0.5, 2, n=300)
    seeds = {int(y.argmin()): 0, int(y.argmax()): 1}
    assert call(X, seeds).confidence.drop(list(seeds)).max() < 0.9


@BOTH_CALLS
@pytest.mark.parametrize("counts", [(20, 20), (17, 3), (135, 15)])
def test_a_rare_class_neither_floods_nor_vanishes(call, counts):
    sizes, errors = [], []
    for seed in range(3):
        X, y, _ = gaussians(0.1, 3, seed, 800)
        rows = np.concatenate([np.flatnonzero(y == c)[:count] for c, count in enumerate(counts)])
        found = call(X, data.seeds_at(rows, y))
        sizes.append(found.per_class["count"][1] / y.sum())
        errors.append(found.accuracy - (found.labels == y).drop(rows).mean())
    assert 1 / 3 < np.mean(sizes) < 1.7
    assert abs(np.mean(errors)) < 0.08


def test_a_rare_class_that_is_nowhere_the_likeliest_keeps_its_best_nodes():
    X, y, _ = gaussians(0.04, 1.4, n=2000)
    found = nd.classify_nodes(None, X, dict(enumerate(y[:600]))).labels[600:]
    assert 8 <= found.sum() <= y[600:].sum()
    assert precision_score(y[600:], found) > 0.15


@BOTH_CALLS
def test_the_figures_by_class_are_near_the_true_ones(call):
    X, y, _ = gaussians(0.25, 2.5)
    found = call(X, dict(enumerate(y[:250])))
    table, labels = found.per_class, found.labels[250:].astype(int)
    assert table["count"].to_dict() == found.labels.value_counts().to_dict()
    assert table["seeds"].tolist() == np.bincount(y[:250]).tolist()
    np.testing.assert_allclose(table["expected"], np.bincount(y), atol=50)
    for name, score in ("precision", precision_score), ("recall", recall_score):
        np.testing.assert_allclose(table[name], score(y[250:], labels, average=None), atol=0.12)


@BOTH_CALLS
def test_priors_set_counts_and_probabilities(call):
    X, y, _ = gaussians(0.2, 1.5)
    found = call(X, data.seeds_at(data.per_class(y, 15)[0], y), priors={0: 4, 1: 1})
    assert found.priors == "given"
    np.testing.assert_allclose(found.per_class.loc[1, ["count", "expected"]], 209, atol=35)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(2, 40), st.integers(0, 80), st.integers(1, 40), st.integers(1, 4), st.booleans())
def test_confidence_is_the_probability_of_the_label(size, edges, seeds, classes, blend):
    G = nx.gnm_random_graph(size, edges, seed=0)
    labels = {node: f"c{node % classes}" for node in range(min(seeds, size))}
    found = nd.classify_nodes(G, None, labels) if blend else nd.propagate_labels(G, labels)
    np.testing.assert_allclose(found.probabilities.sum(axis=1), found.labels.notna())
    for node, label in found.labels.items():
        assert found.confidence[node] == ((label and found.probabilities.loc[node, label]) or 0)
    assert found.confidence[list(labels)].eq(1).all()
    assert found.per_class["expected"].sum() == pytest.approx(found.labels.count())


@pytest.mark.parametrize("form", [float, "{:.3f}".format])
def test_measurements_are_no_labels(form):
    G, values = nx.path_graph(100), list(map(form, rng(0).normal(size=60)))
    for call in nd.propagate_labels, nd.audit_labels, lambda G, y: nd.classify_nodes(G, None, y):
        with pytest.raises(ValueError, match="measurements"):
            call(G, dict(enumerate(values)))
    assert len(nd.propagate_labels(G, dict(enumerate(values[:12] * 5))).scores.columns) == 12


def test_a_table_names_its_own_rows():
    X, y, _ = gaussians(0.5, 5, n=60)
    names = [f"row {k}" for k in range(60)]
    seeds, expected = dict(zip(names[:10], y, strict=False)), dict(zip(names, y, strict=True))
    for table, nodelist in (pd.DataFrame(X, names), None), (X, names):
        assert nd.classify_nodes(None, table, seeds, nodelist=nodelist).labels.to_dict() == expected
    with pytest.raises(ValueError, match="without a graph"):
        nd.classify_nodes(None, "features", seeds)


def rare_texts():
    y = (np.arange(600) % 15 == 0).astype(int)
    return word_counts(y, 0.3, rng(0)), y, dict(enumerate(y[:50]))


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("only_relevant", [False, True])
def test_a_target_brings_its_class(dense, only_relevant):
    X, y, seeds = rare_texts()
    seeds = {node: c for node, c in seeds.items() if c or not only_relevant}
    nodes = nd.suggest_seeds(None, seeds, 20, X.toarray() if dense else X, target=1)
    assert y[nodes].mean() > 2 * y.mean()
    assert not set(nodes) & set(seeds)


def test_citations_help_screening():
    X, y, seeds = rare_texts()
    G = nx.random_partition_graph([560, 40], 0.01, 0.001, seed=0)
    G = nx.compose(nx.empty_graph(600), nx.relabel_nodes(G, dict(enumerate(np.argsort(y)))))
    G.add_edges_from(rng(0).choice(np.flatnonzero(y), (100, 2)).tolist())
    alone, linked = (y[nd.suggest_seeds(H, seeds, 30, X, 1)].sum() for H in (None, G))
    assert linked > alone + 3


def test_a_target_needs_a_seed():
    with pytest.raises(ValueError, match="'Include', but no node is of that class yet"):
        nd.suggest_seeds(nx.path_graph(4), {0: "include"}, 1, target="Include")


def test_a_table_gets_a_first_seed_in_each_cluster():
    y = np.arange(200) % 4
    X = rng(0).normal(size=(200, 4)) + 9 * np.eye(4)[y]
    assert sorted(y[nd.suggest_seeds(None, None, 4, X)]) == [0, 1, 2, 3]


@pytest.mark.parametrize("name", ["ADHD", "Triptans"])
def test_real_reviews(data_folder, name):
    X, y = review(name)
    starts = data.known_cases(y, 3, 17, splits=4)
    counts = [nd.classify_nodes(None, X, data.seeds_at(r, y)).labels.sum() for r in starts]
    assert 3 < np.mean(counts) <= 3 * y.sum()

    def svm(rows):
        scores = LinearSVC(class_weight="balanced").fit(X[rows], y[rows]).decision_function(X)
        return [row for row in np.argsort(-scores) if row not in rows][:10]

    def ours(rows):
        return nd.suggest_seeds(None, data.seeds_at(rows, y), 10, X, target=1)

    theirs, own = (np.mean([found_after(f, y, r) for r in starts], axis=0) for f in (svm, ours))
    assert (own >= theirs - 1).all()


def test_equal_seeds_do_not_flood_a_rare_class_and_labels_follow_the_probabilities():
    y, counts = np.repeat([0, 1], [960, 40]), []
    for rng in map(np.random.default_rng, range(5)):
        G = nd.knn_graph(rng.normal(size=(1000, 10)) + 3 * np.outer(y, np.eye(10)[0]))
        found = nd.propagate_labels(G, {row: y[row] for row in range(950, 970)})
        counts.append(found.labels.sum())
        assert (found.labels == found.probabilities.idxmax(axis=1)).mean() > 0.99
    assert 20 < np.median(counts) < 100


@pytest.mark.parametrize("rounds", [0, 2, 5])
def test_the_estimate_of_what_remains_is_near_the_truth(rounds):
    y, ratios = (np.arange(900) < 30).astype(int), []
    for rng in map(np.random.default_rng, range(5)):
        X = sparse.csr_array(rng.poisson(0.05 + 0.25 * np.outer(y, np.arange(400) < 40)))
        known = {row: y[row] for row in range(28, 38)}
        for _ in range(rounds + 1):
            given = dict(known)
            rows, screening = next_nodes(None, given, 4, X, 1, None)
            known |= {row: y[row] for row in rows}
        ratios.append(screening.remaining() / (30 - sum(given.values())))
    assert 0.5 < np.median(ratios) < 2
