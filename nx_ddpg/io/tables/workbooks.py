"""Excel workbooks, with a sheet of links, a sheet of nodes, or both."""

import io
import re
import warnings
import zlib
from datetime import datetime, time
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import pandas as pd

from nx_ddpg._utils.checks import abbreviated, require_memory
from nx_ddpg.io.limits import MAX_BLANKS
from nx_ddpg.io.paths import PathLike, open_file
from nx_ddpg.io.tables.delimited import grid_of
from nx_ddpg.io.tables.headers import end_columns

WORKBOOK_FORMATS = (".xlsx", ".xlsm")
_LINK_SHEET = re.compile(r"(?i)\s*(edge|link|tie|connection|citation)s?\b.*|edgelist")
_NODE_SHEET = re.compile(r"(?i)\s*(nodes?|vertices|elements|features|attributes)\b.*|nodelist")


class Sheets(NamedTuple):
    """The cells of each sheet that is not empty, by its name."""

    cells: dict[str, pd.DataFrame]

    def link_names(self) -> list[str]:
        return list(filter(_LINK_SHEET.fullmatch, self.cells)) or [
            name for name, cells in self.cells.items() if end_columns(cells.iloc[0].tolist())
        ]

    def node_names(self) -> list[str]:
        """Return the sheets that are named for nodes, or else all but those of links."""
        others = [name for name in self.cells if name not in self.link_names()]
        return list(filter(_NODE_SHEET.fullmatch, others)) or others

    def of_links(self) -> pd.DataFrame:
        return self._only(self.link_names(), "edges")

    def of_nodes(self) -> pd.DataFrame:
        return self._only(self.node_names(), "nodes")

    def _only(self, names: list[str], usual: str) -> pd.DataFrame:
        if len(names := names or list(self.cells)) != 1:
            raise ValueError(
                f"cannot tell which sheet holds the {usual} ({abbreviated(names) or 'none'}); "
                f"call just one of them {usual!r}"
            )
        return self.cells[names[0]]


def read_sheets(path: PathLike, first_rows: int | None = None) -> Sheets:
    from openpyxl import load_workbook

    with open_file(path, "rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles, which are not read.
        try:
            data = io.BytesIO(file.read())
            size = sum(part.file_size for part in ZipFile(data).infolist())
            require_memory(4 * size, "this workbook", "save its sheets as CSV")
            book = load_workbook(data, read_only=True, data_only=True)
            rows = {sheet.title: _rows(sheet, first_rows) for sheet in book.worksheets}
        except (BadZipFile, KeyError, SyntaxError, TypeError, OSError, zlib.error) as error:
            raise ValueError(f"not a readable workbook ({error})") from error
    return Sheets({name: grid_of(filled) for name, filled in rows.items() if filled})


def _rows(sheet: Any, most: int | None) -> dict[int, list[str]]:
    sheet.reset_dimensions()  # The declared size may be wrong, or huge.
    rows, cells, filled = {}, 0, 0
    for number, row in enumerate(sheet.iter_rows(max_row=most, values_only=True), 1):
        cells, filled = cells + len(row) + 1, filled + len(row) - row.count(None)
        if cells > MAX_BLANKS + 100 * filled:
            raise ValueError(f"sheet {sheet.title!r} has millions of empty cells; remove them")
        if any(texts := list(map(_text, row))):
            rows[number] = texts
    return rows


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)
