"""From an export to a result, with no options."""

from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import nx_ddpg as nd
from tests.bibliographies import WITH_REFERENCES, WITHOUT_REFERENCES, WORKS
from tests.cli.test_answers import run

TITLES = {work.title for work in WORKS}


@pytest.fixture(autouse=True)
def _exports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (WITH_REFERENCES | WITHOUT_REFERENCES).items():
        Path(name).write_text(text, "utf-8")


def test_refine_writes_a_small_laid_out_file_with_titles():
    summary = run("refine savedrecs.txt scopus.csv -o out.graphml --explain links.csv")
    assert "Records: 8   duplicates: 4" in summary
    assert "2-s2.0-1 merged into WOS:000000000000001, by DOI" in summary
    assert "References: 6   matched to a record: 4" in summary
    nodes = nx.read_graphml("out.graphml").nodes.values()
    assert {data["label"] for data in nodes} == TITLES
    assert len({(data["x"], data["y"]) for data in nodes}) == 4
    assert not any("features" in data for data in nodes)
    assert set(pd.read_csv("links.csv")["source_title"]) < TITLES


def test_the_texts_of_a_stored_result_give_its_features_back():
    run("refine savedrecs.txt -o out.graphml")
    before, after = (nd.read_network(path).nodes for path in ("savedrecs.txt", "out.graphml"))
    for node, vector in before(data="features"):
        assert (vector != after[node]["features"]).nnz == 0


def test_the_defaults_can_be_turned_off():
    run("refine savedrecs.txt --no-layout --keep-features --references none -o out.graphml")
    H = nd.read_graphml("out.graphml")
    assert all("features" in data and "x" not in data for data in H.nodes.values())
    assert H.graph["references"] == ""


@pytest.mark.parametrize("name", WITHOUT_REFERENCES)
def test_refine_without_references_names_the_verb_that_helps(name):
    message = run(f"refine {name} -o out.graphml", 1)
    assert "No references" in message
    assert "nx-ddpg rewire" in message
    run(f"rewire {name} -o out.graphml")
    assert nd.read_graphml("out.graphml").number_of_edges() > 0


@pytest.mark.parametrize("verb", ["communities", "suggest-seeds -n 4", "project"])
def test_tables_have_titles(verb):
    run(f"{verb} savedrecs.bib -o out.csv")
    assert set(pd.read_csv("out.csv")["title"]) == TITLES


@pytest.mark.parametrize("verb", ["refine", "learn", "suggest-links"])
def test_a_folder_of_notes(verb):
    Path("notes").mkdir()
    for name, other in ("cats", "dogs"), ("dogs", "taxes"), ("taxes", "loans"), ("loans", "cats"):
        Path("notes", f"{name}.md").write_text(f"About {name}, unlike [[{other}]].")
    assert "References: 4   matched to a record: 4" in run(f"{verb} notes")
