"""What a column of a user's table holds: numbers, categories or nothing."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import abbreviated

CATEGORY, NUMBER, IGNORE = "category", "number", "ignore"

#: What pandas infers for columns that are read as numbers.
_NUMBERS = "integer", "floating", "mixed-integer-float", "integer-na", "decimal"
_DATES = "datetime64", "datetime", "date"
_DURATIONS = "timedelta64", "timedelta"


def without_blanks(column: pd.Series) -> pd.Series:
    """Make texts of nothing but spaces missing values."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind != "O":
        return column
    cells = [None if isinstance(c, str) and not c.strip() else c for c in column.tolist()]
    return pd.Series(cells, dtype=object)


def kind_of(column: pd.Series, keyword: str) -> str:
    """Return what a column without blanks holds. ``keyword`` is where a user can say so."""
    if column.isna().all():
        return IGNORE
    if isinstance(column.dtype, pd.CategoricalDtype):
        return CATEGORY
    if infer_dtype(column.dropna()) in _NUMBERS + _DATES + _DURATIONS:
        return NUMBER
    distinct = pd.Series(factorized(column)[1], dtype=object)
    words = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    if 0 < len(words) < len(distinct) / 2:
        raise ValueError(
            f"most values are numbers, but not {abbreviated(words)}; make those missing values, "
            f"or give the column as {CATEGORY!r} in {keyword}"
        )
    return CATEGORY


def factorized(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Return each cell's position among the distinct values, or -1, and those values."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise ValueError("a cell holds several values; give each its own column") from None
    return codes, distinct.tolist()


def as_codes(column: pd.Series) -> tuple[Floats, list[Any]]:
    """Do `factorized`, with NaN for a gap."""
    codes, distinct = factorized(column)
    return np.where(codes < 0, np.nan, codes), distinct


def as_numbers(column: pd.Series) -> Floats:
    """Return numbers as they are, and dates and durations in seconds."""
    kind = infer_dtype(column.dropna())
    if kind in _DATES:
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if kind in _DATES + _DURATIONS:
        column = pd.to_timedelta(column).dt.total_seconds()
    if column.dtype.kind == "c":
        raise ValueError("numbers must be real, not complex")
    numbers = np.full(len(column), np.nan)
    numbers[column.notna()] = column.dropna().to_numpy(np.float64)
    if np.isinf(numbers).any():
        raise ValueError("some numbers are infinite; correct them, or make them missing values")
    return numbers


@contextmanager
def naming_column(name: Hashable) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"column {name!r}: {error}") from None
