import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import nx_ddpg as nd
from tests import awkward

SHAPES = {
    "moons": datasets.make_moons(600, noise=0.05, random_state=0),
    "circles": datasets.make_circles(600, noise=0.04, factor=0.5, random_state=0),
    "blobs": datasets.make_blobs(600, 10, centers=5, cluster_std=2, random_state=0),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("told", [False, True])
def test_shapes_are_found_whole(name, told):
    X, y = SHAPES[name]
    k = y.max() + 1 if told else None
    for found in nd.find_communities(None, X, k), nd.find_communities(nd.ddpg_graph(X), None, k):
        assert adjusted_rand_score(y, found.labels) > 0.98


def test_a_table_in_mixed_units_is_clustered_and_named():
    X, y = datasets.load_wine(return_X_y=True, as_frame=True)
    found = nd.find_communities(None, X)
    assert adjusted_rand_score(y, found.labels) > 0.7
    assert found.summary["name"].str.contains("high proline").any()


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 100), st.integers(1, 12))
def test_components_are_never_joined_while_another_is_cut(seed, k):
    X, _ = datasets.make_blobs([150, 40, 20, 10, 10], cluster_std=0.4, random_state=seed)
    G = nd.ddpg_graph(X)
    labels = nd.find_communities(G, None, k).labels
    parts = [set(labels[list(nodes)]) for nodes in nx.connected_components(G) if len(nodes) > 1]
    assert labels.max() + 1 == k
    assert max(map(len, parts)) == 1 or sum(map(len, parts)) == k


def test_too_many_groups_are_joined_to_their_nearest():
    X = np.repeat([0, 10, 100, 110], 30) + np.random.default_rng(0).normal(size=120) / 3
    assert adjusted_rand_score(X > 50, nd.find_communities(None, X, 2).labels) == 1


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_awkward_tables_get_communities(seed):
    found = nd.find_communities(None, awkward.features(seed))
    assert found.summary["size"].sum() == (found.labels >= 0).sum()


def test_each_of_a_few_distinct_rows_is_a_cluster():
    y = np.arange(200) % 5
    assert nd.find_communities(None, np.eye(5)[y]).labels.tolist() == y.tolist()


@pytest.mark.parametrize("shape", [(100, 2), (600, 2), (300, 10), (400, 150)])
def test_one_gaussian_cloud_is_one_cluster(shape):
    X = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 3, shape[1])
    assert nd.find_communities(None, X).summary["size"].tolist() == [len(X)]
    assert nd.find_communities(None, X, 3).labels.max() == 2


def test_many_clusters_that_look_gaussian_from_each_side_stay_apart():
    X, y = datasets.make_blobs(600, 20, centers=30, cluster_std=4, random_state=0)
    assert adjusted_rand_score(y, nd.find_communities(None, X).labels) > 0.6
