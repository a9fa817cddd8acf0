"""Pictures and maps of graphs. Drawing needs an extra: ``pip install 'nx-ddpg[plot]'``.

- Directions and self-loops are not drawn. A directed graph is shown as ``W + Wᵀ``.
- A picture names its nodes up to 40 nodes, and its clusters beyond that. A class that is scattered,
  or whose name would cover that of a larger class, is named only in the legend.
- Up to 30 classes get a legend. Of more, the 30 largest are named on their clusters, and the rest
  share one layer of a map.
- Names are cut at 50 characters and titles at 300. Neither is ever read as a formula or as HTML.
- Beyond 20,000 edges or nodes, they are stored as pixels in an SVG or PDF.
"""

from nx_ddpg.plotting.charts import draw_adjacency, draw_projection, draw_sparsity
from nx_ddpg.plotting.maps import draw_map
from nx_ddpg.plotting.networks import draw_graph, draw_refinement
from nx_ddpg.plotting.page import write_map
from nx_ddpg.plotting.placement import layout

__all__ = [
    "draw_adjacency",
    "draw_graph",
    "draw_map",
    "draw_projection",
    "draw_refinement",
    "draw_sparsity",
    "layout",
    "write_map",
]
