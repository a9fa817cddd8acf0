"""Metrics whose values the user supplies: as a table, as a function or through a kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.vectors import VectorMetric, is_range, rows_of
from nx_ddpg._utils.arrays import Floats, Ints, Matrix, Pairs, row_blocks
from nx_ddpg._utils.parallel import local_threads, run_in_threads

#: Asymmetry or negativity up to this share of the largest value is round-off, even in float32.
ROUND_OFF = 1e-6
#: A kernel's values on pairs are read off the diagonals of blocks of this side.
DIAGONAL_BLOCK = 128
#: This many strips cover a table's upper triangle and little more. Each has at least so many rows.
STRIPS, LEAST_STRIP = 8, 100


class Table(Metric):
    """A dense matrix of all dissimilarities, none of them negative."""

    by_whole_rows = True

    def __init__(self, table: Floats) -> None:
        self.table = table
        self.n = len(table)

    def paired(self, i: Ints, j: Ints) -> Floats:
        return self.table[np.minimum(i, j), np.maximum(i, j)]

    def block(self, rows: Ints, columns: Ints) -> Floats:
        values = self.table[rows]
        return values if is_range(columns, self.n) else values.take(columns, axis=1)


class Tabulated(Table):
    """Another metric with its blocks computed once, for work that visits all pairs repeatedly."""

    def __init__(self, metric: Metric) -> None:
        self.metric, self.power, n = metric, metric.power, metric.n
        super().__init__(np.empty((n, n)))
        step = max(-(-n // STRIPS), LEAST_STRIP)
        strips = [slice(top, top + step) for top in range(0, n, step)]
        run_in_threads(self._fill, [[strip] for strip in strips], local_threads())

    def _fill(self, strip: slice) -> None:
        everyone, rest = np.arange(self.n), slice(strip.start, None)
        upper = self.metric.block(everyone[strip], everyone[rest])
        self.table[strip, rest], self.table[rest, strip] = upper, upper.T

    def first_duplicates(self) -> Ints:
        return self.metric.first_duplicates()


class Stored(Metric):
    """A sparse matrix of dissimilarities. Only its stored pairs, zeros included, can be joined."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self.n = matrix.shape[0]
        entries = matrix.tocoo()
        self.pairs = Pairs.unordered(entries.row, entries.col, self.n)
        self.values = np.maximum(matrix[self.pairs], 0) if self.pairs.size else np.empty(0)
        self._keys = np.append(self.pairs.keys(self.n), self.n**2)  # Ends in a sentinel.
        self._values = np.append(self.values, np.inf)

    def paired(self, i: Ints, j: Ints) -> Floats:
        keys = Pairs(i, j).keys(self.n)
        found = np.searchsorted(self._keys, keys)
        return np.where(self._keys[found] == keys, self._values[found], np.where(i == j, 0, np.inf))

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self.paired(*np.broadcast_arrays(rows[:, None], columns))

    def shortlist(self, k: int) -> Pairs:
        return Pairs(*self.pairs.matrix(np.ones(self.pairs.size), self.n).nonzero())


class Function(VectorMetric):
    """Any symmetric function of two feature vectors, which it receives dense."""

    slowdown = 1000

    def __init__(self, X: Matrix, function: Callable[[Floats, Floats], float]) -> None:
        super().__init__(X)
        self.function, self.suits_landmarks = function, False

    def between(self, A: Matrix, B: Matrix) -> Floats:
        values = np.empty(A.shape[0])
        for part in row_blocks(*A.shape):
            rows = (M[part].toarray() if self.is_sparse else M[part] for M in (A, B))
            values[part] = np.fromiter(map(self.function, *rows), float)
        if (bad := values[~(values >= -ROUND_OFF)]).size:
            raise ValueError(f"metric returned {bad[0]}; dissimilarities must be zero or more")
        return np.maximum(values, 0)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        values = self.paired(np.repeat(rows, len(columns)), np.tile(columns, len(rows)))
        return values.reshape(len(rows), len(columns))


class Kernel(VectorMetric):
    """``k(x, x) + k(y, y) − 2 k(x, y)`` for a kernel of scikit-learn's ``pairwise_kernels``."""

    slowdown = 5

    def __init__(self, X: Matrix, kernel: Any, parameters: dict[str, Any]) -> None:
        super().__init__(X)
        self.kernel, self.parameters = kernel, parameters
        self._own = self._diagonal(X, X)

    def between(self, A: Matrix, B: Matrix) -> Floats:
        return self._diagonal(A, B)

    def paired(self, i: Ints, j: Ints) -> Floats:
        return self._distances(self._own[i] + self._own[j], super().paired(i, j))

    def block(self, rows: Ints, columns: Ints) -> Floats:
        shared = self._gram(self.X[rows], rows_of(self.X, columns))
        return self._distances(self._own[rows, None] + self._own[columns], shared)

    @staticmethod
    def _distances(own: Floats, shared: Floats) -> Floats:
        """Return ``own − 2 shared``, or 0 where that is round-off."""
        values = own - 2 * shared
        return np.where(values > own * np.finfo(float).eps ** 0.8, values, 0)

    def _gram(self, A: Matrix, B: Matrix) -> Floats:
        from sklearn.metrics.pairwise import pairwise_kernels

        return pairwise_kernels(A, B, self.kernel, **self.parameters)

    def _diagonal(self, A: Matrix, B: Matrix) -> Floats:
        values = np.empty(A.shape[0])
        for start in range(0, len(values), DIAGONAL_BLOCK):
            part = slice(start, start + DIAGONAL_BLOCK)
            values[part] = self._gram(A[part], B[part]).diagonal()
        return values


def precomputed(matrix: Matrix) -> Metric:
    """Check a user's matrix of dissimilarities, whose diagonal is ignored."""
    slack = _check_symmetric(matrix)
    if (lowest := matrix.min() if matrix.size else 0) < -slack:
        i, j = np.unravel_index(matrix.argmin(), matrix.shape)
        raise ValueError(
            f"precomputed dissimilarities cannot be negative, but [{i}, {j}] is {matrix[i, j]:g}"
        )
    if sparse.issparse(matrix):
        return Stored(matrix)
    matrix = np.maximum(matrix, 0) if lowest < 0 else matrix
    return Table(matrix - np.diag(matrix.diagonal()) if matrix.diagonal().any() else matrix)


def precomputed_kernel(gram: Matrix) -> Metric:
    _check_symmetric(gram)
    gram = gram.toarray() if sparse.issparse(gram) else gram
    return precomputed(np.add.outer(gram.diagonal(), gram.diagonal()) - 2 * gram)


def _check_symmetric(matrix: Matrix) -> float:
    """Refuse a matrix that is not square and symmetric. Return what counts as round-off in it."""
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"a precomputed matrix must be square, not of shape {matrix.shape}")
    if not matrix.size:
        return 0.0
    slack = ROUND_OFF * max(matrix.max(), -matrix.min())
    gaps = matrix - matrix.T
    if gaps.max() > slack:
        i, j = np.unravel_index(gaps.argmax(), gaps.shape)
        raise ValueError(
            f"a precomputed matrix must be symmetric, but [{i}, {j}] is {matrix[i, j]:g} and "
            f"[{j}, {i}] is {matrix[j, i]:g}; for one-way neighbour lists pass D.maximum(D.T)"
        )
    return float(slack)
