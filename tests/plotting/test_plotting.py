import io
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

from nx_ddpg import Communities, plotting
from nx_ddpg.plotting.edges import ADDED, KEPT, REMOVED


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def lines(ax):
    """Return each drawn edge's colour and opacity, by the x coordinates of its ends."""
    return {
        tuple(sorted(ends[:, 0])): (to_hex(color), color[3])
        for drawn in ax.collections
        if isinstance(drawn, LineCollection)
        for ends, color in zip(drawn.get_segments(), drawn.get_colors(), strict=True)
    }


ON_A_LINE = {node: (node, 0) for node in range(4)}


def test_edges_are_drawn_by_weight_and_nodes_by_class():
    G = nx.Graph([(0, 2, {"weight": 1}), (2, 1, {"weight": 0.1})])
    given = pyplot.subplots()[1]
    ax = plotting.draw_graph(G, {1: "a", 0: "a"}, positions=ON_A_LINE, ax=given)
    assert ax is given
    assert lines(ax)[0, 2][1] > lines(ax)[1, 2][1]
    dots = ax.collections[-1]
    color = dict(zip(dots.get_offsets()[:, 0], map(to_hex, dots.get_facecolors()), strict=True))
    assert color[0] == color[1] != color[2]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "no label"]


def test_a_refinement_marks_removed_and_added_links():
    G, H = nx.MultiDiGraph([(3, 2), (2, 3), (0, 1), (1, 1)]), nx.Graph([(1, 2), (2, 3)])
    H.add_node(0)
    before, after = plotting.draw_refinement(G, H, positions=ON_A_LINE)
    assert {ends: c for ends, (c, _) in lines(before).items()} == {(0, 1): REMOVED, (2, 3): KEPT}
    assert {ends: c for ends, (c, _) in lines(after).items()} == {(1, 2): ADDED, (2, 3): KEPT}
    with pytest.raises(ValueError, match="only one has 3"):
        plotting.draw_refinement(G, nx.path_graph(3))


def test_the_adjacency_is_sorted_by_class():
    G = nx.Graph([(0, 2, {"weight": 3}), (1, 3, {"weight": 5}), (0, 1, {"weight": 1})])
    shown = plotting.draw_adjacency(G, {0: "b", 1: "a", 2: "b", 3: "a"}).images[0].get_array()
    np.testing.assert_array_equal(shown.filled(0), nx.to_numpy_array(G, [1, 3, 0, 2]))
    assert plotting.draw_adjacency(nx.path_graph(1000)).images[0].get_array().sum() == 2 * 999


def test_a_projection_matches_labels_by_node():
    points = pd.DataFrame([[0, 0, 9], [1, 2, 9]], index=["q", "p"])
    dots = plotting.draw_projection(points, pd.Series({"p": "a", "q": "b"})).collections[0]
    assert dots.get_offsets().tolist() == [[0, 0], [1, 2]]
    assert [to_hex(color) for color in dots.get_facecolors()] == ["#ff7f0e", "#1f77b4"]
    with pytest.raises(ValueError, match="two components"):
        plotting.draw_projection(points[[0]])


@pytest.mark.parametrize("draw", [plotting.draw_graph, plotting.draw_adjacency])
def test_names_stay_text(draw):
    names = ["$x$", r"$\nonsense{$", "=1+1", "_hidden"]
    ax = draw(nx.path_graph(names), dict(zip(names, names, strict=True)))
    svg = io.StringIO()
    with pyplot.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    assert all(f">{name}</text>" in svg.getvalue() for name in names)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("G", [nx.Graph(), nx.empty_graph(1), nx.empty_graph(3), nx.path_graph(2)])
def test_tiny_graphs_are_drawn(G):
    assert np.isfinite(list(plotting.layout(G).values())).all()
    for ax in plotting.draw_graph(G), plotting.draw_refinement(G, G)[1]:
        assert len(ax.collections[-1].get_offsets()) == len(G)
    assert plotting.draw_adjacency(G).images[0].get_array().count() == 2 * len(G.edges)


def test_clusters_are_named_where_they_are_and_scattered_classes_are_not():
    rng = np.random.default_rng(0)
    xy = rng.normal(size=(300, 2)) + np.repeat([[0, 0], [20, 0], [0, 20]], 100, axis=0)
    labels = np.repeat(["$a$", "b", "c"], 100)
    labels[::10] = "d"
    ax = plotting.draw_graph(nx.path_graph(300), labels, positions=xy)
    places = {text.get_text(): text.get_position() for text in ax.texts}
    assert sorted(places) == [r"\$a\$", "b", "c"]
    np.testing.assert_allclose([places["b"], places["c"]], [[20, 0], [0, 20]], atol=2)
    assert not plotting.draw_graph(nx.path_graph(300), labels, positions=xy, names=False).texts


def test_names_do_not_cover_each_other():
    xy = np.column_stack([np.arange(400), np.zeros(400)])
    labels = [f"the topic number {node // 40}" for node in range(400)]
    ax = plotting.draw_graph(nx.path_graph(400), labels, positions=xy)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) >= 3
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("name", ["neural, networks, learning", "MAMMOGRAM WOMEN WORKFLOW " * 2])
@pytest.mark.parametrize("stretch", [(1, 1), (1, 0.3), (0.1, 1)])
@pytest.mark.parametrize("refinement", [False, True])
def test_names_at_the_edge_stay_in_the_picture_and_off_the_legend(name, stretch, refinement):
    sides = np.repeat([[-1, 0], [1, 0], [0, -1], [0, 1]], 50, axis=0)
    xy = (sides + np.random.default_rng(0).normal(0, 0.005, sides.shape)) * stretch
    G, labels = nx.path_graph(200), [f"{node // 50}{name}" for node in range(200)]
    if refinement:
        ax = plotting.draw_refinement(G, G, labels, positions=xy)[1]
    else:
        ax = plotting.draw_graph(G, labels, positions=xy)
    ax.figure.draw_without_rendering()
    assert len(ax.texts) >= 3
    for text in ax.texts:
        box = text.get_bbox_patch().get_window_extent()
        assert ax.figure.bbox.count_contains(box.corners()) == 4
        if name.islower():  # A legend of long names in capitals leaves the axes too little room.
            assert not box.overlaps(ax.get_legend().get_window_extent())


def test_communities_go_by_their_names():
    found = Communities(pd.Series([0, 0, 1, -1]), pd.DataFrame({"name": ["cats", "ants"]}), {})
    G = nx.path_graph(4)
    for ax in plotting.draw_graph(G, found), plotting.draw_projection(np.eye(4), found):
        assert [text.get_text() for text in ax.get_legend().texts] == ["cats", "ants", "no label"]
    ticks = plotting.draw_adjacency(G, found).get_yticklabels()
    assert [tick.get_text() for tick in ticks] == ["cats", "ants", "no label"]
    layers = [layer.name for layer in plotting.draw_map(G, found).data]
    assert layers == ["links (3)", "cats (2)", "ants (1)", "no label (1)"]


def test_a_missing_matplotlib_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"nx-ddpg\[plot\]"):
        plotting.draw_graph(nx.path_graph(2))
