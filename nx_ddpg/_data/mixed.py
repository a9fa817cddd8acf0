"""Tables of numbers, categories and missing values, for Gower's metric.

A column's *reading* is "category", "ignore", the range of its numbers, or its levels in order.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse

from nx_ddpg._data.columns import (
    CATEGORY,
    IGNORE,
    NUMBER,
    as_codes,
    as_numbers,
    factorized,
    kind_of,
    naming_column,
    without_blanks,
)
from nx_ddpg._data.frames import as_pandas, check_container
from nx_ddpg._metrics.city_block import Gower
from nx_ddpg._metrics.extent import OUTLIER_SHARE
from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.checks import abbreviated, positive_number

GOWER = "gower"
Reading: TypeAlias = str | float | list[Any]

#: A number differs from a gap as two random ones do, in units of their range.
UNKNOWN_NUMBER = 1 / 3


class NotNumeric(ValueError):
    """Features hold text or missing values, which only Gower's metric takes."""


@contextmanager
def naming_gower(metric: object) -> Iterator[None]:
    """Advise Gower's metric for a table that another refuses. None means a call without metrics."""
    try:
        yield
    except NotNumeric as error:
        advice = "" if metric in (None, "precomputed") else f", or use metric={GOWER!r}"
        raise ValueError(f"{error}{advice}") from None


def as_table(values: Any, nodes: Sequence[Hashable] | None = None) -> pd.DataFrame:
    """Return a frame, an array, or a list of rows or of records as a DataFrame, cells unchanged."""
    check_container(type(values))
    table = as_pandas(values)
    if hasattr(table, "to_list"):  # A Series, whose entries may be rows.
        rows = table.to_list()
        table = rows if any(map(is_list_like, rows)) else pd.DataFrame({0: table})
    if any(map(sparse.issparse, table if isinstance(table, list | tuple) else [table])):
        raise ValueError(f"metric {GOWER!r} takes no sparse features; use 'manhattan' or 'jaccard'")
    if isinstance(table, list | tuple):
        lengths = {len(row) for row in table if is_list_like(row) and not isinstance(row, Mapping)}
        if len(lengths) > 1:
            raise ValueError(f"rows differ in length, {sorted(lengths)}; write None for a gap")
    table = pd.DataFrame(table)
    if nodes is not None and len(table) != len(nodes):
        raise ValueError(f"features have {len(table)} rows for {len(nodes)} nodes")
    return table


class TableGower(Gower):
    """Gower's metric on a table. ``given`` sets the readings of some columns, by name.

    With ``unseen``, a value that is not among a column's levels differs from all of them.
    """

    def __init__(self, table: Any, given: Mapping[Any, Any], *, unseen: bool = False) -> None:
        table, given = as_table(table), {str(name): value for name, value in given.items()}
        names = pd.Index(map(str, table.columns))
        if names.has_duplicates:
            repeated = names[names.duplicated()]
            raise ValueError(f"the columns {abbreviated(repeated)} are repeated; rename them")
        if unknown := [name for name in given if name not in names]:
            raise ValueError(
                f"metric_params name {abbreviated(unknown)}, but the columns are "
                f"{abbreviated(names)}"
            )
        self.readings: dict[str, Reading] = {}
        encoded, unknown = [], []
        for name, (_, column) in zip(names, table.items(), strict=True):
            with naming_column(name):
                self.readings[name], values = _read(column, given.get(name), unseen)
            if values is not None:
                encoded.append(values)
                unknown.append(1.0 if self.readings[name] == CATEGORY else UNKNOWN_NUMBER)
        if not encoded:
            raise ValueError("features have no columns with values to compare")
        super().__init__(np.column_stack(encoded), np.array(unknown))


def _read(column: pd.Series, reading: Any, unseen: bool) -> tuple[Reading, Floats | None]:
    """Return the column's reading, and its values as `Gower` takes them."""
    column = without_blanks(column)
    if reading is None:
        reading = kind_of(column, "metric_params")
        if reading == CATEGORY and getattr(column.dtype, "ordered", False):
            reading = column.cat.categories.tolist()
    if is_list_like(reading):
        return list(reading), _ranks(column, list(reading), unseen)
    if reading == IGNORE:
        return IGNORE, None
    if reading == CATEGORY:
        return CATEGORY, as_codes(column)[0]
    if reading != NUMBER and not isinstance(reading, Real):
        raise ValueError(
            f"metric_params must give {CATEGORY!r}, {NUMBER!r}, {IGNORE!r}, a range or a list of "
            f"levels, not {reading!r}"
        )
    numbers = as_numbers(column)
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return IGNORE, None
    span = _range(present) if reading == NUMBER else positive_number("its range", reading)
    return span, (numbers - np.median(present)) / span


def _range(numbers: Floats) -> float:
    """Return the range without the outermost values at each end.

    Where nearly all are equal, as among amounts that are mostly zero, it is how far the others
    typically lie from them.
    """
    low = np.quantile(numbers, OUTLIER_SHARE, method="higher")
    high = np.quantile(numbers, 1 - OUTLIER_SHARE, method="lower")
    deviations = np.abs(numbers - np.median(numbers))
    if not deviations.any():
        return 1.0
    return float(max(high - low, np.quantile(deviations[deviations > 0], 0.5, method="lower")))


def _ranks(column: pd.Series, levels: list[Any], unseen: bool) -> Floats:
    """Space the levels evenly from 0 to 1. A report holds some, such as intervals, as text."""
    steps = dict(zip(levels, np.linspace(0, 1, len(levels)), strict=True))
    if len(steps) < len(levels):
        raise ValueError(f"the levels {abbreviated(levels)} are not distinct")
    codes, distinct = factorized(column)
    ranks = [steps.get(value, steps.get(str(value))) for value in distinct]
    unlisted = [value for value, rank in zip(distinct, ranks, strict=True) if rank is None]
    if unlisted and not unseen:
        raise ValueError(f"{abbreviated(unlisted)} are not among the levels {abbreviated(levels)}")
    return np.array([*(2.0 if rank is None else rank for rank in ranks), np.nan])[codes]
