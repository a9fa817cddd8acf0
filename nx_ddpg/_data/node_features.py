"""A network's features as they really come: for only some nodes, and in columns of any type."""

import json
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from nx_ddpg._data.columns import (
    CATEGORY,
    NUMBER,
    as_codes,
    as_numbers,
    kind_of,
    naming_column,
    without_blanks,
)
from nx_ddpg._data.feature_names import FEATURE_TYPE, feature_names
from nx_ddpg._data.frames import as_pandas, check_container
from nx_ddpg._data.mixed import NotNumeric
from nx_ddpg._data.points import (
    MissingRows,
    as_matrix,
    attribute_names,
    features_in_order,
    unchecked_matrix,
)
from nx_ddpg._features.columns import COLUMN_TYPES
from nx_ddpg._utils.arrays import Mask, Matrix
from nx_ddpg._utils.checks import abbreviated, one_of
from nx_ddpg.typing import ColumnTypes, FeaturesLike, Missing

#: In a mapping of column types, the key for all columns that are not named.
OTHERS = "*"


class NodeFeatures(NamedTuple):
    #: A row for each described node, with categories as numbers. None if there are no features.
    matrix: Matrix | None
    described: Mask
    #: Each column's name, or else its position, and its type.
    names: list[Hashable]
    types: NDArray[np.str_]
    #: The same rows as the user wrote them, if that was in a table.
    table: pd.DataFrame | None = None

    def describe(self, types: NDArray[np.str_]) -> str:
        """Return the types as the report gives them: one name, or JSON text of a mapping."""
        usual = Counter(types.tolist()).most_common(1)[0][0]
        others = {str(self.names[at]): str(types[at]) for at in np.flatnonzero(types != usual)}
        return json.dumps({OTHERS: usual, **others}, ensure_ascii=False) if others else usual


@contextmanager
def _naming_options() -> Iterator[None]:
    try:
        yield
    except MissingRows as error:
        raise ValueError(f"{error}, or pass missing='infer'") from None
    except NotNumeric as error:
        raise ValueError(
            f"{error}; missing='infer' fills gaps, column_types makes a column a category, and "
            "read_network's text= turns texts into features"
        ) from None


@_naming_options()
def node_features(
    G: nx.Graph,
    features: FeaturesLike | None,
    nodelist: Iterable[Hashable] | None,
    missing: Missing,
    column_types: ColumnTypes,
) -> NodeFeatures:
    infer = one_of("missing", missing, ("error", "infer")) == "infer"
    if features is None:
        if nodelist is not None or column_types != "auto":
            raise ValueError("nodelist and column_types have no effect without features")
        return NodeFeatures(None, np.zeros(len(G), bool), [], np.array([], str))
    check_container(type(features))
    if column_types == "auto" and attribute_names(features) == ["features"] and feature_names(G):
        column_types = G.graph.get(FEATURE_TYPE, "auto")
    nodelist = None if nodelist is None else list(nodelist)
    described = _described(G, features, nodelist) if infer else np.ones(len(G), bool)
    if not described.any():
        raise ValueError("no node has features; check their names, or pass features=None")
    part = G
    if not described.all():
        part = nx.Graph()
        part.add_nodes_from(
            item for item, has in zip(G.nodes.items(), described, strict=True) if has
        )
    nodes = list(part)
    values = as_pandas(features_in_order(part, features, nodelist, gaps=infer)[0])

    written = values if isinstance(values, pd.DataFrame) else None
    if written is not None:
        names = list(values.columns)
        values, types = _encoded(values, _types(column_types, names))
        matrix = unchecked_matrix(values, nodes)
    else:
        matrix = unchecked_matrix(values, nodes)
        names = list(range(matrix.shape[1]))
        types = _types(column_types, names)
    if infer and not sparse.issparse(matrix) and (gaps := np.isnan(matrix)).any():
        described[described] = filled = ~gaps.all(axis=1)
        nodes = [node for node, has in zip(nodes, filled, strict=True) if has]
        written = None if written is None else written[filled]
        table = pd.DataFrame(matrix[filled])
        codes = table.loc[:, types == "category"]
        usual = table.median().where(types != "category", codes.max() + 1)
        values = matrix = table.fillna(usual.fillna(0)).to_numpy()
    checked = as_matrix(values if isinstance(values, pd.DataFrame) else matrix, nodes)
    return NodeFeatures(checked, described, names, types, written)


def _described(G: nx.Graph, features: Any, nodelist: list[Hashable] | None) -> Mask:
    """Mark the nodes that the features mention. Rows of NaN are found later."""
    if names := attribute_names(features):
        has = (any(data.get(name) is not None for name in names) for data in G.nodes.values())
    elif isinstance(features, Mapping | pd.Series) and not sparse.issparse(features):
        given = {node for node, vector in features.items() if not _is_absent(vector)}
        has = (node in given for node in G)
    else:
        rows = features.index if isinstance(features, pd.DataFrame) else nodelist or G
        listed = set(rows)
        has = (node in listed for node in G)
    return np.fromiter(has, bool, len(G))


def _is_absent(vector: Any) -> bool:
    return vector is None or (isinstance(vector, float) and np.isnan(vector))


def _types(column_types: ColumnTypes, names: list[Hashable]) -> NDArray[np.str_]:
    if isinstance(column_types, str):
        is_json = column_types.startswith("{")
        column_types = json.loads(column_types) if is_json else {OTHERS: column_types}
    if not isinstance(column_types, Mapping):
        raise TypeError("column_types must be the name of a type, or map columns to such names")
    by_name = {
        str(name): one_of("column_types", kind, COLUMN_TYPES) for name, kind in column_types.items()
    }
    others = by_name.pop(OTHERS, "auto")
    if not by_name:
        return np.full(len(names), others, "U16")
    if unknown := by_name.keys() - map(str, names):
        raise ValueError(
            f"column_types names {abbreviated(sorted(unknown))}, which are not columns"
        )
    return np.array([by_name.get(str(name), others) for name in names], "U16")


def _encoded(table: pd.DataFrame, types: NDArray[np.str_]) -> tuple[pd.DataFrame, NDArray[np.str_]]:
    """Turn categories and dates into numbers. Text is a category only if its values repeat."""
    table = table.infer_objects()
    for at, (name, dtype) in enumerate(table.dtypes.items()):
        if types[at] != CATEGORY and dtype.kind in "biuf":
            continue
        column = table.iloc[:, at]
        with naming_column(name):
            cells = without_blanks(column)
            if types[at] != CATEGORY and kind_of(cells, "column_types") == NUMBER:
                table.isetitem(at, as_numbers(cells))
                continue
            codes, distinct = as_codes(column)
        repeats = 2 * len(distinct) <= len(table) or dtype == CATEGORY
        if types[at] == CATEGORY or (types[at] == "auto" and repeats):
            table.isetitem(at, codes)
            types[at] = CATEGORY
    return table, types
