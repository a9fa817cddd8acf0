import io
import os
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nx_ddpg as nd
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
    "=1+1",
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

    def show(figure, **window):
        plotting.write_map(figure, path)
        opened.append(MapPage(browser, path, **window))
        return opened[-1]

    yield show
    for shown in opened:
        shown.page.close()
        assert [url for url in shown.requests if not url.startswith("blob:")] == [path.as_uri()]
        assert not shown.errors


def changed_square():
    G, H = nx.path_graph(4), nx.empty_graph(4)
    H.add_edges_from([(0, 1), (2, 3), (3, 0)])
    return plotting.draw_map(H, list("aabb"), before=G, positions=SQUARE)


def papers():
    """Two topics of twelve papers on a grid. Paper k is from 2000 + k, and cited k times."""
    G = nx.DiGraph(name="Pets and taxes")
    for k in range(24):
        topic = ["cats", "taxes"][k // 12]
        G.add_node(f"p{k}", title=f"On {topic} {k}", topic=topic, year=2000 + k, TC=k)
        G.nodes[f"p{k}"].update(place=(k // 4, k % 4), authors=["Roe, J"], doi=f"10.1/{k}")
    G.nodes["p5"].update(authors=["Müller, A", "Roe, J"], abstract="Whiskers matter.")
    G.add_weighted_edges_from([("p5", "p1", 1), ("p9", "p5", 2), ("p20", "p21", 3)])
    return plotting.draw_map(G, "topic", positions="place")


def saved_table(shown):
    return pd.read_csv(io.BytesIO(shown.save("Save table")), encoding="utf-8-sig")


def test_links_and_classes_are_layers_to_switch(show):
    shown = show(changed_square())
    layers = {
        "removed links (1)": (REMOVED, shown.pixel(1, 2)),
        "added links (1)": (ADDED, shown.pixel(0, 3)),
        "kept links (2)": (KEPT, shown.pixel(0, 1)),
        "a (2)": (PALETTE[0], shown.pixel(1)),
        "b (2)": (PALETTE[1], shown.pixel(3)),
    }
    assert shown.texts("#legend span") == list(layers)
    shown.page.uncheck("[name=names]")
    for name, mark in layers.items():
        assert shown.shows(*mark), name
        shown.entry(name).click()
        assert not shown.shows(*mark), name


def test_a_hidden_topic_loses_its_name_and_a_double_click_shows_one_alone(show):
    shown = show(papers())
    assert shown.texts("h1") == [shown.page.title()] == ["Pets and taxes"]
    assert {"cats", "taxes", "On cats 0"} < set(shown.labels())
    shown.entry("cats (12)").click()
    assert not any("cats" in label for label in shown.labels())
    shown.entry("cats (12)").dblclick()
    assert set(shown.dots()) == set(range(12))
    shown.entry("cats (12)").dblclick()
    assert len(shown.dots()) == 24
    shown.page.uncheck("[name=titles]")
    assert shown.labels() == ["cats", "taxes"]


def test_the_map_pans_and_zooms(show):
    shown = show(papers())
    first, side = shown.pixel(9), shown.pixel(13) - shown.pixel(9)
    shown.drag(first, first + np.array([60, -20]))
    np.testing.assert_allclose(shown.pixel(9) - first, [60, -20], atol=2)
    assert not shown.page.is_visible("#details")
    shown.page.mouse.wheel(0, -200)
    assert (shown.pixel(13) - shown.pixel(9))[0] > 1.2 * side[0]
    shown.page.click("#fit")
    np.testing.assert_allclose(shown.pixel(9), first)
    shown.page.click("#in")
    np.testing.assert_allclose(shown.pixel(13) - shown.pixel(9), 2 * side, atol=0.01)
    shown.page.click("#out")
    np.testing.assert_allclose(shown.pixel(9), first, atol=0.01)


def test_a_search_finds_a_paper_and_a_click_tells_its_links(show):
    shown = show(papers())
    shown.page.fill("#search", "muller WHISKERS")
    assert shown.texts("#results h2") == ["1 marked"]
    assert [node for node, dot in shown.dots().items() if not dot["dim"]] == [5]
    shown.page.keyboard.press("Enter")
    details = dict(zip(shown.texts("#details dt"), shown.texts("#details dd"), strict=True))
    assert details == {
        "group": "cats",
        "year": "2005",
        "citations": "5",
        "authors": "Müller, A; Roe, J",
        "doi": "10.1/5",
        "id": "p5",
    }
    assert shown.texts("#details li") == ["On cats 9cited by · weight 2", "On cats 1cites"]
    shown.page.click("#details li button")
    assert shown.texts("#details h2") == ["On cats 9"]
    shown.page.mouse.click(*shown.pixel(10))
    assert shown.texts("#details h2") == ["On cats 10"]
    for _ in range(2):
        shown.page.keyboard.press("Escape")
    assert not any(dot["dim"] for dot in shown.dots().values())


def test_filters_and_colours_follow_years_citations_and_weights(show):
    shown = show(papers())
    radii = [dot["r"] for _, dot in sorted(shown.dots().items())]
    assert (np.diff(radii) > 0).all()
    shown.page.fill("[name=weight]", "2.5")
    assert len(shown.scene("strokes[0].lines")) == 1
    shown.page.select_option("[name=color]", "year")
    assert len({dot["color"] for dot in shown.dots().values()}) > 20
    assert shown.texts("#scale small")[::5] == ["2001", "2022"]
    for name, value in ("from", "2003"), ("to", "2010"), ("cited", "8"):
        shown.page.fill(f"[name={name}]", value)
    assert set(shown.dots()) == {8, 9, 10}
    assert saved_table(shown)["node"].tolist() == ["p10", "p9", "p8"]


@pytest.mark.parametrize("by_button", [False, True])
def test_a_box_selects_the_rows_of_a_table(show, by_button):
    shown = show(papers())
    start = shown.pixel(1)
    shown.page.click("#select") if by_button else shown.page.keyboard.down("Shift")
    shown.drag(shown.pixel(0) + np.array([-25, 25]), shown.pixel(5) + np.array([25, -25]))
    shown.page.keyboard.up("Shift")
    np.testing.assert_array_equal(shown.pixel(1), start)
    table = saved_table(shown).set_index("node")
    assert sorted(table.index) == ["p0", "p1", "p4", "p5"]
    assert table.loc["p5", ["group", "year", "authors"]].tolist() == [
        "cats",
        2005,
        "Müller, A; Roe, J",
    ]


def test_a_removed_link_says_why(show):
    G = nx.ring_of_cliques(6, 8)
    H = nd.refine_graph(G, {node: np.eye(6)[node // 8] for node in G}, keep_connected=False)
    worst = nd.explain_edges(G, H).loc[0]
    shown = show(plotting.draw_map(H, before=G, positions=nx.kamada_kawai_layout(G)))
    ends = list(H).index(worst["source"]), list(H).index(worst["target"])
    lines = shown.hover(shown.pixel(*ends))
    assert lines[::2] == ["removed: looks like chance", worst["evidence"]]
    shown.page.mouse.click(*shown.pixel(ends[0]))
    assert worst["evidence"] in shown.texts("#details small")


def test_a_saved_figure_has_the_view_a_heading_and_a_legend_but_no_buttons(show):
    shown = show(papers())
    shown.entry("taxes (12)").click()
    shown.page.uncheck("[name=titles]")
    svg = ElementTree.fromstring(shown.save("Save SVG"))
    assert {text.text for text in svg.iterfind(".//{*}text")} == {
        *("Pets and taxes", "cats", "cats (12)", "links (3)"),
        "12 of 24 nodes, sized by citations.",
    }
    assert [len(svg.findall(f".//{{*}}{tag}")) for tag in ("circle", "line")] == [12, 2]
    png = Image.open(io.BytesIO(shown.save("Save PNG"))).convert("RGB")
    assert png.width == 3 * int(svg.get("width"))
    colors = {"#" + bytes(color).hex() for _, color in png.getcolors(2**24)}
    assert PALETTE[0] in colors
    assert PALETTE[1] not in colors


def test_a_close_view_of_a_large_map_has_titles_and_all_its_links(show):
    G = nx.grid_2d_graph(130, 130)
    shown = show(plotting.draw_map(G, positions={node: node for node in G}))
    assert "heaviest of 33,540 links" in shown.texts("#status")[0]
    assert not shown.labels()
    for _ in range(3):
        shown.page.click("#in")
    assert len(shown.labels()) > 10
    assert "heaviest" not in shown.texts("#status")[0]


def test_a_narrow_window_keeps_the_whole_map_and_takes_taps(show):
    shown = show(papers(), width=360, height=700, has_touch=True)
    assert shown.page.evaluate("document.documentElement.scrollWidth") == 360
    assert len(shown.dots()) == 24
    shown.page.touchscreen.tap(*shown.pixel(9))
    assert shown.texts("#details h2") == ["On cats 9"]


def test_users_text_stays_text(show):
    G = nx.Graph(name=" ".join(AWKWARD))
    for row, text in enumerate(AWKWARD):
        G.add_node(text, title=f"On {text}", topic=text, place=(row % 2, row), venue=text)
        G.add_node(row, topic=text, place=(row % 2 + 0.5, row))
        G.add_edge(text, row)
    shown = show(plotting.draw_map(G, "topic", positions="place", show="venue"))
    assert shown.texts("h1") == [G.name]
    assert shown.texts("#legend span")[1:] == [f"{text} (2)" for text in sorted(AWKWARD)]
    svg = ElementTree.fromstring(shown.save("Save SVG"))
    assert set(AWKWARD) < {text.text for text in svg.iterfind(".//{*}text")}
    assert set(saved_table(shown)["venue"].dropna()) == {*AWKWARD[:-1], "'=1+1"}
    for row, text in enumerate(AWKWARD):
        lines = shown.hover(shown.pixel(2 * row))
        assert lines == [f"On {text}", f"venue: {text}", text, f"id: {text} · links: 1"]


def test_a_notebook_shows_each_map_in_a_frame_of_its_own(browser):
    page = browser.new_page(offline=True)
    page.set_content(papers()._repr_html_() + changed_square()._repr_html_())
    for frame, size in zip(page.frames[1:], (24, 4), strict=True):
        frame.wait_for_selector(f"#status:has-text('{size} of {size} nodes')")
    page.close()


@pytest.mark.parametrize("n", [0, 1, 2])
def test_a_tiny_graph_has_a_map(show, n):
    shown = show(plotting.draw_map(nx.empty_graph(n), before=nx.empty_graph(n)))
    assert len(shown.dots()) == n
    assert len(ElementTree.fromstring(shown.save("Save SVG")).findall(".//{*}circle")) == n


def test_any_attribute_can_be_the_title():
    G = nx.path_graph(2)
    G.nodes[0]["year"] = 1999
    assert plotting.draw_map(G, title="year").nodes["title"].tolist() == ["1999", "1"]
    with pytest.raises(ValueError, match="no node has a 'yaer'"):
        plotting.draw_map(G, title="yaer")


def test_the_file_repeats(tmp_path):
    for name in "ab":
        plotting.write_map(plotting.draw_map(nx.karate_club_graph(), "club"), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
