"""Features in any container are matched to nodes and columns, or refused."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_ddpg as nd

X = np.random.default_rng(0).normal(size=(40, 3))
COLUMNS = dict(zip("abc", X.T, strict=True))
WITH_GRAPH = [
    nd.refine_graph,
    nd.rewire_graph,
    nd.smooth_features,
    nd.ddpg_graph,
    nd.ddpg_matrix,
    nd.sample_dependent_graph,
    nd.lpp,
    nd.slpp,
    nd.knn_graph,
    lambda G, **given: nd.explain_edges(G, G, **given),
]


class Slices:
    """Like an AnnData, it gives one of its own kind for any index."""

    def __len__(self):
        return 4

    def __getitem__(self, row):
        raise AssertionError("the container was indexed")


def table(library, names):
    columns = {name: COLUMNS[name] for name in names}
    if library == "numpy":
        return np.rec.fromarrays(list(columns.values()), names=list(columns))
    module = pytest.importorskip(library)
    return module.table(columns) if library == "pyarrow" else module.DataFrame(columns)


@pytest.mark.parametrize("call", WITH_GRAPH)
@pytest.mark.parametrize("name", [int, str, np.int64, lambda row: row + 1])
def test_row_numbers_in_another_order_need_a_nodelist(call, name):
    G = nx.path_graph([name(row) for row in [*range(1, 40), 0]])
    with pytest.raises(ValueError, match="nodelist"):
        call(G, features=X)
    call(G, features=X, nodelist=list(G))


@pytest.mark.parametrize("nodes", [[30, 10, 20], ["b", "a", "0"], [1, 2, 3], [(1,), (0,), (2,)]])
def test_other_nodes_take_the_rows_in_order(nodes):
    G = nd.knn_graph(nx.empty_graph(nodes), 1, features=[0, 1, 3])
    assert list(G.edges) == [(nodes[0], nodes[1]), (nodes[1], nodes[2])]


def test_positions_in_a_bare_matrix_follow_the_same_rule(tmp_path):
    with pytest.raises(ValueError, match="mapping by node"):
        nd.write_graphml(nx.path_graph([1, 0, 2]), tmp_path / "G.graphml", positions=X[:3, :2])


@pytest.mark.parametrize("features", [pd.DataFrame(X), pd.Series(X[:, 0]), dict(enumerate(X))])
def test_a_nodelist_that_contradicts_the_keys_is_refused(features):
    for data in [features], [nx.path_graph(40), features]:
        with pytest.raises(ValueError, match="nodelist"):
            nd.ddpg_graph(*data, nodelist=range(39, -1, -1))
        assert list(nd.ddpg_graph(*data, nodelist=range(40))) == list(range(40))


@pytest.mark.parametrize("fitted", ["pandas", "polars", "pyarrow", "numpy"])
@pytest.mark.parametrize("given", ["pandas", "polars", "pyarrow", "numpy"])
def test_named_columns_are_matched_by_name(fitted, given):
    found = nd.slpp(table(fitted, "abc"), 2)
    np.testing.assert_allclose(found.transform(table(given, "cab")), nd.slpp(X, 2).embedding)
    with pytest.raises(ValueError, match="'c' are missing"):
        found.transform(table(given, "ab"))


def test_a_polars_frame_is_a_matrix_with_named_columns():
    pl = pytest.importorskip("polars")
    nodes = [f"n{row}" for row in range(40)]
    expected = nd.ddpg_graph(X, nodelist=nodes)
    assert nx.utils.graphs_equal(nd.ddpg_graph(pl.DataFrame(COLUMNS), nodelist=nodes), expected)
    assert nx.utils.graphs_equal(nd.ddpg_graph(pl.Series(X.tolist()), nodelist=nodes), expected)
    with pytest.raises(ValueError, match="'title' are not numeric"):
        nd.ddpg_graph(pl.DataFrame({"x": [1, 2], "title": ["a", "b"]}))
    with pytest.raises(ValueError, match="rows 1, first in column 'y'"):
        nd.ddpg_graph(pl.DataFrame({"x": [1, 2], "y": [1, None]}))


@pytest.mark.parametrize(
    "call",
    [
        nd.ddpg_graph,
        nd.SLPP().fit,
        lambda data: nd.knn_graph([data, data]),
        lambda data: nd.refine_graph(nx.path_graph(4), data),
    ],
)
def test_a_container_that_is_no_array_is_refused_at_once(call):
    with pytest.raises(TypeError, match="not Slices"):
        call(Slices())


@pytest.mark.parametrize(
    "options", [{"graph": "knn", "lam": 1}, {"graph": nd.knn_graph, "metric": "cosine"}]
)
def test_lpp_refuses_a_setting_that_its_graph_would_ignore(options):
    with pytest.raises(ValueError, match="no effect"):
        nd.LPP(**options).fit(X)
