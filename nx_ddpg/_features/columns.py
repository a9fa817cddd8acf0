"""Each column of the features, read as a word, a measurement or a category.

No reading depends on a column's unit. A typical word that is present has a size of about 1, and so
has the step between the two values of an even, two-valued measurement.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nx_ddpg._features.words import inverse_document_frequency
from nx_ddpg._metrics.extent import WINSOR_LIMIT, upper_quantile
from nx_ddpg._metrics.vectors import check_magnitude, squared_norms
from nx_ddpg._utils.arrays import Floats, Mask, Matrix, one_hot, row_blocks

COLUMN_TYPES = "auto", "word", "measurement", "mixed", "category"
#: Between these shares of zeros a column is "mixed": it turns gradually from measurement to word.
MIXED_ZEROS = 0.3, 0.7
#: Values, or deviations, below this share of their column's largest value are round-off. That value
#: counts for at most 1, so that an outlier or a large offset erases nothing.
ROUND_OFF = 1e-7
#: From this many columns on, a matrix of nothing but counts and rare values is one block of words.
VOCABULARY = 10


class Columns(NamedTuple):
    matrix: Matrix
    #: How each given column was read.
    types: NDArray[np.str_]
    #: The rows that say something. An empty text does not.
    known: Mask


def read_columns(X: Matrix, types: NDArray[np.str_]) -> Columns:
    """Scale the columns by their types. "auto" tells words from measurements by their zeros."""
    check_magnitude(X)
    X = _without_round_off(X)
    n = X.shape[0]
    present = (
        np.bincount(X.indices, minlength=X.shape[1]) if sparse.issparse(X) else (X != 0).sum(0)
    )
    wordness = np.interp(np.where(present > 1, 1 - present / n, 1), MIXED_ZEROS, (0, 1))
    if (types == "auto").all() and _holds_counts(X, wordness < 1):
        wordness[:] = 1
    automatic = np.select([wordness == 1, wordness == 0], ["word", "measurement"], "mixed")
    types = np.where(types == "auto", automatic, types)
    wordness = np.select([types == "mixed", types == "word"], [wordness, 1.0], 0.0)
    is_word, is_measured = wordness > 0, (wordness < 1) & (types != "category")
    angles = wordness * np.pi / 2  # A mixed column is both, and keeps its size.

    codes = (
        np.unique(values, return_inverse=True)[1] for values in _dense(X, types == "category").T
    )
    parts = [sparse.csr_array(_take(X, is_word)), *map(one_hot, codes)]
    words = _words(sparse.hstack(parts, format="csr") if len(parts) > 1 else parts[0])
    words.data *= np.append(np.sin(angles[is_word]), np.ones(words.shape[1]))[words.indices]
    is_text = 2 * wordness.sum() > max(len(types), 4)
    known = (X != 0).sum(axis=1) > 0 if is_text else np.ones(n, bool)
    measured = _measurements(_dense(X, is_measured))
    measured *= np.cos(angles[is_measured])
    if not words.shape[1]:
        matrix = measured
    elif measured.size >= words.nnz and measured.size >= n * words.shape[1]:
        matrix = np.hstack([words.toarray(), measured])
    else:
        matrix = sparse.hstack([words, sparse.csr_array(measured)], format="csr")
    return Columns(matrix, types, known)


def _without_round_off(X: Matrix) -> Matrix:
    """Return a copy."""
    if not sparse.issparse(X):
        noise = ROUND_OFF * _largest(X).clip(max=1)
        return np.where((noise < X) | (-noise > X), X, 0)
    X, largest = X.copy(), np.zeros(X.shape[1])
    np.maximum.at(largest, X.indices, np.abs(X.data))
    X.data[np.abs(X.data) <= ROUND_OFF * largest[X.indices].clip(max=1)] = 0
    X.eliminate_zeros()
    return X


def _largest(X: Floats) -> Floats:
    return np.maximum(X.max(axis=0, initial=np.finfo(float).tiny), -X.min(axis=0, initial=0))


def _holds_counts(X: Matrix, filled: Mask) -> bool:
    """Whether the ``filled`` columns hold some zeros, and else multiples of their least value."""
    if X.shape[1] < VOCABULARY or not filled.any() or X.min() < 0:
        return False
    values = _dense(X, filled)
    units = values.min(axis=0, where=values > 0, initial=np.inf)
    counts = (values[part] / units for part in row_blocks(*values.shape))
    return not values.all() and all(np.abs(some - some.round()).max() < 1e-6 for some in counts)


def _take(X: Matrix, columns: Mask) -> Matrix:
    return X if columns.all() else X[:, np.flatnonzero(columns)]


def _dense(X: Matrix, columns: Mask) -> Floats:
    return _take(X, columns).toarray() if sparse.issparse(X) else _take(X, columns)


def _words(X: sparse.csr_array) -> sparse.csr_array:
    """Return TF-IDF with logarithmic counts, in rows of nearly one length.

    A column's unit is the geometric mean of its values, which undoes any weighting that it had.
    """
    if not X.nnz:
        return X
    width = X.shape[1]
    documents = np.maximum(np.bincount(X.indices, minlength=width), 1)
    units = np.exp(np.bincount(X.indices, np.log(np.abs(X.data)), width) / documents)
    weights = inverse_document_frequency(X)[X.indices]
    values = np.arcsinh(X.data / units[X.indices]) * weights / weights.mean()
    words = sparse.csr_array((values, X.indices, X.indptr), X.shape)
    lengths = 1 + squared_norms(words)  # The 1 keeps the size of a row's only word.
    words.data *= np.repeat(np.sqrt(lengths.mean() / lengths), np.diff(X.indptr))
    return words


def _measurements(Z: Floats) -> Floats:
    """Standardise each column in place, with outliers capped and long tails compressed."""
    Z /= _largest(Z).clip(max=1)
    for part in row_blocks(*Z.T.shape):
        columns = np.array(Z.T[part], order="C")
        columns -= np.median(columns, axis=1, keepdims=True)
        limits = WINSOR_LIMIT * upper_quantile(np.abs(columns))
        limits[limits <= ROUND_OFF] = np.inf  # The column is nearly constant.
        Z.T[part] = columns.clip(-limits, limits)
    Z -= Z.mean(axis=0)
    deviation = np.sqrt(squared_norms(Z.T) / len(Z))
    Z /= np.where(deviation <= ROUND_OFF, np.inf, 2 * deviation)
    return np.arcsinh(Z, out=Z)
