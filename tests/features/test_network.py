"""The prepared features under refinement and rewiring, on networks as they really come."""

import json
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

import nx_ddpg as nd
from benchmarks.networks import measurements, planted_links, word_counts
from nx_ddpg._features import smoothing
from nx_ddpg._features.directions import link_directions
from nx_ddpg._features.pca import principal_axes
from nx_ddpg._features.smoothing import DAMPING, surroundings

rng = np.random.default_rng
Y = np.arange(600) % 3
GOOD, RANDOM = (planted_links(Y, 10, share, rng(0)) for share in (0.85, 1 / 3))
NUMBERS, WORDS = measurements(Y, 2.5, rng(0)), word_counts(Y, 0.3, rng(0), vocabulary=500)
both_calls = pytest.mark.parametrize("call", [nd.refine_graph, nd.rewire_graph])


def accuracy(G):
    return (nd.propagate_labels(G, dict(enumerate(Y[:60]))).labels[:600] == Y)[60:].mean()


def cosines(X, G=GOOD, **keywords):
    Z = nd.smooth_features(G, X, **keywords).to_numpy()
    return Z @ Z.T


def table(levels=10):
    category = (3 * rng(0).integers(3, size=600) + Y) % levels
    return np.column_stack([NUMBERS[:, :2] * [1, 1e4], np.eye(levels)[category]])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_principal_axes_equal_an_svd(container):
    X = rng(0).normal(size=(300, 60)) * 0.8 ** np.arange(60) + 5
    expected = np.linalg.svd(X - X.mean(axis=0))[2][:5].T
    assert linalg.subspace_angles(principal_axes(container(X), 5), expected).max() < 1e-4


@pytest.mark.parametrize("sign", [1, -1])
def test_surroundings_are_personalised_pagerank(sign, monkeypatch):
    monkeypatch.setattr("nx_ddpg._features.smoothing.STEPS", 200)
    monkeypatch.setattr("nx_ddpg._features.smoothing.OPPOSITES", 1)
    A, Z = nx.to_numpy_array(nx.gnm_random_graph(30, 60, seed=0)), rng(0).normal(size=(30, 2))
    walk = (A + np.eye(30)) / (1 + A.sum(axis=1, keepdims=True))
    expected = np.linalg.solve(np.eye(30) - sign * DAMPING * walk, Z) - Z
    found = surroundings(sparse.csr_array(A), Z, np.full(2, sign))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_links_choose_a_direction_of_little_variance():
    Z = rng(0).normal(size=(600, 30))
    Z[:, 7] = 0.5 * (Y - 1) + 0.2 * Z[:, 7]
    found = link_directions(nx.to_scipy_sparse_array(GOOD, dtype=float), Z - Z.mean(axis=0))
    best = found.coordinates[:, found.correlations.argmax()]
    assert abs(np.corrcoef(best, Y)[0, 1]) > 0.6


@pytest.mark.parametrize(
    "change",
    [lambda X: X / 2, lambda X: X.toarray(), lambda X: X * rng(0).uniform(1, 9, X.shape[1])],
)
def test_the_units_of_words_change_nothing(change):
    np.testing.assert_allclose(cosines(change(WORDS)), cosines(WORDS), atol=1e-3)


@given(levels=st.integers(2, 12), row=st.integers(0, 599), column=st.integers(0, 3))
def test_one_changed_cell_changes_little(levels, row, column):
    X = table(levels)
    before = cosines(X)
    X[row, column] = 0.5 if X[row, column] == 0 else 0
    assert np.abs(cosines(X) - before).mean() < 0.03


def test_a_column_turns_gradually_from_measurement_to_word():
    X, order = NUMBERS[:, :3].copy(), rng(0).permutation(600)
    before, types, steps = None, set(), []
    for rows in np.array_split(order[120:480], 40):
        X[order[:120], 0] = X[rows, 0] = 0
        Z = nd.smooth_features(GOOD, X, smoothing=0)
        types.add(Z.attrs["column_types"])
        now = Z.to_numpy() @ Z.to_numpy().T
        steps += [] if before is None else [np.abs(now - before).mean()]
        before = now
    assert len(types) == 3
    assert max(steps) < 3 * np.median(steps)


def test_a_column_in_huge_units_erases_no_other():
    X = np.column_stack([NUMBERS, rng(0).normal(size=600)])
    timestamps = X * np.append(np.ones(20), 1e7) + np.append(np.zeros(20), 1.7e9)
    np.testing.assert_allclose(cosines(timestamps), cosines(X), atol=1e-6)


def test_categories_may_be_text_codes_or_one_hot():
    codes = (Y + (rng(0).random(600) < 0.3)) % 5 + 5 * rng(1).integers(2, size=600)
    frame = pd.DataFrame({"size": NUMBERS[:, 0], "zip": codes})
    expected = cosines(pd.get_dummies(frame, columns=["zip"]))
    np.testing.assert_allclose(cosines(frame.astype({"zip": str})), expected, atol=1e-6)
    np.testing.assert_allclose(
        cosines(frame, column_types={"zip": "category"}), expected, atol=1e-6
    )
    R = nd.rewire_graph(GOOD, frame.astype({"zip": "category"}))
    assert json.loads(R.graph["column_types"]) == {"*": "measurement", "zip": "category"}
    again = nd.rewire_graph(GOOD, frame, column_types=R.graph["column_types"])
    assert nx.to_dict_of_dicts(again) == nx.to_dict_of_dicts(R)
    with pytest.raises(ValueError, match="'city', which are not columns"):
        nd.rewire_graph(GOOD, frame, column_types={"city": "category"})


@both_calls
@pytest.mark.parametrize(
    "noise", [rng(1).normal(size=(600, 20)), WORDS[rng(1).permutation(600)], np.ones((600, 2))]
)
def test_features_that_say_nothing_leave_the_links_as_they_are(call, noise):
    H = call(GOOD, noise)
    np.testing.assert_array_equal(nx.to_numpy_array(H), nx.to_numpy_array(GOOD))
    assert set(nd.explain_edges(GOOD, H).reason) == {"taken on trust"}


def test_links_that_say_nothing_give_way_to_the_features():
    R = nd.rewire_graph(RANDOM, NUMBERS)
    assert R.graph["links_kept"] < 0.2 * R.graph["links_given"]
    assert nd.rewire_graph(RANDOM, NUMBERS, link_trust=1).graph["links_removed"] == 0


def test_without_features_links_stay_and_components_stay_apart():
    G = nx.union(GOOD, nx.path_graph("abc"))
    G.add_node("alone")
    R = nd.rewire_graph(G)
    assert R.graph["links_removed"] == 0 < R.graph["links_added"]
    assert nx.number_connected_components(R) == nx.number_connected_components(G)
    assert accuracy(R) >= accuracy(G) - 0.01


@both_calls
def test_every_form_of_missing_features_gives_the_same_graph(call):
    has = rng(0).random(600) > 0.3
    rows, gappy = np.flatnonzero(has).tolist(), np.where(has[:, None], NUMBERS, np.nan)
    G = GOOD.copy()
    nx.set_node_attributes(G, {row: NUMBERS[row] for row in rows}, "x")
    expected = nx.to_numpy_array(call(G, "x", missing="infer"))
    for features, nodelist in [
        ({row: NUMBERS[row] if has[row] else None for row in G}, None),
        (pd.DataFrame(NUMBERS)[has], None),
        (pd.DataFrame(gappy), None),
        (gappy, None),
        (NUMBERS[has], rows),
    ]:
        H = call(G, features, nodelist=nodelist, missing="infer")
        np.testing.assert_allclose(nx.to_numpy_array(H), expected, atol=0.01)
        assert H.graph["nodes_without_features"] == (~has).sum()
        with pytest.raises(ValueError, match="missing='infer'"):
            call(G, features, nodelist=nodelist) if not isinstance(features, dict) else call(G, "x")


def test_missing_features_are_inferred_and_no_link_is_invented():
    G = nx.union(GOOD, nx.path_graph("ab"))
    G.add_node("alone")
    features = {row: WORDS[[row]] for row in range(600) if row % 10 > 2}
    R = nd.rewire_graph(G, features, missing="infer")
    assert accuracy(R) > 0.95
    assert (dict(R["alone"]), list(R["a"]), R["a"]["b"]["weight"]) == ({}, ["b"], 1)


@both_calls
def test_strong_links_count_for_more(call):
    G = nx.compose(GOOD, RANDOM)
    nx.set_edge_attributes(G, 3, "calls")
    assert nx.to_dict_of_dicts(call(G, WORDS, strength="calls")) == nx.to_dict_of_dicts(
        call(G, WORDS)
    )
    nx.set_edge_attributes(G, dict.fromkeys(GOOD.edges, 30), "calls")
    plain, strong = call(G, WORDS), call(G, WORDS, strength="calls")
    kept = [H.edge_subgraph(GOOD.edges).size("weight") for H in (plain, strong)]
    assert kept[1] > 1.1 * kept[0]
    assert accuracy(strong) >= accuracy(plain)
    pd.testing.assert_frame_equal(nd.explain_edges(G, strong, WORDS), nd.explain_edges(G, strong))
    with pytest.raises(ValueError, match="no link has that attribute"):
        call(G, WORDS, strength="cals")


@pytest.mark.parametrize(("call", "copies"), [(nd.smooth_features, 1.9), (nd.lpp, 1.4)])
def test_wide_features_are_copied_once_and_left_unchanged(call, copies):
    G, X = nx.cycle_graph(2000), 5 + rng(0).normal(size=(2000, 3000))
    X.flags.writeable = False
    tracemalloc.start()
    try:
        call(G, X)
        assert tracemalloc.get_traced_memory()[1] < copies * X.nbytes
    finally:
        tracemalloc.stop()


def test_a_table_is_typed_as_gowers_metric_types_it():
    G, days = nx.path_graph(40), np.arange(40) ** 2
    dates = pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")})
    expected = nd.smooth_features(G, pd.DataFrame({"day": days}))
    np.testing.assert_allclose(nd.smooth_features(G, dates), expected, atol=1e-6)
    ages = pd.DataFrame({"age": ["n/a", *days[1:] % 7]})
    for call in nd.smooth_features, lambda G, X: nd.ddpg_graph(G, X, metric="gower"):
        with pytest.raises(ValueError, match=r"column 'age'.*but not 'n/a'"):
            call(G, ages)
    assert nd.smooth_features(G, ages, column_types="category").attrs["column_types"] == "category"


@pytest.mark.parametrize("compiled_from", [0, 10**9])
@pytest.mark.parametrize("width", [1, 16, 37])
def test_diffusion_follows_its_recurrence(monkeypatch, compiled_from, width):
    monkeypatch.setattr(smoothing, "COMPILED_NODES", compiled_from)
    step = sparse.random_array((200, 200), density=0.01, format="csr", rng=0)
    start, signs = rng(0).normal(size=(200, width)), rng(1).uniform(-1, 1, width)
    expected = start
    for _ in range(5):
        expected = step.toarray() @ expected * signs + 0.3 * start
    np.testing.assert_allclose(smoothing.diffuse(step, start, 5, 0.3, signs), expected, atol=1e-5)
