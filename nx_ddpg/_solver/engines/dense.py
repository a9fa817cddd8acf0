"""The dense engine: LAPACK's Cholesky inverse, for small problems and those that fill in."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri

from nx_ddpg._solver.engines.base import (
    PrecisionError,
    precision_diagonal,
    resistances_from,
)
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, row_blocks
from nx_ddpg._utils.parallel import THREADED_FLOPS, blas_threads


def invert_in_place(lower: Floats) -> float:
    """Invert a positive definite matrix, held in its lower triangle, and return its log det."""
    with blas_threads(len(lower) ** 3 > THREADED_FLOPS):
        if dpotrf(lower, lower=True, clean=False, overwrite_a=True)[1]:
            raise PrecisionError
        log_det = 2 * float(np.log(lower.diagonal()).sum())
        dpotri(lower, lower=True, overwrite_c=True)
    return log_det


class DenseEngine:
    name = "dense"

    def __init__(self, pairs: Pairs, n: int) -> None:
        self.pairs, self.n = pairs, n
        self.log_det = 0.0
        self._lower = np.empty((n, n), order="F")
        self._slots = pairs.i * n + pairs.j

    def resistances(self, weights: Floats) -> Floats:
        entries = self._lower.reshape(-1, order="F")
        diagonal = entries[:: self.n + 1]
        entries.fill(0)
        entries[self._slots] = -weights
        diagonal[:] = precision_diagonal(self.pairs, weights, self.n)
        self.log_det = invert_in_place(self._lower)
        return resistances_from(entries[self._slots], diagonal.copy(), self.pairs)

    def inverse(self, weights: Floats) -> "DenseInverse":
        return DenseInverse(self._lower)


class DenseInverse:
    def __init__(self, lower: Floats) -> None:
        self.lower = lower
        self.diagonal = lower.diagonal()
        self.order: Ints = np.arange(len(lower))
        self.blocks = list(row_blocks(len(lower), 4 * len(lower)))

    def entries(self, part: slice, rows: Ints, columns: Ints) -> Floats:
        return self.lower[rows, columns]
