"""Pictures and maps of graphs. Pictures need an extra: ``pip install 'nx-ddpg[plot]'``.

- Directions and self-loops are not drawn. A directed graph is shown as ``W + Wᵀ``.
- A picture names its nodes up to 40 nodes, and its clusters beyond that. A class that is scattered,
  or whose name would cover that of a larger class, is named only in the legend.
- A picture has a legend of up to 30 classes. Of more, the 30 largest are named on their clusters.
- Names are cut at 60 characters and titles at 300. Neither is ever read as a formula or as HTML.
- Beyond 20,000 edges or nodes, a picture stores them as pixels in an SVG or PDF.
"""

from nx_ddpg.plotting.charts import draw_adjacency, draw_projection, draw_sparsity
from nx_ddpg.plotting.maps import Map, draw_map, write_map
from nx_ddpg.plotting.networks import draw_graph, draw_refinement
from nx_ddpg.plotting.placement import layout

__all__ = [
    "Map",
    "draw_adjacency",
    "draw_graph",
    "draw_map",
    "draw_projection",
    "draw_refinement",
    "draw_sparsity",
    "layout",
    "write_map",
]
