"""One less Pearson's r: the cosine of rows less their means. A constant row is at 1 from all."""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.vectors import (
    CANCELLATION,
    Cosine,
    SquaredEuclidean,
    VectorMetric,
    cancelled,
    divided_rows,
)
from nx_ddpg._utils.arrays import Floats, Ints, Matrix


def correlation(X: Matrix) -> Metric:
    if sparse.issparse(X):
        return SparseCorrelation(X)
    shifted = X - X[:, :1]  # A constant row becomes exactly zero.
    return Cosine(shifted - shifted.mean(axis=1, keepdims=True))


class SparseCorrelation(VectorMetric):
    """For rows u and v of unit spread in d columns, ``2φ = ‖u − v‖² − d (ū − v̄)²``."""

    ceiling = 2.0
    slowdown = 5

    def __init__(self, X: Matrix) -> None:
        varies = (X.max(axis=1) - X.min(axis=1)).toarray().ravel() > 0
        super().__init__(divided_rows(X, np.where(varies, np.sqrt(_scatter(X)), np.inf)))
        self._squared, self._constant = SquaredEuclidean(self.X), 1.0 - varies
        self._means = self.X.sum(axis=1) / np.sqrt(X.shape[1])

    def between(self, A: Matrix, B: Matrix) -> Floats:
        squared = _scatter(A - B)
        return np.where(squared < Cosine.PARALLEL, 0, squared)

    def paired(self, i: Ints, j: Ints) -> Floats:
        squared = self._squared.paired(i, j) - (self._means[i] - self._means[j]) ** 2
        close = squared < CANCELLATION * (1 + self._means[i] ** 2 + self._means[j] ** 2)
        squared[close] = self._pair_by_pair(i[close], j[close])
        return (squared + self._constant[i] + self._constant[j]) / 2

    def block(self, rows: Ints, columns: Ints) -> Floats:
        squared = self._squared.block(rows, columns)
        squared -= np.square(self._means[rows, None] - self._means[columns])
        i, j = cancelled(squared, 1 + self._means[rows] ** 2 + np.square(self._means).max())
        squared[i, j] = self._pair_by_pair(rows[i], columns[j])
        if self._constant.any():
            squared += self._constant[rows, None] + self._constant[columns]
        squared /= 2
        return squared


def _scatter(X: Matrix) -> Floats:
    """Return each row's sum of squared deviations from its mean, zeros included."""
    stored, means = np.diff(X.indptr), X.sum(axis=1) / X.shape[1]
    squares = (X.data - np.repeat(means, stored)) ** 2
    of_stored = sparse.csr_array((squares, X.indices, X.indptr), X.shape).sum(axis=1)
    return of_stored + (X.shape[1] - stored) * means**2
