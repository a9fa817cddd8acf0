"""VOSviewer's JSON. The rules are those by which VOSviewer Online refuses a file."""

import json
import os
from pathlib import Path

import networkx as nx
import pytest

import nx_ddpg as nd


def test_a_map_keeps_the_rules_and_comes_back(tmp_path):
    G = nx.Graph(name="Pets")
    G.add_weighted_edges_from([(0, "007", 0.5), ("007", "7", 2), ("7", "alone", 0)])
    G.nodes[0].update(title="<b>{x}</b>", year=1999, TC=3, doi="10.1/a<b")
    places = {node: (float(row), row * -2.0) for row, node in enumerate(G)}
    before = nx.Graph([*G.edges, (0, "7")])
    figure = nd.plotting.draw_map(G, {0: "cats", "7": "dogs"}, positions=places, before=before)
    nd.plotting.write_map(figure, path := tmp_path / "map.json")

    items = json.loads(path.read_text())["network"]["items"]
    assert [item["id"] for item in items] == [1, 2, 3, 4]
    assert [item.get("cluster") for item in items] == [1, None, 2, None]
    assert [item["weights"]["Citations"] for item in items] == [3, 0, 0, 0]
    assert "&lt;b&gt;{<wbr>x}" in items[0]["description"]
    assert items[0]["url"] == "https://doi.org/10.1/a%3Cb"

    H = nd.read_network(path)
    assert (H.name, list(H)) == ("Pets", ["0", "007", "7", "alone"])
    assert list(H.edges(data="weight")) == [("0", "007", 0.5), ("007", "7", 2)]
    assert H.nodes["7"].items() >= {"community": 1, "community_name": "dogs", "y": -4.0}.items()
    assert H.nodes["0"].items() >= {"title": "<b>{x}</b>", "Pub. year": 1999}.items()


def test_a_map_that_vosviewer_refuses_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="needs 3 nodes"):
        nd.plotting.write_map(nd.plotting.draw_map(nx.path_graph(2)), tmp_path / "map.json")
    assert not list(tmp_path.iterdir())


def test_links_alone_make_their_items(read):
    links = [{"source_id": 1, "target_id": 2, "strength": 3}, {"source_id": 2, "target_id": 5}]
    G = read(("map.json", json.dumps({"network": {"links": links}})))
    assert list(G.edges(data=True)) == [(1, 2, {"weight": 3}), (2, 5, {})]


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"items": [{"id": 1}, {"id": "1"}]}, "same id"),
        ({"items": [{"id": 1}], "links": [{"source_id": 1, "target_id": 2}]}, "ends at 2"),
        ({"items": [{"id": 1}], "links": [{"source_id": 1}]}, "lacks 'target_id'"),
    ],
)
def test_a_broken_map_is_refused(read, network, message):
    with pytest.raises(ValueError, match=message):
        read(("map.json", json.dumps({"network": network})))


def test_vosviewers_own_sample_is_read_whole():
    path = Path(os.environ.get("NX_DDPG_EXPORTS", ""), "vosviewer.json")
    if not path.exists():
        pytest.skip("NX_DDPG_EXPORTS lacks vosviewer.json")
    G, given = nd.read_network(path), json.loads(path.read_text("utf-8"))["network"]
    assert (len(G), G.number_of_edges()) == (39, 194)
    assert G.size("weight") == sum(link["strength"] for link in given["links"])
    for item in given["items"]:
        own = {"title": item["label"], "community": item["cluster"] - 1, "x": item["x"]}
        assert G.nodes[item["id"]].items() >= (own | item["scores"] | item["weights"]).items()
