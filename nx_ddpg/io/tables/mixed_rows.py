"""The rows of a table of numbers, categories and missing values, as a dict each."""

import re
from typing import Any

import numpy as np

from nx_ddpg.io.tables.table import Table

#: What people and programs write for a missing value, in lower case.
MISSING = {"", "?", "nan", "n/a", "#n/a", "null", "<na>"}
#: A number with decimal points or commas. One with a leading zero, such as 02139, is a code.
_NUMBER = re.compile(r"(?i)[-+\N{MINUS SIGN}]?(?!0\d)([.,]?\d[\d.,]*(e[-+]?\d+)?|inf)")


def records(table: Table, names: list[str]) -> np.ndarray:
    """Return an array of dicts by column, in which a missing value is None."""
    rows = zip(*(_values(table, name) for name in names), strict=True)
    return np.array([dict(zip(names, row, strict=True)) for row in rows])


def _values(table: Table, name: str) -> list[Any]:
    texts = [None if text.lower() in MISSING else text for text in table.texts(name)]
    filled = [text not in (None, "NA") for text in texts]  # Among words, NA may be Namibia.
    if not all(_NUMBER.fullmatch(text) for text in set(texts) if text and text != "NA"):
        return texts
    numbers = iter(table._replace(cells=table.cells.loc[filled, [name]]).numbers(name).tolist())
    return [next(numbers) if is_filled else None for is_filled in filled]
