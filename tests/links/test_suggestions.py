"""Suggested links are the hidden ones, and their evidence is what NetworkX computes."""

import datetime

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import nx_ddpg as nd
from nx_ddpg._neighbors import paths
from nx_ddpg._utils.arrays import Pairs


def pairs_of(table):
    return [frozenset(ends) for ends in zip(table["source"], table["target"], strict=True)]


def papers(n=200):
    """Papers on a ring. Each cites some of those just before it, and shares words with them."""
    rng = np.random.default_rng(0)
    G = nx.DiGraph()
    G.add_nodes_from((u, {"title": f"Paper {u}", "year": 2000 + u // 4}) for u in range(n))
    G.add_edges_from((u, u - d) for u in range(n) for d in range(1, 5) if d <= u)
    near = (np.arange(3 * n) - 3 * np.arange(n)[:, None]) % (3 * n) < 30
    words = near & (rng.random(near.shape) < 0.6)
    return G, pd.DataFrame(words.astype(float)).add_prefix("w")


@pytest.mark.parametrize("described", [False, True])
def test_hidden_links_are_found(described):
    G, words = papers()
    hidden = list(G.edges)[::17]
    G.remove_edges_from(hidden)
    table = nd.suggest_links(G, words if described else None, top=len(hidden))
    assert len(set(pairs_of(table)) & set(map(frozenset, hidden))) > 0.6 * len(hidden)


def test_rows_are_readable():
    G, words = papers()
    for row in nd.suggest_links(G, words, show="title", top=20).itertuples():
        both = set(words.columns[words.loc[[row.source, row.target]].all()])
        listed = row.shared_terms.split(", ")
        assert set(listed) <= both
        assert len(listed) == min(len(both), 5)
        assert (row.source_title, row.target_title) == (
            f"Paper {row.source}",
            f"Paper {row.target}",
        )


@pytest.mark.parametrize("limit", [{"top": 50}, {"per_node": 2}])
@pytest.mark.parametrize(
    "spell",
    [int, str, lambda year: f"{year}-03-01", lambda year: datetime.date(year, 3, 1), np.float32],
)
def test_citations_point_backwards(limit, spell):
    G, _ = papers(60)
    years = {node: spell(2100 - node) for node in G}
    table = nd.suggest_links(G, year=years, **limit)
    assert len(table) >= 50
    assert (table["source"] < table["target"]).all()


def test_near_duplicates_are_set_apart():
    G, words = papers()
    words.loc[150] = words.loc[3]
    usual = nd.suggest_links(G, words, top=10**5)
    assert {3, 150} not in pairs_of(usual)
    assert usual.attrs["near_duplicates"] == 1
    assert pairs_of(nd.suggest_links(G, words, duplicates="only")) == [{3, 150}]
    table = nd.suggest_links(G, words, duplicates="include", top=10**5)
    assert pairs_of(table[table["duplicate"]]) == [{3, 150}]


def test_a_shared_category_makes_no_duplicates():
    G, _ = papers()
    table = nd.suggest_links(G, pd.DataFrame({"city": ["Paris", "Rome"] * 100}))
    assert table.attrs["near_duplicates"] == 0
    assert set(table["shared_terms"]) <= {"city: Paris", "city: Rome", ""}


def test_nodes_without_features_or_links_get_suggestions():
    G, words = papers()
    G.remove_edges_from([*G.in_edges(50), *G.out_edges(50)])
    table = nd.suggest_links(G, words.drop(100), per_node=3, missing="infer").set_index("source")
    assert table.loc[50, "target"].between(40, 60).all()
    assert table.loc[100, "target"].between(90, 110).all()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 14), st.integers(0, 30), st.integers(0, 6), st.integers(0, 99))
def test_any_small_graph(n, m, width, seed):
    G = nx.gnm_random_graph(n, m, seed)
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(G, {edge: rng.integers(1, 4) for edge in G.edges}, "count")
    X = rng.poisson(0.5, (n, width)) if width else None
    table = nd.suggest_links(G, X, per_node=3, strength="count" if G.size() else None)
    assert table["score"].is_monotonic_decreasing
    assert table["score"].between(0, 1).all()
    assert (table["source"].value_counts() <= 3).all()
    assert not table.duplicated(["source", "target"]).any()
    for u, v, shared in table[["source", "target", "shared_neighbors"]].to_numpy():
        assert u != v
        assert not G.has_edge(u, v)
        assert shared == len(nx.common_neighbors(G, u, v))


@pytest.mark.parametrize("work", [20, 10**6])
def test_paths_agree_with_dense_products(work, monkeypatch):
    monkeypatch.setattr(paths._blocks, "__defaults__", (work,))
    A, B = (sparse.random_array((30, 30), density=0.3, rng=seed, format="csr") for seed in (0, 1))
    arcs, weights = Pairs(*np.indices((30, 30)).reshape(2, -1)), np.arange(30.0)
    expected = (A.toarray() * weights.T) @ B.toarray().T
    np.testing.assert_allclose(paths.path_sums(A, B, arcs, weights).reshape(30, 30), expected)
    product = (A @ B).toarray() * (A.toarray() + np.eye(30) == 0)
    best = Pairs.unordered(np.arange(30), product.argmax(axis=1), 30)
    np.testing.assert_array_equal(paths.best_joined(A, B, np.ones(30, int), A), best)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "top must be"),
        ({"per_node": 0}, "per_node must be"),
        ({"year": "yaer"}, "no node has a value"),
        ({"year": "title"}, "node 0 has 'Paper 0'"),
        ({"show": "titel"}, "'titel'"),
        ({"duplicates": "only"}, "no effect"),
        ({"feature_names": ["a"]}, "no effect"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        nd.suggest_links(papers(20)[0], **options)


def test_explanations_carry_titles_and_terms():
    G, words = papers(40)
    table = nd.explain_edges(G, nd.rewire_graph(G, words), words, show="title", shared_terms=True)
    assert table["target_title"].tolist() == [f"Paper {node}" for node in table["target"]]
    for u, v, terms in table[["source", "target", "shared_terms"]].to_numpy():
        assert words.loc[[u, v], terms.split(", ") if terms else []].all(axis=None)
    assert (table["shared_terms"] != "").mean() > 0.9


@pytest.mark.parametrize("learn", [nd.refine_graph, nd.rewire_graph])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "cosine", "lam": 100},
        {"metric": "sqeuclidean", "lam": 0.01, "keep_connected": False},
        {"link_trust": 0.8, "strength": "count"},
    ],
)
def test_reasons_agree_with_the_numbers(learn, options):
    G, words = papers(80)
    G.add_edges_from(nx.gnm_random_graph(80, 60, seed=0).edges)
    nx.set_edge_attributes(G, {edge: 1 + sum(edge) % 5 for edge in G.edges}, "count")
    H = learn(G, words, **options)
    table = nd.explain_edges(G, H)
    values, linked = table["dissimilarity"], table[table["weight"] > 0]
    nearest = linked.melt("dissimilarity", ["source", "target"]).groupby("value")["dissimilarity"]
    nearer = sum(table[end].map(nearest.min()) < values for end in ("source", "target"))
    removed, scale = table["status"] == "removed", H.graph["scale"]
    fails = table["score"] < H.graph.get("reject", 0)
    claims = {
        "looks like chance": removed & fails,
        "looks like chance, but holds the network together": fails & (table["weight"] == 0.002),
        "unlike chance": ~removed & ~fails,
        "taken on trust": (table["status"] == "kept") & (H.graph["link_trust"] > 0),
        "holds the network together": np.isclose(table["weight"], 0.3),
        "similar": ~removed & (values <= values.median()) & (values <= scale / 2),
        "fairly similar": ~removed & (values <= values.quantile(0.91)) & (values <= scale / 2),
        "weakly similar": ~removed & (values < scale),
        "dissimilar, but linked": ~removed & (values >= 0.999),
        "too dissimilar": removed & (values >= 0.999 * min(scale, 1)),
        "the ends have nearer neighbours": removed & (nearer == 2),
        "one end has a nearer neighbour": removed & (nearer == 1),
        "not similar enough": removed & (nearer == 0),
    }
    assert all(claims[reason][row] for row, reason in table["reason"].items())
