"""Each verb's options and help. What it does is in `jobs`, which is imported only when it runs."""

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.answer_verbs import communities, suggest_links
from nx_ddpg.cli.options import SOLVER, Job, option, verb

GRAPH_OUTPUTS = options.outputs(
    "graphml, gexf, gml, csv, tsv, parquet, mtx, npz, png, svg, pdf or html"
)
GRAPH_OUTPUTS += (*options.GRAPH_FILE, options.SHOW)
SCALE = option("--scale", type=float, help="The dissimilarity from which no pair is joined.")
PREPARATION = options.SMOOTHING, options.COLUMN_TYPES, options.STRENGTH, options.REFERENCES
SHARE = options.NumberOrWord(float, auto="auto")
LABEL_OUTPUTS = options.outputs("csv, tsv, parquet, graphml, gexf, gml, png, svg, pdf or html")
LABEL_OUTPUTS += (*options.GRAPH_FILE, options.SHOW)
SEEDS_PER_CLASS = click.option(
    "--seeds-per-class",
    type=click.IntRange(min=1),
    help="For evaluation, use only this many labels of each class, and score on the others.",
)
SEED = click.option("--seed", type=int, default=0, help="The seed that draws those labels.")
WEIGHT = option(
    "--weight", metavar="NAME", help="The edge attribute of weights.  [default: weight]"
)
AUTO_METRIC = "auto, the cosine of the prepared, link-smoothed features"
EXPLAIN = click.option("--explain", metavar="FILE", help="List what became of each link, and why.")


@verb(
    GRAPH_OUTPUTS,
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
    from nx_ddpg.cli import jobs

    jobs.from_points(nd.ddpg_graph, job, solved=True)


@verb(
    GRAPH_OUTPUTS,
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
    from nx_ddpg.cli import jobs

    jobs.from_network(nd.refine_graph, job, explain)


@verb(
    GRAPH_OUTPUTS,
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
    from nx_ddpg.cli import jobs

    jobs.from_network(nd.rewire_graph, job, explain)


@verb(
    GRAPH_OUTPUTS,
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
    from nx_ddpg.cli import jobs

    jobs.from_points(nd.sample_dependent_graph, job, solved=False)


@verb(
    LABEL_OUTPUTS,
    option(
        "--method",
        type=click.Choice(["auto", "lgc", "harmonic", "poisson"]),
        help="The rule of propagation.  [default: auto]",
    ),
    option("--alpha", type=float, help="How far labels spread, between 0 and 1."),
    option(
        "--laplacian",
        type=click.Choice(["normalized", "unnormalized"]),
        help="The Laplacian that the rule uses.  [default: normalized]",
    ),
    option(
        "--prior",
        "priors",
        multiple=True,
        metavar="CLASS=SHARE",
        callback=options.parse_settings,
        help="The share of the nodes that a class is known to have.",
    ),
    WEIGHT,
)
@SEEDS_PER_CLASS
@SEED
def propagate(job: Job, seeds_per_class: int | None, seed: int) -> None:
    """Label every node from the labels of a few.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set.

    \b
    Examples:
      nx-ddpg propagate refined.graphml --labels known.csv -o predicted.csv
      nx-ddpg propagate digits.graphml --seeds-per-class 5
    """
    from nx_ddpg.cli import jobs

    jobs.label(job, seeds_per_class, seed, with_features=False)


@verb(LABEL_OUTPUTS, *PREPARATION, options.SEARCH, options.N_JOBS)
@SEEDS_PER_CLASS
@SEED
def classify(job: Job, seeds_per_class: int | None, seed: int) -> None:
    """Label every node from the links, the features and a few labels.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set. The
    summary says how well the features, the links and both predict the labels.

    \b
    Examples:
      nx-ddpg classify links.csv --features papers.csv --text abstract --labels topic -o all.csv
      nx-ddpg classify cora --seeds-per-class 20
    """
    from nx_ddpg.cli import jobs

    jobs.label(job, seeds_per_class, seed, with_features=True)


@verb((*options.outputs("csv, tsv or parquet"), options.SHOW), WEIGHT)
def audit(job: Job) -> None:
    """Rank the given labels, the likeliest mistake first.

    SOURCE is as for propagate. A label is disputed if the other labels suggest another class.

    \b
    Example:
      nx-ddpg audit refined.graphml --labels known.csv -o suspects.csv
    """
    from nx_ddpg.cli import seeds

    seeds.audit(job)


@verb((*options.outputs("csv, tsv or parquet"), options.SHOW), WEIGHT)
@click.option("-n", type=click.IntRange(min=1), default=10, help="How many.  [default: 10]")
def suggest_seeds(job: Job, n: int) -> None:
    """Choose the nodes to label next.

    SOURCE is as for propagate, and needs no labels. The table has an empty column to fill in.

    \b
    Example:
      nx-ddpg suggest-seeds refined.graphml --labels known.csv -n 20 -o next.csv
    """
    from nx_ddpg.cli import seeds

    seeds.suggest(job, n)


@verb(
    options.outputs("csv, tsv, parquet, npy, png, svg or pdf"),
    option("-k", "--n-components", type=int, help="Coordinates per node.  [default: 2]"),
    option(
        "--regularization",
        type=options.NumberOrWord(float, auto="auto"),
        help="How much to favour large variance; 0 for not at all (slpp, lpp).  [default: auto]",
    ),
    option("--max-rank", type=int, help="Principal directions to search within (slpp, lpp)."),
    *options.metric("sqeuclidean"),
    *options.SAMPLE_DEPENDENT,
    options.N_JOBS,
)
@click.option(
    "--method",
    "name",
    type=click.Choice(["slpp", "lpp", "mpme"]),
    default="slpp",
    help="slpp projects points, lpp a graph's features, and mpme embeds a graph.  [default: slpp]",
)
def project(job: Job, name: str) -> None:
    """Give each point or node a few coordinates.

    SOURCE is as for learn with slpp, and as for refine with lpp and mpme.

    \b
    Examples:
      nx-ddpg project digits -o digits.csv -o digits.png
      nx-ddpg project digits.graphml --method lpp -k 10 -o digits.npy
    """
    from nx_ddpg.cli import jobs

    jobs.project(job, name)


@verb(
    (*options.outputs("png, svg, pdf or html"), options.START, options.SHOW),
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
    are coloured by their predicted labels if they have any, and else by their labels.

    \b
    Examples:
      nx-ddpg plot digits.graphml -o digits.png
      nx-ddpg plot refined.graphml --before links.csv -o change.png -o map.html
      nx-ddpg plot digits --kind sparsity --lam 0.01 --lam 0.1 --lam 1 -o sparsity.svg
    """
    if not job.out.get("paths"):
        raise click.UsageError("say where the picture goes, with -o FILE.png")
    if (before or "start" in job.out) and kind != "graph":
        raise click.UsageError("--before and --start go with --kind graph")
    if job.method and kind != "sparsity":
        raise click.UsageError("--lam, --metric and --n-neighbors go with --kind sparsity")
    from nx_ddpg.cli import jobs

    jobs.plot(job, kind, before)


VERBS = [
    learn,
    refine,
    rewire,
    sg,
    propagate,
    classify,
    audit,
    suggest_seeds,
    suggest_links,
    communities,
    project,
    plot,
]
