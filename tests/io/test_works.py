"""Tables of works, their references and their texts."""

import json

import networkx as nx
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from nx_ddpg import read_network
from nx_ddpg._data.feature_names import feature_names

ENDS = "id", "referenced_works"
A, B, C, Z = (f"https://openalex.org/W{k}" for k in range(4))
WORKS = [
    {
        "id": work,
        "publication_year": 2020 + k,
        "primary_topic": {"display_name": topic} if topic else None,
        "referenced_works": references,
        "abstract_inverted_index": abstract and {w: [at] for at, w in enumerate(abstract.split())},
    }
    for k, (work, topic, references, abstract) in enumerate(
        [(A, "X", [B, C, Z], "the sparse graph"), (B, "Y", [C], "graph cuts"), (C, None, [], None)]
    )
]


def words(G, node):
    return {feature_names(G)[k] for k in G.nodes[node]["features"].indices}


@pytest.fixture(params=["csv |", "csv ; ", "csv repr", "jsonl", "json", "parquet"])
def works(request, tmp_path):
    suffix, _, mark = request.param.partition(" ")
    path = tmp_path / f"works.{suffix}"
    if suffix == "csv":
        table = pd.json_normalize(WORKS)[["id", "publication_year", "primary_topic.display_name"]]
        lists = [work["referenced_works"] for work in WORKS]
        table.assign(
            referenced_works=list(map(repr if mark == "repr" else mark.join, lists)),
            abstract=["the sparse graph", "graph cuts", ""],
        ).to_csv(path, index=False)
    elif suffix == "parquet":
        pd.DataFrame(WORKS).to_parquet(path)
    elif suffix == "json":
        path.write_text(json.dumps({"meta": {"count": 3}, "results": WORKS}, indent=1))
    else:
        path.write_text("\n".join(map(json.dumps, WORKS)))
    return path


def test_one_table_gives_links_texts_and_classes(works):
    options = {"ends": ENDS, "text": "abstract", "labels": "primary_topic.display_name"}
    G = read_network(works, missing="drop", **options)
    assert (type(G), list(G.edges)) == (nx.DiGraph, [(A, B), (A, C), (B, C)])
    assert (words(G, A), G.nodes[A]["abstract"]) == ({"sparse", "graph"}, "the sparse graph")
    assert nx.get_node_attributes(G, "label") == {A: "X", B: "Y"}
    assert G.nodes[C]["publication_year"] == 2022
    assert [G.graph[name] for name in ("nodes_dropped", "links_dropped", "empty_texts")] == [1] * 3

    G = read_network(works, works, missing="keep", **options)
    assert (G.nodes[Z], G.has_edge(A, Z), G.graph["nodes_kept"]) == ({}, True, 1)
    with pytest.raises(ValueError, match=r"W3' have no features.*`missing`"):
        read_network(works, **options)


def test_references_need_no_features(works):
    G = read_network(works, ends=ENDS)
    assert (G.number_of_edges(), nx.get_node_attributes(G, "features")) == (4, {})


def test_references_that_match_no_work_are_an_error(read):
    with pytest.raises(ValueError, match="no link is left"):
        read("id,referenced_works\nW1,x/W2|x/W3\nW2,\n", ends=ENDS, missing="drop")


def test_references_are_known_by_the_ids_that_they_list(read):
    G = read('work,cites\na,"b, c"\nb,c\nc,a\n', ends=("work", "cites"))
    assert list(G.edges) == [("a", "b"), ("a", "c"), ("b", "c"), ("c", "a")]


def test_bars_in_an_edge_lists_ids_stay(read):
    assert list(read("source,target\nsp|1,sp|2\n", ends=("source", "target"))) == ["sp|1", "sp|2"]


def test_a_work_that_two_exports_share_is_one_node(read):
    G = read("a,b\nb,a\n", "id,x\na,1\nb,2\nid,x\na,1\n")
    assert (len(G), G.graph["repeated_nodes"], G.graph["repeated_headers"]) == (2, 1, 1)


def test_scopus(read):
    table = (
        "\ufeffAuthors,Author(s) ID,Title,DOI,Abstract,Source,EID\n"
        '"Li A.; Wu B.","1; 2",Graphs,10.1/a,"Sparse, ""big"" graphs",Scopus,2-s2.0-1\n'
        '"Wu B.; Xi C.","2; 3",Trees,10.1/b,[No abstract available],Scopus,2-s2.0-2\n'
    )
    G = read(None, table, text="Abstract")
    assert (words(G, "2-s2.0-1"), words(G, "2-s2.0-2")) == ({"sparse", "big", "graphs"}, set())
    assert G.graph["placeholder_texts"] == 1
    assert list(read("citing,cited\n10.1/a,10.1/b\n", table, text="Title")) == ["10.1/a", "10.1/b"]


def test_web_of_science_quotes_nothing_and_keeps_keywords_in_id(read):
    table = 'PT\tTI\tID\tUT\r\nJ\t"Big data\tNETS\tWOS:1\t\r\nJ\tDisks of 5"\tNETS\tWOS:2\t\r\n'
    G = read(None, ("savedrecs.txt", table), text="TI")
    assert dict(G.nodes(data="TI")) == {"WOS:1": '"Big data', "WOS:2": 'Disks of 5"'}


@pytest.mark.parametrize(
    ("given", "theirs"),
    [(True, "english"), (False, None), (["Tree"], ["tree", "of", "the", "and"])],
    ids=str,
)
def test_texts_give_scikit_learns_tf_idf(read, given, theirs):
    texts = ["The theory of graphs", "Graphs, graphs and the Zoë tree", "A tree of life"]
    G = read(None, pd.DataFrame({"t": texts}).to_csv(), text="t", stop_words=given)
    oracle = TfidfVectorizer(sublinear_tf=True, stop_words=theirs)
    X = sparse.vstack([vector for _, vector in G.nodes(data="features")])
    assert X.toarray() == pytest.approx(oracle.fit_transform(texts).toarray())
    assert feature_names(G) == list(oracle.get_feature_names_out())


def test_a_placeholder_of_the_users_own(read):
    abstracts = [f"topic{k} words" for k in range(30)] + ["Résumé non disponible"] * 10
    table = pd.DataFrame({"abstract": abstracts, "venue": ["Nature", "Science"] * 20}).to_csv()
    G = read(None, table, text=["abstract", "venue"], placeholders=abstracts[-1:])
    assert (words(G, 39), G.graph["placeholder_texts"]) == ({"science"}, 10)
    assert json.loads(G.graph["placeholders"]) == ["Résumé non disponible"]
    assert "non" in words(read(None, table, text="abstract", placeholders=[]), 39)


def test_an_empty_column_is_named(read):
    with pytest.raises(ValueError, match="column 'title' is empty"):
        read(None, "id,title\np1,\np2,\n", text="title")


def test_the_vocabulary_goes_through_networkxs_graphml(read, tmp_path):
    G = read("a,b\nb,a\n", "id,title\na,Zoë's graph\nb,a tree\n", text="title")
    plain = nx.Graph(G.edges, **G.graph)
    nx.write_graphml(plain, tmp_path / "g.graphml")
    assert feature_names(nx.read_graphml(tmp_path / "g.graphml")) == ["graph", "tree", "zoë"]
    nx.set_node_attributes(G, [1, 2], "features")
    assert feature_names(G) is None
    assert feature_names(read(None, "id,x,y\na,1,2\n")) == ["x", "y"]


def test_one_document_a_line(read):
    lines = 'Sparse graphs, and "trees\n\nFolding of large proteins at scale\n\n'
    G = read("0 1\n1 2\n", ("docs.txt", lines), "a\n\nb\n")
    assert [words(G, node) for node in (0, 1)] == [{"sparse", "graphs", "trees"}, set()]
    assert dict(G.nodes(data="label")) == {0: "a", 1: None, 2: "b"}
    G = read("70 8\n", ("docs.txt", "8 Learning sparse graphs\n70 Folding of large proteins\n"))
    assert dict(G.nodes(data="text")) == {
        8: "Learning sparse graphs",
        70: "Folding of large proteins",
    }
    assert words(read("0 1\n", "cats\ndogs\n", documents=True), 1) == {"dogs"}


def test_labels_by_line_must_cover_the_nodes(read):
    assert dict(read("0 1\n1 2\n", None, "label\n\nb\n\n").nodes(data="label"))[1] == "b"
    with pytest.raises(ValueError, match="1 labels for 3 nodes"):
        read("0 1\n1 2\n", None, "\n7\n")


def test_lists_in_json_are_words_or_vectors(read):
    G = read("1 2\n", ("f.json", '{"2": [40, 7, 40], "1": [7]}'))
    assert (feature_names(G), G.nodes[2]["features"].toarray().tolist()) == (["7", "40"], [[1, 2]])
    G = read("1 2\n", ("f.json", '{"2": [4, 0], "1": [7, 1]}'), ("l.json", '{"1": "x"}'))
    assert (G.nodes[1]["features"].tolist(), G.nodes[1]["label"]) == ([7, 1], "x")


def test_a_labels_file_with_more_columns(read):
    table = "id,year,kind\n1,1999,x\n2,2001,y\n"
    with pytest.raises(ValueError, match=r"'year', 'kind'.*`label_column`"):
        read("1 2\n", None, table)
    assert read("1 2\n", None, table, label_column="kind").nodes[2] == {"year": 2001, "label": "y"}


def test_gephis_label_is_a_caption(read):
    node = read("a,b\nb,a\n", "Id,Label,x\na,Paper A,1\nb,Paper B,2\n").nodes["a"]
    assert (node["Label"], "label" in node) == ("Paper A", False)
