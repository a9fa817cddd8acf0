"""Metrics on feature vectors, dense or sparse. Sparse features stay sparse."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.base import Coordinates, Metric
from nx_ddpg._utils.arrays import NEVER_COMPILED, Floats, Ints, Matrix, row_blocks
from nx_ddpg._utils.sampling import SAMPLE_SIZE

#: Squares of values outside this range and its inverse leave float64.
LARGEST_VALUE = 1e140
#: Below this share of a squared norm, a Gram product has lost half of a distance's digits.
CANCELLATION = 1e-7
#: From this share of stored entries, multiplying by dense rows beats a sparse product.
FAIRLY_DENSE = 0.1
#: Up to this many columns, NumPy compares pairs nearly as quickly as a kernel does.
NARROW = 32
#: Up to this many stored entries, it takes less time for its pairs than loading a kernel would.
UNCOMPILED_ENTRIES = 800_000
#: Gathered rows are kept this many times smaller than a block, to stay in the innermost caches.
GATHER_SHRINK = 16


class VectorMetric(Metric):
    """A metric that is a function of two rows of ``X``."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        self.n = X.shape[0]
        self.is_sparse = self.suits_landmarks = sparse.issparse(X)
        self.width = max(1, X.size // max(self.n, 1))

    @abstractmethod
    def between(self, A: Matrix, B: Matrix) -> Floats:
        """Return the value for each row of A and the same row of B. May overwrite both."""

    def paired(self, i: Ints, j: Ints) -> Floats:
        return self._pair_by_pair(i, j)

    def _pair_by_pair(self, i: Ints, j: Ints) -> Floats:
        values = np.empty(len(i))
        for part in row_blocks(len(i), self.width * (1 if self.is_sparse else GATHER_SHRINK)):
            values[part] = self.between(self.X[i[part]], self.X[j[part]])
        return values

    def first_duplicates(self) -> Ints:
        return first_equal_rows(self.X)


class SquaredEuclidean(VectorMetric):
    """``‖x − y‖²``, and through `link` any increasing function of it."""

    offsets: Floats | None = None

    def __init__(self, X: Matrix) -> None:
        super().__init__(X)
        self.slowdown = 5 if self.is_sparse else 1
        if not self.is_sparse:
            self.coordinates = Coordinates(X, offsets=self.offsets)

    def link(self, squared: Floats) -> Floats:
        return squared

    def between(self, A: Matrix, B: Matrix) -> Floats:
        A -= B
        return squared_norms(A)

    def paired(self, i: Ints, j: Ints) -> Floats:
        squared: Floats
        is_large = self.n > NEVER_COMPILED and self.X.size > UNCOMPILED_ENTRIES
        if is_large and self.is_sparse:
            from nx_ddpg._metrics.sparse_dots import paired_dots

            total = self._norms[i] + self._norms[j]
            squared = total - 2 * paired_dots(self._centred, i, j)
            close = squared < CANCELLATION * total
            squared[close] = self._pair_by_pair(i[close], j[close])
        elif is_large and self.width > NARROW:
            from nx_ddpg._metrics.differences import paired_squares

            squared = np.empty(len(i))
            paired_squares(self.X, i.astype(np.intp), j.astype(np.intp), squared)
        else:
            squared = self._pair_by_pair(i, j)
        if self.offsets is not None:
            squared += self.offsets[i] + self.offsets[j]
        return self.link(squared)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        squared = self.rough_block(rows, columns)
        i, j = cancelled(squared, self._sizes[rows])
        squared[i, j] = self._pair_by_pair(rows[i], columns[j])
        return self.link(squared)

    def rough_block(self, rows: Ints, columns: Ints) -> Floats:
        squared = self._products(-2 * self._centred[rows], columns)
        squared += self._sizes[rows, None]
        squared += self._sizes[columns]
        return squared

    def rough_error(self, rows: Ints, values: Floats) -> Floats:
        """The product errs by ``ε (‖x‖² + ‖y‖²)``, which is below ``ε (3‖x‖² + 2‖x − y‖²)``."""
        epsilon = product_error(self.X.shape[1], np.float64)
        return epsilon * (3 * self._sizes[rows] + 2 * np.abs(values))

    def _products(self, left: Matrix, columns: Ints) -> Floats:
        X = self._centred
        if not self.is_sparse:
            return left @ rows_of(X, columns).T
        fairly_dense = self.width > FAIRLY_DENSE * X.shape[1]
        if self.n <= NEVER_COMPILED and fairly_dense:
            return (rows_of(X, columns) @ left.T.toarray(order="C")).T
        if self.n <= NEVER_COMPILED:
            return (left @ X[columns].T).toarray()

        from nx_ddpg._metrics.sparse_dots import dense_product, times_dense

        if fairly_dense:
            return times_dense(rows_of(X, columns), left.T).T
        if 2 * len(columns) < self.n:
            return dense_product(left, X[columns].T.tocsr())
        products = dense_product(left, self._transposed)
        return products if is_range(columns, self.n) else products.take(columns, axis=1)

    @cached_property
    def _transposed(self) -> Matrix:
        return self._centred.T.tocsr()

    @cached_property
    def _centred(self) -> Matrix:
        return centred(self.X)

    @cached_property
    def _norms(self) -> Floats:
        return squared_norms(self._centred)

    @cached_property
    def _sizes(self) -> Floats:
        return self._norms if self.offsets is None else self._norms + self.offsets


class Euclidean(SquaredEuclidean):
    power = 1

    def link(self, squared: Floats) -> Floats:
        return np.sqrt(squared, out=squared)


class Gaussian(SquaredEuclidean):
    """``2 − 2 exp(−‖x − y‖² / 2h²)``: the squared distance in a Gaussian kernel's space."""

    ceiling = 2.0

    def __init__(self, X: Matrix, h: float) -> None:
        super().__init__(X)
        self.h = h

    def link(self, squared: Floats) -> Floats:
        squared /= -2 * self.h**2
        return -2 * np.expm1(squared, out=squared)


class Cosine(SquaredEuclidean):
    """``1 − cos``: half the squared distance of unit vectors. A zero row is at 1 from all."""

    #: What rounding leaves of the squared distance between parallel unit vectors.
    PARALLEL = 1e-28

    def __init__(self, X: Matrix) -> None:
        lengths = np.sqrt(squared_norms(X))
        unit, blank = divided_rows(X, lengths), lengths == 0
        values = unit.data if sparse.issparse(X) else unit
        if blank.any():
            self.offsets = blank.astype(float)
        self.ceiling = 1.0 if values.min(initial=0) >= 0 else 2.0
        super().__init__(unit)
        if self.is_sparse:
            self._centred, self._norms = unit, 1.0 - blank

    def link(self, squared: Floats) -> Floats:
        squared[squared < self.PARALLEL] = 0
        squared /= 2
        return squared


def first_equal_rows(X: Matrix) -> Ints:
    """Return for each row the first one that is found to equal it, or itself."""
    fingerprints = X @ np.random.default_rng(0).random(X.shape[1])
    _, first, group = np.unique(fingerprints, return_index=True, return_inverse=True)
    originals = first[group]
    later = np.flatnonzero(originals != np.arange(X.shape[0]))
    unlike = later[(X[later] != X[originals[later]]).sum(axis=1) > 0]
    originals[unlike] = unlike
    return originals


def cancelled(block: Floats, sizes: Floats) -> tuple[Ints, Ints]:
    """Locate the entries that are small differences of terms of their row's size."""
    return np.divmod(np.flatnonzero(block < CANCELLATION * sizes[:, None]), block.shape[1])


def product_error(dimensions: int, dtype: type[np.floating]) -> float:
    """Return ε: a squared distance by Gram products errs by at most ``ε (‖x‖² + ‖y‖²)``."""
    return (dimensions + 8) * float(np.finfo(dtype).eps)


def check_magnitude(X: Matrix) -> None:
    values = X.data if sparse.issparse(X) else X
    largest = max(values.max(initial=0), -values.min(initial=0))
    if largest and not 1 / LARGEST_VALUE < largest < LARGEST_VALUE:
        raise ValueError(f"features of magnitude {largest:.0e} cannot be squared; rescale them")


def squared_norms(X: Matrix) -> Floats:
    if not sparse.issparse(X):
        return np.einsum("ij,ij->i", X, X)
    return sparse.csr_array((X.data**2, X.indices, X.indptr), X.shape) @ np.ones(X.shape[1])


def divided_rows(X: Matrix, divisors: Floats) -> Matrix:
    """Divide each row, unless by 0. A sparse result shares X's indices."""
    shrink = 1 / np.where(divisors == 0, 1, divisors)
    if not sparse.issparse(X):
        return X * shrink[:, None]
    return sparse.csr_array(
        (shrink.repeat(np.diff(X.indptr)) * X.data, X.indices, X.indptr), X.shape
    )


def centred(X: Matrix) -> Matrix:
    """Move the bulk of the points to the origin, where Gram products lose the fewest digits.

    A sparse column moves only if most of it is stored, so sparse features stay sparse.
    """
    if not sparse.issparse(X):
        return X - centre_of(X)
    sample = _spaced_rows(X)
    full = np.flatnonzero(2 * np.bincount(sample.indices) > sample.shape[0])
    if not len(full):
        return X
    medians = np.median(sample[:, full].toarray(), axis=0)
    centre = sparse.csr_array((medians, full, [0, len(full)]), (1, X.shape[1]))
    return X - centre[np.zeros(X.shape[0], int)]


def centre_of(X: Floats) -> Floats:
    """Return the point that `centred` moves to the origin, for dense features."""
    return np.median(_spaced_rows(X), axis=0)


def _spaced_rows(X: Matrix) -> Matrix:
    return X[:: max(1, X.shape[0] // SAMPLE_SIZE)]


def rows_of(X: Matrix, rows: Ints) -> Matrix:
    """Return ``X[rows]``, without a copy where that is possible."""
    if sparse.issparse(X):
        return X if is_range(rows, X.shape[0]) else X[rows]
    return X[rows[0] : rows[-1] + 1] if len(rows) and is_range(rows, len(rows)) else X.take(rows, 0)


def is_range(indices: Ints, n: int) -> bool:
    return len(indices) == n and bool((np.diff(indices) == 1).all())
