import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nx_ddpg as nd
from nx_ddpg.cli import main

PATH = nx.path_graph(4)
LINE = [[0], [1], [10], [11]]


@pytest.mark.parametrize(
    "form",
    [list, tuple, np.array, pd.Series, pd.Categorical, lambda y: dict(enumerate(y)), "attribute"],
)
@pytest.mark.parametrize("y", [[0, -1, -1, 1], [0.0, -1.0, -1.0, 2.0], ["a", "-1", "-1", "b"]])
def test_minus_one_is_no_label_when_every_node_has_a_value(form, y):
    G = PATH.copy()
    nx.set_node_attributes(G, dict(enumerate(y)), "attribute")
    found = nd.propagate_labels(G, form(y) if callable(form) else form)
    assert found.labels.tolist() == [y[0], y[0], y[3], y[3]]
    assert found.unlabeled == (y[1],)
    assert nd.DDPGClassifier().fit(LINE, y).transduction_.tolist() == found.labels.tolist()


@pytest.mark.parametrize(
    ("labels", "unlabeled", "expected", "decided"),
    [
        ([-1, -1, 1, 1], None, [-1, -1, 1, 1], ()),
        ({0: -1, 3: 5}, None, [-1, -1, 5, 5], ()),
        ([-1, None, np.nan, 5], None, [-1, -1, 5, 5], ()),
        (np.ma.masked_equal([-1, 0, 0, 5], 0), None, [-1, -1, 5, 5], ()),
        ([0, -1, -1, 1], [], [0, -1, -1, 1], ()),
        ([-1, -1, 1, 1], [-1], [1, 1, 1, 1], (-1,)),
        ([-1, 0, 0, 1], 0, [-1, -1, 1, 1], (0,)),
        (["a", "none", "none", "b"], "none", ["a", "a", "b", "b"], ("none",)),
    ],
)
def test_where_minus_one_is_a_class(labels, unlabeled, expected, decided):
    found = nd.propagate_labels(PATH, labels, unlabeled=unlabeled)
    assert (found.labels.tolist(), found.unlabeled) == (expected, decided)
    assert nd.propagate_labels(PATH, labels, unlabeled=decided).labels.tolist() == expected
    assert nd.propagate_labels(PATH, found).labels.tolist() == expected


def test_the_classifier_can_be_told_that_minus_one_is_a_class():
    y = [-1, -1, 0, 1]
    model = nd.DDPGClassifier(unlabeled=[]).fit(LINE, y)
    assert (model.transduction_.tolist(), model.unlabeled_) == (y, ())
    assert model.score(LINE, [-1, 0, 0, 1]) == 0.75
    assert nd.DDPGClassifier().fit(LINE, y).unlabeled_ == (-1,)


def test_an_array_follows_the_node_order_unless_that_is_ambiguous():
    found = nd.propagate_labels(nx.path_graph("dcba"), ["x", None, None, "y"])
    assert found.labels.to_dict() == {"d": "x", "c": "x", "b": "y", "a": "y"}
    with pytest.raises(ValueError, match="another order"):
        nd.propagate_labels(nx.path_graph([3, 1, 2, 0]), np.array([0, -1, -1, 1]))


@pytest.mark.parametrize(
    ("source", "options", "expected", "said"),
    [
        ("links.csv", ["--labels", "labels.csv"], [0, 0, 1, 1], "-1"),
        ("links.csv", ["--labels", "labels.csv", "--seeds-per-class", "1"], [0, 0, 1, 1], "-1"),
        ("links.csv", ["--labels", "labels.csv", "--unlabeled", ""], [0, -1, -1, 1], ""),
        ("graph.graphml", [], [0, 0, 1, 1], "-1"),
        ("graph.graphml", ["--unlabeled", "0"], [-1, -1, -1, 1], "0"),
    ],
)
def test_minus_one_on_the_command_line(tmp_path, monkeypatch, source, options, expected, said):
    monkeypatch.chdir(tmp_path)
    Path("links.csv").write_text("source,target\n0,1\n1,2\n2,3\n")
    Path("labels.csv").write_text("id,label\n0,0\n1,-1\n2,-1\n3,1\n")
    nd.write_graphml(nd.read_network("links.csv", labels="labels.csv"), "graph.graphml")
    run = CliRunner().invoke(main, ["propagate", source, *options, "-o", "out.csv", "--json"])
    assert run.exit_code == 0, run.output
    assert pd.read_csv("out.csv")["label"].tolist() == expected
    assert json.loads(run.stdout)["unlabeled"] == said
