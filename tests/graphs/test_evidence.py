"""Refinement rejects what looks like chance, and references outside the network count."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import nx_ddpg as nd
from benchmarks.networks import word_counts
from benchmarks.refinement import plant, share_rejected
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._utils.arrays import Pairs
from nx_ddpg.links._evidence import evidence_for

Y = np.arange(400) // 40
CLEAN = nx.compose(nx.empty_graph(400), nx.planted_partition_graph(10, 40, 0.15, 0, seed=0))
WORDS = word_counts(Y, 0.6, np.random.default_rng(0))
NOISY, FALSE = plant(CLEAN, 0.05, False, 0)


def test_false_links_go_and_real_ones_stay():
    H = nd.refine_graph(NOISY, WORDS)
    assert share_rejected(H, FALSE) > 75
    assert share_rejected(H, CLEAN.edges) < 1
    assert nx.number_connected_components(H) == nx.number_connected_components(NOISY)
    for *_, data in H.edges(data=True):
        assert data["weight"] == 0.002 if data["rejected"] else data["weight"] >= 0.05 - 1e-12
    assert sum(flag for *_, flag in H.edges(data="rejected")) == H.graph["links_held"] > 0
    loose = nd.refine_graph(NOISY, WORDS, keep_connected=False)
    assert loose.graph["links_removed"] == H.graph["links_rejected"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "G",
    [CLEAN, nx.gnm_random_graph(400, 1200, 0), nx.barabasi_albert_graph(400, 3, 0)],
    ids=["communities", "random", "hubs"],
)
def test_features_that_say_nothing_reject_nothing(G, seed):
    noise = np.random.default_rng(seed).normal(size=(400, 20))
    assert share_rejected(nd.refine_graph(G, noise), G.edges) < 1


def test_reject_and_link_trust_set_what_stays():
    def edges(**options):
        return nd.refine_graph(NOISY, WORDS, **options).number_of_edges()

    assert NOISY.size() == edges(reject=0) > edges(reject=0.5) > edges(reject=0.95)
    assert edges(link_trust=0) < 0.9 * edges()
    assert edges(degree=3) == pytest.approx(600, rel=0.03)
    with pytest.raises(ValueError, match="no effect under the metric"):
        edges(metric="cosine", reject=0.5)


def test_the_order_of_nodes_changes_no_score():
    X = np.random.default_rng(0).normal(np.eye(10)[Y], 0.4)
    shuffled = nx.empty_graph(np.random.default_rng(0).permutation(400).tolist())
    shuffled.add_edges_from(NOISY.edges)
    first, second = (
        {frozenset(row[:2]): row[2] for row in table[["source", "target", "score"]].to_numpy()}
        for G in (NOISY, shuffled)
        for table in [nd.explain_edges(G, nd.refine_graph(G, dict(enumerate(X))))]
    )
    assert first == pytest.approx(second, abs=1e-3)


@given(st.integers(0, 99))
def test_a_link_is_no_evidence_for_itself(seed):
    """Its evidence is that of the same pair once the link is gone, and agrees with NetworkX."""
    G, X = nx.gnm_random_graph(12, 25, seed), np.random.default_rng(seed).normal(size=(12, 3))
    u, v = list(G.edges)[seed % 25]
    rest = nx.restricted_view(G, [], [(u, v)])
    linked, unlinked = (
        evidence_for(Dataset(graph, X), Pairs(np.array([u]), np.array([v]))) for graph in (G, rest)
    )
    for name in set(linked._fields) - {"surroundings"}:
        assert getattr(linked, name) == pytest.approx(getattr(unlinked, name))
    degree = dict(rest.degree)
    paths = [path for path in nx.all_simple_paths(rest, u, v, 3) if len(path) == 4]
    total = sum((degree[k] * degree[m]) ** -0.5 for _, k, m, _ in paths)
    assert linked.three_steps == pytest.approx(total / np.sqrt((1 + degree[u]) * (1 + degree[v])))
    assert linked.two_steps == pytest.approx(next(nx.resource_allocation_index(rest, [(u, v)]))[2])


def citing(links):
    """Papers that cite four of their topic's ten outside works, and one that all cite."""
    G, rng = nx.Graph(links), np.random.default_rng(0)
    for u in G:
        works = [f"work {Y[u]}.{k}" for k in rng.choice(10, 4, False)]
        G.nodes[u]["references"] = [*works, "a textbook", *G[u]]
    return G


def test_explanations_say_what_is_true():
    G = citing(NOISY)
    H = nd.refine_graph(G, WORDS)
    table = nd.explain_edges(G, H)
    assert table["score"].is_monotonic_increasing
    assert (table["rejected"] == (table["score"] < H.graph["reject"])).all()
    assert table["rejected"].sum() == H.graph["links_rejected"]
    for u, v, score, sentence in table[["source", "target", "score", "evidence"]].to_numpy():
        outside = {*G.nodes[u]["references"]} & {*G.nodes[v]["references"]} - set(G)
        assert sentence.startswith(f"Outscores {min(int(100 * score), 99)}% of random pairs")
        assert f"{len(nx.common_neighbors(G, u, v)) or 'no'} shared neighbour" in sentence
        assert f"{len(outside)} shared outside reference" in sentence


def test_outside_references_stand_in_for_missing_links():
    G = citing(nx.restricted_view(CLEAN, [], [e for at, e in enumerate(CLEAN.edges) if at % 30]))
    vague, seeds = (
        word_counts(Y, 0.1, np.random.default_rng(0)),
        {u: Y[u] for u in range(0, 400, 8)},
    )

    def scores(references):
        H = nd.rewire_graph(G, vague, references=references)
        suggested = nd.suggest_links(G, vague, references=references)
        return np.array(
            [
                np.mean(nd.classify_nodes(G, vague, seeds, references=references).labels == Y),
                adjusted_rand_score(Y, nd.find_communities(G, vague, references=references).labels),
                np.mean([len(H[u]) > 2 and (Y[list(H[u])] == Y[u]).all() for u in H]),
                np.mean(Y[suggested["source"].tolist()] == Y[suggested["target"].tolist()]),
            ]
        )

    np.testing.assert_array_less(scores(None) + 0.3, scores("references"))
    assert nd.refine_graph(G, vague).edges <= G.edges


@pytest.mark.parametrize(("name", "message"), [("cites", "no node has"), ("block", "be lists")])
def test_unusable_references_are_named(name, message):
    with pytest.raises(ValueError, match=message):
        nd.refine_graph(CLEAN, WORDS, references=name)
