"""The verbs that suggest links and find communities, and titles in every table."""

import shlex

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import nx_ddpg as nd
from nx_ddpg.cli import main

SOURCE = "links.csv --features papers.csv --text abstract"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    G = nx.ring_of_cliques(2, 10)
    G.remove_edge(3, 4)
    nx.to_pandas_edgelist(G).to_csv("links.csv", index=False)
    papers = pd.DataFrame({"id": range(20), "year": range(2000, 2020), "community": "mine"})
    papers["title"] = [f"Paper {u}" for u in range(20)]
    papers["abstract"] = [f"{['cats', 'taxes'][u // 10]} a{u % 5} b{u % 4}" for u in range(20)]
    papers["topic"] = ["pets", *[None] * 18, "money"]
    papers.to_csv("papers.csv", index=False)


def run(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_suggest():
    assert "Paper 4 -> Paper 3" in run(
        f"suggest-links {SOURCE} --year year --show title -o new.csv"
    )
    first = pd.read_csv("new.csv").iloc[0]
    assert first[["source_title", "shared_neighbors", "shared_terms"]].tolist() == [
        "Paper 4",
        8,
        "cats",
    ]


def test_communities():
    outputs = "--show title -o nodes.csv -o all.graphml -o all.png -o all.html --summary topics.csv"
    run(f"communities {SOURCE} -k 2 {outputs}")
    nodes, topics = pd.read_csv("nodes.csv", index_col="node"), pd.read_csv("topics.csv")
    assert topics["size"].tolist() == [10, 10]
    assert nodes.loc[15, "community_name"].startswith("taxes")
    assert nodes.loc[15, "title"] == "Paper 15"
    saved = {str(node): data for node, data in nd.read_graphml("all.graphml").nodes.items()}["15"]
    assert (saved["community"], saved["original_community"]) == (1, "mine")
    assert "communities: 2" in run("communities links.csv")
    assert "both -o and --summary" in run("communities links.csv -o a.csv --summary ./a.csv", 1)


def test_explanations_and_predictions_show_titles():
    run(f"refine {SOURCE} --explain why.csv --show title")
    why = pd.read_csv("why.csv")
    assert why["source_title"].tolist() == [f"Paper {node}" for node in why["source"]]
    assert why["shared_terms"].str.contains("cats").sum() == 44
    for verb in "propagate", "classify":
        run(f"{verb} {SOURCE} --labels topic --show title --show year -o labels.csv")
        row = pd.read_csv("labels.csv", index_col="node").loc[15]
        assert row[["label", "title", "year"]].tolist() == ["money", "Paper 15", 2015]
    assert "--show has no effect" in run(f"refine {SOURCE} --show title", 1)
    assert "--show names 'titel'" in run(f"suggest-links {SOURCE} --show titel", 1)


def test_a_shown_text_stands_in_for_missing_titles():
    pd.read_csv("papers.csv").rename(columns={"title": "heading"}).to_csv("papers.csv", index=False)
    assert "Paper 4 -> Paper 3" in run(f"suggest-links {SOURCE} --year year --show heading")
    run(f"communities {SOURCE} -k 2 --show heading --summary topics.csv")
    typical = pd.read_csv("topics.csv")["typical"].str.split("; ").explode()
    assert typical.isin([f"Paper {u}" for u in range(20)]).all()
