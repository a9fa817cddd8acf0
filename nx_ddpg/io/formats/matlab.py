"""MATLAB files, whose variables are told apart by their usual names and their shapes."""

from collections.abc import Callable
from typing import IO, Any

import networkx as nx
import numpy as np
from scipy import io, sparse

from nx_ddpg._data.points import as_matrix
from nx_ddpg._data.weights import adjacency_graph
from nx_ddpg._utils.arrays import Matrix
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.formats.matrices import node_vectors
from nx_ddpg.io.limits import check_declared

_LINKS = ("network", "adjacency", "adj", "a", "w", "net", "graph")
_FEATURES = ("features", "feature", "fea", "attributes", "attrb", "attr", "x", "data")
_LABELS = ("labels", "label", "gnd", "group", "class", "y")


def read_matlab(file: IO[bytes], *, links: bool = True) -> nx.Graph:
    """Return the nodes 0, 1, ... with ``features``, ``label`` and other variables by row."""
    variables = _variables(file)
    if links:
        square = _take(variables, _LINKS, "links", lambda shape: shape[0] == shape[1] > 1)
        if square is None:
            raise ValueError(f"none of {abbreviated(variables)} is a square matrix of links")
        G = adjacency_graph(square)
    else:
        X = _take(dict(variables), _FEATURES, "features", lambda shape: min(shape) > 1)
        if X is None:
            raise ValueError(f"none of {abbreviated(variables)} is a matrix of features")
        G = nx.empty_graph(X.shape[0])
    n = len(G)
    rows = {k: v if v.shape[0] == n else v.T for k, v in variables.items() if n in v.shape}
    y = _take(rows, _LABELS, "labels", lambda _: True, by_shape=False)
    X = _take(rows, _FEATURES, "features", lambda _: True, by_shape=False) if links else X
    columns = {k: _values(v) for k, v in rows.items() if v.shape[1] < n and v is not X}
    if X is not None:
        columns["features"] = node_vectors(as_matrix(X))
    if y is not None:
        columns |= _classes(y)
    for name, values in columns.items():
        nx.set_node_attributes(G, {r: v for r, v in enumerate(values) if v is not None}, name)
    return G


def _variables(file: IO[bytes]) -> dict[str, Matrix]:
    try:
        found = io.loadmat(file, spmatrix=False)
    except NotImplementedError:
        raise ValueError("MATLAB's format 7.3 is not read; save the file with -v7") from None
    except (io.matlab.MatReadError, OSError, TypeError, IndexError, ArithmeticError) as error:
        raise ValueError(f"not a readable MATLAB file ({error})") from error
    for value in list(found.values()):
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            found |= {field: value[field].item() for field in value.dtype.names}
    variables = {}
    for name, value in found.items():
        if sparse.issparse(value):
            check_declared(value.shape[0], value.nnz + value.shape[1])
            value.tocsc().check_format()
        if getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf":
            variables[name] = value
        elif isinstance(value, np.ndarray) and value.size > 1:
            texts = [np.ravel(cell) for cell in value.flat]
            if all(text.size == 1 and text.dtype.kind == "U" for text in texts):
                variables[name] = np.char.strip(texts)
    return variables


def _take(
    variables: dict[str, Matrix],
    names: tuple[str, ...],
    role: str,
    fits: Callable[[tuple[int, int]], bool],
    by_shape: bool = True,
) -> Matrix | None:
    """Remove and return the variable that has a usual name, or else the only one that fits."""
    fitting = [name for name, value in variables.items() if fits(value.shape)]
    found = [name for name in fitting if name.lower() in names] or fitting * by_shape
    if len(found) > 1:
        raise ValueError(
            f"any of {abbreviated(found)} may hold the {role}; save just one, as {names[0]!r}"
        )
    return variables.pop(found[0]) if found else None


def _values(matrix: Matrix) -> list[Any]:
    if matrix.shape[1] > 1:
        return node_vectors(matrix)
    values = (matrix.toarray() if sparse.issparse(matrix) else matrix).ravel().tolist()
    whole = all(isinstance(v, float) and (v.is_integer() or v != v) for v in values)
    return [None if v != v else int(v) if whole else v for v in values]


def _classes(y: Matrix) -> dict[str, list[Any]]:
    """Return a column of classes, or of lists of them if indicator columns give a node several."""
    if y.shape[1] == 1:
        return {"label": _values(y)}
    classes = sparse.lil_array(y > 0).rows.tolist()
    if max(map(len, classes)) > 1:
        return {"labels": classes}
    return {"label": [row[0] if row else None for row in classes]}
