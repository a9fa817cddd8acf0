"""The verb that finds communities."""

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.job import Job, verb
from nx_ddpg.cli.options import (
    COLUMN_TYPES,
    GRAPH_FILE,
    PICTURES,
    SEARCHING,
    SHOW,
    SMOOTHING,
    TABLES,
    WEIGHT,
    WHOLE_GRAPHS,
    option,
)


@verb(
    TABLES + WHOLE_GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    option("-k", "--n-communities", type=int, help="How many.  [default: modularity decides]"),
    option("--resolution", type=float, help="Larger values give more communities.  [default: 1]"),
    WEIGHT,
    SMOOTHING,
    COLUMN_TYPES,
    options.REFERENCES,
    *SEARCHING,
)
@click.option("--summary", metavar="FILE", help="List each community's size, name and terms.")
@click.option("--links-only", is_flag=True, help="Ignore the nodes' features.")
def communities(job: Job, summary: str | None, links_only: bool) -> None:
    """Divide a network into communities, and name them.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set.

    \b
    Examples:
      nx-ddpg communities cora -k 7 -o cora.png
      nx-ddpg communities links.csv --features papers.csv --text abstract --summary topics.csv
    """
    from nx_ddpg._data.titles import title_of
    from nx_ddpg.cli.summaries import PRINTED_ROWS, file_facts, file_lines, printed
    from nx_ddpg.io.node_attributes import set_attributes

    job.check_side_table("summary", summary)
    source, outputs = job.start()
    G, features = source.graph, None if links_only else source.optional_features
    found = nd.find_communities(G, features, **job.method, **({} if links_only else job.inference))
    names = found.labels.map(found.summary["name"])
    table = found.labels.to_frame().assign(community_name=names)
    outputs.table(table)
    set_attributes(G.nodes, {name: column.dropna().to_dict() for name, column in table.items()})
    outputs.graph(G, "community_name" if len(found.summary) else None, formats=WHOLE_GRAPHS)
    if summary:
        readable = found.summary.assign(
            terms=found.summary["terms"].map(", ".join),
            typical=[
                "; ".join(title_of(G, u, outputs.show or ()) for u in some)
                for some in found.summary["typical"]
            ],
        )
        outputs.rows(readable.reset_index(), summary)

    facts = {**file_facts(G), **found.report, "nodes": len(G), "communities": len(found.summary)}
    facts["unplaced"] = int(names.isna().sum())
    line = "Nodes: {nodes:,}   communities: {communities:,}   in none: {unplaced:,}   by: {method}"
    lines = [*file_lines(facts), line.format(**facts)]
    for size, name in found.summary[["size", "name"]].head(PRINTED_ROWS).to_numpy():
        lines.append(f"{size:>9,}  {printed(name)}")
    outputs.summary(lines, facts)
