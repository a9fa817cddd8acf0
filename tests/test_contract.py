"""The contract in docs/results.md, checked on every public graph constructor."""

import copy
import inspect
import json
import pickle
from functools import partial
from typing import Any, get_args, get_origin

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import nx_ddpg as nd

X = np.random.default_rng(0).normal(size=(40, 4))
#: Each constructor with its required arguments, and the decisions that it must report.
CONSTRUCTORS = {
    "ddpg_graph": ({}, {"lam", "scale", "engine"}),
    "ddpg_matrix": ({}, {"lam", "scale", "engine"}),
    "ddpg_path": ({"lams": [2.0]}, {"lam", "scale", "engine"}),
    "refine_graph": ({}, {"lam", "scale", "engine", "smoothing"}),
    "rewire_graph": ({}, {"lam", "scale", "engine", "smoothing", "n_neighbors"}),
    "sample_dependent_graph": ({}, {"t"}),
    "knn_graph": ({"weighting": "heat"}, {"n_neighbors", "weighting", "width"}),
    "epsilon_graph": ({"epsilon": 1.0, "weighting": "heat"}, {"epsilon", "weighting", "width"}),
    "b_matching_graph": ({"weighting": "heat"}, {"b", "weighting", "width"}),
}
every_constructor = pytest.mark.parametrize("name", CONSTRUCTORS)
every_graph = pytest.mark.parametrize("name", [n for n in CONSTRUCTORS if n != "ddpg_matrix"])


def network():
    """Return a network whose own attributes have names that the library uses too."""
    G = nx.relabel_nodes(nx.random_geometric_graph(40, 1.2, pos=dict(enumerate(X))), "n{}".format)
    G.graph.update(metric="imperial", scale="1:25000", t="noon", width="wide")
    nx.set_edge_attributes(G, 7.0, "weight")
    nx.set_edge_attributes(G, "JFK", "origin")
    nx.set_node_attributes(G, dict(zip(G, X.tolist(), strict=True)), "pos")
    return G


def build(name, data, features=X, **keywords):
    """Call a constructor, and return its result as a graph."""
    result = getattr(nd, name)(data, features=features, **CONSTRUCTORS[name][0] | keywords)
    if name == "ddpg_matrix":
        return nx.Graph(result[0], **result[1])
    return result[0] if name == "ddpg_path" else result


def contents(G):
    return type(G), G.graph, list(G.nodes(data=True)), nx.to_dict_of_dicts(G)


def public_calls():
    for module in nd, nd.plotting, nd.datasets:
        for name in module.__all__:
            call = getattr(module, name)
            if callable(call):
                yield call
            if inspect.isclass(call):
                methods = inspect.getmembers(call, inspect.isfunction)
                yield from (m for n, m in methods if n[0] != "_" and "nx_ddpg" in m.__module__)


def test_every_constructor_is_covered():
    assert {name for name in nd.__all__ if name.endswith("_graph")} <= CONSTRUCTORS.keys()


@pytest.mark.parametrize("call", list(public_calls()), ids=lambda call: call.__qualname__)
def test_keywords_are_explicit_and_typed(call):
    signature = inspect.signature(call)
    assert signature.return_annotation is not Any
    for name, parameter in signature.parameters.items():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL), name
        is_array = get_origin(parameter.annotation) is np.ndarray  # NumPy 2.0 types shapes as Any.
        hints = parameter.annotation, *(() if is_array else get_args(parameter.annotation))
        assert name == "self" or not (Any in hints or parameter.empty in hints), name


@every_constructor
def test_inputs_are_unchanged(name):
    G, features, params = network(), X.copy(), {}
    build(name, G, features, metric="gaussian", metric_params=params)
    assert contents(G) == contents(network())
    assert (features == X).all()
    assert params == {}


@every_constructor
@pytest.mark.parametrize("keywords", [{}, {"metric": "gaussian"}], ids=["default", "gaussian"])
def test_the_report_gives_the_same_graph_again(name, keywords):
    H = build(name, network(), **keywords)
    decided = CONSTRUCTORS[name][1] | {"metric"}
    assert decided <= H.graph.keys()
    if keywords:
        h = json.loads(H.graph["metric_params"])["h"]
        assert h == pytest.approx(pdist(X).mean())
    accepted = inspect.signature(getattr(nd, name)).parameters
    again = build(name, network(), **{key: H.graph[key] for key in H.graph if key in accepted})
    assert H.number_of_edges() > 0
    assert nx.to_dict_of_dicts(again) == nx.to_dict_of_dicts(H)
    assert all(again.graph[key] == H.graph[key] for key in decided)


@every_graph
def test_nothing_is_hidden_or_lost_in_storage(name, tmp_path):
    H = build(name, network())
    cached = {key for key in vars(H) if hasattr(type(H), key)}
    assert vars(H).keys() - cached <= vars(type(H)()).keys()
    assert all(type(value) in (str, int, float, bool) for value in H.graph.values())
    nd.write_graphml(H, tmp_path / "H.graphml")
    stored = nd.read_graphml(tmp_path / "H.graphml")
    for other in H.copy(), copy.deepcopy(H), pickle.loads(pickle.dumps(H)), stored:
        assert contents(other) == contents(H)


@every_graph
def test_nothing_of_the_users_is_overwritten(name):
    G = network()
    once = build(name, G)
    for H in once, build(name, once):
        assert dict(H.nodes(data=True)) == dict(G.nodes(data=True))
        for key, value in G.graph.items():
            assert value in (H.graph.get(key), H.graph.get(f"original_{key}"))
        if name in ("refine_graph", "rewire_graph"):
            kept = [data for u, v, data in H.edges(data=True) if G.has_edge(u, v)]
            assert any(data.get("original_weight") == 7 for data in kept)
            assert all("JFK" in data.values() for data in kept if 7 in data.values())


@every_constructor
@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({"metric_params": {"h": 1.0}}, "metric_params"),
        ({"features": "pos", "nodelist": range(40)}, "nodelist"),
    ],
)
def test_an_argument_without_effect_is_an_error(name, keywords, named):
    with pytest.raises(ValueError, match=named):
        build(name, network(), **keywords)


@pytest.mark.parametrize(
    "call",
    [
        *(pytest.param(partial(build, name, features=X[:0]), id=name) for name in CONSTRUCTORS),
        pytest.param(partial(nd.explain_edges, nx.Graph()), id="explain_edges"),
        pytest.param(partial(nd.propagate_labels, labels={}), id="propagate_labels"),
        pytest.param(partial(nd.smooth_features, features=X[:0]), id="smooth_features"),
        pytest.param(partial(nd.lpp, features=X[:0]), id="lpp"),
        pytest.param(partial(nd.slpp, features=X[:0]), id="slpp"),
        nd.mpme_embedding,
    ],
)
def test_no_nodes_are_pointless(call):
    with pytest.raises(nx.NetworkXPointlessConcept):
        call(nx.Graph())


def test_result_types_are_exported_and_print_briefly():
    propagation = nd.propagate_labels(network(), {"n0": "a", "n1": "b"})
    for result, kind in (propagation, nd.Propagation), (nd.slpp(X, 4), nd.Projection):
        assert isinstance(result, kind)
        assert len(repr(result)) < 150


@pytest.mark.parametrize("estimator", [nd.DDPGAffinity, nd.DDPGClassifier, nd.LPP])
def test_estimators_take_the_keywords_that_their_errors_advise(estimator):
    for name, parameter in inspect.signature(nd.ddpg_matrix).parameters.items():
        if name not in ("data", "features", "nodelist"):
            chooses = (estimator, name) == (nd.DDPGClassifier, "metric")
            assert estimator().get_params()[name] == ("auto" if chooses else parameter.default)
    with pytest.raises(nx.ExceededMaxIterations, match="max_iter"):
        estimator(max_iter=1, tol=1e-9).fit(X, np.arange(40) % 2)
