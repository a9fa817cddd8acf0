"""Tables in and out. Other libraries' containers are duck-typed, so that none is imported."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def check_container(kind: type) -> None:
    """Refuse a container such as an AnnData, which NumPy would index in an endless loop."""
    is_array = hasattr(kind, "__array__") or hasattr(kind, "__array_interface__")
    is_known = issubclass(kind, Sequence | Mapping | sparse.sparray | sparse.spmatrix)
    if hasattr(kind, "__getitem__") and not (is_array or is_known):
        raise TypeError(
            f"expected an array, a sparse matrix or a DataFrame, not {kind.__name__}; "
            "pass the matrix that it holds"
        )


def column_names(table: Any) -> list[Hashable] | None:
    """Return the columns of a pandas, polars or Arrow table, or of a structured array."""
    if isinstance(table, np.ndarray):
        return list(table.dtype.names) if table.dtype.names else None
    if hasattr(type(table), "__array__"):
        for attribute in "column_names", "columns":
            if hasattr(type(table), attribute):
                return list(getattr(table, attribute))
    return None


def with_columns(table: Any, names: list[Hashable]) -> Any:
    """Return these columns of a table, in this order."""
    return table.select(names) if hasattr(type(table), "column_names") else table[names]


def as_pandas(table: Any) -> Any:
    """Return a table with named columns as a DataFrame, and anything else as it is."""
    if isinstance(table, pd.DataFrame) or (names := column_names(table)) is None:
        return table
    return pd.DataFrame({name: _cells(table[name]) for name in names})


def _cells(column: Any) -> Any:
    cells = np.asarray(column)
    if type(getattr(column, "dtype", None)).__name__ == "Enum":  # That of polars.
        return pd.Categorical(cells, list(column.dtype.categories), ordered=True)
    return cells if cells.ndim == 1 else list(cells)


def as_series(table: Any) -> Any:
    """Return two columns of keys and values, such as polars's ``value_counts``, as a Series."""
    if len(names := column_names(table) or []) != 2:
        return table
    return as_pandas(table).set_index(names[0])[names[1]]


def node_index(nodes: Iterable[Hashable]) -> pd.Index:
    """Return the index of a result by node. A tuple stays one node, and makes no MultiIndex."""
    return pd.Index(list(nodes), tupleize_cols=False, name="node")
