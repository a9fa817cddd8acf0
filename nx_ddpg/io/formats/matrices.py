"""Matrices in files, and their rows as node attributes."""

import re
from copy import copy
from io import BytesIO
from itertools import pairwise
from typing import IO, Any
from zipfile import BadZipFile

import networkx as nx
import numpy as np
from scipy import io, sparse

from nx_ddpg._data.weights import adjacency_graph
from nx_ddpg._utils.arrays import Matrix
from nx_ddpg._utils.checks import abbreviated, require_memory
from nx_ddpg.io.limits import check_declared, read_bytes
from nx_ddpg.io.paths import PathLike, format_of, open_file

MATRIX_FORMATS = (".npy", ".npz", ".mtx")


def read_matrix(path: PathLike) -> Matrix:
    """Return the array or sparse matrix in a .npy, .npz or .mtx file. Nothing is unpickled."""
    with open_file(path, "rb") as file:
        if format_of(path) == ".mtx":
            return _read_matrix_market(file)
        try:
            return _read_numpy(file)
        except (BadZipFile, KeyError) as error:
            raise ValueError(f"not a readable NumPy file ({error})") from error
        except MemoryError:
            raise MemoryError(f"{path} declares a larger array than fits in memory") from None
        except ValueError as error:
            if "pickle" not in str(error):
                raise
            raise ValueError("not a plain NumPy array, and pickles are never loaded") from None


def read_adjacency(file: IO[bytes]) -> nx.Graph:
    return adjacency_graph(_read_matrix_market(file))


def _read_matrix_market(file: IO[bytes]) -> Matrix:
    # SciPy's parser can crash the interpreter on a NUL, or on a last line that has no line end.
    data = read_bytes(file).removeprefix("\N{BOM}".encode()).strip() + b"\n"
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        raise ValueError("not UTF-8 text, as it holds NUL bytes")
    # Network Repository starts with one % only, and may put the size in a comment.
    data = re.sub(rb"\A%(?=Matrix)", b"%%", data)
    size = re.match(rb"(?:%.*\n)+%([ \t]*\d+[ \t]+\d+[ \t]+(\d+)\s*\n)(?!%)", data)
    if size and int(size[2]) == data.count(b"\n", size.end()):
        data = data[: size.start(1) - 1] + data[size.start(1) :]
    try:
        rows, columns, entries, layout, field, _ = io.mminfo(BytesIO(data))
        if entries > len(data):
            raise ValueError(f"the file declares {entries:,} entries, and is too short for them")
        _check_shape(rows, columns, entries)
        _check_entries(data, (layout == "coordinate") * 2, field)
        return io.mmread(BytesIO(data), spmatrix=False)
    except OverflowError as error:
        raise ValueError(error) from None


def _check_entries(data: bytes, indices: int, field: str) -> None:
    """SciPy ignores the rest of a line, so it would read 1,5 as 1, and drop a pattern's weights."""
    value = {"pattern": b"", "integer": rb"[-+]?\d+", "complex": rb".*"}.get(field, rb"[-+.\w]+")
    entry = rb"[ \t]*+(?:(?:\d++[ \t]*+){%d}%b)?[ \t\r]*+\n" % (indices, value)
    valid = re.match(rb"(?:\s*+%%.*\n)*+\s*+.*\n(?:%b)*+" % entry, data)
    if valid and valid.end() < len(data):
        line = data.count(b"\n", 0, valid.end()) + 1
        raise ValueError(f"line {line} is not an entry of a {field} matrix")


def _check_shape(rows: int, columns: int, entries: int) -> None:
    check_declared(rows, entries)
    require_memory(8 * columns, f"a row of {columns:,} columns", "correct the declared size")


def _read_numpy(file: IO[bytes]) -> Matrix:
    contents = np.load(file, allow_pickle=False)
    if isinstance(contents, np.ndarray):
        return contents
    if "format" in contents:
        file.seek(0)
        matrix = sparse.load_npz(file)
        _check_shape(matrix.shape[0], matrix.shape[-1], matrix.nnz)
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        return matrix
    if len(contents.files) != 1:
        raise ValueError(f"holds the arrays {abbreviated(contents.files)}; save just one")
    return contents[contents.files[0]]


def labelled_nodes(G: nx.Graph, X: Matrix, y: np.ndarray) -> nx.Graph:
    """Add node r to G for each row r, with its ``features`` and ``label``. Return G."""
    for node, (vector, label) in enumerate(zip(node_vectors(X), y.tolist(), strict=True)):
        G.add_node(node, features=vector, label=label)
    return G


def node_vectors(matrix: Matrix) -> list[Any]:
    """Split a matrix into one vector per row, sharing its memory.

    A sparse row stays a 1 x d ``csr_array``, which SciPy stacks again without converting it.
    """
    if not sparse.issparse(matrix):
        return list(matrix)
    matrix = sparse.csr_array(matrix)
    template, rows = sparse.csr_array((1, matrix.shape[1])), []
    bounds = np.column_stack([0 * matrix.indptr[1:], np.diff(matrix.indptr)])
    for row_bounds, (start, stop) in zip(bounds, pairwise(matrix.indptr.tolist()), strict=True):
        rows.append(row := copy(template))  # The constructor's checks take ten times as long.
        row.data, row.indices = matrix.data[start:stop], matrix.indices[start:stop]
        row.indptr = row_bounds
    return rows
