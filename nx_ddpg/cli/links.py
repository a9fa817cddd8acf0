"""The verb that finds missing links."""

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.job import Job, verb
from nx_ddpg.cli.options import COLUMN_TYPES, SEARCHING, SHOW, STRENGTH, TABLES, option


@verb(
    TABLES,
    (SHOW,),
    option("--top", type=int, help="The most suggestions.  [default: 100]"),
    option("--per-node", type=int, help="Suggest this many for each node."),
    option("--year", metavar="NAME", help="The nodes' year or date, so that links point back."),
    option(
        "--duplicates",
        type=click.Choice(["exclude", "include", "only"]),
        help="What to do with pairs of nearly equal nodes.  [default: exclude]",
    ),
    COLUMN_TYPES,
    STRENGTH,
    options.REFERENCES,
    *SEARCHING,
)
def suggest_links(job: Job) -> None:
    """List the likeliest missing links, with the evidence for each.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set.

    \b
    Examples:
      nx-ddpg suggest-links cora --top 20
      nx-ddpg suggest-links links.csv --features papers.csv --text title -o new.csv
    """
    from nx_ddpg._data.titles import title_of
    from nx_ddpg.cli.summaries import PRINTED_ROWS, file_facts, file_lines, printed
    from nx_ddpg.io.tables.table import nodes_by_text

    source, outputs = job.start()
    G = source.graph
    nodes_by_text(G)  # Raises if two nodes would be written alike.
    features = source.optional_features
    table = nd.suggest_links(G, features, show=outputs.show, **job.method, **job.inference)
    for path in outputs.ending_in(TABLES):
        outputs.rows(table, path)
    facts = {**file_facts(G), "nodes": len(G), "suggestions": len(table), **table.attrs}
    lines = [*file_lines(facts), f"Nodes: {len(G):,}   suggestions: {len(table):,}"]
    for u, v, score in table[["source", "target", "score"]].head(PRINTED_ROWS).to_numpy():
        ends = (printed(title_of(G, end, outputs.show or ())) for end in (u, v))
        lines.append(f"  {score:.2f}  {' -> '.join(ends)}")
    if (count := facts.get("near_duplicates")) and "duplicates" not in job.method:
        lines.append(f"Pairs of near-duplicates left out: {count:,}; see --duplicates only")
    outputs.summary(lines, facts)
