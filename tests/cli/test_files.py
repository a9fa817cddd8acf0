"""One command takes a network from its own files to a result."""

import json
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

import nx_ddpg as nd
from nx_ddpg._data.feature_names import feature_names
from nx_ddpg.cli import main

WORKS = (
    "id,title,referenced_works\n"
    "a,graph learning,b|z\nb,graph cuts,c\nc,protein cuts,z\nd,N/A,\ne,protein folding,c\n"
)
REWIRE = "rewire works.csv --ends id referenced_works --text title -o out.graphml"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("works.csv").write_text(WORKS)


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_references_outside_the_set_are_refused_or_dropped():
    assert "--missing" in run(REWIRE).stderr
    output = run(f"{REWIRE} --missing drop").stdout
    assert "Links dropped with them: 2" in output
    assert 'Nodes without text: 1\nPlaceholders taken for no text: 1 ("N/A")' in output
    G = nd.read_graphml("out.graphml")
    assert (list(G), feature_names(G)[0]) == (list("abcde"), "cuts")
    assert "dropped" not in run("refine out.graphml").stdout


def test_numbers_saved_as_text_are_features():
    G = nx.path_graph(3)
    nx.set_node_attributes(G, {node: {"x": str(node**2), "y": "0.5"} for node in G})
    nx.write_graphml(G, "streets.graphml")
    run("learn streets.graphml --columns x,y -o out.graphml")
    assert nd.read_graphml("out.graphml").nodes["2"]["features"].tolist() == [4, 0.5]


def test_the_published_files_of_cora_with_abstracts(data_folder):
    links, texts, labels = (data_folder / f"cora-text-{n}.txt" for n in ("graph", "data", "group"))
    arguments = ["refine", links, "--features", texts, "--labels", labels, "--json"]
    summary = json.loads(CliRunner().invoke(main, list(map(str, arguments))).stdout)
    assert summary["nodes"] == 2277
    assert summary["same_class_share_before"] > 0.75


def test_references_outside_the_set_can_be_kept_and_an_empty_text_gets_no_link():
    assert "Nodes kept without features: 1" in run(f"{REWIRE} --missing infer").stdout
    G = nd.read_graphml("out.graphml")
    assert ("features" in G.nodes["z"], G.degree["d"]) == (False, 0)
    assert len(nd.read_network("out.graphml", "features", missing="drop")) == 5
