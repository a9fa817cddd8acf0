"""Units, the order of nodes, and columns that add little must not change what a network shows."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import nx_ddpg as nd
from benchmarks.networks import measurements, planted_links, word_counts

rng = np.random.default_rng
few = settings(max_examples=4)


def planted(groups, seed):
    G = nx.planted_partition_graph(groups, 60, 0.2, 0.002, seed=seed)
    return nx.compose(nx.empty_graph(len(G)), G), np.arange(len(G)) // 60


def scores(G, X, y):
    """Return the share of right labels and the ARI, from each call that takes features."""
    seeds = {u: y[u] for u in G if u % 20 == 0}
    rewired, refined = nd.rewire_graph(G, X), nd.refine_graph(G, X)
    labels = [nd.propagate_labels(H, seeds) for H in (rewired, refined)]
    labels.append(nd.classify_nodes(G, X, seeds))
    found = (nd.find_communities(G, X, k) for k in (None, int(y.max()) + 1))
    return np.array(
        [np.mean(one.labels == y) for one in labels]
        + [adjusted_rand_score(y, one.labels) for one in found]
    )


USELESS = {
    "category": lambda y, rng: pd.DataFrame({"side": np.where(y % 2, "north", "south")}),
    "number": lambda y, rng: y % 2 + rng.normal(0, 0.3, len(y)),
    "words": lambda y, rng: word_counts(y % 2, 0.6, rng),
    "noise": lambda y, rng: rng.normal(size=(len(y), 3)),
    "number and noise": lambda y, rng: np.column_stack([y % 3, rng.normal(size=(len(y), 5))]),
}


@few
@given(groups=st.integers(4, 12), seed=st.integers(0, 99))
@pytest.mark.parametrize("kind", USELESS)
def test_a_coarse_or_useless_column_never_spoils_the_links(kind, groups, seed):
    G, y = planted(groups, seed)
    np.testing.assert_array_less(
        scores(G, None, y) - 0.03, scores(G, USELESS[kind](y, rng(seed)), y)
    )


def test_weights_count_beside_features():
    y = np.arange(150) // 50
    W = np.triu(np.where(y[:, None] == y, 20, 1) * rng(0).uniform(0.8, 1.2, (150, 150)), 1)
    assert (scores(nx.from_numpy_array(W + W.T), rng(0).normal(size=(150, 5)), y) > 0.97).all()


Y = np.arange(300) % 3
LINKS = planted_links(Y, 8, 0.8, rng(0))


@few
@given(st.lists(st.integers(-12, 12), min_size=3, max_size=3))
def test_a_columns_unit_changes_nothing(powers):
    X = np.column_stack([measurements(Y, 4, rng(0), 1), rng(1).normal(size=300), Y == 0])
    first, second = (
        nd.smooth_features(LINKS, F).to_numpy() for F in (X, X * 10.0 ** np.array(powers))
    )
    np.testing.assert_allclose(first @ first.T, second @ second.T, atol=1e-4)


@few
@given(st.integers(0, 99))
@pytest.mark.parametrize("X", [word_counts(Y, 0.4, rng(0)), measurements(Y, 3, rng(0), 150)])
def test_the_order_of_nodes_changes_only_ties(X, seed):
    shuffled = nx.empty_graph(rng(seed).permutation(300).tolist())
    shuffled.add_edges_from(LINKS.edges)

    def answers(G):
        rows = {"features": X, "nodelist": range(300)}
        edges = set(map(frozenset, nd.rewire_graph(G, **rows).edges))
        labels = nd.classify_nodes(G, labels=dict(enumerate(Y[:15])), **rows).labels
        return edges, labels.sort_index(), nd.find_communities(G, **rows).labels.sort_index()

    first, second = answers(LINKS), answers(shuffled)
    assert len(first[0] ^ second[0]) <= 0.002 * len(first[0])
    assert (first[1] == second[1]).all()
    assert adjusted_rand_score(first[2], second[2]) == 1


def test_counts_of_common_words_are_one_block():
    counts = word_counts(Y, 0.4, rng(0), length=60, vocabulary=30)
    for X in counts, counts.toarray(), pd.DataFrame(counts.toarray()) / 7:
        assert nd.rewire_graph(LINKS, X).graph["column_types"] == "word"


def test_a_reader_says_that_it_read_words(tmp_path):
    texts = [f"graph {'tree' * (k % 2)} node{k % 3}" for k in range(12)]
    pd.DataFrame({"id": range(12), "text": texts}).to_csv(tmp_path / "a.csv", index=False)
    nd.write_graphml(nd.read_network(None, tmp_path / "a.csv", text="text"), tmp_path / "a.graphml")
    G = nd.read_graphml(tmp_path / "a.graphml")
    assert nd.rewire_graph(G, "features").graph["column_types"] == "word"


def test_a_star_gets_its_suggestions():
    assert nd.suggest_links(nx.star_graph(10_000), top=10)["shared_neighbors"].tolist() == [1] * 10


def test_any_seed_works():
    assert len(nd.find_communities(LINKS, Y * 1.0, 3, seed=2**32).summary) == 3
