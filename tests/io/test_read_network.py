import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse

from nx_ddpg import read_network, write_graphml
from nx_ddpg.io.export import write_graph


def features(G):
    return {node: vector.tolist() for node, vector in G.nodes(data="features")}


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\n007,NA,0.5\nNA,Zoë,2\n",
        "007,NA,0.5\nNA,Zoë,2",
        "007\tNA\t0.5\nNA\tZoë\t2\n",
        "  007   NA 0.5 \nNA\tZoë 2 # the last\n",
        "007 NA 0,5\nNA Zoë 2,0\n",
        "\ufeffFrom;To;Weight\r\n007;NA;0,5\r\n;;\r\nNA;Zoë;2\r\n",
        "007|NA|.5\rNA|Zoe\u0308|2e0\r",
        '"007", "NA", "0.5",\n\n   \n"NA", Zoë , 2,\n',
        "# a, b, c\n% sym weighted\n#Nodes: 3\n007,NA,0.5\n# gone\nNA,Zoë,2\n",
        "weight,target,source\n0.5,NA,007\n2,Zoë,NA\n",
        "#source\ttarget\tweight\n007\tNA\t0.5\nNA\tZoë\t2\n",
        "paper,reference,weight\n007,NA,0.5\nNA,Zoë,2\n",
        ",source,target,weight\n0,007,NA,0.5\n1,NA,Zoë,2\n",
        '"from" "to" "weight"\n"1" "007" "NA" 0.5\n"2" "NA" "Zoë" 2\n',
        "My links\n\nsource,target,weight\n007,NA,0.5\nNA,Zoë,2\n",
        "sep=;\nsource;target;weight\n007;NA;0.5\nsource;target;weight\nNA;Zoë;2\n",
        "007 NA {'weight': 0.5}\nNA Zoë {'weight': 2}\n",
    ],
)
def test_an_edge_list_however_it_was_saved(read, text):
    G = read(text, directed=True)
    assert list(G.edges(data=True)) == [
        ("007", "NA", {"weight": 0.5}),
        ("NA", "Zoë", {"weight": 2}),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "a,b\n1,2\n2,3\n",
        "#u v\n1 2\n#4 5\n2 3\n",
        "sep=;\n1;2\n2;3\n",
        "1.0,2.0\n2.0,3.0\n",
        "1.000000000000000000e+00 2.000000000000000000e+00\n2.000000000000000000e+00 3.0\n",
    ],
)
def test_plain_integers_are_integer_nodes(read, text):
    G = read(text)
    assert type(G) is nx.Graph
    assert list(G.edges) == [(1, 2), (2, 3)]


def test_ids_that_only_look_like_numbers_stay_text(read):
    assert list(read("7,07\n7,1.10\n7,1.1\n7,1e3\n")) == ["7", "07", "1.10", "1.1", "1e3"]


def test_repeats_merge_unless_a_weight_would_be_lost(read):
    G = read("1 2\n2 1\n1 2\n3 3\n")
    assert (list(G.edges), G.graph) == ([(1, 2), (3, 3)], {"rows_merged": 2})
    assert list(read("1 2 5\n2 1 7\n").edges(data="weight")) == [(1, 2, 5), (1, 2, 7)]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1), st.booleans())
def test_an_edge_list_gives_the_graph_that_networkx_builds(tmp_path_factory, links, directed):
    path = tmp_path_factory.getbasetemp() / "links.txt"
    path.write_text("".join(f"{u} {v} {u + v}\n" for u, v in links))
    G = read_network(path, directed=directed)
    H = nx.read_weighted_edgelist(path, nodetype=int, create_using=type(G))
    for u, v, data in H.edges(data=True):
        data["weight"] *= sum(link == (u, v) or (link == (v, u) and not directed) for link in links)
    for graph in G, H:
        graph.edges[links[0]]["seen"] = True
    assert repr((G.adj, getattr(G, "pred", None))) == repr((H.adj, getattr(H, "pred", None)))


def test_other_columns_become_attributes(read):
    G = read("year,a,b,zip\n2001,x,y,007\n,y,z,1\n", ends=("b", "a"), directed=True)
    assert dict(G.edges) == {("y", "x"): {"year": 2001, "zip": "007"}, ("z", "y"): {"zip": "1"}}


@pytest.mark.parametrize(
    ("text", "message", "option", "edges"),
    [
        ("p,q\nr,s\n", "line 1 .* is a header", {"header": False}, 2),
        ("p,q\nr,s\n", "line 1 .* is a header", {"header": True}, 1),
        ("a,b\n#c,a\nb,d\n", "line 2, '#c,a', may be a comment", {"comments": False}, 3),
        ("a,b\n#c,a\nb,d\n", "line 2, '#c,a', may be a comment", {"comments": True}, 2),
        ("é,b\nb,c\n".encode("cp1252"), "not utf-8 text", {"encoding": "cp1252"}, 2),
    ],
)
def test_an_ambiguous_file_names_the_option_that_decides(read, text, message, option, edges):
    with pytest.raises(ValueError, match=f"edges.csv: .*{message}.*`{next(iter(option))}`"):
        read(text)
    assert read(text, **option).number_of_edges() == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("# nothing\n", "no rows"),
        ("1\n2\n", "two columns"),
        ("source,target\n\n1,\n", "line 3, column 'target'"),
        ("1,2,0.5\n2,3,-1\n", "line 2.*negative"),
        ("1,2,0.5\n2,3,heavy\n", "line 2.*'heavy'"),
        ("1;2;1.500\n2;3;2\n", "line 1.*decimals or thousands"),
        ("1,2\n#N/A,3\n", "line 2.*'#N/A' is not an id"),
        ("1;2;1,500\n2;3;2\n", "line 1.*decimals or thousands"),
        ("0 1 2 3\n1 2\n2 3\n", "line 1 has 4 cells"),
        ("source,target\na,b\nSmith, J,c\n", "line 3 has more cells"),
        ("1 2\n" * 300 + "1 2 3 4 5\n", "line 301"),
        ('source,target\n"a,b\nc,d\n', "quote"),
        ("0,1,1\n1,0,0\n1,0,0\n", "matrix or an edgelist.*`format`"),
        ("1,2\n2,3\n\nsource,target\n4,5\n", "line 1 may be a row"),
        ("a,b\nsource,target,weight\nc,a,1\n", "line 1 may be a row"),
        ("1,2\n" * 20 + "source,target\n4,5\n", "line 21 looks like a header"),
        ("source,target\n1,2\ntarget,source\n4,5\n", "line 3 looks like a header"),
        ("13 12\n" + "".join(f"{k} {k + 1}\n" for k in range(12)), "count the nodes.*`header`"),
        ("SUID,interaction,name\n1,pp,A (pp) B\n", "'SUID', 'interaction', 'name'.*`ends`"),
        ("who,boss,start,end\n1,2,2001,2002\n", "`ends`"),
        (",A,B,C\nA,0,1,0\nB,1,0,0\nC,0,0,0\nTotal,1,1,0\n", "`ends`"),
        ("source,target,type\na,b,Directed\nb,c,Directd\n", "line 3.*neither"),
        ("source,target\n1.45E+14,2\n", "line 2.*not an id"),
        ("a pp b\nb pp c\n", "column 1 to 3.*`ends`"),
        ("source;target;weight\na;b;1,5\nb;c;1.250,75\n", "line 3.*thousands"),
        ('source,target\n"a,b\nc,d\n"e",f\n', "line 2 opens a quote"),
        ("target,weight\na,1\n", "`ends`"),
        ("a b {}\nb c {'x': print()}\n", "line 2"),
    ],
)
def test_a_malformed_edge_list_is_refused_by_line(read, text, message):
    with pytest.raises(ValueError, match=f"edges.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    "table",
    [
        "id,f,g\n2,5,6.5\n1,3,4\n0,1,2\n9,7,8\n",
        "2 5 6.5\n1 3 4\n0 1 2\n9 7 8\n",
        ",0,1\n2,5,6.5\n1,3,4\n0,1,2\n9,7,8\n",
        "gene;2019;2020\n2;5;6,5\n1;3;4\n0;1;2\n9;7;8\n",
        "f,g,ID\n5,6.5,2\n3,4,1\n1,2,0\n7,8,9\n",
        ",node,f,g\n0,2,5,6.5\n1,1,3,4\n2,0,1,2\n3,9,7,8\n",
    ],
)
def test_features_and_labels_are_matched_by_id(read, table):
    G = read("0 2\n2 1\n", table, "1,b\n0,a\n2,\n")
    assert features(G) == {0: [1, 2], 1: [3, 4], 2: [5, 6.5], 9: [7, 8]}
    assert nx.get_node_attributes(G, "label") == {0: "a", 1: "b"}


def test_the_files_settle_each_others_headers(read):
    G = read("paper,reference\np,q\nr,s\n", "p,1\nq,2\nr,3\ns,4\n", "p,x\nq,y\n")
    assert (len(G.edges), G.nodes["p"]["label"]) == (2, "x")
    assert len(read("p,q\nr,s\n", "p,1\nq,2\nr,3\ns,4\n").edges) == 2


def test_one_text_id_makes_all_ids_text(read):
    assert list(read("1 2\n", "id,f\n1,0\n2,0\nx,0\n").edges) == [("1", "2")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,f\na,1\n", "nodes 'b' have no features.*`missing`"),
        ("id,f\na,1\nb,NaN\n", "line 3, column 'f'"),
        ("id,f,g\na,1,2\nb,1\n", "line 3, column 'g'"),
        ("id,f,title\na,1,Graphs\nb,2,Trees\n", "column 'title'.*`text`"),
        ("id,f\na,1\nb,2\na,3\n", "line 4.*already has line 2"),
        ("id;f;g\na;1,5;1.200\nb;2;3\n", "line 2.*decimals or thousands"),
        ("id,f,f\na,1,2\nb,1,2\n", "repeats 'f'"),
        ("id,f\na,1\nb,2\nTotal,3\n", "totals"),
    ],
)
def test_bad_features_are_refused_by_name(read, table, message):
    with pytest.raises(ValueError, match=f"features.csv: .*{message}"):
        read("a,b\nb,a\n", table)


def test_nodes_without_features_can_be_dropped_and_are_counted(read):
    G = read("1 2\n2 3\n", "1,0\n2,0\n", "3,x\n1,y\n", missing="drop")
    assert list(G.edges) == [(1, 2)]
    assert G.graph == {"nodes_dropped": 1, "links_dropped": 1, "labels_dropped": 1}


def test_text_becomes_tf_idf_and_stays_an_attribute(read, tmp_path):
    table = 'id,title,topic\n1,"deep nets\n# deep, ""wide""",AI\n2,deep trees,\n3,tables,DB\n'
    G = read("1 2\n", table, text="title")
    X = sparse.vstack([vector for _, vector in G.nodes(data="features")])
    similarity = (X @ X.T).toarray()
    assert similarity[0, 1] > similarity[0, 2] == 0
    assert G.nodes[1]["title"] == 'deep nets\n# deep, "wide"'
    G = read_network(None, tmp_path / "features.csv", "topic", text=["title"])
    assert nx.get_node_attributes(G, "label") == {1: "AI", 3: "DB"}


def test_a_class_column_is_never_a_feature(read):
    G = read("1 2\n", "id,f,Class\n1,5,0\n2,6,1\n")
    assert (features(G), G.nodes[2]["label"]) == ({1: [5], 2: [6]}, 1)


@pytest.mark.parametrize("table", ["topic,paper\nb,1\na,0\n", "topic\na\nb\n", "a\nb\n"])
def test_other_shapes_of_a_label_table(read, table):
    assert dict(read("1 0\n", None, table).nodes(data="label")) == {0: "a", 1: "b"}


def test_na_as_a_label(read):
    assert dict(read("1 2\n", None, "1,0\n2,NA\n").nodes(data="label")) == {1: 0, 2: None}
    with pytest.raises(ValueError, match=r"'NA' may be a class.*`unlabeled`"):
        read("1 2\n", None, "1,EU\n2,NA\n")
    assert read("1 2\n", None, "1,EU\n2,NA\n", unlabeled=[]).nodes[2] == {"label": "NA"}
    assert read("1 2\n", None, "1,EU\n2,NA\n", unlabeled="NA").nodes[2] == {}
    with pytest.raises(ValueError, match="3 have labels but are not nodes"):
        read("1 2\n", None, "1,a\n3,b\n")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("0.5,1\n2,3\n", {0: [0.5, 1], 1: [2, 3]}),
        ("x,y\n0.5,1\n2,3\n", {0: [0.5, 1], 1: [2, 3]}),
        ("0,1,2,3\n.5,1,1,1\n", {0: [0.5, 1, 1, 1]}),
        ("Survey\n\nx,y\n0.5,1\n", {0: [0.5, 1]}),
        ("city,x\nOslo,1\nRome,2\n", {"Oslo": [1], "Rome": [2]}),
        ("Oslo,1\nRome,2\n", {"Oslo": [1], "Rome": [2]}),
        ("paper_id,x\n7,1\n5,2\n", {7: [1], 5: [2]}),
    ],
)
def test_points_with_and_without_ids(read, table, expected):
    assert features(read(None, table)) == expected


def test_a_first_column_that_may_be_ids_is_never_guessed(read):
    table = "".join(f"{k + 100},{k / 4}\n" for k in range(12))
    with pytest.raises(ValueError, match="`id_column`"):
        read(None, table)
    assert features(read(None, table, id_column=True))[101] == [0.25]
    assert features(read(None, table, id_column=False))[1] == [101, 0.25]


def test_row_r_of_a_matrix_is_node_r(read, tmp_path):
    X = np.arange(8.0).reshape(4, 2)
    np.save(tmp_path / "X.npy", X)
    np.save(tmp_path / "y.npy", ["a", "b", "c", "d"])
    sparse.save_npz(tmp_path / "X.npz", sparse.csc_array(X))
    G = read("2 0\n2 1\n", tmp_path / "X.npy", tmp_path / "y.npy")
    assert (list(features(G).items()), G.nodes[2]["label"]) == (list(enumerate(X.tolist())), "c")
    assert read("2 0\n", tmp_path / "X.npz").nodes[2]["features"].toarray().tolist() == [[4, 5]]
    with pytest.raises(ValueError, match="from 0 to 3, so nodes 4"):
        read("1 4\n", tmp_path / "X.npy")


def test_a_pickle_is_never_loaded(read, tmp_path):
    np.save(tmp_path / "X.npy", np.array([{}, {}]))
    with pytest.raises(ValueError, match="pickles are never loaded"):
        read("0 1\n", tmp_path / "X.npy")


def test_gzip_and_parquet(tmp_path):
    (tmp_path / "e.TSV.gz").write_bytes(gzip.compress(b"007\tNA\n"))
    table = pd.DataFrame({"v": [[1.0, 2.0], [3.0, 4.0]], "f": [5, 6]}, index=["NA", "007"])
    table.to_parquet(tmp_path / "n.parquet")
    G = read_network(tmp_path / "e.TSV.gz", tmp_path / "n.parquet")
    assert features(G) == {"NA": [1, 2, 5], "007": [3, 4, 6]}


def test_a_date_in_parquet_is_not_a_feature(tmp_path):
    pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}).to_parquet(tmp_path / "n.parquet")
    with pytest.raises(ValueError, match="column 'day'"):
        read_network(None, tmp_path / "n.parquet")


def test_the_linqs_pair(tmp_path):
    (tmp_path / "x.cites").write_text("35\t40\n")
    (tmp_path / "x.content").write_text("40\t0\t1\tTheory\n35\t1\t0\tAgents\n")
    G = read_network(tmp_path / "x.cites", directed=True)
    assert (list(G.edges), G.nodes[35]["label"]) == ([(40, 35)], "Agents")
    assert G.nodes[40]["features"].toarray().tolist() == [[0, 1]]


@pytest.mark.parametrize("suffix", [".graphml", ".gexf", ".gml", ".mtx"])
def test_graph_files_take_a_table_of_features(read, tmp_path, suffix):
    G, path = (
        nx.DiGraph([(0, 2, {"weight": 0.5}), (2, 1, {"weight": 2.0})]),
        tmp_path / f"g{suffix}",
    )
    if suffix == ".mtx":
        io.mmwrite(path, nx.to_scipy_sparse_array(G, range(3)))
    else:
        getattr(nx, f"write_{suffix[1:]}")(G, path)
    H = read(path, "id,f\n2,7\n1,6\n0,5\n")
    assert {(int(u), int(v), w) for u, v, w in H.edges(data="weight")} == {(0, 2, 0.5), (2, 1, 2)}
    assert {int(node): f for node, f in features(H).items()} == {0: [5], 1: [6], 2: [7]}
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(ValueError, match=f"g{suffix}: "):
        read(path)


def test_a_table_may_use_the_names_that_igraph_and_cytoscape_keep(read, tmp_path):
    G = nx.Graph([("n0", "n1")])
    G.add_nodes_from([("n0", {"name": "b", "label": "old"}), ("n1", {"name": "a"})])
    write_graphml(G, tmp_path / "g.graphml")
    H = read(tmp_path / "g.graphml", "a,1\nb,2\n", "id,label\nn1,new\n")
    assert features(H) == {"n0": [2], "n1": [1]}
    assert nx.get_node_attributes(H, "label") == {"n1": "new"}
    assert H.nodes["n0"]["original_label"] == "old"


awkward = st.text("a'=+-@#%\",;\t <$0", min_size=1).map(lambda text: f"{text.strip()}x")


@given(st.lists(awkward, min_size=2, unique=True), st.sampled_from(["csv", "tsv.gz", "parquet"]))
def test_an_edge_table_that_we_write_reads_back(tmp_path_factory, names, suffix):
    G, path = nx.path_graph(names), tmp_path_factory.getbasetemp() / f"edges.{suffix}"
    nx.set_edge_attributes(G, 1 / 3, "weight")
    write_graph(G, path)
    assert nx.utils.graphs_equal(read_network(path), G)


def test_a_chosen_label_column_overwrites_no_other(tmp_path):
    (tmp_path / "n.csv").write_text("id,f,label,original_label,topic\na,1,first,second,third\n")
    node = read_network(None, tmp_path / "n.csv", "topic", columns="f").nodes["a"]
    names = "original_label_2", "original_label", "label"
    assert [node[name] for name in names] == ["first", "second", "third"]


def test_nodes_with_the_same_text_do_not_go_into_a_table(tmp_path):
    with pytest.raises(ValueError, match="nodes 1 and '1' are the same in a table"):
        write_graph(nx.Graph([(1, "1")]), tmp_path / "links.csv")
