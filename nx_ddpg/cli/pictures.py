"""The verb that draws."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.job import Job, verb
from nx_ddpg.cli.options import IMAGES, PICTURES, option

if TYPE_CHECKING:
    import networkx as nx


#: From nearly a tree to nearly saturated, for data of any scale.
SPARSITY_LAMS = (1e-3, 1e-2, 0.1, 1, 10)


@verb(
    PICTURES,
    (options.START, options.SHOW),
    option("--lam", "lams", type=float, multiple=True, help="For sparsity; repeat for more."),
    *options.metric("sqeuclidean"),
    options.N_NEIGHBORS,
)
@click.option(
    "--kind",
    type=click.Choice(["graph", "adjacency", "sparsity"]),
    default="graph",
    help="sparsity learns a graph from SOURCE's points for each --lam.  [default: graph]",
)
@click.option(
    "--before", metavar="SOURCE", help="Draw this network beside it, with changes marked."
)
def plot(job: Job, kind: str, before: str | None) -> None:
    """Draw a graph, its refinement, its adjacency, or its sparsity.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set. Nodes
    are coloured by their communities or predicted labels, and else by their labels.

    \b
    Examples:
      nx-ddpg plot digits.graphml -o digits.png
      nx-ddpg plot refined.graphml --before links.csv -o change.png -o map.html
      nx-ddpg plot digits --kind sparsity --lam 0.01 --lam 0.1 --lam 1 -o sparsity.svg
    """
    from nx_ddpg._data.communities import COMMUNITY, community_names
    from nx_ddpg.cli.inputs import Source, load
    from nx_ddpg.cli.outputs import stored_positions
    from nx_ddpg.cli.summaries import file_lines, graph_facts, graph_lines

    if not job.out.get("paths"):
        raise click.UsageError("say where the picture goes, with -o FILE.png")
    if (before or "start" in job.out) and kind != "graph":
        raise click.UsageError("--before and --start go with --kind graph")
    if job.method and kind != "sparsity":
        raise click.UsageError("--lam, --metric and --n-neighbors go with --kind sparsity")
    job.check_show()
    source, outputs = job.start(
        formats=None if kind == "graph" else IMAGES, points=kind == "sparsity"
    )
    G = source.graph
    if kind == "sparsity":
        method: dict[str, Any] = {"lams": SPARSITY_LAMS, **job.method}
        graphs = nd.ddpg_path(G, features=source.features, **method)
        outputs.picture(lambda: nd.plotting.draw_sparsity(graphs))
        lines = [f"lam {H.graph['lam']:g}: {H.number_of_edges():,} edges" for H in graphs]
        return outputs.summary(lines, {"nodes": len(G)})

    labels = source.labels
    if "labels" not in job.files:
        results = (Source(G, label_name=name).labels for name in ("predicted", COMMUNITY))
        predicted, community = results
        labels = community if community_names(G, COMMUNITY) else predicted or labels or community
    if kind == "adjacency":
        outputs.picture(lambda: nd.plotting.draw_adjacency(G, labels))
    else:
        given = None if before is None else _on_nodes_of(G, load([before], {}).graph)
        positions: dict[Hashable, Any] = stored_positions(G)
        if outputs.start is not None or len(positions) < len(G):
            positions = outputs.place(G)
        outputs.drawing(G, labels, positions, given)
    facts = graph_facts(G, labels)
    return outputs.summary([*file_lines(facts), *graph_lines(facts)], facts)


def _on_nodes_of(G: nx.Graph, given: nx.Graph) -> nx.Graph:
    """Return the given links on G's nodes. An edge list lacks the nodes that have no link."""
    import networkx as nx

    from nx_ddpg._utils.checks import abbreviated
    from nx_ddpg.io.tables.table import nodes_by_text

    node_of = nodes_by_text(G)
    if unknown := [node for node in given if str(node) not in node_of]:
        raise ValueError(f"nodes {abbreviated(unknown)} of `before` are not in the graph")
    links = nx.empty_graph(G)
    links.add_edges_from((node_of[str(u)], node_of[str(v)]) for u, v in given.edges())
    return links
