"""The options and help of the verbs that find missing links and communities."""

import click

from nx_ddpg.cli import options
from nx_ddpg.cli.options import COLUMN_TYPES, SHOW, SMOOTHING, STRENGTH, Job, option, verb

SEARCHING = (
    options.SEARCH,
    option("--seed", type=int, help="The seed of the random choices.  [default: 0]"),
    options.N_JOBS,
)


@verb(
    (*options.outputs("csv, tsv or parquet"), SHOW),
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
    from nx_ddpg.cli import answer_jobs

    answer_jobs.suggest_links(job)


@verb(
    (
        *options.outputs("csv, tsv, parquet, graphml, gexf, gml, png, svg, pdf or html"),
        *options.GRAPH_FILE,
        SHOW,
    ),
    option("-k", "--n-communities", type=int, help="How many.  [default: modularity decides]"),
    option("--resolution", type=float, help="Larger values give more communities.  [default: 1]"),
    option("--weight", metavar="NAME", help="The edge attribute of weights.  [default: weight]"),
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
    from nx_ddpg.cli import answer_jobs

    answer_jobs.communities(job, summary, links_only)
