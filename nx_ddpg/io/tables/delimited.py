"""Delimited text as a grid of cells, which pandas parses once the delimiter is chosen."""

import csv
import io
import re
from ast import literal_eval
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from statistics import median_high, mode
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd

from nx_ddpg.io.limits import check_grid

#: A space stands for any run of spaces and tabs.
DELIMITERS = "\t;,| "
#: Rows, or columns, that are enough to see how a table is laid out.
SAMPLE_SIZE = 200
#: Text that a spreadsheet would run as a formula. Tables are written with an apostrophe before it.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)")

_QUOTED = r'"(?<![^\n\t;,| ]")[^"]*+(?:""[^"]*+)*+"(?![^\n\t;,| ])'
# Both patterns match a quoted cell whole, so that a line within it is never a row or a comment.
_ROW = re.compile(f'(?:[^"\\n]++|{_QUOTED}|")++')
_QUOTED_OR_MARKED = re.compile(f"{_QUOTED}|\\n *+(?!{SPREADSHEET_ERROR.pattern})([#%].*)")
_PLAIN_COMMENT = re.compile(r".(?: |$|[#%=*-])")
_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)|,\d+,")
_NETWORKX_ROW = re.compile(r"\s*+([^\s,;]++)[ \t,;]([^\s,;]++)[ \t,;](\{.*\}) *$", re.MULTILINE)


class Dialect(NamedTuple):
    """What the user said about the text tables."""

    encoding: str | None = None
    #: Whether a row such as ``#a,b`` is a comment. With None, such a row is an error.
    comments: bool | None = None
    delimiter: str | None = None


def text_cells(text: str, dialect: Dialect, counts: Counter[str]) -> pd.DataFrame:
    """Return the cells as strings, indexed by line number, under the column names 1, 2, ...."""
    text = without_comments(re.sub(r"\Asep=.(?=\n)", "#", text[:6]) + text[6:], dialect, counts)
    if _NETWORKX_ROW.match(text):
        return _networkx_cells(text)
    rows = first_rows(text)
    delimiter = delimiter_of(rows, dialect)
    if delimiter == " " and " # " in text:
        text = re.sub(f"({_QUOTED})| # .*", r"\1", text)
    _check_thousands(text, delimiter)
    # One spare column, so that pandas never takes the cells of a longer row for an index.
    width = max(len(split(row, delimiter)) for row in rows) + 1
    data = re.sub(r"\n[ \t]+(?=\n)", "\n", f"\n{text}").rstrip(f" \n{delimiter}").encode() + b"\n"
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    lines = np.flatnonzero(np.diff(ends) > 1) + 1
    check_grid(len(lines), width, len(data))
    try:
        quoting = _quoting(text, delimiter, width)
        cells = parse(
            io.BytesIO(data), delimiter, names=range(width), dtype=object, quoting=quoting
        )
    except pd.errors.ParserError as error:
        if not (found := re.search(r"in line (\d+)", str(error))):
            raise ValueError(f"a quote is not closed ({str(error).strip()})") from None
        raise ValueError(f"line {int(found[1]) - 1} has more cells than those above") from None
    if re.search(f"\"'{FORMULA.pattern}", text):
        cells = cells.replace(f"^'(?={FORMULA.pattern})", "", regex=True)
    # If cells hold line ends, rows are numbered as a spreadsheet shows them.
    return _trimmed(cells.to_numpy(), lines if len(lines) == len(cells) else cells.index + 1)


def parse(file: IO[bytes], delimiter: str, **options: Any) -> pd.DataFrame:
    sep = r"\s+" if delimiter == " " else delimiter
    return pd.read_csv(
        file, sep=sep, header=None, na_filter=False, skipinitialspace=True, **options
    )


def grid_of(rows: dict[int, list[str]]) -> pd.DataFrame:
    """Return the cells of rows that are given by line number, and may differ in length."""
    widths = list(map(len, rows.values()))
    check_grid(len(rows), max(widths), sum(widths))
    grid = np.full((len(rows), max(widths)), "", object)
    for k, row in enumerate(rows.values()):
        grid[k, : len(row)] = row
    return _trimmed(grid, list(rows))


def _trimmed(grid: np.ndarray, lines: Iterable[int]) -> pd.DataFrame:
    """Return a grid of strings without its empty rows and the empty columns at its sides."""
    filled = grid.astype(bool)
    if not filled.any():
        raise ValueError("the file has no rows")
    rows, used = filled.any(axis=1), np.flatnonzero(filled.any(axis=0))
    # One array, as a frame of many separate columns is slow to slice.
    grid = grid[slice(None) if rows.all() else rows, used[0] : used[-1] + 1]
    columns = range(1, grid.shape[1] + 1)
    return pd.DataFrame(grid, np.asarray(lines)[rows], columns, object, copy=False)


def first_rows(text: str) -> list[str]:
    """Return the first rows that are not empty, with a letter in place of each quoted cell."""
    pieces = (found[0].strip(" ") for found in _ROW.finditer(text))
    filled = (row for row in pieces if row.strip(DELIMITERS))
    if not (rows := [re.sub(_QUOTED, "q", row) for row in islice(filled, SAMPLE_SIZE)]):
        raise ValueError("the file has no rows")
    return rows


def split(row: str, delimiter: str) -> list[str]:
    return row.partition(" # ")[0].split() if delimiter == " " else row.split(delimiter)


def delimiter_of(rows: list[str], dialect: Dialect) -> str:
    """Return the delimiter, which splits the typical row, though perhaps not a title."""
    if dialect.delimiter and any(len(split(row, dialect.delimiter)) > 1 for row in rows):
        return dialect.delimiter
    widths = {mark: [len(split(row, mark)) for row in rows] for mark in DELIMITERS}
    marks = [mark for mark in DELIMITERS if median_high(widths[mark]) > 1]
    evenly_spaced = " " in marks and len(set(widths[" "])) == 1
    if "\t" in marks or not marks:
        return (
            " " if evenly_spaced and len({row.rstrip().count("\t") for row in rows}) > 1 else "\t"
        )
    # A header has few marks, so one that splits it and all the other rows alike is the delimiter.
    first = next(k for k in range(len(rows)) if any(widths[mark][k] > 1 for mark in DELIMITERS))
    in_first = [mark for mark in marks if widths[mark][first] > 1]
    if any(len(set(widths[mark][first:])) == 1 for mark in in_first):
        marks = in_first
    decimal_commas = "," in marks and not any(map(_SEPARATING_COMMA.search, rows))
    if decimal_commas and ";" in marks:
        return ";"
    if len(marks) > 1 and " " in marks and not (evenly_spaced and decimal_commas):
        marks.remove(" ")  # Beside another delimiter, spaces are part of the values.
    return marks[0] if len(marks) == 1 else _likeliest(rows, marks)


def _likeliest(rows: list[str], marks: list[str]) -> str:
    """Return the mark that splits the rows most evenly and then most often, if that is clear."""

    def merit(mark: str) -> tuple[int, int, bool]:
        width, alike = Counter(len(split(row, mark)) for row in rows).most_common(1)[0]
        return alike, width, mark != " "

    def is_punctuation(mark: str) -> bool:
        return all(row.count(mark) == row.count(f"{mark} ") for row in rows)

    *_, second, best = sorted(marks, key=merit)
    is_as_even = merit(second)[0] == merit(best)[0]
    is_doubtful = is_as_even and is_punctuation(best) > is_punctuation(second)
    if is_doubtful or merit(second) == merit(best):
        choices = " or ".join(map(repr, marks))
        raise ValueError(f"cells may be separated by {choices}; say which with `delimiter`")
    return best


def _quoting(text: str, delimiter: str, width: int) -> int:
    """Keep a stray quote from swallowing rows. Between tabs, quotes are often plain text."""
    if '"' not in text:
        return csv.QUOTE_MINIMAL
    opening = f'"(?<![^\\n{re.escape(delimiter)}]")'
    for found in re.finditer(f'{_QUOTED}|{opening}([^"]*)', text):
        stray, spans_lines = found[1] is not None, "\n" in found[0]
        if delimiter == "\t" and (stray or (spans_lines and found[0].count("\t") >= width - 2)):
            return csv.QUOTE_NONE
        if stray and spans_lines:
            raise ValueError(f"line {_line(text, found)} opens a quote that is not closed")
    return csv.QUOTE_MINIMAL


def without_comments(text: str, dialect: Dialect, counts: Counter[str]) -> str:
    """Blank the comments, so that line numbers stay true. Ids too can start with # or %."""
    if "#" not in text and "%" not in text:
        return text
    text = f"\n{text}"
    rest = _QUOTED_OR_MARKED.sub(lambda found: "\n" if found[1] else found[0], text)
    if len(rest) == len(text):
        return text[1:]
    rows = first_rows(rest if rest.strip() else text)
    delimiter = delimiter_of(rows, dialect)
    width = mode(len(split(row, delimiter)) for row in rows)
    numbered = bool(rest.strip()) and not re.search(r"\n *[^\d\s]|[#%]\w", rest.lstrip())

    def kept(found: re.Match[str]) -> str:
        line = found[1]
        if not line or (dialect.comments is False and not _PLAIN_COMMENT.match(line)):
            return found[0]
        surely = dialect.comments or numbered or _PLAIN_COMMENT.match(line)
        if surely or len(split(line, delimiter)) != width:
            counts["comment_lines"] += 1
            return "\n"
        if found.start() == 0:
            return found[0]  # Such as "#source,target". It is judged as any first row is.
        raise ValueError(
            f"line {_line(text, found)}, {line[:40]!r}, may be a comment or a row; "
            "say which with `comments`"
        )

    return _QUOTED_OR_MARKED.sub(kept, text)[1:]


def _networkx_cells(text: str) -> pd.DataFrame:
    """Read what ``nx.write_edgelist`` writes by default: ``a b {'weight': 0.5}``."""
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                source, target, data = _NETWORKX_ROW.match(line).groups()  # type: ignore[union-attr]
                data = re.sub(r"np\.(?:float|int)\d+(?=\()", "", data)
                rows[number] = literal_eval(data) | {"source": source, "target": target}
            except (AttributeError, SyntaxError, TypeError, ValueError, MemoryError):
                raise ValueError(f"line {number} is not two ids and a plain dictionary") from None
    return pd.DataFrame(list(rows.values()), list(rows), dtype=object).rename(columns=str)


def _check_thousands(text: str, delimiter: str) -> None:
    """Refuse 1.200 if the table's style suggests that the point separates thousands."""
    if "." not in text or not (delimiter == ";" or (delimiter == "\t" and "," in text)):
        return

    def search(number: str) -> re.Match[str] | None:
        return re.search(rf'(?<![^\n"{delimiter}])-?{number}(?![^\n"{delimiter}])', text)

    grouped = r"[1-9]\d{0,2}\.\d{3}"
    if search(rf"(?!{grouped}\b)\d*\.\d+") or not (found := search(grouped)):
        return
    if delimiter == ";" or search(r"\d+,\d+"):
        raise ValueError(
            f"line {_line(text, found)}: the point in {found[0]!r} may mark decimals or thousands; "
            "save the table without thousands marks, or with commas between its cells"
        )


def _line(text: str, found: re.Match[str]) -> int:
    return text.count("\n", 0, found.start()) + 1
