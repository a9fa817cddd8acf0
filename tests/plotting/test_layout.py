from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

import nx_ddpg as nd
from nx_ddpg.plotting import layout

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def rows(positions, nodes):
    return np.array([positions[node] for node in nodes])


def movement(first, second, nodes):
    """Return how far the nodes moved as a share of the picture's spread. Turning counts."""
    a, b = (xy - xy.mean(axis=0) for xy in (rows(first, nodes), rows(second, nodes)))
    return np.linalg.norm(a / np.linalg.norm(a) - b / np.linalg.norm(b))


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    G = nd.knn_graph(X, 8)
    return G, y, layout(G)


def test_classes_stand_apart_and_the_layout_repeats(digits):
    G, y, positions = digits
    xy = rows(positions, G)
    assert np.mean(KNeighborsClassifier(10).fit(xy, y).predict(None) == y) > 0.97
    np.testing.assert_array_equal(xy, rows(layout(G), G))


def test_features_place_a_node_without_links_among_its_like():
    G = nx.planted_partition_graph(3, 100, 0.05, 0.002, seed=0)
    G.remove_edges_from(list(G.edges(range(0, 300, 2))))
    y = np.arange(300) // 100
    X = 3 * np.eye(10)[y] + np.random.default_rng(0).normal(scale=0.7, size=(300, 10))

    def purity(positions):
        return np.mean(
            KNeighborsClassifier(10).fit(rows(positions, G), y).predict(None)[::2] == y[::2]
        )

    placed = layout(G, features=X)
    assert purity(placed) > 0.95
    nx.set_node_attributes(G, dict(enumerate(X)), "features")
    np.testing.assert_array_equal(rows(layout(G), G), rows(placed, G))
    assert not np.array_equal(rows(layout(G, features=None), G), rows(placed, G))


def test_small_components_stay_out_of_a_large_one_and_leave_it_room():
    main = nx.planted_partition_graph(4, 100, 0.1, 0.003, seed=0)
    G = nx.disjoint_union_all([nx.empty_graph(600), *[nx.path_graph(3)] * 70, main])
    xy = rows(layout(G), G)
    small, large = xy[:-400], xy[-400:]
    assert not ((small > large.min(axis=0)) & (small < large.max(axis=0))).all(axis=1).any()
    assert np.ptp(large, axis=0).prod() > 0.3 * np.ptp(xy, axis=0).prod()


def test_a_hub_stays_amid_its_neighbours():
    xy = rows(layout(nx.star_graph(12)), range(13))
    assert np.linalg.norm(xy - xy.mean(axis=0), axis=1).argmin() == 0


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 40), st.integers(0, 40), st.integers(0, 99))
def test_components_never_overlap_and_dots_never_coincide(n, m, seed):
    G = nx.gnm_random_graph(n, m, seed=seed)
    positions = layout(G, seed=seed)
    for first, second in combinations(nx.connected_components(G), 2):
        a, b = rows(positions, first), rows(positions, second)
        assert (a.max(axis=0) < b.min(axis=0)).any() or (b.max(axis=0) < a.min(axis=0)).any()
    again = layout(G, start={node: positions[node] for node in list(G)[: n // 2 + 1]})
    assert min(pdist(rows(positions, G)).min(), pdist(rows(again, G)).min()) > 0.5


@pytest.mark.parametrize("scale", [1, 1e-9, 1e200])
def test_a_rerun_keeps_its_shape(digits, scale):
    G, _, earlier = digits
    H = nx.Graph(list(G.edges)[::-1][:-200])
    start = {node: xy * scale for node, xy in earlier.items() if node % 10} | {"gone": (0, 0)}
    assert movement(earlier, layout(H, start=start, seed=1), H) < 0.2
    assert movement(earlier, layout(H, seed=1), H) > 0.4


def test_many_reruns_neither_swell_nor_shrink_the_picture(digits):
    G, _, earlier = digits
    positions = earlier
    for _ in range(5):
        positions = layout(G, start=positions)
    assert rows(positions, G).std() == pytest.approx(rows(earlier, G).std(), rel=0.2)


def test_a_node_that_gains_links_moves_to_them_and_a_new_component_stands_beside(digits):
    G, y, earlier = digits
    H = G.copy()
    H.add_edges_from([("late", node) for node in np.flatnonzero(y == 0)[:3].tolist()])
    H.add_edge("p", "q")
    positions = layout(H, start=earlier | {"late": (300, 300)})
    assert y[KDTree(rows(positions, G)).query(positions["late"])[1]] == 0
    assert positions["p"][0] > rows(positions, G)[:, 0].max()


def test_every_form_of_start_gives_the_same_picture():
    G = nx.path_graph("abcde")
    start = nx.circular_layout(G)
    nx.set_node_attributes(G, start, "place")
    expected = rows(layout(G, start=start), G)
    for form in pd.DataFrame(start).T[::-1], pd.Series(start), "place", rows(start, G):
        np.testing.assert_array_equal(rows(layout(G, start=form), G), expected)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"0": (0, 0), "1": (1, 1)}, "none of the graph's nodes"),
        ({0: (1, 1), 1: (1, 1)}, "different positions"),
        ({0: (0, np.nan), 1: (1, 1)}, "positions"),
        ({0: (0,), 1: (1,)}, "two coordinates"),
    ],
)
def test_an_unusable_start_is_refused(start, message):
    with pytest.raises(ValueError, match=message):
        layout(nx.path_graph(3), start=start)
