"""Options and output formats that several verbs share."""

import json
from typing import Any, TypeAlias

import click

Options: TypeAlias = tuple[click.Option, ...]

IMAGES, MAPS = (".png", ".svg", ".pdf", ".jpg"), (".html", ".json")
PICTURES = IMAGES + MAPS
TABLES = (".csv", ".tsv", ".txt", ".parquet")
WHOLE_GRAPHS = (".graphml", ".gexf", ".gml")
GRAPHS = (*WHOLE_GRAPHS, *TABLES, ".mtx", ".npz")


class NumberOrWord(click.ParamType):
    """A number, or one of a few words that each stand for a value."""

    def __init__(self, number: type, **words: Any) -> None:
        self.number, self.words = number, words
        self.name = "|".join(["integer" if number is int else "number", *words])

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        try:
            return self.words[value] if value in self.words else self.number(value)
        except ValueError:
            self.fail(f"{value!r} is not {self.name.replace('|', ' or ')}", param, ctx)


def parse_settings(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
    found = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE")
        try:
            found[name] = json.loads(value)
        except ValueError:
            found[name] = value
    return found


def parse_tab(ctx: click.Context, param: click.Parameter, text: str | None) -> str | None:
    return "\t" if text in ("tab", r"\t") else text


def parse_name(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    return None if name == "none" else name


def option(*names: str, **attributes: Any) -> click.Option:
    return click.Option(names, **attributes)


def metric(default: str) -> Options:
    return (
        option(
            "--metric",
            metavar="NAME",
            help="sqeuclidean, euclidean, manhattan, minkowski, gaussian, kernel, cosine, "
            "correlation, chi2, jaccard, hamming, geodesic, precomputed, learned, or gower for a "
            f"table with categories or gaps.  [default: {default}]",
        ),
        option(
            "--metric-param",
            "metric_params",
            multiple=True,
            metavar="NAME=VALUE",
            callback=parse_settings,
            help="A setting of the metric, such as p=3, or zip=category for gower.",
        ),
    )


def keep_connected(default: str) -> click.Option:
    help_text = f"Keep the connected components as they are.  [default: {default}]"
    return option("--keep-connected/--no-keep-connected", help=help_text)


N_JOBS = option("--n-jobs", type=int, help="Workers; -1 uses every core.")
N_NEIGHBORS = option(
    "--n-neighbors",
    type=NumberOrWord(int, auto="auto", all=None),
    help="Nearest neighbours that are candidates for an edge.  [default: auto]",
)
SEARCH = option(
    "--search",
    type=click.Choice(["auto", "exact"]),
    help="auto may find neighbours approximately.  [default: auto]",
)
SMOOTHING = option(
    "--smoothing",
    type=NumberOrWord(float, auto="auto"),
    help="How alike linked nodes are taken to be, from -1 to 1.  [default: auto]",
)
COLUMN_TYPES = option(
    "--column-types",
    metavar="TYPE",
    help="Read the features as word, measurement or category, or by column as in "
    """'{"zip": "category"}'.  [default: auto]""",
)
STRENGTH = option(
    "--strength",
    metavar="NAME",
    callback=parse_name,
    help="The edge attribute by which links count for more, or 'none'.  [default: weight]",
)
REFERENCES = option(
    "--references",
    metavar="NAME",
    callback=parse_name,
    help="The attribute that lists what a node cites, or 'none'.  [default: references]",
)
SHOW = option(
    "--show",
    multiple=True,
    metavar="NAME",
    help="Add this node attribute to tables and maps.  [default: the title]",
)
WEIGHT = option(
    "--weight", metavar="NAME", help="The edge attribute of weights.  [default: weight]"
)
AUTO_METRIC = "auto, the cosine of the prepared, link-smoothed features"
PREPARATION = SMOOTHING, COLUMN_TYPES, STRENGTH, REFERENCES
SEARCHING = (
    SEARCH,
    option("--seed", type=int, help="The seed of the random choices.  [default: 0]"),
    N_JOBS,
)
SOLVER = (
    option(
        "--lam",
        type=NumberOrWord(float, auto="auto"),
        help="Larger values give more edges.  [default: auto]",
    ),
    option("--degree", type=float, help="Ask for this mean degree instead of a --lam."),
    option("--tol", type=float, help="The residual at which the solve stops."),
    option(
        "--solver",
        type=click.Choice(["auto", "exact", "sampled"]),
        help="sampled is quicker on large inputs, and a few percent off.  [default: auto]",
    ),
    option("--max-iter", type=int, help="The most evaluations that the solve may take."),
    option("--seed", type=int, help="The seed of any sampling."),
    N_JOBS,
)
SAMPLE_DEPENDENT = (
    option(
        "--t", type=NumberOrWord(float, auto="auto"), help="The kernel's width.  [default: auto]"
    ),
    option("--self-loops", is_flag=True, help="Link each point to itself too."),
)

FILES = (
    option("--features", metavar="FILE", help="The nodes' features, or a graph file's attribute."),
    option("--labels", metavar="FILE", help="The nodes' classes, or their column or attribute."),
    option("--label-column", metavar="COLUMN", help="The column of classes in the --labels file."),
    option("--text", multiple=True, metavar="COLUMN", help="Use the TF-IDF of this text column."),
    option("--documents/--no-documents", help="Whether --features has one document a line."),
    option("--stop-words/--no-stop-words", help="Leave out English stop words.  [default: yes]"),
    option("--stop-word", multiple=True, metavar="WORD", help="Leave out this word too."),
    option(
        "--placeholder",
        "placeholders",
        multiple=True,
        metavar="TEXT",
        help="A text that stands for no text; '' says that none does.",
    ),
    option("--columns", multiple=True, metavar="NAMES", help="The numeric columns to use: a,b,c."),
    option("--id-column", metavar="COLUMN", help="The column of ids, or 'none'; 1 is the first."),
    option(
        "--format", metavar="NAME", help="What SOURCE holds: edgelist, adjlist, matrix, net, ..."
    ),
    option("--directed/--undirected", help="Whether a table's links have a direction."),
    option(
        "--ends",
        nargs=2,
        metavar="SOURCE TARGET",
        help="The two columns of ids. TARGET may hold lists of references.",
    ),
    option("--delimiter", metavar="CHARACTER", callback=parse_tab, help="What separates cells."),
    option("--header/--no-header", help="Whether the first row of SOURCE names its columns."),
    option("--comments/--no-comments", help="Whether a row such as #a,b is a comment."),
    option("--unlabeled", multiple=True, metavar="VALUE", help="A value that means no label."),
    option(
        "--missing",
        type=click.Choice(["error", "drop", "infer"]),
        help="Refuse nodes without features, leave them out, or keep them and infer their features "
        "from their links.  [default: error]",
    ),
    option("--encoding", metavar="NAME", help="The encoding of text, unless UTF-8 or UTF-16."),
)


START = option(
    "--start", metavar="FILE", help="An earlier graph file, whose layout and communities to keep."
)
GRAPH_FILE = (
    option(
        "--layout/--no-layout",
        default=None,
        help="Store positions and colours, for Gephi.  [default: after refine, rewire and "
        "communities, and for exports, unless the nodes have positions]",
    ),
    START,
    option(
        "--omit-features/--keep-features",
        default=None,
        help="Leave the feature vectors out of the file.  [default: if its texts give them back]",
    ),
)
