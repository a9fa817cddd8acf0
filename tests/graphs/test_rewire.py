"""Rewiring, smoothing, explanations and the rules for lam="auto"."""

import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

import nx_ddpg as nd
from benchmarks.networks import measurements, planted_links, word_counts


def planted(same_class, degree=8, n=600, classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    return planted_links(y, degree, same_class, rng), measurements(y, 2.5, rng), y


def accuracy(G, y, seeds=60):
    return (nd.propagate_labels(G, dict(enumerate(y[:seeds]))).labels == y)[seeds:].mean()


def weights_of(G):
    return np.array([weight for *_, weight in G.edges(data="weight")])


def test_rewiring_is_the_optimum_on_links_and_neighbours():
    G, X, _ = planted(0.8, n=150)
    R = nd.rewire_graph(G, X, n_neighbors=6, tol=1e-6)
    Z = nd.smooth_features(G, X)
    phi = cdist(Z, Z, "cosine")
    candidate = nx.to_numpy_array(G) > 0
    candidate[np.arange(150)[:, None], phi.argsort(axis=1)[:, 1:7]] = True
    candidate |= candidate.T

    alpha = nx.to_numpy_array(R)
    K = np.linalg.inv(np.eye(150) + (np.diag(alpha.sum(axis=1)) - alpha) / R.graph["lam"])
    gradient = 2 * phi / phi.max() - (np.diag(K)[:, None] + np.diag(K) - 2 * K)
    assert not alpha[~candidate].any()
    assert gradient[candidate & (alpha < 1)].min() > -1e-4
    assert gradient[alpha > 0].max() < 1e-4


def test_edges_say_where_they_came_from_and_inputs_are_untouched(tmp_path):
    links, X, _ = planted(0.8, n=90)
    G = nx.MultiDiGraph(name="papers")
    G.add_nodes_from((f"p{node}", {"year": node}) for node in links)
    G.add_edges_from(((f"p{v}", f"p{u}") for u, v in links.edges), weight=3, kind="cites")
    G.add_edge("p0", "p0")
    before, features = copy.deepcopy(G), X.copy()
    R = nd.rewire_graph(G, X)
    assert nx.utils.graphs_equal(G, before)
    np.testing.assert_array_equal(X, features)
    assert type(R) is nx.Graph
    assert list(R.nodes(data=True)) == list(G.nodes(data=True))
    for u, v, edge in R.edges(data=True):
        was_given = G.has_edge(u, v) or G.has_edge(v, u)
        rest = {"origin": "given", "original_weight": 3, "kind": "cites"}
        learned = {name: edge[name] for name in ("weight", "distance")}
        assert edge == learned | (rest if was_given else {"origin": "added"})
    assert R.graph["links_kept"] + R.graph["links_added"] == R.number_of_edges()
    assert R.graph["self_loops_dropped"] == 1
    nx.write_graphml(R, tmp_path / "rewired.graphml")


@pytest.mark.parametrize("same_class", [0.95, 0.7, 1 / 3, 0])
def test_smoothing_estimates_how_links_join_classes(same_class):
    G, X, _ = planted(same_class, degree=12, n=3000)
    second_eigenvalue = same_class - (1 - same_class) / 2
    assert nd.smooth_features(G, X).attrs["smoothing"] == pytest.approx(second_eigenvalue, abs=0.12)


@pytest.mark.parametrize(
    ("same_class", "degree", "gain"),
    [(0.9, 6, 0.1), (1 / 3, 6, -0.02), (0, 10, 0.1), (0.55, 50, 0.1), (1 / 3, 50, -0.02)],
)
def test_rewiring_uses_telling_links_and_ignores_random_ones(same_class, degree, gain):
    G, X, y = planted(same_class, degree)
    alone = accuracy(nd.rewire_graph(nx.empty_graph(len(y)), X), y)
    assert accuracy(nd.rewire_graph(G, X), y) > alone + gain


def test_a_few_noisy_measurements_do_not_spoil_good_links():
    rng = np.random.default_rng(7)
    y = rng.integers(4, size=600)
    G, X = planted_links(y, 6, 0.8, rng), measurements(y, 2.5, rng)
    given, rewired = (
        (nd.propagate_labels(graph, dict(enumerate(y[:80]))).labels == y).mean()
        for graph in (G, nd.rewire_graph(G, X))
    )
    assert rewired > given - 0.01


def test_a_single_column_keeps_its_order():
    R = nd.rewire_graph(nx.empty_graph(100), np.arange(100.0), n_neighbors=2)
    assert max(abs(u - v) for u, v in R.edges) == 2


def test_a_column_in_large_units_does_not_drown_the_rest():
    G, X, y = planted(1 / 3)
    income = np.random.default_rng(0).normal(5e4, 1e4, len(y))
    plain, mixed = (accuracy(nd.rewire_graph(G, F), y) for F in (X, np.column_stack([X, income])))
    assert mixed > plain - 0.05


def test_a_number_among_tags_does_not_drown_them():
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    tags = word_counts(y, 0.8, rng, length=10, vocabulary=100)
    mixed = sparse.hstack([tags, sparse.csr_array(rng.integers(1950, 2010, (300, 1)))])
    plain, found = (accuracy(nd.rewire_graph(nx.empty_graph(300), F), y) for F in (tags, mixed))
    assert found > plain - 0.03


def test_sparse_and_dense_words_agree_and_blank_nodes_borrow():
    G, _, y = planted(0.9, n=200)
    X = word_counts(y, 0.6, np.random.default_rng(0), vocabulary=300).toarray()
    X[:2] = 0
    G.remove_edges_from(list(G.edges(0)))
    Z = nd.smooth_features(G, X)
    pd.testing.assert_frame_equal(nd.smooth_features(G, sparse.csr_array(X)), Z)
    np.testing.assert_allclose(np.linalg.norm(Z, axis=1), np.arange(200) > 0)
    assert y[(Z @ Z.loc[1]).drop(1).idxmax()] == y[1]


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([1e-8, 3.0, 1e8]))
def test_order_scale_and_shift_change_nothing(seed, factor):
    G, X, _ = planted(0.8, n=60, seed=seed)
    H = nx.empty_graph(np.random.default_rng(seed).permutation(60).tolist())
    H.add_edges_from(G.edges)
    moved = nd.rewire_graph(H, pd.DataFrame(factor * (X - 50)), tol=1e-7)
    expected = nx.to_numpy_array(nd.rewire_graph(G, X, tol=1e-7))
    np.testing.assert_allclose(nx.to_numpy_array(moved, range(60)), expected, atol=1e-4)


@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("shape", [nx.empty_graph, nx.path_graph, nx.complete_graph])
@pytest.mark.parametrize("features", [np.zeros, np.ones, lambda size: np.eye(*size)])
@pytest.mark.parametrize("columns", [1, 70])
def test_degenerate_networks_give_sensible_graphs(n, shape, features, columns):
    G, X = shape(n), features((n, columns))
    for H in nd.rewire_graph(G, X), nd.refine_graph(G, X):
        assert list(H) == list(G)
        assert ((weights_of(H) > 0) & (weights_of(H) <= 1)).all()
        assert not nd.explain_edges(G, H).isna().any(axis=None)


@pytest.mark.parametrize(
    "options",
    [
        {"smoothing": 2},
        {"smoothing": "much"},
        {"smoothing": np.nan},
        {"n_neighbors": -1},
        {"link_trust": 2},
        {"missing": "drop"},
        {"column_types": "text"},
    ],
)
def test_bad_arguments_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        nd.rewire_graph(nx.path_graph(3), np.eye(3), **options)


@pytest.mark.parametrize("dimensions", [1, 3, 30, 300])
@pytest.mark.parametrize("n_neighbors", [None, 3, 10])
def test_auto_lam_is_neither_empty_nor_saturated(dimensions, n_neighbors):
    X = np.random.default_rng(0).normal(size=(300, dimensions))
    X[0], X[1:20] = 1e3, X[20]  # An outlier, and twins.
    G = nd.ddpg_graph(X, n_neighbors=n_neighbors).subgraph(range(21, 300))
    assert G.number_of_edges() > 150
    assert np.mean(weights_of(G) == 1) < 0.9


@pytest.mark.parametrize("smoothing", ["auto", 0])
@pytest.mark.parametrize(("degree", "least", "most"), [(3, 0.75, 0.99), (30, 0.25, 0.6)])
def test_refinement_thins_a_dense_network_and_spares_a_sparse_one(smoothing, degree, least, most):
    G, _, y = planted(0.8, degree)
    X = word_counts(y, 0.8, np.random.default_rng(0), vocabulary=200)
    H = nd.refine_graph(G, X, smoothing=smoothing, link_trust=0)
    assert least < H.number_of_edges() / G.number_of_edges() < most
    assert nx.number_connected_components(H) == nx.number_connected_components(G)


def test_refinement_of_two_clear_groups_removes_only_the_links_between_them():
    G = nx.barbell_graph(5, 0)
    X = np.repeat(np.eye(2), 5, axis=0) + 0.1 * np.random.default_rng(0).random((10, 2))
    H = nd.refine_graph(nx.Graph([*G.edges, (0, 9), (1, 8)]), dict(enumerate(X)), link_trust=0)
    assert nx.utils.edges_equal(H.edges, G.edges)


def test_refinement_smooths_unless_a_metric_is_named():
    G, X, y = planted(0.7, degree=10)
    H, plain = nd.refine_graph(G, X), nd.refine_graph(G, X, smoothing=0)
    assert accuracy(H, y) > accuracy(plain, y) + 0.05
    assert nx.utils.graphs_equal(nd.refine_graph(G, X, metric="cosine"), plain)
    assert (plain.graph["metric"], plain.graph["smoothed"]) == ("cosine", False)
    for options in {"lam": 1}, {"degree": 6}, {"scale": 1.5}:
        assert nd.refine_graph(G, X, **options).graph["smoothing"] == H.graph["smoothing"] > 0
    with pytest.raises(ValueError, match="cosine"):
        nd.refine_graph(G, X, smoothing=0.5, metric="euclidean")
    with pytest.raises(ValueError, match="metric_params"):
        nd.refine_graph(G, X, metric_params={"p": 3})


def test_no_smoothing_is_reported_as_none():
    G, X, _ = planted(0.8, n=60)
    assert nd.rewire_graph(G, X, smoothing=0).graph["smoothed"] is False


@pytest.mark.parametrize("strength", [1e-6, 0.1, -1e-6])
def test_refinement_is_continuous_in_the_smoothing(strength):
    G, X, _ = planted(0.5, degree=4, n=90)
    below, above = (
        nx.to_numpy_array(nd.refine_graph(G, X, metric="prepared_cosine", smoothing=h, tol=1e-6))
        for h in (strength - 1e-9, strength + 1e-9)
    )
    np.testing.assert_allclose(below, above, atol=1e-3)


@pytest.mark.parametrize("learn", [nd.refine_graph, nd.rewire_graph])
@pytest.mark.parametrize("same_class", [0.9, 1 / 3, 0, None])
@pytest.mark.parametrize("options", [{}, {"smoothing": 0}, {"metric": "euclidean"}])
def test_passing_the_report_back_gives_the_same_graph(learn, same_class, options):
    G, X, _ = planted(same_class or 0, n=90)
    if same_class is None:  # No node has two links, so the estimated smoothing is exactly 0.
        G = nx.Graph((node, node + 1) for node in range(0, 90, 2))
    H = learn(G, X, **options)
    reported = {name: H.graph[name] for name in ("lam", "scale", "smoothing", "metric")}
    assert nx.utils.graphs_equal(learn(G, X, **reported), H)
    assert nx.utils.graphs_equal(learn(G, X, **options, lam=H.graph["lam"]), H)


@pytest.mark.parametrize("learn", [nd.refine_graph, nd.rewire_graph])
def test_explanations_match_the_two_graphs(learn):
    links, X, _ = planted(0.8, n=120)
    G = nx.empty_graph(120, nx.DiGraph)
    G.add_edges_from((u, v) if (u + v) % 2 else (v, u) for u, v in links.edges)
    H = learn(G, X)
    Z = nd.smooth_features(G, X)
    phi, both = cdist(Z, Z, "cosine"), nx.compose(links, nx.Graph(H))
    table = nd.explain_edges(G, H)
    assert len(table) == both.number_of_edges()
    assert table["suspicion"].is_monotonic_decreasing
    for row in table.itertuples():
        ends = row.source, row.target
        kept = "kept" if H.has_edge(*ends) else "removed"
        assert row.status == (kept if G.has_edge(*ends) else "added")
        assert row.weight == H.get_edge_data(*ends, {"weight": 0})["weight"]
        assert row.dissimilarity == pytest.approx(phi[ends])
        assert row.shared_neighbors == len(nx.common_neighbors(both, *ends))

    with pytest.raises(ValueError, match="pass features"):
        nd.explain_edges(nx.complete_graph(120), H)
    with pytest.raises(ValueError, match="without features"):
        nd.explain_edges(G, H, metric="euclidean")
    pd.testing.assert_frame_equal(nd.explain_edges(G, H.copy(), X), table)
    with pytest.raises(ValueError, match="same nodes"):
        nd.explain_edges(G.subgraph(range(100)), H)


def manhattan(x, y):
    return np.abs(x - y).sum()


def shuffled(G, seed):
    H = nx.empty_graph(np.random.default_rng(seed).permutation(list(G)).tolist())
    H.add_edges_from(G.edges(data=True))
    H.graph.update(G.graph)
    return H


@pytest.mark.parametrize("learn", [nd.refine_graph, nd.rewire_graph])
@pytest.mark.parametrize(
    ("options", "oracle"),
    [
        ({"metric": "sqeuclidean", "weight": "w"}, lambda X: cdist(X, X, "sqeuclidean")),
        (
            {"metric": "minkowski", "metric_params": {"p": 1}},
            lambda X: cdist(X, X, "cityblock") ** 2,
        ),
        ({"metric": manhattan}, lambda X: cdist(X, X, "cityblock")),
    ],
)
def test_any_copy_explains_itself_by_its_own_metric(learn, options, oracle, tmp_path):
    G, X, _ = planted(0.8, n=40)
    H, path, phi = learn(G, X, **options), tmp_path / "H.graphml", oracle(X)
    nd.write_graphml(H, path)
    copies = [H.copy(), pickle.loads(pickle.dumps(H)), nd.read_graphml(path), shuffled(H, 0)]
    cases = [(G, copied, None) for copied in copies] + [(G, H, X), (shuffled(G, 1), H, None)]
    nx.write_graphml(H, path)
    cases.append((nx.relabel_nodes(G, str), nx.read_graphml(path), None))
    cases.append((nx.relabel_nodes(G, float), nx.relabel_nodes(H, float), None))
    weights = nx.to_numpy_array(H, weight=options.get("weight", "weight"))
    for case in cases:
        table = nd.explain_edges(*case)
        ends = table["source"].to_numpy(int), table["target"].to_numpy(int)
        np.testing.assert_allclose(table["dissimilarity"], phi[ends], rtol=1e-12)
        np.testing.assert_array_equal(table["weight"], weights[ends])


def test_reasons():
    G = nx.Graph([("cat", "kitten"), ("cat", "tax"), ("kitten", "tax")])
    H = nd.refine_graph(
        G, {"cat": [5, 1, 0], "kitten": [5, 0, 0], "tax": [0, 1, 5]}, metric="cosine", lam=0.5
    )
    reasons = nd.explain_edges(G, H)["reason"].tolist()
    assert reasons == ["too dissimilar", "holds the network together", "similar"]


def test_false_links_are_the_most_suspect():
    G, X, y = planted(0.85)
    table = nd.explain_edges(G, nd.rewire_graph(G, X)).head(100)
    assert (y[table["source"].to_numpy(int)] != y[table["target"].to_numpy(int)]).mean() > 0.8


def test_defaults_on_cora(data_folder):
    G, X, y = nd.datasets.load_cora(return_X_y=True)
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.choice(np.flatnonzero(y == c), 20, False) for c in np.unique(y)])
    found = nd.propagate_labels(nd.rewire_graph(G, X), dict(zip(rows, y[rows], strict=True)))
    assert np.delete(found.labels == y, rows).mean() > 0.79


def test_features_that_are_all_equal_leave_the_links_alone():
    G = nx.karate_club_graph()
    assert nx.utils.edges_equal(nd.rewire_graph(G, np.ones((34, 3))).edges, G.edges)


def test_weak_ties_keep_a_large_networks_communities_in_touch(data_folder):
    from benchmarks import data

    G, X, y = data.network("Facebook")
    drawn = [data.seeds_at(rows, y) for rows in data.per_class(y, splits=3)]
    with_ties, without = (
        np.mean([nd.propagate_labels(H, seeds).labels == y for seeds in drawn])
        for H in (nd.rewire_graph(G, X), nd.rewire_graph(G, X, link_trust=0))
    )
    assert with_ties > without + 0.01
