"""Every form in which users give features, as a node list and a matrix."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.frames import as_pandas, check_container, column_names
from nx_ddpg._data.metrics import BoundMetric, as_params, make_metric, metric_report
from nx_ddpg._data.mixed import GOWER, NotNumeric, as_table, naming_gower
from nx_ddpg._utils.arrays import Matrix
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.typing import MetricLike, MetricParams


class MissingRows(ValueError):
    """Some nodes have no features."""


class Points(NamedTuple):
    """Nodes and their features. Row ``r`` of ``matrix`` belongs to ``nodes[r]``.

    ``matrix`` may share memory with the user's data, so it is never written to. For Gower's metric
    it is a DataFrame.
    """

    nodes: list[Hashable]
    matrix: Matrix
    #: The graph that the nodes came from, whose attributes the output keeps.
    source: nx.Graph | None = None
    #: Each node's column, should ``matrix`` hold dissimilarities, if that differs from its row.
    columns: list[int] | None = None

    def bind(self, metric: MetricLike, metric_params: MetricParams | None = None) -> BoundMetric:
        """Return the metric on these points, with its part of the report."""
        check_not_empty(self.nodes)
        matrix, params = self.matrix, as_params(metric_params)
        pairwise = "precomputed" in (metric, params.get("kernel"))
        if pairwise and self.columns and max(self.columns) < matrix.shape[1]:
            matrix = matrix[:, self.columns]
        bound = make_metric(matrix, metric, params)
        return BoundMetric(bound, metric_report(bound, metric, params))


def check_not_empty(nodes: Collection[Hashable]) -> None:
    if not len(nodes):
        raise nx.NetworkXPointlessConcept("there are no nodes")


def as_points(
    data: Any,
    features: Any = None,
    nodelist: Iterable[Hashable] | None = None,
    metric: MetricLike | None = None,
) -> Points:
    """Read an array, a sparse matrix, a DataFrame, a mapping, or a graph with ``features``.

    A graph's nodes always come back in the graph's own order. ``nodelist`` names the rows of a
    bare matrix, whether that is ``data`` or ``features``. A frame without an index, such as that of
    polars, is a bare matrix. ``metric`` is the one that will compare the points, if any.
    """
    with naming_gower(metric):
        return _points(data, features, nodelist, as_table if metric == GOWER else as_matrix)


def _points(
    data: Any, features: Any, nodelist: Iterable[Hashable] | None, read: Callable[..., Matrix]
) -> Points:
    if isinstance(data, nx.Graph):
        nodes = list(data)
        values, rows = features_in_order(data, features, nodelist, gaps=read is as_table)
        return Points(nodes, read(values, nodes), data, _columns(features, nodes) or rows)
    if features is not None:
        raise ValueError("features= goes with a graph; this data is itself the feature matrix")
    nodes = row_names(data, nodelist)
    if isinstance(data, Mapping) and not sparse.issparse(data):
        data = list(data.values())
    named = nodelist is not None or nodes != list(range(len(nodes)))
    return Points(nodes, read(data, nodes if named else None), None, _columns(data, nodes))


def row_names(data: Any, nodelist: Iterable[Hashable] | None) -> list[Hashable]:
    """Return the nodes that the rows of a matrix, a table or a mapping stand for."""
    check_container(type(data))
    if isinstance(data, Mapping) and not sparse.issparse(data):
        _check_nodelist(nodelist, data, "a mapping's keys")
        return list(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        _check_nodelist(nodelist, data.index, "the labels of the index")
        return _distinct(data.index, "the index")
    if nodelist is not None:
        return _distinct(nodelist, "nodelist")
    if not (shape := (len(data),) if isinstance(data, Sequence) else np.shape(data)):
        raise TypeError(f"expected an array, a DataFrame or a graph, not {type(data).__name__}")
    return list(range(shape[0]))


def as_matrix(values: Any, nodes: Sequence[Hashable] | None = None) -> Matrix:
    """Return finite float64 features, one row per node. A flat sequence is one column."""
    matrix = unchecked_matrix(values, nodes)
    if not np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all():
        entries = sparse.coo_array(matrix)
        bad = ~np.isfinite(entries.data)
        column = int(entries.col[bad][0])
        name = names[column] if (names := column_names(values)) else column
        raise NotNumeric(
            f"features are NaN or infinite at {_where(np.unique(entries.row[bad]), nodes)}, "
            f"first in column {name!r}; fill those values or drop those rows"
        )
    return matrix


def unchecked_matrix(values: Any, nodes: Sequence[Hashable] | None = None) -> Matrix:
    """Do as `as_matrix` does, but let NaN and infinity pass."""
    check_container(type(values))
    values = as_pandas(values)
    matrix = _as_sparse(values) if sparse.issparse(values) else _as_dense(values, nodes)
    if matrix.ndim != 2:
        raise ValueError(f"features must have one row per node, not the shape {matrix.shape}")
    if nodes is not None and matrix.shape[0] != len(nodes):
        raise ValueError(f"features have {matrix.shape[0]} rows for {len(nodes)} nodes")
    if matrix.shape[0] and not matrix.shape[1]:
        raise ValueError("features have no columns")
    return matrix


def _as_sparse(values: Any) -> sparse.csr_array:
    if values.dtype.kind == "c":
        raise ValueError("features must be real numbers, not complex")
    matrix = sparse.csr_array(values, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _as_dense(values: Any, nodes: Sequence[Hashable] | None) -> Matrix:
    if isinstance(values, pd.DataFrame):
        typed = values.infer_objects()
        text = [name for name, dtype in typed.dtypes.items() if dtype.kind not in "biuf"]
        if text and len(typed):
            raise NotNumeric(
                f"feature columns {abbreviated(text)} are not numeric; drop or encode them"
            )
        return np.ascontiguousarray(typed.to_numpy(dtype=np.float64, na_value=np.nan))
    if hasattr(values, "to_list"):  # A Series, whose entries may be vectors.
        values = values.to_list()
    if isinstance(values, list | tuple) and values:
        _check_lengths(values, nodes)
        if any(map(sparse.issparse, values)):
            return _stacked(values)
    array = np.ma.filled(values.astype(float), np.nan) if np.ma.isMA(values) else np.asarray(values)
    if array.ndim == 0:
        raise TypeError(f"expected an array, a DataFrame or a graph, not {type(values).__name__}")
    if array.dtype.kind == "O":
        return _as_dense(pd.DataFrame(array), nodes)
    if array.dtype.kind not in "biuf":
        raise NotNumeric(f"features must be real numbers, not {array.dtype.type.__name__} values")
    return np.ascontiguousarray(array[:, None] if array.ndim == 1 else array, dtype=np.float64)


def _stacked(vectors: Sequence[Any]) -> sparse.csr_array:
    """Join sparse vectors as rows, without the checks that ``vstack`` would make of each."""
    rows = [
        vector
        if getattr(vector, "format", None) == "csr" and len(vector.indptr) == 2
        else sparse.csr_array(np.reshape(vector, (1, -1)))
        for vector in vectors
    ]
    values, columns = (
        np.concatenate([getattr(row, part) for row in rows]) for part in ("data", "indices")
    )
    starts = np.cumsum([0, *(len(row.data) for row in rows)])
    index = sparse.get_index_dtype((columns,), maxval=starts[-1])
    shape = len(rows), rows[0].shape[-1]
    return _as_sparse(sparse.csr_array((values, columns, starts.astype(index)), shape))


def _check_lengths(vectors: Sequence[Any], nodes: Sequence[Hashable] | None) -> None:
    if text := [row for row, vector in enumerate(vectors) if isinstance(vector, str | bytes)]:
        raise ValueError(f"features are text at {_where(text, nodes)}; turn it into numbers first")
    for kind in set(map(type, vectors)):
        check_container(kind)
    lengths = [math.prod(np.shape(vector)) for vector in vectors]
    usual = Counter(lengths).most_common(1)[0][0]
    if ragged := [row for row, length in enumerate(lengths) if length != usual]:
        raise ValueError(
            f"feature vectors differ in length: most have {usual} values, "
            f"but not {_where(ragged, nodes)}"
        )


def features_in_order(
    G: nx.Graph, features: Any, nodelist: Iterable[Hashable] | None, *, gaps: bool
) -> tuple[Any, list[int] | None]:
    """Return the features in G's order, not yet checked, and the rows that they were moved from."""
    if features is None:
        raise ValueError("a graph needs features=: an attribute's name, a mapping or a matrix")
    if names := attribute_names(features):
        _check_nodelist(nodelist, G, "the nodes that hold the attributes")
        if isinstance(features, str):
            return _attribute(G, features), None
        return pd.DataFrame({name: _attribute(G, name, gaps=gaps) for name in names}), None
    if isinstance(features, pd.DataFrame | pd.Series):
        _check_nodelist(nodelist, features.index, "the labels of the index")
        rows = _rows_of(G, _distinct(features.index, "the index of features"))
        return features.iloc[rows], rows
    if isinstance(features, Mapping) and not sparse.issparse(features):
        _check_nodelist(nodelist, features, "a mapping's keys")
        vectors, rows = list(features.values()), _rows_of(G, features)
        return [vectors[row] for row in rows], rows
    if nodelist is None:
        check_container(type(features))
        check_row_order(G, "nodelist=sorted(G, key=float)", "nodelist=list(G)")
        return features, None
    listed = _distinct(nodelist, "nodelist")
    rows = _rows_of(G, listed)
    with suppress(NotNumeric):
        if column_names(features) is None:
            return unchecked_matrix(features, listed)[rows], rows
    return as_table(features, listed).iloc[rows], rows


def attribute_names(features: Any) -> list[str] | None:
    """Return the node attributes that ``features`` names, if it names any."""
    if isinstance(features, str):
        return [features]
    named = isinstance(features, list | tuple) and features and isinstance(features[0], str)
    return list(features) if named else None


def _check_nodelist(nodelist: Iterable[Hashable] | None, names: Iterable[Any], source: str) -> None:
    if nodelist is not None and list(nodelist) != list(names):
        raise ValueError(
            f"nodelist names the rows of a bare matrix, but here {source} name them differently; "
            "leave nodelist out, or pass the features as an array"
        )


def check_row_order(nodes: Collection[Hashable], by_number: str, by_position: str) -> None:
    """Refuse unnamed rows if the nodes are 0..n−1 or 1..n, as numbers or text, in another order."""
    try:
        numbers = np.fromiter(nodes, np.float64, len(nodes))
    except (TypeError, ValueError, OverflowError):
        return
    ordered, rows = np.sort(numbers), np.arange(len(nodes))
    if any((ordered == rows + first).all() for first in (0, 1)) and (ordered != numbers).any():
        raise ValueError(
            f"the nodes are row numbers in another order ({abbreviated(nodes)}), so an array can "
            f"be read in two ways; pass {by_number} if its rows follow the numbers or "
            f"{by_position} if they follow the graph, or give a mapping by node"
        )


def _columns(table: Any, nodes: list[Hashable]) -> list[int] | None:
    """Return each node's column in a DataFrame whose columns are named as its rows are."""
    square = isinstance(table, pd.DataFrame) and table.shape[0] == table.shape[1]
    if square and set(table.columns) == set(table.index):
        return _rows_of(nodes, table.columns)
    return None


def _attribute(G: nx.Graph, name: str, *, gaps: bool = False) -> list[Any]:
    """Return the attribute of each node. With ``gaps``, some nodes may lack it."""
    values = dict(G.nodes(data=name))
    missing = [node for node, value in values.items() if value is None]
    if missing and not (gaps and len(missing) < len(G)):
        raise MissingRows(
            f"nodes {abbreviated(missing)} have no {name!r} attribute; set it or remove them"
        )
    return list(values.values())


def _rows_of(nodes: Collection[Hashable], names: Iterable[Hashable]) -> list[int]:
    row_of = {name: row for row, name in enumerate(names)}
    if missing := [node for node in nodes if node not in row_of]:
        raise MissingRows(
            f"nodes {abbreviated(missing)} have no features; add their rows or remove them"
        )
    return [row_of[node] for node in nodes]


def _distinct(names: Iterable[Hashable], where: str) -> list[Hashable]:
    nodes = list(names)
    if len(set(nodes)) < len(nodes):
        repeated = (node for node, count in Counter(nodes).items() if count > 1)
        raise ValueError(
            f"{where} names {abbreviated(repeated)} more than once; each node needs one row"
        )
    return nodes


def _where(rows: Iterable[Any], nodes: Sequence[Hashable] | None) -> str:
    if nodes is None:
        return f"rows {abbreviated(map(int, rows))}"
    return f"nodes {abbreviated(nodes[row] for row in rows)}"
