"""The local engine: R as if all nodes but a pair's own two were held fixed.

It is cheap, and close where the graph is nearly a tree around each node or its weights are small.
"""

import numpy as np

from nx_ddpg._solver.engines.base import pair_resistances, precision_diagonal
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, row_blocks


class LocalEngine:
    name = "local"
    log_det = np.nan

    def __init__(self, pairs: Pairs, n: int) -> None:
        self.pairs, self.n = pairs, n

    def resistances(self, weights: Floats) -> Floats:
        return pair_resistances(self.pairs, weights, self.n)

    def inverse(self, weights: Floats) -> "DiagonalInverse":
        return DiagonalInverse(1 / precision_diagonal(self.pairs, weights, self.n))


class DiagonalInverse:
    def __init__(self, diagonal: Floats) -> None:
        n = len(diagonal)
        self.order: Ints = np.arange(n)
        self.diagonal, self.blocks = diagonal, list(row_blocks(n, 4 * n))

    def entries(self, part: slice, rows: Ints, columns: Ints) -> Floats:
        return np.zeros(len(rows))
