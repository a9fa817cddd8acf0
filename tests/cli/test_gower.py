"""The command line reads a mixed table as the library reads its DataFrame."""

import networkx as nx
import pytest
from click.testing import CliRunner

import nx_ddpg as nd
from nx_ddpg.cli import main
from tests.data.test_mixed import people

TABLE = people()[0].drop(columns="size").rename_axis("id")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("people.csv")


def run(line):
    return CliRunner().invoke(main, line.split())


def check_distances(path, expected):
    found, wanted = (
        nx.to_numpy_array(G, range(40), weight="distance")
        for G in (nd.read_graphml(path), expected)
    )
    assert found == pytest.approx(wanted)


@pytest.mark.parametrize("style", [{}, {"na_rep": "?"}, {"sep": ";", "decimal": ","}])
def test_learn(style):
    TABLE.to_csv("people.csv", **style)
    for source, output in ("people.csv", "a.graphml"), ("a.graphml", "b.graphml"):
        result = run(f"learn {source} --metric gower --metric-param zone=category -o {output}")
        assert '"city": "category"' in result.output
        check_distances(output, nd.ddpg_graph(TABLE, metric="gower"))


def test_rewire():
    G = nx.cycle_graph(40)
    nx.write_edgelist(G, "links.txt", data=False)
    options = "--metric gower --metric-param zone=category -o a.graphml"
    result = run(f"rewire links.txt --features people.csv {options}")
    assert result.exit_code == 0, result.output
    check_distances("a.graphml", nd.rewire_graph(G, TABLE, metric="gower"))


def test_another_metric_names_gower():
    result = run("learn people.csv")
    assert result.exit_code != 0
    assert "gower" in result.output


def test_codes_stay_text_and_na_is_missing_among_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("id,zip,land,x\na,02139,NA,NA\nb,10001,NO,2\n")
    G = nd.read_network(None, "a.csv", mixed=True)
    assert G.nodes["a"]["features"] == {"zip": "02139", "land": "NA", "x": None}


def test_a_network_that_was_refined_by_gower_has_a_map():
    nx.write_edgelist(nx.cycle_graph(40), "ring.txt", data=False)
    result = run("refine ring.txt --features people.csv --metric gower -o map.html")
    assert "Wrote map.html" in result.output
