import os
import sys

import networkx as nx
import numpy as np
import pytest

from nx_ddpg import plotting
from nx_ddpg.io.formats.appearance import PALETTE
from nx_ddpg.plotting.edges import ADDED, KEPT, REMOVED
from tests.plotting.browser import CHROMIUM, MapPage, chromium

SQUARE = {0: (0, 0), 1: (1, 0), 2: (1, 1), 3: (0, 1)}
AWKWARD = [
    "<b>bold</b><br>",
    "</script><!--",
    "$x$ and $$y$$",
    "%{x} {0}",
    "&amp; \"é\" '中' \\n",
    "<a href='a.html'>",
]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        give_up = pytest.fail if os.environ.get("NX_DDPG_REQUIRE_BROWSER") else pytest.skip
        give_up("needs Chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Open a figure's file, and check afterwards that the page needed nothing else."""
    path, opened = tmp_path / "map.html", []

    def show(figure):
        plotting.write_map(figure, path)
        opened.append(MapPage(browser, path))
        return opened[-1]

    yield show
    for shown in opened:
        shown.page.close()
        assert shown.requests == [path.as_uri()]
        assert not shown.errors


def changed_square():
    G, H = nx.path_graph(4), nx.empty_graph(4)
    H.add_edges_from([(0, 1), (2, 3), (3, 0)])
    return plotting.draw_map(H, list("aabb"), before=G, positions=SQUARE)


def test_links_and_classes_are_layers_to_switch(show):
    shown = show(changed_square())
    layers = {
        "removed links (1)": (REMOVED, 1, 0.5),
        "added links (1)": (ADDED, 0, 0.5),
        "kept links (2)": (KEPT, 0.5, 0),
        "a (2)": (PALETTE[0], 1, 0),
        "b (2)": (PALETTE[1], 0, 1),
    }
    assert shown.texts(".legendtext") == list(layers)
    for name, mark in layers.items():
        assert shown.shows(*mark), name
        shown.switch(name)
        assert not shown.shows(*mark), name


def test_the_map_pans_and_zooms_and_hides_its_names(show):
    shown = show(changed_square())
    mouse, corner = shown.page.mouse, shown.pixel(0, 0)
    middle = shown.pixel(0.5, 0.5)
    with shown.redrawing():
        mouse.move(*middle)
        mouse.down()
        mouse.move(*(middle + np.array([60, -20])), steps=3)
        mouse.up()
    np.testing.assert_allclose(shown.pixel(0, 0) - corner, [60, -20], atol=2)
    side = (shown.pixel(1, 0) - shown.pixel(0, 0))[0]
    with shown.redrawing():
        mouse.wheel(0, -100)
    assert (shown.pixel(1, 0) - shown.pixel(0, 0))[0] > 1.05 * side
    with shown.redrawing():
        shown.page.locator(".modebar-btn[data-title='Reset axes']").click()
    assert shown.texts(".annotation-text") == ["a", "b"]
    with shown.redrawing():
        shown.page.locator(".updatemenu-button").click()
    assert shown.texts(".annotation-text") == []


def test_many_links_are_sampled_until_the_view_is_close(show, monkeypatch):
    monkeypatch.setattr("nx_ddpg.plotting.page.MAX_DRAWN_LINKS", 10)
    G = nx.Graph(((x, 0), (x, 3)) for x in range(30))
    figure = plotting.draw_map(G, positions={node: node for node in G})
    shown = show(figure)
    assert len(figure.data[0].x) == 3 * 30
    assert shown.texts(".legendtext .line") == ["links (30)", "1 in 3 drawn"]
    assert [shown.shows(KEPT, x, 1.5) for x in (14, 15, 16)] == [False, True, False]
    for _ in range(2):
        with shown.redrawing():
            shown.page.locator(".modebar-btn[data-title='Zoom in']").click()
    assert shown.texts(".legendtext")[0] == "links (30)"
    assert all(shown.shows(KEPT, x, 1.5) for x in (14, 15, 16))


def test_users_text_stays_text(show):
    G = nx.Graph()
    for row, text in enumerate(AWKWARD):
        G.add_node(text, title=f"On {text}", topic=text, place=(row % 2, row))
        G.add_node(row, topic=text, place=(row % 2 + 0.5, row))
        G.add_edge(text, row)
    shown = show(plotting.draw_map(G, "topic", positions="place"))
    assert shown.texts(".legendtext")[1:] == [f"{text} (2)" for text in sorted(AWKWARD)]
    assert shown.texts(".annotation-text") == sorted(AWKWARD)
    for text in AWKWARD:
        lines = shown.hover(*G.nodes[text]["place"])
        assert lines == [f"On {text}", f"id: {text}", text, "links: 1"]


def test_no_text_can_become_a_formula_where_a_notebook_has_mathjax():
    G = nx.path_graph(["$x$", "$y$"])
    assert "$" not in plotting.draw_map(G, ["$z$"] * 2).to_json()


def test_many_classes_share_a_layer():
    labels = [*range(100), 99, None]
    layers = {layer.name: layer for layer in plotting.draw_map(nx.path_graph(102), labels).data}
    assert len(layers) == 33
    assert {"99 (2)", "no label (1)"} < set(layers)
    assert len(set(layers["other classes (70)"].marker.color)) == 70


def test_any_attribute_can_be_the_title():
    G = nx.path_graph(2)
    G.nodes[0]["year"] = 1999
    texts = plotting.draw_map(G, title="year").data[-1].hovertext
    assert list(texts) == ["<b>1999</b><br>id: 0<br>links: 1", "<b>1</b><br>links: 1"]
    with pytest.raises(ValueError, match="no node has a 'yaer'"):
        plotting.draw_map(G, title="yaer")


def test_the_file_repeats(tmp_path):
    for name in "ab":
        plotting.write_map(plotting.draw_map(nx.karate_club_graph(), "club"), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_missing_plotly_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly.graph_objects", None)
    with pytest.raises(ImportError, match=r"nx-ddpg\[plot\]"):
        plotting.draw_map(nx.path_graph(2))
