"""Every edge has its length as ``distance``, and a user's own ``distance`` is never lost."""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import nx_ddpg as nd
from tests.test_contract import X, build, every_graph, network

LENGTHS = {
    "sqeuclidean": cdist(X, X),
    "euclidean": cdist(X, X),
    "manhattan": cdist(X, X, "cityblock"),
    "cosine": np.sqrt(cdist(X, X, "cosine")),
}


def check_lengths(H, lengths):
    row = {node: at for at, node in enumerate(H)}
    assert H.number_of_edges()
    for u, v, distance in H.edges(data="distance"):
        assert type(distance) is float
        assert distance == pytest.approx(lengths[row[u], row[v]], abs=1e-7)


@every_graph
@pytest.mark.parametrize("metric", LENGTHS)
def test_distance_is_a_length(name, metric):
    check_lengths(build(name, network(), metric=metric), LENGTHS[metric])


@pytest.mark.parametrize("keywords", [{"max_neighbors": 3}, {"self_loops": True}])
def test_sample_dependent_options(keywords):
    check_lengths(nd.sample_dependent_graph(X, **keywords), LENGTHS["euclidean"])


def test_shortest_paths_measure_a_line():
    x = np.sort(np.random.default_rng(0).random(50))
    G = nd.ddpg_graph(x, keep_connected=True)
    assert nx.shortest_path_length(G, 0, 49, "distance") == pytest.approx(x[-1] - x[0])


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
@pytest.mark.parametrize("first", [nd.refine_graph, nd.rewire_graph])
@pytest.mark.parametrize("second", [nd.refine_graph, nd.rewire_graph])
def test_own_distances_survive_calls_and_files(first, second, kind, tmp_path):
    G = kind(network())
    for u, v, data in G.edges(data=True):
        data["distance"] = f"{sorted([u, v])} km"
    H = first(G, X, metric="euclidean")
    edited = [(u, v) for u, v in H.edges if "1" in u + v]
    nx.set_edge_attributes(H, dict.fromkeys(edited, -1.0), "distance")
    nd.write_graphml(H, tmp_path / "H.graphml")
    K = second(nd.read_graphml(tmp_path / "H.graphml"), X, metric="manhattan")
    check_lengths(K, LENGTHS["manhattan"])
    given = [(u, v) for u, v in K.edges if G.has_edge(u, v) and H.has_edge(u, v)]
    assert {K.edges[u, v]["original_distance"] == f"{sorted([u, v])} km" for u, v in given} == {
        True
    }
    assert {K.edges[edge]["original_distance_2"] for edge in edited if K.has_edge(*edge)} == {-1}


@pytest.mark.parametrize("name", ["ddpg_graph", "ddpg_path", "refine_graph", "rewire_graph"])
def test_a_similarity_cannot_be_called_distance(name):
    with pytest.raises(ValueError, match="weight cannot be 'distance'"):
        build(name, network(), weight="distance")
