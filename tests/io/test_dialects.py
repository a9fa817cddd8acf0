"""However a table is spelled, each of its rows becomes a link or is counted."""

import csv
import io
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nx_ddpg import read_network

SKIPPED = "rows_merged", "comment_lines", "title_rows", "repeated_headers"
ids = st.sampled_from(
    ["007", "NA", "x", "Zoë", "New York", "Li, A.", "a;b", "p|q", 'say "hi"', "1"]
)
links = st.lists(st.tuples(ids, ids, st.sampled_from([0.5, 1, 2])), min_size=1, max_size=12)


@settings(max_examples=300, derandomize=True)
@given(links, st.sampled_from(",;\t| "), st.booleans(), st.booleans(), st.data())
def test_rows_in_equal_links_out_plus_rows_counted(
    tmp_path_factory, links, delimiter, directed, quote_all, data
):
    def line(cells):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, quoting=int(quote_all)).writerow(cells)
        return text.getvalue().rstrip("\r\n")

    header = line(["source", "target", "weight"])
    mark = data.draw(st.sampled_from(".,")) if delimiter in ";\t" else "."
    lines = [*data.draw(st.sampled_from([[], ["Links"], ["Links", ""]])), header]
    for u, v, weight in links:
        lines.append(line([u, v, str(weight).replace(".", mark)]))
        lines += data.draw(st.sampled_from([[], [], [], [""], ["# a note, or two"], [header]]))
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    text = data.draw(st.sampled_from(["\n", "\r\n", "\r"])).join(lines)
    path.write_bytes(text.encode(data.draw(st.sampled_from(["utf-8", "utf-8-sig"]))))

    G = read_network(path, directed=directed)
    counted = sum(G.graph.get(name, 0) for name in SKIPPED)
    assert G.number_of_edges() + counted == sum(map(bool, lines)) - 1

    def totals(edges):
        sums = Counter()
        for u, v, weight in edges:
            sums[(tuple if directed else frozenset)([str(u), str(v)])] += weight
        return sums

    assert totals(G.edges(data="weight")) == totals(links)


@pytest.mark.parametrize("others", ["", "x,y,1\nx,y,2\n"])
def test_a_pairs_rows_mean_the_same_whatever_else_the_file_holds(read, others):
    G = read("source,target,weight\n" + "a,b,1\n" * 10 + others)
    assert list(G.edges("a", data="weight")) == [("a", "b", 10)]


@pytest.mark.parametrize(
    ("text", "options", "link"),
    [
        ("Room 1,2\nRoom 3,4\n", {"header": False}, ("Room 1", "2")),
        ("New York,Los Angeles\nSan Jose,La Paz\n", {"header": False}, ("New York", "Los Angeles")),
        ("source,target,by\na,b,X A.; Y B.\nb,c,Z C.; Y B.\n", {}, ("a", "b")),
        ("a,1:b,2\nb,2:c,3\n", {"delimiter": ":"}, ("a,1", "b,2")),
        ("page_id_from,title_from,page_id_to,title_to\n1,A,2,B\n", {}, (1, 2)),
        ("protein1 protein2 score\np q 7\n", {}, ("p", "q")),
    ],
)
def test_the_ends_are_found(read, text, options, link):
    assert next(iter(read(text, **options).edges)) == link


def test_gephis_type_gives_the_direction(read):
    table = "Source,Target,Type\na,b,Directed\nb,c,Undirected\n"
    assert nx.to_dict_of_lists(read(table)) == {"a": ["b"], "b": ["c"], "c": ["b"]}
    assert not read(table, directed=False).is_directed()
    assert read("Source,Target,Type\na,b,friend\n").edges["a", "b"] == {"Type": "friend"}


@pytest.mark.parametrize("last", ["", "# the end\n", "id,a,b,c,label\n"])
def test_a_long_numeric_table_is_read_as_a_short_one_is(read, last):
    ids = pd.Index([f"{k:03}" for k in range(100)], name="id")
    table = pd.DataFrame(np.random.default_rng(0).random((100, 3)), ids, list("abc"))
    text = table.assign(label="01").to_csv() + last
    G = read(None, text)
    assert (list(G), G.nodes["099"]["label"]) == (list(ids), "01")
    assert np.array([f for _, f in G.nodes(data="features")]) == pytest.approx(table.to_numpy())
    with pytest.raises(ValueError, match=f"line {103 + bool(last)}, column 'b'"):
        read(None, text + "\n100,1,inf,3,01\n")


@pytest.mark.parametrize("top", ["", "# 300 links\n", "source,target,weight\n", "to,from,weight\n"])
@pytest.mark.parametrize("last", ["", "007,1,1\n", "1,2,3 \n"])
def test_a_long_list_of_numbers_is_read_as_any_other_is(read, top, last):
    rng = np.random.default_rng(0)
    text = top + "".join(f"{u},{v},{rng.random()}\n" for u, v in rng.integers(99, size=(300, 2)))
    G, H = (read(text + last, directed=True, delimiter=mark) for mark in (None, ","))
    assert (type(G), list(G)) == (type(H), list(H))
    assert nx.utils.graphs_equal(G, H)


def test_a_mark_that_may_be_punctuation_is_not_taken_for_the_delimiter(read):
    text = "Smith, J;Doe, K\nRoe, A;Poe, B\n"
    with pytest.raises(ValueError, match="say which with `delimiter`"):
        read(text, header=False)
    assert ("Smith, J", "Doe, K") in read(text, header=False, delimiter=";").edges
