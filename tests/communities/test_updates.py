"""An update keeps the earlier topics, and tells what is new."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import nx_ddpg as nd
from nx_ddpg.cli.outputs import stored_positions
from tests.cli.test_cli import facts
from tests.plotting.test_layout import movement

SIZES = [60, 50, 40, 30]
TRUTH = np.repeat(range(4), SIZES)


def network(without=()):
    G = nx.empty_graph(sum(SIZES))
    G.add_edges_from(nx.random_partition_graph(SIZES, 0.3, 0.01, seed=0).edges)
    G.remove_nodes_from(without)
    return G


@pytest.mark.parametrize("k", [None, 4])
def test_topics_keep_their_numbers_when_their_sizes_change_places(k):
    earlier = nd.find_communities(network(without=range(25)), None, k)
    found = nd.find_communities(network(), None, k, start=earlier)
    assert found.labels.tolist() == np.repeat([2, 0, 1, 3], SIZES).tolist()
    assert found.summary["name"].equals(earlier.summary["name"])
    assert found.summary["new"].tolist() == [0, 0, 25, 0]


@pytest.mark.parametrize("k", [None, 3])
def test_a_new_topic_never_takes_the_number_of_one_that_is_gone(k):
    earlier = nd.find_communities(network(without=range(150, 180)))
    found = nd.find_communities(network(without=range(110, 150)), None, k, start=earlier)
    assert found.labels.tolist() == np.repeat([0, 1, 3], [60, 50, 30]).tolist()
    changes = {"nodes_new": 30, "nodes_gone": 40, "nodes_moved": 0}
    assert found.report.items() >= (changes | {"communities_new": 1, "communities_gone": 1}).items()
    colors = [
        nd.plotting.draw_map(nx.empty_graph(c.labels.index), c).classes.colors
        for c in (earlier, found)
    ]
    assert colors[0][:2] == colors[1][:2]
    assert colors[1][2] not in colors[0]


def test_a_node_in_the_wrong_topic_moves_and_a_larger_number_splits_one():
    start = dict(enumerate(TRUTH.clip(max=2).tolist())) | {0: 1}
    assert nd.find_communities(network(), start=start).report["nodes_moved"] == 1
    found = nd.find_communities(network(), None, 4, start=start)
    assert adjusted_rand_score(found.labels, TRUTH) == 1


@given(st.integers(2, 12), st.integers(1, 20), st.booleans(), st.integers(0, 99))
def test_any_small_update_places_every_linked_node(n, m, described, seed):
    G, rng = nx.gnm_random_graph(n, m, seed), np.random.default_rng(seed)
    start = {0: 5} | {node: int(rng.integers(-1, 3)) for node in range(1, n, 2)}
    found = nd.find_communities(G, rng.integers(0, 3, (n, 3)) if described else None, start=start)
    placed = found.labels[found.labels >= 0]
    assert placed.value_counts().to_dict() == found.summary["size"].to_dict()
    assert set(start.values()) - {-1} <= set(placed)
    assert all(node in placed.index for node in G if G.degree[node])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": {"x": 0}}, "none of the graph's nodes"),
        ({"start": {0: "cats"}}, "must number its communities"),
        ({"start": nx.path_graph(2)}, "holds no communities"),
        ({"start": {0: 0, 1: 1, 2: 2}, "n_communities": 2}, "has 3 to keep"),
    ],
)
def test_an_unusable_start_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        nd.find_communities(nx.path_graph(5), **options)


def test_a_stored_file_keeps_numbers_names_colours_and_places(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(network(without=range(15)), "old.txt", data=False)
    nx.write_edgelist(network(), "new.txt", data=False)
    facts("communities old.txt -o old.graphml")
    assert facts("communities new.txt --start old.graphml -o new.graphml")["nodes_new"] == 15
    old, new = (nx.read_graphml(f"{name}.graphml").nodes for name in ("old", "new"))
    for name in "community", "community_name", "r", "g", "b":
        assert all(old[node][name] == new[node][name] for node in old)
    first, second = (
        stored_positions(nd.read_graphml(f"{name}.graphml")) for name in ("old", "new")
    )
    assert movement(first, second, first) < 0.15
    facts("communities new.txt --start old.graphml -o nodes.csv")
    assert pd.read_csv("nodes.csv", index_col="node").loc[0, "community"] == 1
    facts("plot new.graphml -o map.json")
    clusters = json.loads(Path("map.json").read_text())["network"]["clusters"]
    assert clusters[1]["label"] == new["0"]["community_name"]


def test_a_new_component_does_not_add_to_the_number_asked_for():
    G = nx.ring_of_cliques(3, 8)
    earlier = nd.find_communities(G)
    G.update(nx.complete_graph(range(100, 106)))
    assert set(nd.find_communities(G, None, 3, start=earlier).labels) == {0, 1, 2}
    assert nd.find_communities(G, None, 4, start=earlier).labels[100] == 3
