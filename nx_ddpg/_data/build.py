"""Weighted pairs of node positions, as a NetworkX graph."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import networkx as nx
import numpy as np

from nx_ddpg._data.attributes import DISTANCE
from nx_ddpg._data.bulk import add_edges
from nx_ddpg._data.points import Points
from nx_ddpg._data.report import EdgeNames, Report, own_attributes
from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.checks import require_memory

#: An edge's dict, floats and adjacency entries, the arrays it is built from, and room to use it.
EDGE_BYTES = 600


def check_edges_fit(edges: float, advice: str) -> None:
    require_memory(edges * EDGE_BYTES, f"a NetworkX graph of about {edges:.2g} edges", advice)


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause the garbage collector, which would scan the whole heap often as a graph grows."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@gc_paused()
def build_graph(
    points: Points,
    pairs: Pairs,
    weights: Floats,
    distances: Floats,
    report: dict[str, Any],
    *,
    directed: bool = False,
    weight: str = "weight",
) -> nx.Graph:
    """Return a graph on all the points, with an edge for each pair and the report in ``graph``."""
    check_edges_fit(pairs.size, "call ddpg_matrix, or ask for fewer edges")
    values = zip(weights.tolist(), distances.tolist(), strict=True)
    records = [{weight: value, DISTANCE: distance} for value, distance in values]
    ends = np.column_stack(pairs)
    return assemble(points, ends, records, Report(report, EdgeNames(weight)), directed)


def assemble(
    points: Points, ends: Ints, records: list[dict[str, Any]], report: Report, directed: bool
) -> nx.Graph:
    """Return a graph with these edges, and the attributes of the points' source graph."""
    G = nx.DiGraph() if directed else nx.Graph()
    G.add_nodes_from(points.nodes)
    add_edges(G, ends, records)
    if points.source is not None:
        nx.set_node_attributes(G, points.source.nodes)
        G.graph = own_attributes(points.source)
    G.graph = report.added_to(G.graph)
    return G
