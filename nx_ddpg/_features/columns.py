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
from nx_ddpg._metrics.vectors import centre_of, check_magnitude, squared_norms
from nx_ddpg._utils.arrays import Floats, Mask, Matrix, row_blocks

COLUMN_TYPES = "auto", "word", "measurement", "mixed", "category"
#: Between these shares of zeros a column is "mixed": it turns gradually from measurement to word.
MIXED_ZEROS = 0.3, 0.7
#: Values below this share of a row's usual largest are zeros with round-off.
ROUND_OFF = 1e-7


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
    automatic = np.select([wordness == 1, wordness == 0], ["word", "measurement"], "mixed")
    types = np.where(types == "auto", automatic, types)
    wordness = np.select([types == "mixed", types == "word"], [wordness, 1.0], 0.0)
    is_word, is_measured = wordness > 0, (wordness < 1) & (types != "category")
    angles = wordness * np.pi / 2  # A mixed column is both, and keeps its size.

    parts = [sparse.csr_array(_take(X, is_word)), *map(_one_hot, _dense(X, types == "category").T)]
    words = _words(sparse.hstack(parts, format="csr") if len(parts) > 1 else parts[0])
    words.data *= np.append(np.sin(angles[is_word]), np.ones(words.shape[1]))[words.indices]
    is_text = 2 * wordness.sum() > max(len(types), 4)
    known = squared_norms(X) > 0 if is_text else np.ones(n, bool)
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
    is_sparse = sparse.issparse(X)
    largest = abs(X).max(axis=1).toarray() if is_sparse else np.maximum(X.max(1), -X.min(1))
    typical = upper_quantile(largest)[0]
    noise = ROUND_OFF * min(typical, 1)  # A column in huge units must not erase the others.
    if not is_sparse:
        return np.where((noise < X) | (-noise > X), X, 0)
    X = X.copy()
    X.data[np.abs(X.data) <= noise] = 0
    X.eliminate_zeros()
    return X


def _take(X: Matrix, columns: Mask) -> Matrix:
    return X if columns.all() else X[:, np.flatnonzero(columns)]


def _dense(X: Matrix, columns: Mask) -> Floats:
    return _take(X, columns).toarray() if sparse.issparse(X) else _take(X, columns)


def _one_hot(codes: Floats) -> sparse.csr_array:
    columns = np.unique(codes, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(codes)), columns, np.arange(len(codes) + 1)))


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
    magnitudes = np.abs(Z[0])
    Z -= centre_of(Z)
    limits = np.empty(Z.shape[1])
    for part in row_blocks(*Z.T.shape):
        sizes = np.abs(Z.T[part], order="C")
        limit = WINSOR_LIMIT * upper_quantile(sizes)[:, 0]
        is_nearly_constant = limit <= ROUND_OFF * sizes.max(axis=1).clip(max=1)
        limits[part] = np.where(is_nearly_constant, np.inf, limit)
    np.clip(Z, -limits, limits, out=Z)
    Z -= Z.mean(axis=0)
    deviation = np.sqrt(squared_norms(Z.T) / len(Z))
    is_constant = deviation <= ROUND_OFF * magnitudes.clip(max=min(deviation.max(initial=0), 1))
    Z /= np.where(is_constant, np.inf, 2 * deviation)
    return np.arcsinh(Z, out=Z)
