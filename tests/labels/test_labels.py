import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_digits

import nx_ddpg as nd
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg.labels import _systems as systems
from nx_ddpg.labels._propagation import Diffusion

METHODS = ["auto", "lgc", "harmonic", "poisson"]


def weighted_network(n, classes, seed=0):
    """Return a connected graph with random weights, its matrix, and three seeds of each class."""
    rng = np.random.default_rng(seed)
    G = nx.connected_watts_strogatz_graph(n, 6, 0.2, seed=seed)
    nx.set_edge_attributes(G, {edge: rng.uniform(0.1, 3) for edge in G.edges}, "weight")
    rows = rng.choice(n, 3 * classes, replace=False)
    return G, nx.to_numpy_array(G), {int(row): at % classes for at, row in enumerate(rows)}


def one_hot(seeds, n):
    Y = np.zeros((n, max(seeds.values()) + 1))
    Y[list(seeds), list(seeds.values())] = 1
    return Y


def dense_scores(W, Y, method, alpha, laplacian):
    degree, held = W.sum(axis=1), Y.any(axis=1)
    if laplacian == "normalized" and alpha < 1:
        system = np.eye(len(W)) - alpha * W / np.sqrt(np.outer(degree, degree))
    else:
        system = np.diag(degree + (1 - alpha) / alpha) - W
    if method == "harmonic":
        system[held] = np.eye(len(W))[held]
    return np.linalg.solve(system, Y)


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return nd.ddpg_graph(X), y


def accuracy(G, y, seeds, **options):
    return np.delete(nd.propagate_labels(G, seeds, **options).labels == y, list(seeds)).mean()


# 60 nodes are factorised, and 1,200 iterated on: one panel of columns for 3 classes, and two for 7.
SIZES = pytest.mark.parametrize(("n", "classes"), [(60, 3), (1200, 3), (1200, 7)])


@SIZES
@pytest.mark.parametrize("laplacian", ["normalized", "unnormalized"])
@pytest.mark.parametrize(
    ("method", "alpha"), [("lgc", 0.2), ("lgc", 0.99), ("harmonic", 0.9), ("harmonic", 1)]
)
def test_scores_solve_the_dense_system(n, classes, method, alpha, laplacian):
    G, W, seeds = weighted_network(n, classes)
    F = dense_scores(W, one_hot(seeds, n), method, alpha, laplacian)
    found = nd.propagate_labels(G, seeds, method=method, alpha=alpha, laplacian=laplacian)
    expected = np.delete(F / F.sum(axis=1, keepdims=True), list(seeds), axis=0)
    np.testing.assert_allclose(found.scores.drop(list(seeds)), expected, atol=1e-5)
    assert (found.method, found.alpha, found.priors) == (method, alpha, None)


@SIZES
@pytest.mark.parametrize("alpha", [0.95, 1])
def test_poisson_follows_the_pseudo_inverse(n, classes, alpha):
    G, W, seeds = weighted_network(n, classes)
    seeds.popitem()
    Y, degree = one_hot(seeds, n), W.sum(axis=1)
    Y[list(seeds)] -= Y[list(seeds)].mean(axis=0)
    u = np.linalg.solve(np.diag(degree / alpha) - W + np.outer(degree, degree) / degree.sum(), Y)
    found = nd.propagate_labels(G, seeds, method="poisson", alpha=alpha)
    assert (found.labels == u.argmax(axis=1)).drop(list(seeds)).all()


@pytest.mark.parametrize("n", [80, 900])
def test_labels_equal_networkx_run_to_convergence(n):
    G, _, seeds = weighted_network(n, 4)
    G.add_edge(5, 5, weight=2)
    nx.set_node_attributes(G, seeds, "label")
    lgc = nx.node_classification.local_and_global_consistency(G, alpha=0.9, max_iter=500)
    harmonic = nx.node_classification.harmonic_function(G, max_iter=5000)
    for method, expected in ("lgc", lgc), ("harmonic", harmonic):
        found = nd.propagate_labels(G, "label", method=method).labels
        assert (found == expected).drop(list(seeds)).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [10, 6000, 50_000])
def test_a_long_path_splits_in_the_middle(method, n):
    found = nd.propagate_labels(nx.path_graph(n), {0: "a", n - 1: "b"}, method=method)
    assert found.labels.tolist() == ["a"] * (n // 2) + ["b"] * (n // 2)


@pytest.mark.parametrize("n", [600, 602, 49_998, 77_777, 400_000])
def test_a_weighted_path_follows_ohms_law(n):
    weights = np.random.default_rng(n).uniform(0.5, 2, n - 1)
    W = sparse.diags_array([weights, weights], offsets=[-1, 1], format="csr")
    seeds = np.r_[0, np.full(n - 2, -1), 1]
    resistance = np.r_[0, np.cumsum(1 / weights)]
    harmonic, poisson = (Diffusion(W, seeds, name) for name in ("harmonic", "poisson"))
    np.testing.assert_allclose(harmonic.scores[:, 1], resistance / resistance[-1], atol=1e-7)
    mean = np.average(resistance, weights=W.sum(axis=1))
    np.testing.assert_array_equal(poisson.scores.argmax(axis=1), resistance > mean)
    assert (np.diff(poisson.scores[:, 1]) > 0).all()


def test_tiny_scores_are_resolved_by_iteration():
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(140, 140))
    seeds = {141: 0, 150: 1, 1500: 2}
    W = weight_matrix(G)
    scale = sparse.diags_array(W.sum(axis=1) ** -0.5)
    system = sparse.eye_array(len(G)) - 0.7 * scale @ W @ scale
    F = sparse.linalg.splu(system.tocsc()).solve(one_hot(seeds, len(G)))
    assert F.sum(axis=1).min() < 1e-70
    found = nd.propagate_labels(G, seeds, method="lgc", alpha=0.7).scores.drop(list(seeds))
    np.testing.assert_allclose(found, (F / F.sum(axis=1, keepdims=True))[found.index], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [60, 1200])
def test_long_tails_and_feeble_edges_get_labels(method, n):
    G, _, seeds = weighted_network(n, 2)
    anchor = next(node for node, label in seeds.items() if label == 1)
    nx.add_path(G, [anchor, *range(n, 3 * n)])
    nx.add_cycle(G, "xyz")
    G.add_edge(anchor, "x", weight=1e-200)
    found = nd.propagate_labels(G, seeds, method=method)
    assert (found.labels.iloc[n:] == 1).all()
    np.testing.assert_allclose(found.scores.sum(axis=1), 1)


@pytest.mark.parametrize("method", METHODS)
def test_components_keep_to_their_own_seeds(method):
    G = nx.Graph([(0, 1), (1, 2), (3, 4), (5, 6), (6, 7), (7, 8)])
    G.add_nodes_from([9, 10])
    G.add_edge(2, 3, weight=0)
    found = nd.propagate_labels(G, {0: "b", 5: "a", 8: "c", 9: "d"}, method=method)
    assert found.labels.tolist() == [*"bbb", None, None, *"aaccd", None]
    assert not found.scores.loc[[3, 4, 10]].any(axis=None)
    assert found.confidence[[3, 0]].tolist() == [0, 1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("priors", [None, "auto", {"a": 1}])
def test_one_class_one_node_and_no_edges(method, priors):
    options = {"method": method, "priors": priors}
    assert nd.propagate_labels(nx.path_graph(3), {1: "a"}, **options).labels.eq("a").all()
    assert nd.propagate_labels(nx.empty_graph(1), {0: "a"}, **options).labels.tolist() == ["a"]
    found = nd.propagate_labels(nx.empty_graph(2), {1: "a"}, **options)
    assert found.labels.tolist() == [None, "a"]


@pytest.mark.parametrize("method", METHODS)
def test_seeds_keep_their_labels(method):
    seeds = {node: "crowd" if node else "odd" for node in range(20)}
    assert nd.propagate_labels(nx.complete_graph(20), seeds, method=method).labels[0] == "odd"


def test_any_hashable_is_a_class_or_a_node():
    G = nx.Graph([((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (2, 1))])
    seeds = {(1, 0): "1", (0, 0): 1, (2, 0): (1, 2), (0, 1): np.nan, (1, 1): None, (2, 1): pd.NA}
    for labels in seeds, pd.Series(seeds):
        found = nd.propagate_labels(G, labels)
        assert found.labels.tolist() == [1, 1, "1", "1", (1, 2), (1, 2)]
        assert list(found.labels.index) == list(G)
        assert list(found.scores) == ["1", 1, (1, 2)]


def test_directions_and_parallel_edges_add_up():
    G = nx.MultiDiGraph([("a", "x"), ("x", "a"), ("x", "b")])
    G.add_edge("a", "x", weight=2, other=0.5)
    assert weight_matrix(G).toarray().tolist() == [[0, 4, 0], [4, 0, 1], [0, 1, 0]]
    assert weight_matrix(G, "other")[0, 1] == 2.5
    assert weight_matrix(G, None)[0, 1] == 3
    found = nd.propagate_labels(G, {"a": 0, "b": 1}, method="harmonic")
    np.testing.assert_allclose(found.scores.loc["x"], [0.8, 0.2])
    assert 0.5 < found.confidence["x"] < 0.8


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "2", None, 1j])
def test_a_bad_weight_is_named(bad):
    G = nx.path_graph("abc")
    G["b"]["c"]["weight"] = bad
    with pytest.raises(ValueError, match=r"\('b', 'c'\)"):
        nd.propagate_labels(G, {"a": 0})


@pytest.mark.parametrize(
    ("labels", "options", "error", "message"),
    [
        ({9: "a"}, {}, nx.NodeNotFound, "9"),
        ({0: None}, {}, ValueError, "no node has a label"),
        ("topic", {}, ValueError, "'topic'"),
        (["a", "b"], {}, ValueError, "2 labels for 3 nodes"),
        ({"a", "b", "c"}, {}, TypeError, "mapping"),
        (np.eye(3), {}, ValueError, "shape"),
        ([-1, -1, -1], {}, ValueError, "-1 means none"),
        ({0: ["a"]}, {}, TypeError, "node 0"),
        (pd.Series(["a", "b"], [0, 0]), {}, ValueError, "two labels"),
        ({0: "a"}, {"method": "best"}, ValueError, "method"),
        ({0: "a"}, {"laplacian": "signless"}, ValueError, "laplacian"),
        ({0: "a"}, {"alpha": 0}, ValueError, "alpha"),
        ({0: "a"}, {"alpha": 1, "method": "lgc"}, ValueError, "alpha"),
        ({0: "a"}, {"priors": {"b": 1}}, ValueError, "same classes"),
        ({0: "a"}, {"priors": {"a": -1}}, ValueError, "positive"),
        ({0: "a"}, {"priors": "even"}, ValueError, "priors"),
    ],
)
def test_bad_arguments_are_named(labels, options, error, message):
    with pytest.raises(error, match=message):
        nd.propagate_labels(nx.path_graph(3), labels, **options)


def gaussian_knn(width):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2)) + 5 * rng.integers(0, 4, (1500, 1))
    G = nd.knn_graph(X, 8)
    weights = {(u, v): np.exp(-((X[u] - X[v]) ** 2).sum() / width) for u, v in G.edges}
    nx.set_edge_attributes(G, weights, "weight")
    return G


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "make",
    [
        lambda: nx.convert_node_labels_to_integers(nx.grid_2d_graph(10, 300)),
        lambda: nx.random_labeled_tree(2000, seed=0),
        lambda: gaussian_knn(0.1),
        lambda: gaussian_knn(0.003),  # At α = 1, conjugate gradients break down on these weights.
    ],
)
def test_factorising_and_iterating_agree(monkeypatch, make, method):
    G, scores = make(), []
    seeds = {node: node % 5 for node in range(3, 1500, 127)}
    for band in 0, len(G):
        monkeypatch.setattr(systems, "NARROW_BAND", band)
        scores.append(nd.propagate_labels(G, seeds, method=method).scores)
    np.testing.assert_allclose(*scores, atol=1e-3)


@given(st.integers(0, 1000), st.sampled_from(METHODS), st.sampled_from([1e-30, 7.0, 1e30]))
def test_order_and_scale_change_nothing(seed, method, factor):
    G, W, seeds = weighted_network(30, 3, seed)
    H = nx.empty_graph(np.random.default_rng(seed).permutation(30).tolist())
    H.add_weighted_edges_from((u, v, w * factor) for u, v, w in G.edges(data="weight"))
    expected, found = (nd.propagate_labels(graph, seeds, method=method) for graph in (G, H))
    np.testing.assert_allclose(found.scores.sort_index(), expected.scores, atol=1e-8)
    np.testing.assert_array_equal(nx.to_numpy_array(G), W)


@pytest.mark.parametrize("method", METHODS)
def test_priors_set_the_class_sizes(method):
    G = nd.knn_graph(np.random.default_rng(0).random((600, 2)))
    found = nd.propagate_labels(G, {0: "a", 1: "b"}, method=method, priors={"a": 1, "b": 3})
    assert found.labels.eq("a").mean() == pytest.approx(0.25, abs=0.05)
    assert found.priors == "given"


def test_auto_turns_to_lgc_when_seeds_are_wrong(digits):
    G, y = digits
    seeds = {row: y[row] for row in range(0, len(y), 6)}
    assert nd.propagate_labels(G, seeds).method == "harmonic"
    seeds |= {row: (y[row] + row % 9 + 1) % 10 for row in list(seeds)[::4]}
    assert nd.propagate_labels(G, seeds).method == "lgc"
    assert accuracy(G, y, seeds) > accuracy(G, y, seeds, method="harmonic") + 0.02


@pytest.mark.parametrize("n_seeds", [100, 600])
@pytest.mark.parametrize("shares", [(0.7, 0.3), (0.9, 0.1), (0.5, 0.2, 0.15, 0.1, 0.05)])
@pytest.mark.parametrize(
    "G",
    [
        nx.gnm_random_graph(2000, 8000, seed=0),
        nx.barabasi_albert_graph(2000, 2, seed=0),
        nx.random_partition_graph([500] * 4, 0.02, 0.001, seed=0),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(40, 50)),
    ],
    ids=["random", "hubs", "communities", "grid"],
)
def test_auto_guesses_the_largest_class_where_the_graph_says_nothing(G, shares, n_seeds):
    losses = []
    for rng in map(np.random.default_rng, range(5)):
        y = rng.choice(len(shares), len(G), p=shares)
        seeds = {row: y[row] for row in rng.choice(len(G), n_seeds, replace=False)}
        losses.append((y == 0).mean() - accuracy(G, y, seeds))
    assert np.mean(losses) < 0.02


def test_the_largest_class_stays_out_of_a_component_without_its_seeds():
    G = nx.disjoint_union(nx.complete_graph(100), nx.path_graph(3))
    found = nd.propagate_labels(G, {node: "a" if node % 10 else "b" for node in [*range(60), 100]})
    assert found.labels.iloc[60:].tolist() == ["a"] * 40 + ["b"] * 3


def test_auto_is_safe_with_one_seed_a_class_and_confidence_ranks(digits):
    G, y = digits
    members = [np.flatnonzero(y == label) for label in range(10)]
    splits = [{rows[at]: y[rows[at]] for rows in members} for at in range(0, 160, 20)]
    auto, *others = (
        np.mean([accuracy(G, y, seeds, method=method) for seeds in splits]) for method in METHODS
    )
    assert auto > max(others) - 0.02
    found = nd.propagate_labels(G, splits[0])
    wrong = (found.labels != y).groupby(found.confidence > found.confidence.median()).mean()
    assert wrong[True] < wrong[False] / 3


@pytest.mark.parametrize(
    ("sizes", "counts", "least"), [((300, 300), (8, 2), 0.65), ((950, 50), (95, 5), 0.93)]
)
def test_auto_tells_lopsided_seeds_from_lopsided_classes(sizes, counts, least):
    G = nx.random_partition_graph(sizes, 0.05, 0.012, seed=0)
    y = np.repeat([0, 1], sizes)
    seeds = {first + at: y[first] for first in (0, sizes[0]) for at in range(counts[y[first]])}
    assert accuracy(G, y, seeds) > least


@pytest.mark.parametrize("across", [0.001, 0.004])
@pytest.mark.parametrize(
    ("sizes", "counts"),
    [
        ((500, 500), (50, 1)),
        ((500, 500), (1, 250)),
        ((500, 500), (10, 1)),
        ((500, 500), (4, 1)),
        ((700, 300), (2, 60)),
        ((300, 300, 300), (40, 40, 1)),
        ((300, 300, 300), (1, 40, 2)),
    ],
)
def test_auto_is_near_poisson_on_clean_communities_with_lopsided_seeds(sizes, counts, across):
    G = nx.random_partition_graph(sizes, 0.04, across, seed=1)
    y = np.repeat(range(len(sizes)), sizes)
    seeds = {row: c for c, count in enumerate(counts) for row in np.flatnonzero(y == c)[:count]}
    assert accuracy(G, y, seeds) > max(accuracy(G, y, seeds, method="poisson") - 0.02, 0.9)


def test_equal_numbers_of_seeds_do_not_make_equal_classes():
    y, counts = np.repeat([0, 1], [900, 100]), []
    for rng in map(np.random.default_rng, range(4)):
        G = nd.ddpg_graph(rng.normal(size=(1000, 5)) + 2 * np.outer(y, np.eye(5)[0]))
        counts.append(nd.propagate_labels(G, {row: y[row] for row in range(880, 920)}).labels.sum())
    assert np.mean(counts) < 300
