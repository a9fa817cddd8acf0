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
@click.option("--summary", metavar="FILE", help="List each community's name, years and papers.")
@click.option("--links-only", is_flag=True, help="Ignore the nodes' features.")
def communities(job: Job, summary: str | None, links_only: bool) -> None:
    """Divide a network into communities, and name them.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set.

    \b
    Examples:
      nx-ddpg communities savedrecs.txt -o map.html -o topics.graphml --summary topics.csv
      nx-ddpg communities savedrecs.txt newer.txt --start topics.graphml -o map.html
      nx-ddpg communities links.csv --features papers.csv --text abstract --summary topics.csv
    """
    from nx_ddpg._data.communities import COMMUNITY, community_attributes, community_names
    from nx_ddpg._data.titles import title_of
    from nx_ddpg.cli.summaries import community_summary
    from nx_ddpg.io.node_attributes import set_attributes

    job.check_side_table("summary", summary)
    source, outputs = job.start(updates=True)
    G, method = source.graph, job.method | ({} if links_only else job.inference)
    if links_only:
        outputs.features = None
    if outputs.earlier is not None and community_names(outputs.earlier, COMMUNITY) is not None:
        method["start"] = outputs.earlier
    found = nd.find_communities(G, outputs.features, **method)
    names = found.labels.map(found.summary["name"])
    outputs.table(found.labels.to_frame().assign(community_name=names))
    set_attributes(G.nodes, community_attributes(found))
    outputs.graph(G, COMMUNITY, formats=WHOLE_GRAPHS)

    def titles(nodes: list) -> str:
        return "; ".join(title_of(G, node, outputs.show or ()) for node in nodes)

    readable = found.summary.assign(terms=found.summary["terms"].map(", ".join)).reset_index()
    for column in {"typical", "most_cited"} & set(readable):
        readable[column] = readable[column].map(titles)
    if summary:
        outputs.rows(readable, summary)
    outputs.summary(*community_summary(G, found, readable))
