"""Tables with categories, gaps and unlike units, under Gower's metric."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import cross_val_score

import nx_ddpg as nd
from nx_ddpg._data.metrics import make_metric
from nx_ddpg._neighbors.search import nearest
from tests.test_contract import build, every_constructor, network

SIZES = ["S", "M", "L"]


def people(n=40, seed=0, gaps=0.1):
    """Return a table of two groups, and the groups."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    table = pd.DataFrame(
        {
            "age": rng.normal(30 + 25 * y, 5),
            "income": pd.array(rng.integers(2e4, 4e4, n) + 30_000 * y, "Int64"),
            "city": np.array(["Oslo", "Rome", "Lima", "Pune"])[rng.integers(2, size=n) + 2 * y],
            "zone": pd.Categorical(rng.integers(3, size=n)),
            "size": pd.Categorical(rng.choice(SIZES, n), SIZES, ordered=True),
            "member": pd.array(rng.random(n) < 0.1 + 0.8 * y, "boolean"),
        }
    )
    return table.mask(rng.random(table.shape) < gaps), y


def gower(table, ranges):
    """Gower (1971), with each term capped at 1, and a cost for a cell that only one row has."""
    total, shared = np.zeros((2, len(table), len(table)))
    for name, column in table.items():
        known = column.notna().to_numpy()
        both, cells = np.ix_(known, known), column[known].tolist()
        if name == "size":
            ranks = np.array([SIZES.index(cell) for cell in cells])
            total[both] += abs(ranks[:, None] - ranks) / 2
        elif name in ("age", "income"):
            total[both] += np.minimum(abs(np.subtract.outer(cells, cells)) / ranges[name], 1)
        else:
            total[both] += [[a != b for b in cells] for a in cells]
        is_number = name in ("size", "age", "income")
        total += (known[:, None] != known) * (1 / 3 if is_number else 1)
        shared += known[:, None] | known
    return np.where(shared > 0, total / np.maximum(shared, 1), 1)


def readings(data, **keywords):
    return json.loads(nd.knn_graph(data, 1, metric="gower", **keywords).graph["metric_params"])


def check_against_the_formula(n, seed, gaps):
    table, _ = people(n, seed, gaps)
    table.loc[0, "age"] = 1e12
    metric, rows = make_metric(table, "gower"), np.arange(n)
    expected = gower(table, metric.readings)
    np.testing.assert_allclose(metric.block(rows, rows), expected, atol=1e-12)
    np.testing.assert_allclose(metric.paired(rows, rows[::-1]), expected[rows, rows[::-1]])
    np.fill_diagonal(expected, np.inf)
    found = nearest(metric, 5).dissimilarity
    np.testing.assert_allclose(found, np.sort(expected)[:, :5], rtol=1e-6, atol=1e-12)


@given(st.integers(6, 40), st.integers(0, 99), st.sampled_from([0, 0.2, 0.7]))
def test_gower_matches_its_formula(n, seed, gaps):
    check_against_the_formula(n, seed, gaps)


@pytest.mark.parametrize("gaps", [0, 0.4])
def test_compiled_gower_matches_its_formula(gaps):
    check_against_the_formula(700, 0, gaps)


@every_constructor
def test_every_constructor_takes_a_table_and_its_own_report(name):
    G, table = network(), people()[0]
    table.index = list(G)
    H = build(name, G, table[::-1], metric="gower")
    read = json.loads(H.graph["metric_params"])
    assert [read[c] for c in table.columns[2:]] == ["category", "category", SIZES, "category"]
    again = build(name, G, table, metric="gower", metric_params=H.graph["metric_params"])
    assert nx.to_dict_of_dicts(again) == nx.to_dict_of_dicts(H)
    if name != "ddpg_matrix":
        expected = pd.DataFrame(gower(table, read), table.index, table.index)
        edges = list(H.edges(data="distance"))
        assert [d for *_, d in edges] == pytest.approx([expected.loc[u, v] for u, v, _ in edges])


@every_constructor
@pytest.mark.parametrize("columns", [["city"], ["age"]])
def test_other_metrics_name_gower(name, columns):
    G, named = network(), {"metric": "cosine"} if name.startswith("re") else {}
    with pytest.raises(ValueError, match=f"'{columns[0]}'.*metric='gower'"):
        build(name, G, people()[0][columns].set_axis(list(G)), **named)


def test_every_form_of_a_table_gives_the_same_graph():
    table = people()[0].drop(columns=["zone", "size"])
    cells = table.astype(object).where(table.notna(), None)
    records = cells.to_dict("records")
    G = nx.Graph()
    G.add_nodes_from(enumerate({k: v for k, v in r.items() if v is not None} for r in records))
    expected = nx.to_numpy_array(nd.knn_graph(table, metric="gower"), weight="distance")
    frame = pl.DataFrame(records)
    for data, keywords in [
        (frame, {}),
        (frame.with_columns(pl.col("city").cast(pl.Categorical)), {}),
        (frame.to_arrow(), {}),
        (records, {}),
        (dict(enumerate(records)), {}),
        (cells.to_numpy(), {}),
        (cells.to_numpy().tolist(), {}),
        (table.fillna({"city": " "}), {}),
        (G, {"features": list(table)}),
        (G, {"features": frame.reverse(), "nodelist": range(39, -1, -1)}),
    ]:
        H = nd.knn_graph(data, metric="gower", **keywords)
        np.testing.assert_allclose(nx.to_numpy_array(H, weight="distance"), expected)


def test_explain_edges_reads_the_table_as_the_graph_did():
    G = network()
    table = people()[0].set_axis(list(G))
    H = nd.refine_graph(G, table, metric="gower", metric_params={"age": "ignore"})
    pd.testing.assert_frame_equal(nd.explain_edges(G, H, table), nd.explain_edges(G, H))


@pytest.mark.parametrize("n", [4, 12, 500])
def test_an_outlier_cannot_set_a_range(n):
    spans = [readings(np.append(np.linspace(0, 1, n), far))["0"] for far in (1e3, 1e12)]
    assert spans[0] == spans[1]
    assert 0.5 < spans[0] <= 1


def test_a_column_of_mostly_zeros_has_the_range_of_the_rest():
    assert readings([0] * 200 + [400, 500, 1e9]) == {"0": 500}


def test_dates_are_seconds_and_readings_can_be_set():
    days = pd.to_timedelta([0, 1, 2, None], unit="D")
    table = pd.DataFrame({"day": pd.Timestamp(2020, 1, 1) + days, "stay": days, "empty": None})
    table[["zip", 7, "text"]] = [[1, 2, "3"], [9, 3, "5"], [1, 2, "7"], [1, 2, "7"]]
    given = {"zip": "category", 7: 10, "text": "number"}
    assert readings(table, metric_params=given) == {
        "day": 86400,
        "stay": 86400,
        "empty": "ignore",
        "zip": "category",
        "7": 10,
        "text": 2,
    }


@pytest.mark.parametrize(
    ("data", "params", "message"),
    [
        ({"a": ["1", "2", "?", "4"]}, None, r"column 'a': most values are numbers, but not '\?'"),
        ({"a": [1, np.inf]}, None, "column 'a': .* infinite"),
        ({"a": [[1], [2]]}, None, "column 'a': a cell holds several"),
        ({"a": [None, None]}, None, "no columns with values"),
        ({"a": [1, 2]}, {"b": 1}, "name 'b', but the columns are 'a'"),
        ({"a": [1, 2]}, {"a": 0}, "column 'a': its range"),
        ({"a": [1, 2]}, {"a": "nominal"}, "not 'nominal'"),
        ({"a": ["x", "y"]}, {"a": "number"}, "column 'a': .*'x'"),
        ({"a": ["x", "y"]}, {"a": ["x", "z"]}, "'y' are not among the levels"),
    ],
)
def test_bad_tables_name_the_cause(data, params, message):
    with pytest.raises(ValueError, match=message):
        readings(pd.DataFrame(data), metric_params=params)


def test_sparse_features_are_refused():
    with pytest.raises(ValueError, match="no sparse"):
        readings(sparse.eye_array(3))


def test_unseen_points_leave_the_readings_alone():
    table, y = people(60)
    new = people(20, 1)[0].astype({"city": object, "zone": object})
    new.loc[0, ["city", "zone"]], new["age"] = ["Nuuk", 9], 3 * new["age"]
    model = nd.DDPGAffinity(metric="gower").fit(table)
    both = pd.concat([table.astype(object), new.astype(object)])
    apart = gower(both, json.loads(model.report_["metric_params"]))[60:, :60]
    near = np.argsort(apart.round(9), kind="stable")[:, :5]
    shares = 1 / np.maximum(np.take_along_axis(apart, near, 1), 1e-300)
    W = model.affinity_matrix_.toarray()
    expected = np.einsum("ik,ikj->ij", shares / shares.sum(axis=1, keepdims=True), W[near])
    np.testing.assert_allclose(model.transform(new).toarray(), expected, atol=1e-9)
    np.testing.assert_array_equal(model.transform(table).toarray(), W)

    classifier = nd.DDPGClassifier(metric="gower")
    assert cross_val_score(classifier, table, y, cv=3).mean() > 0.9
    one = table[1:2].assign(size="XL", city="Nuuk", member=None, age=55, income=60_000)
    assert classifier.fit(table, y).predict(one).tolist() == [1]
    with pytest.raises(ValueError, match="same order"):
        classifier.predict(table.iloc[:, ::-1])


@pytest.mark.parametrize("estimator", [nd.DDPGAffinity, nd.DDPGClassifier])
@pytest.mark.parametrize("columns", [["city"], ["age"]])
def test_estimators_name_gower(estimator, columns):
    table, y = people()
    with pytest.raises(ValueError, match="metric='gower'"):
        estimator().fit(table[columns], y)


@pytest.mark.parametrize("estimator", [nd.LPP, nd.SLPP])
def test_projections_need_numbers(estimator):
    table, _ = people(gaps=0)
    with pytest.raises(ValueError, match=r"'city'.* encode them$"):
        estimator(metric="gower").fit(table)
    assert estimator(metric="gower").fit_transform(table[["age", "income"]]).shape == (40, 2)


@pytest.mark.parametrize("gaps", [2, 4, 6])
@pytest.mark.parametrize("kind", [float, str])
def test_knowing_less_makes_no_hub(gaps, kind):
    table = pd.DataFrame(np.random.default_rng(0).integers(8, size=(400, 7))).astype(kind)
    whole = nd.ddpg_graph(table, metric="gower")
    table.iloc[0, :gaps] = None
    assert nd.ddpg_graph(table, metric="gower").degree[0] <= max(dict(whole.degree).values())
