"""One run of a verb. Only the options that were given are passed on to the library."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
from click.core import ParameterSource

from nx_ddpg.cli.options import FILES, MAPS, TABLES, Options, option

if TYPE_CHECKING:
    from nx_ddpg.cli.inputs import Source
    from nx_ddpg.cli.outputs import Outputs

#: The options that most runs need. A verb's help lists those that it has first.
COMMON = """paths explain summary features text labels target n_communities n top year reject degree
    name n_components kind before seeds_per_class"""


class Job(NamedTuple):
    """A verb's SOURCE, and the options given for its input, its method and its output."""

    sources: tuple[str, ...]
    files: dict[str, Any]
    method: dict[str, Any]
    out: dict[str, Any]
    #: The suffixes that the verb can write.
    formats: tuple[str, ...]

    @property
    def inputs(self) -> list[str | None]:
        return [*self.sources, self.files.get("features"), self.files.get("labels")]

    @property
    def inference(self) -> dict[str, Any]:
        return {"missing": "infer"} if self.files.get("missing") == "infer" else {}

    def start(
        self,
        *,
        formats: tuple[str, ...] | None = None,
        points: bool = False,
        numeric: bool = False,
        updates: bool = False,
    ) -> tuple[Source, Outputs]:
        """Check the outputs, and then load the source."""
        from nx_ddpg._data.titles import shown_attributes
        from nx_ddpg.cli.inputs import load
        from nx_ddpg.cli.outputs import Outputs

        outputs = Outputs(**self.out)
        outputs.check(formats or self.formats, self.inputs, updates=updates)
        mixed = self.method.get("metric") == "gower" and not numeric
        source = load(self.sources, self.files, points=points, mixed=mixed)
        outputs.source, outputs.show = source.graph, shown_attributes(source.graph, outputs.show)
        outputs.features = source.optional_features
        outputs.heading = source.graph.name or ", ".join(Path(path).name for path in self.sources)
        return source, outputs

    def check_side_table(self, name: str, path: str | None) -> None:
        """Raise unless the table that an option other than -o asks for can be written."""
        from nx_ddpg.cli.outputs import Outputs

        if path:
            Outputs([path]).check(TABLES, self.inputs)
            if os.path.abspath(path) in map(os.path.abspath, self.out.get("paths", ())):
                raise ValueError(f"{path} is given for both -o and `{name}`; choose another name")

    def check_show(self, needed: str = "an html map") -> None:
        paths = self.out.get("paths", ())
        if "show" in self.out and not any(path.lower().endswith(MAPS) for path in paths):
            raise ValueError(f"`show` has no effect without {needed}")


class _Verb(click.Command):
    """Its help has the common options first, and those for reading files last."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {
            title: [] for title in ("Common options", "More options", "Reading files")
        }
        common, more, reading = sections.values()
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (row := param.get_help_record(ctx)):
                is_common = param.name in COMMON.split()
                (common if is_common else reading if param in FILES else more).append(row)
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)


def verb(
    formats: tuple[str, ...], writing: Options, *method: click.Option
) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command whose function receives a `Job`, and any options of its own."""
    suffixes = ", ".join(suffix[1:] for suffix in formats)
    where = f"Where to write, in the format of its suffix: {suffixes}. May be repeated."
    out = (
        option("-o", "--output", "paths", multiple=True, metavar="FILE", help=where),
        option("--json", "as_json", is_flag=True, help="Print the summary as JSON."),
        *writing,
    )

    def decorate(function: Callable[..., None]) -> click.Command:
        def run(source: tuple[str, ...], **values: Any) -> None:
            origin = click.get_current_context().get_parameter_source

            def given(group: Options) -> dict[str, Any]:
                mine = {name: values.pop(name) for name in (str(item.name) for item in group)}
                return {k: v for k, v in mine.items() if origin(k) is not ParameterSource.DEFAULT}

            job = Job(source, given(FILES), given(method), given(out), formats)
            function(job, **values)

        command = click.command(cls=_Verb)(function)
        source = click.Argument(["source"], nargs=-1, required=True)
        command.params = [source, *out, *command.params, *method, *FILES]
        command.callback = run
        return command

    return decorate
