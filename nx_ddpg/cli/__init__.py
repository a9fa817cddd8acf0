"""The ``nx-ddpg`` command. No numerical library is imported until a verb runs."""

import atexit
import gc
import io
import re
import sys
from functools import partial
from typing import Any

import click

from nx_ddpg._utils.notices import in_command
from nx_ddpg.cli import communities, graphs, labels, links, pictures, projection

VERBS = [
    *(graphs.learn, graphs.refine, graphs.rewire, graphs.sg),
    *(labels.propagate, labels.classify, labels.audit, labels.suggest_seeds),
    *(links.suggest_links, communities.communities, projection.project, pictures.plot),
]
#: New objects between collections of garbage. Python's few hundred slow down imports and reading.
COLLECTED_OBJECTS = 200_000


class _Verbs(click.Group):
    """Reports a user's mistake in one line."""

    def main(self, *args: Any, **keywords: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # Its encoding may lack a letter.
        atexit.register(gc.freeze)  # Collecting the libraries on exit takes a tenth of a short run.
        return super().main(*args, **keywords)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        in_command.set()
        ctx.call_on_close(in_command.clear)
        ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(COLLECTED_OBJECTS)
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(_one_line(error.format_message())) from None
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            from networkx import NetworkXException

            mistakes = ValueError, TypeError, OSError, ImportError, MemoryError, NetworkXException
            if ctx.params["traceback"] or not isinstance(error, mistakes):
                raise
            verb = self.commands[str(ctx.invoked_subcommand)]
            raise click.ClickException(_with_flags(_one_line(_message(error)), verb)) from None


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) or type(error).__name__


def _one_line(message: str) -> str:
    return re.sub(r"\s*\n\s*", " ", message.strip())


def _with_flags(message: str, verb: click.Command) -> str:
    """Turn the keywords that the library's message names into the verb's own options."""
    flags = {
        option.name: " or ".join([option.opts[-1], *option.secondary_opts])
        for option in verb.params
        if isinstance(option, click.Option)
    }

    # Without backticks, only a name with an underscore is surely a keyword and not a word.
    return re.sub(
        r"`(\w+)`|(?<= )([a-z]+_[a-z_]+)(?=[ ,;=]|$)",
        lambda found: flags.get(found[1] or found[2], found[0]),
        message,
    )


@click.group(
    "nx-ddpg",
    cls=_Verbs,
    commands=VERBS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nx-ddpg")
@click.option("--traceback", is_flag=True, help="Show where an error arose.")
def main(traceback: bool) -> None:
    """Learn, refine and rewire weighted graphs from node features.

    \b
    Examples:
      nx-ddpg refine savedrecs.txt -o refined.graphml
      nx-ddpg learn digits -o digits.graphml
    """
