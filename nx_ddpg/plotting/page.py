"""A map as one HTML file."""

from __future__ import annotations

import base64
from importlib.resources import files

import numpy as np

from nx_ddpg.io.paths import PathLike, writing
from nx_ddpg.plotting.edges import OPAQUE_EDGES
from nx_ddpg.plotting.maps import LINK_LAYER, LINK_OPACITY, Figure

#: The most links of one layer that are drawn at a time. More stall a browser that has no GPU.
MAX_DRAWN_LINKS = 10_000
#: The buttons are listed, so that no release of Plotly adds one that needs a network.
_CONFIG = {
    "scrollZoom": True,
    "displaylogo": False,
    "modeBarButtons": [["pan2d", "zoom2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
}
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8"><title>Map</title><link rel="icon" href="data:,">
<style>
body {{ margin: 0; height: 100vh; overflow: hidden }}
.legend .layers {{ opacity: 1 !important }}
</style>
</head>
<body>{}</body>
</html>
"""


def write_map(figure: Figure, path: PathLike) -> None:
    """Save the result of :func:`draw_map` as one HTML file, which opens without a network.

    The file holds every link. Of a layer with more than 10,000 it draws a sample, and says so,
    until the view is close enough to draw all those that end in it. The browser needs WebGL.
    """
    from plotly.io.json import to_json_plotly

    figure, layers = type(figure)(figure), []
    for at, trace in enumerate(figure.data):
        if trace.meta == LINK_LAYER:
            ends = np.column_stack([trace.x, trace.y]).reshape(-1, 3, 2)[:, :2].astype("<f8")
            text = base64.b64encode(ends.tobytes()).decode()
            layers.append({"trace": at, "name": trace.name, "ends": text})
            trace.update(x=trace.x[:3], y=trace.y[:3])
    script = files(__package__).joinpath("links_in_view.js").read_text("utf-8")
    arguments = to_json_plotly([layers, MAX_DRAWN_LINKS, OPAQUE_EDGES, LINK_OPACITY])
    script += f"followView(document.getElementById('map'), ...{arguments});"
    body = figure.to_html(
        config=_CONFIG, include_plotlyjs=True, post_script=script, full_html=False, div_id="map"
    )
    with writing(path) as file:
        file.write(_PAGE.format(body).encode())
