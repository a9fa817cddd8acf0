"""BibTeX, as databases and reference managers export it."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from nx_ddpg.io.records.schemas import Fields

#: Characters that stand for themselves once they are escaped, and the braces that only group.
_ESCAPED = re.compile(r"\\([&%_#${}])|[{}]")
#: An accent, or a command such as \emph.
_COMMAND = re.compile(r"\\[^&%_#${}]")


def bibtex_fields(lines: Iterable[str], counts: Counter[str]) -> Iterator[Fields]:
    from bibtexparser import model, parse_string

    logger = logging.getLogger("bibtexparser")  # It would print what the error below says.
    logger.addHandler(quiet := logging.NullHandler())
    try:
        blocks = parse_string("".join(lines)).blocks
    finally:
        logger.removeHandler(quiet)
    for block in blocks:
        entry: Any = block
        while isinstance(entry, model.ParsingFailedBlock):  # Batches repeat keys, which is fine.
            if (entry := entry.ignore_error_block) is None:
                raise ValueError(
                    f"the entry that starts on line {(block.start_line or 0) + 1} is cut off, or "
                    "its braces do not match"
                )
        if isinstance(entry, model.Entry):
            yield _fields(entry)
        elif isinstance(entry, model.ImplicitComment):
            counts["stray_lines"] += entry.comment.count("\n") + 1


def _fields(entry: Any) -> Fields:
    fields: Fields = {}
    for field in entry.fields:
        name, text = field.key.lower(), str(field.value)
        if name == "cited-references":  # Web of Science ends each with a point and a line.
            cited = map(_plain, re.split(r"\.[ \t]*\n", text))
            fields[name] = [reference.removesuffix(".") for reference in cited]
        elif text := _plain(text):
            fields[name] = f"{fields[name]}; {text}" if name in fields else text
    return {"key": entry.key.strip(), "entry type": entry.entry_type} | fields


def _plain(text: str) -> str:
    """Return LaTeX as text. Exports leave %, & and $ unescaped, so those are never markup."""
    if _COMMAND.search(text):
        text = _decoder().latex_to_text(re.sub(r"(?<!\\)[%&]", r"\\\g<0>", text))
    else:
        text = _ESCAPED.sub(r"\1", text)
    return " ".join(text.split())


@cache
def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(math_mode="verbatim")
