"""A table file as a grid of cells, before anything is known about its header or its columns."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from nx_ddpg.io.paths import PathLike, format_of, open_file, read_text, text_lines
from nx_ddpg.io.tables import delimited
from nx_ddpg.io.tables.delimited import Dialect
from nx_ddpg.io.tables.nested import (
    JSON_FORMATS,
    PARQUET_FORMATS,
    json_cells,
    parquet_cells,
    parse_json,
)
from nx_ddpg.io.tables.workbooks import WORKBOOK_FORMATS, read_sheets

#: Tables that are not delimited text.
STRUCTURED_FORMATS = (*JSON_FORMATS, *PARQUET_FORMATS, *WORKBOOK_FORMATS)
#: The lines that tell a long table's header and its numeric columns.
HEAD_LINES = 30


def read_cells(path: PathLike, dialect: Dialect, counts: Counter[str]) -> pd.DataFrame:
    """Return the cells of a table of nodes without comments and empty rows, indexed by line.

    Text and workbooks give strings under the column names 1, 2, .... Other formats keep their own.
    """
    suffix = format_of(path)
    if suffix in PARQUET_FORMATS:
        return parquet_cells(path)
    if suffix in WORKBOOK_FORMATS:
        return read_sheets(path).of_nodes()
    text = read_text(path, dialect.encoding)
    if suffix in JSON_FORMATS:
        return json_cells(parse_json(text))
    return delimited.text_cells(text, dialect, counts)


def read_head(path: PathLike, dialect: Dialect) -> str:
    return "".join(islice(text_lines(path, dialect.encoding), HEAD_LINES))


def read_numeric_rows(
    path: PathLike, dialect: Dialect, head: pd.DataFrame, numeric: list[bool]
) -> pd.DataFrame | None:
    """Read a table whose first rows are ``head``, making no strings of its numeric columns.

    Return None if it is anything but plain. `read_cells` then reads it, or names the fault.
    """
    text = delimited.without_comments(read_head(path, dialect), dialect, Counter())
    delimiter = delimited.delimiter_of(delimited.first_rows(text), dialect)
    if delimiter == ";":  # There, a point may mark thousands.
        return None
    texts = {k: object for k, is_numeric in enumerate(numeric) if not is_numeric}
    first = int(head.index[0])
    with suppress(ValueError), open_file(path, "rb") as file:
        options = {"skiprows": first - 1, "dtype": texts, "encoding": dialect.encoding}
        cells = delimited.parse(file, delimiter, **options)
        if [dtype.kind in "if" for dtype in cells.dtypes] != numeric:
            return None
        if not any(re.match("[#%']", cell) for k in texts for cell in cells[k]):
            cells.columns, cells.index = head.columns, np.arange(len(cells)) + first
            return cells
    return None
