"""Communities are the planted ones, and their names say what was planted."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import nx_ddpg as nd
from nx_ddpg.communities._partition import modularity

TOPICS = ["cats", "taxes", "boats"]


def papers(p_in=0.15, p_out=0.01):
    """Three topics of 50, 40 and 30 papers. Each has its topic's word, and random others."""
    G = nx.Graph(nx.random_partition_graph([50, 40, 30], p_in, p_out, seed=0).edges)
    G.add_nodes_from(range(120))
    y = np.repeat(range(3), [50, 40, 30])
    noise = np.random.default_rng(0).random((120, 20)) < 0.1
    columns = TOPICS + [f"word{at}" for at in range(20)]
    return G, pd.DataFrame(np.hstack([np.eye(3)[y], noise]), columns=columns), y


@pytest.mark.parametrize("k", [None, 3])
def test_topics_are_found_and_named(k):
    G, words, y = papers()
    found = nd.find_communities(G, words, k)
    assert found.labels.sort_index().tolist() == y.tolist()
    assert found.summary["size"].tolist() == [50, 40, 30]
    assert [name.split(", ")[0] for name in found.summary["name"]] == TOPICS
    assert [set(y[nodes]) for nodes in found.summary["typical"]] == [{0}, {1}, {2}]


@pytest.mark.parametrize("k", [None, 2])
def test_weights_decide_without_features(k):
    G = nx.complete_graph(20)
    nx.set_edge_attributes(G, {(u, v): 0.01 + ((u - v) % 2 == 0) for u, v in G.edges}, "weight")
    assert adjusted_rand_score(nd.find_communities(G, None, k).labels, np.arange(20) % 2) == 1


def test_measurements_and_categories_name_communities():
    G, _, y = papers()
    income = np.random.default_rng(0).normal(50 + 30 * (y == 2))
    table = pd.DataFrame({"city": np.array(["Paris", "Rome", "Rome"])[y], "income": income})
    terms = nd.find_communities(G, table, 3).summary["terms"]
    assert (terms[0][0], terms[2][0]) == ("city: Paris", "high income")


def test_categories_keep_their_names_beside_an_empty_row():
    G, _, y = papers()
    table = pl.DataFrame({"city": [None, *np.array(["Paris", "Rome", "Oslo"])[y[1:]].tolist()]})
    found = nd.find_communities(G, table, 3, nodelist=range(120), missing="infer")
    assert found.summary["name"].tolist() == ["city: Paris", "city: Rome", "city: Oslo"]
    ordered = nx.empty_graph(120)
    ordered.add_edges_from(G.edges)
    assert (
        nd.find_communities(ordered, table, 3, missing="infer").summary["name"][2] == "city: Oslo"
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 12), st.integers(0, 20), st.booleans(), st.integers(0, 99))
def test_any_small_graph_is_partitioned(n, m, described, seed):
    G = nx.gnm_random_graph(n, m, seed)
    X = np.random.default_rng(seed).integers(0, 3, (n, 3)) if described else None
    found = nd.find_communities(G, X)
    placed = found.labels[found.labels >= 0]
    assert placed.value_counts().sort_index().tolist() == found.summary["size"].tolist()
    assert found.summary["size"].is_monotonic_decreasing
    assert found.summary["name"].is_unique
    assert all(node in placed.index for node in G if G.degree[node])


@pytest.mark.parametrize("k", [1, 2, 5, 12, 40])
def test_the_number_is_honoured_and_isolated_nodes_are_in_none(k):
    G = nx.disjoint_union_all([nx.path_graph(30), nx.karate_club_graph(), nx.empty_graph(2)])
    labels = nd.find_communities(G, n_communities=k).labels
    assert set(labels[:64]) == set(range(k))
    assert labels[64:].tolist() == [-1, -1]


def test_modularity_is_that_of_networkx():
    G = nx.karate_club_graph()
    labels = nd.find_communities(G).labels
    expected = nx.community.modularity(G, map(set, labels.groupby(labels).groups.values()))
    assert modularity(labels.to_numpy(), nx.to_scipy_sparse_array(G)) == pytest.approx(expected)
    assert expected > 0.44


def test_features_that_say_nothing_leave_it_to_the_links():
    G, _, y = papers(0.3)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 10)))
    assert adjusted_rand_score(nd.find_communities(G, noise, 3).labels.sort_index(), y) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_communities": 6}, "only 5 groups"),
        ({"n_communities": 2, "resolution": 2}, "not both"),
        ({"weight": "wieght"}, "no link has"),
        ({"smoothing": 0.5}, "no effect"),
        ({"column_types": "word"}, "no effect"),
        ({"features": np.eye(5), "feature_names": ["a"]}, "1 names for 5 columns"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        nd.find_communities(nx.path_graph(5), **options)
