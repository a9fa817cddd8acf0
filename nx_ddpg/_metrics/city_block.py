"""Metrics that add up the columns' absolute differences: Manhattan's and Gower's."""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.base import Coordinates, Metric
from nx_ddpg._metrics.separable import Separable
from nx_ddpg._metrics.vectors import VectorMetric, centred, first_equal_rows, is_range
from nx_ddpg._utils.arrays import NEVER_COMPILED, Floats, Ints, Matrix

SINGLE_EPSILON = float(np.finfo(np.float32).eps)
#: Values are clipped to this in float32, so that their sums stay finite.
SINGLE_LARGEST = 1e30


def manhattan(X: Matrix) -> Metric:
    return SparseManhattan(X) if sparse.issparse(X) else Manhattan(X)


class CappedSums:
    """``Σ min(|x − y|, cap)`` between the rows of a dense matrix. A NaN adds nothing."""

    def __init__(self, X: Floats, cap: float) -> None:
        self.X, self.cap = X, cap
        self._by_column = np.ascontiguousarray(X.T)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        A, n = self.X[rows], len(self.X)
        by_column = self._by_column if is_range(columns, n) else self._by_column.take(columns, 1)
        sums = np.zeros((len(rows), len(columns)), A.dtype)
        if n > NEVER_COMPILED:
            from nx_ddpg._metrics.differences import add_capped_differences

            add_capped_differences(A, by_column, A.dtype.type(self.cap), sums)
        else:
            for row, total in zip(A, sums, strict=True):
                np.nansum(np.minimum(np.abs(by_column - row[:, None]), self.cap), axis=0, out=total)
        return sums


class _CityBlock(VectorMetric):
    """A dense metric made of `CappedSums`, which a search takes in single precision."""

    power = 1
    slowdown = 3

    def __init__(self, X: Floats, cap: float, near_origin: Floats) -> None:
        """``near_origin`` has the differences of X, or a multiple of them if there is no cap."""
        super().__init__(X)
        self._sums = CappedSums(X, cap)
        single = np.clip(near_origin, -SINGLE_LARGEST, SINGLE_LARGEST).astype(np.float32)
        self._rough_sums = CappedSums(single, cap)

    def _rounding(self, sizes: Floats, values: Floats) -> Floats:
        """Rounding moves a term by ``ε (|x| + |y|) ≤ ε (2|x| + |x − y|)``, and a sum by ε each."""
        error = SINGLE_EPSILON * (2 * sizes + (self.width + 2) * values)
        return error + self.width * float(np.finfo(np.float32).tiny)


class Manhattan(_CityBlock):
    """``Σ |x − y|``."""

    def __init__(self, X: Floats) -> None:
        points = centred(X)
        points /= np.abs(points).max() or 1
        super().__init__(X, np.inf, points)
        self._sizes = np.abs(points).sum(axis=1)
        self.coordinates = Coordinates(X, 1)

    def between(self, A: Floats, B: Floats) -> Floats:
        A -= B
        return np.abs(A, out=A).sum(axis=1)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self._sums.block(rows, columns)

    def rough_block(self, rows: Ints, columns: Ints) -> Floats:
        return self._rough_sums.block(rows, columns)

    def rough_error(self, rows: Ints, values: Floats) -> Floats:
        return self._rounding(self._sizes[rows], values)


class Gower(_CityBlock):
    """The mean of ``min(|x − y|, 1)`` over the columns that either row has, or 1 if there is none.

    Numbers come in units of their range and centred, categories as whole numbers, gaps as NaN. A
    column that only one row has differs by its entry of ``unknown``, or knowing less would make a
    row near to many.
    """

    ceiling = 1.0

    def __init__(self, X: Floats, unknown: Floats | float = 1.0) -> None:
        super().__init__(X, 1.0, X)
        self.suits_landmarks = True
        gaps, self._unknown = np.isnan(X), np.broadcast_to(unknown, self.width)
        self._gaps = gaps[:, gaps.any(axis=0)].astype(float)
        self._costs = self._gaps * self._unknown[gaps.any(axis=0)]
        rounded = ((self._rough_sums.X != X) & ~gaps).any(axis=0)  # Categories never are.
        self._sizes = np.abs(X).max(axis=1, initial=0, where=rounded & ~gaps)

    def between(self, A: Floats, B: Floats) -> Floats:
        terms = np.where(np.isnan(A) != np.isnan(B), self._unknown, np.minimum(np.abs(A - B), 1))
        counted = np.count_nonzero(~np.isnan(terms), axis=1)
        return np.divide(np.nansum(terms, axis=1), counted, np.ones(len(A)), where=counted > 0)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self._means(self._sums.block(rows, columns), rows, columns)

    def rough_block(self, rows: Ints, columns: Ints) -> Floats:
        return self._means(self._rough_sums.block(rows, columns), rows, columns)

    def rough_error(self, rows: Ints, values: Floats) -> Floats:
        return self._rounding(self._sizes[rows], values)

    def _means(self, sums: Floats, rows: Ints, columns: Ints) -> Floats:
        if not self._gaps.size:
            sums /= self.width
            return sums
        gaps, others = self._gaps[rows], self._gaps[columns]
        sums += self._costs[rows] @ (1 - others).T + (1 - gaps) @ self._costs[columns].T
        counted = self.width - gaps @ others.T
        return np.divide(sums, counted, np.ones_like(sums), where=counted > 0)

    def first_duplicates(self) -> Ints:
        return first_equal_rows(np.column_stack([np.nan_to_num(self.X), self._gaps]))


class SparseManhattan(Separable):
    """``Σ |x − y|``."""

    power = p = 1
    slowdown = 5

    def term(self, x: Floats, y: Floats | float) -> Floats:
        return np.abs(x - y)
