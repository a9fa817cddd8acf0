"""The verbs that make a graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.job import Job, verb
from nx_ddpg.cli.options import (
    AUTO_METRIC,
    GRAPH_FILE,
    GRAPHS,
    PICTURES,
    PREPARATION,
    SHOW,
    SOLVER,
    option,
)

if TYPE_CHECKING:
    import networkx as nx


SCALE = option("--scale", type=float, help="The dissimilarity from which no pair is joined.")
SHARE = options.NumberOrWord(float, auto="auto")
EXPLAIN = click.option("--explain", metavar="FILE", help="List what became of each link, and why.")


@verb(
    GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    *options.metric("sqeuclidean"),
    options.N_NEIGHBORS,
    options.SEARCH,
    options.keep_connected("no"),
    SCALE,
    *SOLVER,
)
def learn(job: Job) -> None:
    """Learn a weighted graph from points.

    SOURCE is a table or a matrix with a row for each point, a graph file with features, exports,
    or one of the data sets digits, letter, wiki, cora and citeseer.

    \b
    Examples:
      nx-ddpg learn digits -o digits.graphml
      nx-ddpg learn cells.csv --labels type --degree 10 -o cells.graphml -o cells.png
    """
    _from_points(nd.ddpg_graph, job, solved=True)


@verb(
    GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    *options.metric(AUTO_METRIC),
    *PREPARATION,
    option(
        "--reject",
        type=SHARE,
        help="The share of random pairs that a link must outscore.  [default: auto]",
    ),
    option("--link-trust", type=SHARE, help="The least weight of other links.  [default: auto]"),
    options.keep_connected("yes"),
    SCALE,
    *SOLVER,
)
@EXPLAIN
def refine(job: Job, explain: str | None) -> None:
    """Reject the links that look like chance, and weigh the others.

    SOURCE is one or more bibliographic exports, a folder of exports or of Markdown notes, a
    MediaWiki dump, an edge list, a graph file, or one of the data sets wiki, cora and citeseer.

    \b
    Examples:
      nx-ddpg refine savedrecs.txt -o refined.graphml
      nx-ddpg refine savedrecs.txt scopus.csv -o refined.graphml --explain links.csv
      nx-ddpg refine links.csv --features papers.csv --text abstract -o refined.graphml
    """
    _from_network(nd.refine_graph, job, explain)


@verb(
    GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    *options.metric(AUTO_METRIC),
    *PREPARATION,
    option(
        "--link-trust",
        type=SHARE,
        help="The least weight of a link in a triangle; 1 keeps every link.  [default: auto]",
    ),
    option(
        "--n-neighbors",
        type=options.NumberOrWord(int, auto="auto"),
        help="Nearest neighbours that may be added.  [default: auto]",
    ),
    options.SEARCH,
    options.keep_connected("no"),
    SCALE,
    *SOLVER,
)
@EXPLAIN
def rewire(job: Job, explain: str | None) -> None:
    """Refine a network, and add edges between similar nodes.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set.

    \b
    Example:
      nx-ddpg rewire cora -o cora.graphml --explain changes.csv
    """
    _from_network(nd.rewire_graph, job, explain)


@verb(
    GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    *options.metric("sqeuclidean"),
    *options.SAMPLE_DEPENDENT,
    option("--max-neighbors", type=int, help="The most edges that leave one point."),
    options.N_JOBS,
)
def sg(job: Job) -> None:
    """Build the directed sample-dependent graph of points.

    SOURCE is as for learn.

    \b
    Example:
      nx-ddpg sg digits --max-neighbors 20 -o digits.graphml
    """
    _from_points(nd.sample_dependent_graph, job, solved=False)


def _from_points(build: Callable[..., nx.Graph], job: Job, *, solved: bool) -> None:
    from nx_ddpg.cli.summaries import file_lines, graph_facts, graph_lines, solve_line

    job.check_show()
    source, outputs = job.start(points=True)
    G = build(source.graph, source.features, **job.method)
    outputs.graph(G, source.labels)
    facts = graph_facts(G, source.labels)
    outputs.summary(
        [*file_lines(facts), *graph_lines(facts), *([solve_line(facts)] if solved else [])], facts
    )


def _from_network(build: Callable[..., nx.Graph], job: Job, explain: str | None) -> None:
    import networkx as nx

    from nx_ddpg._data.feature_names import feature_names
    from nx_ddpg.cli.summaries import file_lines, graph_facts, graph_lines, link_lines, solve_line

    job.check_side_table("explain", explain)
    if not explain:
        job.check_show("`explain` or an html map")
    source, outputs = job.start()
    if build is nd.refine_graph and nx.is_empty(source.graph):
        notes = source.graph.graph.get("export_notes", "").splitlines()
        why = "".join(f" {note}." for note in notes if note.startswith("No references"))
        raise ValueError(
            f"the {len(source.graph):,} nodes have no links among them to refine.{why} To link "
            "them by their features, run: nx-ddpg rewire"
        )
    H = build(source.graph, source.optional_features, **job.method, **job.inference)
    outputs.graph(H, source.labels, before=source.graph)
    if explain:
        words = bool(outputs.show and source.optional_features and feature_names(source.graph))
        features = source.optional_features if words else None
        table = nd.explain_edges(source.graph, H, features, show=outputs.show, shared_terms=words)
        outputs.rows(table, explain)
    facts = graph_facts(H, source.labels, source.graph)
    lines = *file_lines(facts), *link_lines(facts), *graph_lines(facts), solve_line(facts)
    outputs.summary(lines, facts)
