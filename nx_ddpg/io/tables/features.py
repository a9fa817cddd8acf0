"""The features in a table's columns: numbers, vectors, texts or lists of words."""

import re
from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from nx_ddpg._data.points import as_matrix
from nx_ddpg._utils.arrays import Matrix
from nx_ddpg.io.json_values import from_json
from nx_ddpg.io.tables.table import Table, is_list

#: A vector as text: in brackets, or numbers that no mark of thousands or decimals would join.
_VECTOR = re.compile(
    r'[\[(][-+.\d\s]|\{"(array|sparse)"|[-+.\deE]+, [-+.\d]|(\S*\.\S*[ ,;]+)\S*\.\d'
)
#: Lists of whole numbers are vectors if this share of them have one length. Word lists vary more.
VECTOR_SHARE = 0.9


def numeric_features(table: Table, names: list[str]) -> Matrix:
    if not names:
        raise ValueError("there is no column of features")
    advice = (
        "; correct it, or say what each column is with `columns`, `text` or `labels`; for "
        "categories and missing values use the metric gower, in read_network with mixed=True"
    )
    parts = [
        _vectors(table, name)
        if holds_vectors(table, name)
        else table.numbers(name, advice)[:, None]
        for name in names
    ]
    return sparse.hstack(parts, "csr") if any(map(sparse.issparse, parts)) else _joined(parts)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    matrix = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)))
    return np.concatenate(parts, axis=1, out=matrix)


def holds_vectors(table: Table, name: str) -> bool:
    column = table.cells[name]
    if column.dtype.kind != "O" or column.empty:
        return False
    cell = column.iloc[0]
    return is_list(cell) or sparse.issparse(cell) or bool(_VECTOR.match(str(cell)[:100]))


def holds_word_lists(table: Table, name: str) -> bool:
    """Whether cells are lists of texts, or lists of word numbers, which vary in length."""
    if not holds_vectors(table, name) or not all(map(is_list, cells := table.cells[name])):
        return False
    first = next((cell[0] for cell in cells if len(cell)), None)
    if not isinstance(first, int | np.integer):
        return isinstance(first, str)
    varied = max(Counter(map(len, cells)).values()) < VECTOR_SHARE * len(cells)
    return varied and all(isinstance(word, int | np.integer) for cell in cells for word in cell)


def _vectors(table: Table, name: str) -> Matrix:
    vectors = []
    for row, cell in enumerate(table.cells[name]):
        try:
            vectors.append(_vector(cell))
        except (TypeError, ValueError):
            table.refuse(row, name, "is not a vector of numbers")
    return as_matrix(vectors)


def _vector(cell: Any) -> Any:
    if isinstance(cell, str):
        cell = from_json(cell) if cell[:1] == "{" else re.findall(r"[^\s,;\[\]()]+", cell)
    return cell if sparse.issparse(cell) else np.fromiter(map(float, cell), float)
