"""Options that several verbs share.

An option that is not given is not passed on, so that each default stands only in the library.
"""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import click
from click.core import ParameterSource

Options: TypeAlias = tuple[click.Option, ...]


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


class Job(NamedTuple):
    """A verb's SOURCE, and the options given for its input, its method and its output."""

    sources: tuple[str, ...]
    files: dict[str, Any]
    method: dict[str, Any]
    out: dict[str, Any]

    @property
    def inputs(self) -> list[str | None]:
        return [*self.sources, self.files.get("features"), self.files.get("labels")]


def verb(out: Options, *method: click.Option) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command whose function receives a `Job`, and any options of its own."""

    def decorate(function: Callable[..., None]) -> click.Command:
        def run(source: tuple[str, ...], **values: Any) -> None:
            origin = click.get_current_context().get_parameter_source

            def given(group: Options) -> dict[str, Any]:
                mine = {name: values.pop(name) for name in (str(item.name) for item in group)}
                return {k: v for k, v in mine.items() if origin(k) is not ParameterSource.DEFAULT}

            job = Job(source, given(FILES), given(method), given(out))
            function(job, **values)

        command = click.command()(function)
        source = click.Argument(["source"], nargs=-1, required=True)
        command.params = [source, *out, *command.params, *method, *FILES]
        command.callback = run
        return command

    return decorate


def option(*names: str, **attributes: Any) -> click.Option:
    return click.Option(names, **attributes)


def metric(default: str) -> Options:
    return (
        option(
            "--metric",
            metavar="NAME",
            help="sqeuclidean, euclidean, manhattan, minkowski, gaussian, kernel, cosine, "
            "correlation, chi2, jaccard, hamming, geodesic, precomputed, or gower for a table with "
            f"categories, gaps or unlike units.  [default: {default}]",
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


def outputs(formats: str) -> Options:
    help_text = f"Where to write, in the format of its suffix: {formats}. May be repeated."
    return (
        option("-o", "--output", "paths", multiple=True, metavar="FILE", help=help_text),
        option("--json", "as_json", is_flag=True, help="Print the summary as JSON."),
    )


START = option(
    "--start", metavar="FILE", help="Keep the shape of the layout that this graph file holds."
)
GRAPH_FILE = (
    option(
        "--layout/--no-layout",
        default=None,
        help="Store positions and colours, for Gephi.  [default: after refine or rewire, and for "
        "exports, unless the nodes have positions]",
    ),
    START,
    option(
        "--omit-features/--keep-features",
        default=None,
        help="Leave the feature vectors out of the file.  [default: if its texts give them back]",
    ),
)
