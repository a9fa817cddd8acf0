"""Pictures of graphs and projections. Drawing needs matplotlib: ``pip install 'nx-ddpg[plot]'``."""

from nx_ddpg.plotting.charts import draw_adjacency, draw_projection, draw_sparsity
from nx_ddpg.plotting.forces import layout
from nx_ddpg.plotting.networks import draw_graph, draw_refinement

__all__ = [
    "draw_adjacency",
    "draw_graph",
    "draw_projection",
    "draw_refinement",
    "draw_sparsity",
    "layout",
]
