"""Metrics that add up a term for each column: Minkowski's and χ²."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.base import Coordinates
from nx_ddpg._metrics.vectors import VectorMetric, cancelled, centred, is_range
from nx_ddpg._utils.arrays import NEVER_COMPILED, Floats, Ints, Matrix
from nx_ddpg._utils.checks import abbreviated

#: The powers that compiled code takes by multiplying. Others need the much slower ``pow``.
MULTIPLIED = 1, 3, 4


class Separable(VectorMetric):
    """A function of ``Σ term(x, y)`` over the columns, where ``term(0, 0) = 0``."""

    slowdown = 20
    #: Names the term to compiled code: ``|x − y|^p``, or χ²'s if None.
    p: float | None = None

    @abstractmethod
    def term(self, x: Floats, y: Floats | float) -> Floats: ...

    def sums(self, A: Matrix, B: Matrix) -> Floats:
        """Return the sum of terms for each row of A and the same row of B."""
        return self._from_zero(A - B)

    def between(self, A: Matrix, B: Matrix) -> Floats:
        return self.link(self.sums(A, B))

    def dense_block(self, A: Floats, B: Floats) -> Floats:
        """Needed only where the features may be dense."""
        raise NotImplementedError

    def link(self, total: Floats) -> Floats:
        return total

    def block(self, rows: Ints, columns: Ints) -> Floats:
        if self.is_sparse:
            return self.link(self._sparse_sums(rows, columns))
        if self.n <= NEVER_COMPILED or self.p not in (None, *MULTIPLIED):
            return self.dense_block(self.X[rows], self.X[columns])

        from nx_ddpg._metrics.differences import sum_terms

        return self.link(sum_terms(self.X[rows], self._by_column(columns), self.p))

    def _sparse_sums(self, rows: Ints, columns: Ints) -> Floats:
        """Sum as if no two rows shared a column, then correct the terms of those that do."""
        A, by_column = self.X[rows], self._by_column(columns)
        totals = self._sizes[rows, None] + self._sizes[columns]
        if self.n > NEVER_COMPILED:
            from nx_ddpg._metrics.differences import correct_overlaps

            own = self.term(A.data, 0), self.term(by_column.data, 0)
            correct_overlaps(A, by_column, own, self.p, totals)
        else:
            for row, total in enumerate(totals):
                stored = slice(A.indptr[row], A.indptr[row + 1])
                shared = by_column[A.indices[stored]]
                x, y = np.repeat(A.data[stored], np.diff(shared.indptr)), shared.data
                correction = self.term(x, y) - self.term(x, 0) - self.term(y, 0)
                total += np.bincount(shared.indices, correction, len(total))
        i, j = cancelled(totals, self._sizes[rows])
        totals[i, j] = self.sums(A[i], self.X[columns[j]])
        return totals

    def _by_column(self, points: Ints) -> Matrix:
        return self._transposed if is_range(points, self.n) else _transpose(self.X[points])

    @cached_property
    def _transposed(self) -> Matrix:
        return _transpose(self.X)

    @cached_property
    def _sizes(self) -> Floats:
        return self._from_zero(self.X)

    def _from_zero(self, A: Matrix) -> Floats:
        """Return the sum of terms between each row and a row of zeros."""
        if not self.is_sparse:
            return self.term(A, 0).sum(axis=1)
        return sparse.csr_array((self.term(A.data, 0), A.indices, A.indptr), A.shape).sum(axis=1)


class Minkowski(Separable):
    """``(Σ |x − y|^p)^(2/p)``."""

    p: float

    def __init__(self, X: Matrix, p: float) -> None:
        # In a unit near the data's spread, and exact in binary, high powers stay within float64.
        self.p, self.unit = p, 2.0 ** np.frexp(abs(centred(X)).max())[1]
        super().__init__(X / self.unit)
        if not self.is_sparse:
            self.coordinates = Coordinates(self.X, p)

    def term(self, x: Floats, y: Floats | float) -> Floats:
        return np.abs(x - y) ** self.p

    def link(self, total: Floats) -> Floats:
        total **= 2 / self.p
        total *= self.unit**2
        return total

    def dense_block(self, A: Floats, B: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return np.square(self.unit * cdist(A, B, "minkowski", p=self.p))


class ChiSquared(Separable):
    """``Σ (x − y)² / (x + y)``, where 0/0 is 0."""

    def __init__(self, X: Matrix) -> None:
        if X.size and X.min() < 0:
            rows = np.unique((X < 0).nonzero()[0]).tolist()
            raise ValueError(
                f"metric 'chi2' is for counts, but rows {abbreviated(rows)} have negative values; "
                "choose another metric"
            )
        super().__init__(X)

    def term(self, x: Floats, y: Floats | float) -> Floats:
        return (x - y) ** 2 / np.maximum(x + y, np.finfo(float).tiny)

    def sums(self, A: Matrix, B: Matrix) -> Floats:
        if not self.is_sparse:
            return self.term(A, B).sum(axis=1)
        inverse = A + B
        inverse.data = 1 / inverse.data
        return ((A - B).power(2) * inverse).sum(axis=1)

    def dense_block(self, A: Floats, B: Floats) -> Floats:
        from sklearn.metrics.pairwise import additive_chi2_kernel

        return np.abs(additive_chi2_kernel(A, B))


def _transpose(X: Matrix) -> Matrix:
    return X.T.tocsr() if sparse.issparse(X) else np.ascontiguousarray(X.T)
