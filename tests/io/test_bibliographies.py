"""Exports of bibliographic databases become citation networks."""

import json
import os
import re
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_ddpg as nd
from tests import bibliographies as made
from tests.bibliographies import LINKS, WITH_REFERENCES, WITHOUT_REFERENCES, WORKS, Work

FILES = WITH_REFERENCES | WITHOUT_REFERENCES


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load(files, encoding="utf-8", newline="\n", **options):
        folder = tmp_path_factory.mktemp("exports")
        for name, text in files.items():
            (folder / name).write_text(text, encoding, newline=newline)
        return nd.read_network([folder / name for name in files], **options)

    return load


def titled_links(G):
    return {(G.nodes[u]["title"], G.nodes[v]["title"]) for u, v in G.edges}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_every_format_gives_the_same_works_and_links(load, name, encoding, newline):
    G = load({name: FILES[name]}, encoding, newline)
    assert isinstance(G, nx.DiGraph)
    for data, work in zip(G.nodes.values(), WORKS, strict=True):
        assert (data["title"], data["year"]) == (work.title, work.year)
        assert (data["abstract"], data.get("doi", "")) == (work.abstract, work.doi.lower())
        assert work.author in data["authors"][0]
        assert data["features"].sum() > 0
        assert len(data.get("references", ())) == len(work.cites) * (name in WITH_REFERENCES)
    assert titled_links(G) == (LINKS if name in WITH_REFERENCES else set())
    assert ("No references" in G.graph.get("export_notes", "")) == (name in WITHOUT_REFERENCES)


@given(st.lists(st.sampled_from(sorted(FILES)), min_size=2, max_size=4, unique=True))
def test_databases_merge_in_any_order(load, names):
    G = load({name: FILES[name] for name in names})
    assert sorted(title for _, title in G.nodes(data="title")) == sorted(w.title for w in WORKS)
    assert titled_links(G) == (LINKS if WITH_REFERENCES.keys() & set(names) else set())
    assert len(json.loads(G.graph["merged_records"])) == G.graph["duplicate_records"]
    assert G.graph["duplicate_records"] == 4 * (len(names) - 1)


def test_a_folder_of_overlapping_batches(tmp_path):
    (tmp_path / "1.txt").write_text(made.wos_text(WORKS[:3]), "utf-8")
    (tmp_path / "2.txt").write_text(made.wos_text(WORKS[2:]), "utf-8")
    (tmp_path / "query.txt").write_text("TS=(sparse graphs)")
    G = nd.read_network(tmp_path)
    assert titled_links(G) == LINKS
    counts = "records", "duplicate_records", "matched_by_doi", "matched_by_page", "files_skipped"
    assert [G.graph[name] for name in counts] == [5, 1, 3, 1, 1]
    assert "query.txt" in G.graph["export_notes"]


def test_two_spellings_of_an_outside_work_are_one_reference(load):
    G = load({"a.txt": made.wos_text(WORKS[:1]), "b.csv": made.scopus(WORKS[1:2])})
    first, second = (set(cited) - set(G) for _, cited in G.nodes(data="references"))
    assert len(first) == 1
    assert first == second


def test_outside_works_can_be_nodes(load):
    G = load({"a.txt": made.wos_text()}, missing="keep")
    assert (len(G), G.number_of_edges()) == (5, 6)


@pytest.mark.parametrize(
    "works",
    [
        [Work(1, "Alpha", "Preface", 2020), Work(2, "Alpha", "Preface", 2020)],
        [
            Work(1, "Alpha", "On sparse graphs", 2020, "10.1000/book"),
            Work(2, "Gamma", "On folding proteins", 2020, "10.1000/book"),
        ],
        [
            Work(1, "Alpha", "One title for two works", 2020, "10.1000/x"),
            Work(1, "Alpha", "One title for two works", 2020, "10.1000/y"),
        ],
    ],
    ids=["a title", "a book's DOI", "all but the DOI"],
)
def test_works_that_only_look_alike_stay_apart(load, works):
    assert len(load({"a.txt": made.wos_text(works[:1]), "b.csv": made.scopus(works[1:])})) == 2


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"pubmed.nbib"}))
def test_a_cut_off_file_is_refused_with_its_line(load, name):
    text = FILES[name]
    with pytest.raises(ValueError, match=rf"{re.escape(name)}.*line \d+"):
        load({name: text[: text.rindex("Trees as") + 5]})


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("scopus.csv", lambda text: text.replace("Title", "TITLE").replace("EID", "eid")),
        ("old-scopus.csv", lambda text: re.sub(r"(?<=[,.)]) ", "\xa0", text)),
        ("savedrecs.tsv", lambda text: text.replace("\t2020\t", "\t2,020\t")),
        ("savedrecs.bib", lambda text: text.replace("\n", " \n")),
        ("bibliometrix.csv", lambda text: text + "Total,,,,,,8082,28,1004,,\n"),
    ],
)
def test_a_file_that_was_saved_again_gives_the_same_network(load, name, edit):
    G = load({name: edit(FILES[name])})
    assert [year for _, year in G.nodes(data="year")] == [work.year for work in WORKS]
    assert titled_links(G) == LINKS


def test_a_cut_off_pubmed_record_is_counted(load):
    assert load({"a.nbib": made.pubmed()[:-30]}).graph["incomplete_records"] == 1


@pytest.mark.parametrize("name", ["a.ris", "a.bib", "a.nbib"])
def test_a_foreign_file_is_refused_with_its_line(load, name):
    with pytest.raises(ValueError, match="line 2, 'Please sign in'"):
        load({name: "\nPlease sign in\n"})


def test_ids_match_in_an_edge_list_however_they_are_spelled(read):
    links = (
        "source,target\nhttps://doi.org/10.1000/A,doi:10.1000/b\nhttps://openalex.org/W2,10.1000/a"
    )
    G = read(links, "id,x\n10.1000/a,1\n10.1000/B,2\nW2,3")
    assert set(map(frozenset, G.edges)) == {
        frozenset({"10.1000/a", other}) for other in ("10.1000/B", "W2")
    }


def test_dropped_ends_stay_as_references(read):
    G = read("source,target\na,b\na,x\nb,x\nb,y", "id,v\na,1\nb,2", directed=True, missing="drop")
    assert dict(G.nodes(data="references")) == {"a": ["x"], "b": ["x", "y"]}


@pytest.mark.parametrize(
    ("name", "records", "links"),
    [
        ("wos-scientometrics.txt", 147, 198),
        ("wos-scientometrics.bib", 99, 26),
        ("wos-plain.txt", 50, 7),
        ("wos-tab-utf16.txt", 50, 7),
        ("scopus.csv.gz", 220, 162),
        ("pubmed.nbib", 175, 0),
        ("example.ris", 25, 0),
        ("lens.csv", 8, 0),
        ("openalex-web.csv", 8, 0),
    ],
)
def test_real_exports(name, records, links):
    path = Path(os.environ.get("NX_DDPG_EXPORTS", "exports"), name)
    if not path.exists():
        pytest.skip("NX_DDPG_EXPORTS does not name a folder with this export")
    G = nd.read_network(path)
    assert (len(G), G.number_of_edges()) == (records, links)


def test_no_citation_that_a_doi_proves_is_missed(data_folder):
    path = data_folder / "management.csv.gz"
    if not path.exists():
        pytest.skip("NX_DDPG_DATA lacks management.csv.gz")
    rows, G = pd.read_csv(path, na_filter=False), nd.read_network(path)
    by_doi = {doi.upper(): paper for doi, paper in zip(rows["DI"], rows["UT"], strict=True) if doi}
    proven = {
        (paper, by_doi[doi])
        for paper, cited in zip(rows["UT"], rows["CR"], strict=True)
        for doi in re.findall(r"DOI (10\.[^;\s]+)", cited.upper())
        if by_doi.get(doi, paper) != paper
    }
    assert len(G) == 898
    assert len(proven) > 2000
    assert proven <= set(G.edges)
