"""Nothing that the user gave is overwritten or dropped."""

import copy
import datetime
import io
import json
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_ddpg as nd
from nx_ddpg._data.attributes import unused_name

X = np.random.default_rng(0).normal(size=(6, 3))
FEATURES = dict(enumerate(X))
NAMES = [
    *("weight", "original_weight", "original_weight_2", "origin", "original_origin", "year"),
    *("merged_links", "scale", "original_scale", "lam", "engine", "t", "b", "metric", "total"),
    *("weighting", "smoothing", "nx_ddpg_report", "nx_ddpg_dissimilarities"),
]


def through_file(G):
    with tempfile.TemporaryDirectory() as folder:
        nd.write_graphml(G, Path(folder, "G.graphml"))
        return nd.read_graphml(Path(folder, "G.graphml"))


def through_networkx(G):
    file = io.BytesIO()
    nx.write_graphml(G, file)
    H = nx.parse_graphml(file.getvalue(), node_type=int)
    del H.graph["node_default"], H.graph["edge_default"]
    return H


refine = partial(nd.refine_graph, features=FEATURES, lam=50)
rewire = partial(nd.rewire_graph, features=FEATURES, lam=50)
ON_POINTS = [
    partial(nd.ddpg_graph, features=FEATURES),
    lambda G: nd.ddpg_path(G, [1], FEATURES)[0],
    partial(nd.knn_graph, features=FEATURES, weighting="heat"),
    partial(nd.epsilon_graph, epsilon=5, features=FEATURES),
    partial(nd.b_matching_graph, b=2, features=FEATURES),
    partial(nd.sample_dependent_graph, features=FEATURES),
]


@st.composite
def networks(draw):
    """Draw a graph whose attributes have the library's own names, and values that all differ."""
    numbers, names = count(100), st.lists(st.sampled_from(NAMES), unique=True, max_size=5)

    def attributes():
        return {
            name: next(numbers) + 0.5 if "weight" in name else f"value {next(numbers)}"
            for name in draw(names)
        }

    kind = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))
    G = kind()
    G.graph.update(attributes())
    G.add_nodes_from((node, attributes()) for node in range(6))
    ends = draw(st.lists(st.permutations(range(4)), max_size=8))
    G.add_edges_from((u, v, attributes()) for u, v, *_ in ends)
    return G


def records(attributes):
    """Yield an edge's attributes, and those of each link that they list, however deeply."""
    yield attributes
    for value in attributes.values():
        if isinstance(value, str) and value.startswith("[{"):
            for link in json.loads(value):
                yield from records(link["attributes"])


def holds(record, attributes):
    """Tell whether each value is there under its name, or as original_<name>[_<number>]."""
    return all(
        any(
            found == value and (key == name or key.startswith(f"original_{name}"))
            for key, found in record.items()
        )
        for name, value in attributes.items()
    )


def test_a_name_that_is_taken_gets_the_next_free_one():
    taken = []
    for _ in range(4):
        taken.append(unused_name("x", taken))
    assert taken == ["x", "original_x", "original_x_2", "original_x_3"]


@settings(max_examples=150)
@given(
    networks(),
    st.lists(st.sampled_from([refine, rewire, through_file, through_networkx]), max_size=4),
)
def test_every_value_survives_any_chain(G, steps):
    before = copy.deepcopy(G)
    H = refine(G) if len(steps) % 2 else rewire(G)
    kept = [link for link in G.edges(data=True) if H.has_edge(*link[:2])]
    for step in steps:
        H = step(H)
        kept = [link for link in kept if H.has_edge(*link[:2])]
    assert nx.utils.graphs_equal(G, before)
    assert holds(H.graph, G.graph)
    assert dict(H.nodes(data=True)) == dict(G.nodes(data=True))
    for u, v, attributes in kept:
        assert any(holds(record, attributes) for record in records(H[u][v]))


@given(
    networks(),
    st.lists(st.sampled_from([refine, rewire, *ON_POINTS]), min_size=2, max_size=3),
    st.sampled_from([nx.Graph.copy, through_file, through_networkx]),
)
def test_a_graph_has_the_users_attributes_and_only_the_last_report(G, steps, store):
    H = G
    for step in steps:
        H = store(step(H))
    report = steps[-1](nx.path_graph(6)).graph.keys()
    own = {key: value for key, value in H.graph.items() if key not in report}
    assert report <= H.graph.keys()
    assert holds(own, G.graph)
    assert len(own) == len(G.graph)
    assert dict(H.nodes(data=True)) == dict(G.nodes(data=True))


@pytest.mark.parametrize("learn", [refine, rewire, *ON_POINTS])
def test_every_report_names_its_metric(learn):
    expected = "prepared_cosine" if learn in (refine, rewire) else "sqeuclidean"
    assert learn(nx.path_graph(6)).graph["metric"] == expected


def test_a_second_pass_keeps_weights_and_origins():
    G = nx.empty_graph(6, nx.DiGraph)
    G.add_edges_from([(0, 1, {"weight": 2, "origin": "added"}), (1, 0, {"weight": 3})])
    R = rewire(refine(G), keep_connected=True, metric="sqeuclidean", scale=1e3)
    again = rewire(refine(through_file(R)), metric="sqeuclidean", scale=1e3)
    edge = again[0][1]
    assert (edge["original_weight"], edge["original_origin"]) == (5, "added")
    assert again.number_of_edges() > 1
    for u, v, origin in again.edges(data="origin"):
        assert origin == ("given" if G.has_edge(u, v) else "added")


def test_a_value_set_over_the_report_is_the_users():
    H = refine(nx.path_graph(6))
    H.graph["scale"] = "1:25000"
    assert refine(H).graph["original_scale"] == "1:25000"


def test_the_report_in_a_file_of_the_first_release_is_recognised():
    G = nx.path_graph(6)
    G.graph.update(lam=2.0, engine="diesel")
    assert refine(G).graph["original_engine"] == "diesel"
    G.graph.update(engine="dense", scale=1.0, candidates=5, evaluations=3, residual=0.0)
    assert not any(key.startswith("original") for key in refine(G).graph)


def test_keys_and_values_that_json_would_alter_are_kept():
    day, G = datetime.date(2020, 1, 2), nx.empty_graph(6, nx.MultiGraph)
    G.add_edges_from([(0, 1, "rail", {}), (2, 3, {"day": day}), (2, 3, {"day": (1, 2)})])
    H = refine(G)
    assert json.loads(H[0][1]["merged_links"])[0]["key"] == "rail"
    assert [link["attributes"]["day"] for link in H[2][3]["merged_links"]] == [day, (1, 2)]


@pytest.mark.parametrize(
    ("learn", "weight"), [(ON_POINTS[0], None), (refine, None), (rewire, "origin")]
)
def test_a_weight_needs_a_name_of_its_own(learn, weight):
    with pytest.raises(ValueError, match="weight"):
        learn(nx.path_graph(6), weight=weight)
