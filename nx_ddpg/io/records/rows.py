"""Exports that are tables, with a row for each record."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nx_ddpg.io.records.schemas import (
    LENS,
    OPENALEX,
    PUBMED,
    SCOPUS,
    WEB_OF_SCIENCE,
    Fields,
    Schema,
)
from nx_ddpg.io.tables.headers import TITLE_ROWS, end_columns

#: A table is a database's export if it has its title, and one of these sets of columns.
_TELLING = (
    (WEB_OF_SCIENCE, [{"UT"}, {"CR"}, {"AU", "PY"}, {"UT (Unique WOS ID)"}, {"Source Title"}]),
    (LENS, [{"Lens ID"}, {"Author/s"}]),
    (SCOPUS, [{"EID"}, {"Authors", "Year", "Source title"}, {"Authors", "References"}]),
    (OPENALEX, [{"id", "referenced_works"}, {"id", "publication_year"}]),
    (PUBMED, [{"PMID", "Authors"}]),
)
#: The longest cell. A review's references pass the csv module's own limit of 131,072 characters.
MAX_CELL = 2**26
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class Header(NamedTuple):
    schema: Schema
    #: The rows above it.
    skipped: int
    delimiter: str = ","


def schema_of(names: Sequence[str]) -> Schema | None:
    """Return the database whose export has these columns."""
    for schema, telling in _TELLING:
        present = set(_spelled(names, schema))
        if present.intersection(schema.title) and any(columns <= present for columns in telling):
            return None if end_columns(names) else schema
    return None


def _spelled(names: Sequence[str], schema: Schema) -> list[str]:
    """Restore the letter case of the database's columns, in a table that has its ids."""
    own = {name.lower(): name for part in schema if isinstance(part, tuple) for name in part}
    restored = [own.get(name.strip().lower(), name.strip()) for name in names]
    has_ids = not set(schema.id).isdisjoint(restored) and len(set(restored)) == len(set(names))
    return restored if has_ids else list(map(str.strip, names))


def find_header(lines: Sequence[str]) -> Header | None:
    for skipped, line in enumerate(lines[:TITLE_ROWS]):
        for delimiter in "\t,;|":
            if schema := schema_of([name.strip('" \n') for name in line.split(delimiter)]):
                return Header(schema, skipped, delimiter)
    return None


def delimited_fields(
    header: Header, lines: Iterable[str], counts: Counter[str]
) -> Iterator[Fields]:
    return row_fields(header, _rows(header, iter(lines)), counts)


def row_fields(
    header: Header, rows: Iterable[tuple[int, list[str]]], counts: Counter[str]
) -> Iterator[Fields]:
    """Yield the filled cells of each row below the header. Rows come with their line numbers."""
    names: list[str] = []
    for at, (line, row) in enumerate(rows):
        cells = list(map(str.strip, row))
        if at < header.skipped:
            counts["title_rows"] += any(cells)
        elif not names:
            names, written = _names(_spelled(cells, header.schema), line), cells
            last_id = max(map(names.index, set(header.schema.id) & set(names)), default=0)
        elif cells[: len(names)] == written:
            counts["repeated_headers"] += 1
        elif any(cells):
            if len(cells) <= last_id or any(cells[len(names) :]):
                raise ValueError(
                    f"line {line} has {len(cells)} cells, and the header {len(names)}; the file is "
                    "cut off, or joins exports with other columns"
                )
            named = zip(names, cells, strict=False)  # R writes NA in an empty cell.
            yield {name: cell for name, cell in named if name and cell not in ("", "NA")}


def _names(cells: list[str], line: int) -> list[str]:
    if repeated := [name for name, count in Counter(cells).items() if name and count > 1]:
        raise ValueError(f"the header on line {line} repeats {repeated[0]!r}; rename one")
    return cells


def _rows(header: Header, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its first line. A short last row without a line end is cut off."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    # Web of Science quotes nothing, though a spreadsheet that saves its file again may.
    plain = header.schema is WEB_OF_SCIENCE and header.delimiter == "\t"
    titles = [next(lines) for _ in range(header.skipped)]
    yield from ((number, [text.strip(header.delimiter)]) for number, text in enumerate(titles, 1))
    last = ""
    reader = csv.reader(
        (last := text for text in lines),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line, width = len(titles) + 1, 0
    try:
        for row in reader:
            width = width or len(row)
            if any(row) and len(row) < width and not last.endswith("\n"):
                raise ValueError(f"the row on line {line} is cut off; export it again")
            yield line, list(map(_unquoted, row)) if plain else row
            line = len(titles) + reader.line_num + 1
    except csv.Error as error:
        problem = "is cut off, or has a quote that is not closed"
        raise ValueError(f"the row that starts on line {line} {problem} ({error})") from None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell[:1] == '"' and _QUOTED.fullmatch(cell) else cell
