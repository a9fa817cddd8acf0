"""Maps and earlier positions on the command line."""

import json
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import nx_ddpg as nd
from nx_ddpg.cli.outputs import stored_positions
from tests.cli.test_cli import REFINE, _files, facts, run  # noqa: F401
from tests.plotting.test_layout import movement


def document(path):
    return json.loads(re.search('id="data">(.*?)</script>', Path(path).read_text("utf-8"))[1])


@pytest.mark.parametrize(
    ("command", "layer"),
    [
        ("learn nodes.csv", "left (15)"),
        ("sg nodes.csv", "left (15)"),
        (f"{REFINE} --link-trust 0", "removed links ("),
        ("rewire links.csv --features nodes.csv", "added links ("),
        ("propagate links.csv --labels seeds.csv", "left ("),
        ("classify links.csv --features nodes.csv", "left (15)"),
        ("communities links.csv", "around "),
        ("plot links.csv", "nodes (30)"),
        ("plot links.csv --before links.csv", "kept links (90)"),
    ],
)
def test_every_verb_that_draws_a_graph_writes_a_map(command, layer):
    assert facts(f"{command} -o map.html")["written"] == ["map.html"]
    assert f'"caption":"{layer}' in Path("map.html").read_text("utf-8")


@pytest.mark.parametrize(
    "verb", ["learn", "sg", "refine", "rewire", "propagate", "classify", "communities", "plot"]
)
def test_every_map_shows_the_attributes_asked_for(verb):
    G = nx.cycle_graph(12)
    for node, data in G.nodes.items():
        data.update(text=f"On topic {node}", year=2000 + node, label="ab"[node // 6])
        data["features"] = np.array([node, node % 5], float)
    nd.write_graphml(G, "papers.graphml")
    facts(f"{verb} papers.graphml --show year --show text -o map.html")
    shown = document("map.html")
    assert shown["nodes"]["title"] == [f"On topic {node}" for node in G]
    assert shown["fields"][0] == {"name": "year", "values": list(range(2000, 2012)), "asked": True}


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml"])
def test_a_rerun_starts_from_a_stored_layout(suffix):
    facts(f"{REFINE} --layout -o first.graphml")
    G = nd.read_graphml("first.graphml")
    turned = {node: (-y, x) for node, (x, y) in stored_positions(G).items()}
    nd.io.export.write_graph(nx.empty_graph(G), f"turned.{suffix}", positions=turned)
    facts(f"{REFINE} --layout --start turned.{suffix} -o second.graphml")
    second = stored_positions(nd.read_graphml("second.graphml"))
    assert movement(turned, second, G) < 0.5 < movement(stored_positions(G), second, G)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("project nodes.csv -o a.html", "cannot write a.html"),
        ("plot links.csv --kind adjacency -o a.html", "cannot write a.html"),
        ("plot links.csv --kind adjacency --start links.csv -o a.png", "--kind graph"),
        ("plot links.csv --show label -o a.png", "--show has no effect without an html map"),
        ("learn nodes.csv --show label -o a.csv", "--show has no effect without an html map"),
        ("plot links.csv --start links.csv -o a.html", "links.csv holds no positions"),
        (
            f"{REFINE} --no-layout --start links.csv -o a.graphml",
            "--start goes with a graph file's layout",
        ),
    ],
)
def test_what_cannot_be_drawn_is_refused(command, message):
    result = run(command)
    assert result.exit_code
    assert message in result.output
    assert not list(Path().glob("a.*"))
