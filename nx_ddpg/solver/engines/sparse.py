"""The sparse engine. R is needed only on pairs, and those lie in the Cholesky factor's pattern."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from nx_ddpg.arrays import Floats, Pairs
from nx_ddpg.parallel import blas_threads
from nx_ddpg.solver.cholesky.counts import Elimination
from nx_ddpg.solver.cholesky.fronts import Layout, front_costs, lay_out
from nx_ddpg.solver.cholesky.numeric import factorise, invert, solve_columns
from nx_ddpg.solver.engines.base import InverseBlock, precision_diagonal, resistances_from

#: Kernels cannot be interrupted, so they return to Python after about this many flops.
FLOPS_PER_CALL = 1e10
#: A front of this many flops gains from BLAS threads. Smaller ones lose.
THREADED_FLOPS = 1e8
#: Columns of K solved for at once: enough for BLAS, few enough for the cache.
COLUMNS_AT_ONCE = 64


class SparseEngine:
    name = "sparse"

    def __init__(self, pairs: Pairs, tree: Elimination) -> None:
        self.pairs, self.n = pairs, len(tree.order)
        self.log_det = 0.0
        self._layout = lay_out(pairs, tree)
        self._runs = _runs(front_costs(self._layout.fronts))

    def __getstate__(self) -> dict[str, Any]:
        """Send a worker the structure without the values, which each evaluation overwrites."""
        return {name: value for name, value in vars(self).items() if name != "_values"}

    @cached_property
    def _values(self) -> Floats:
        return np.empty(self._layout.entries)

    def resistances(self, weights: Floats) -> Floats:
        self._factorise(weights)
        fronts = self._layout.fronts
        workspace = np.empty((fronts.width * fronts.height).max())
        for begin, end, threaded in reversed(self._runs):
            with blas_threads(threaded):
                invert(fronts, self._values, begin, end, workspace)
        self._diagonal = self._values[self._layout.diagonal_slots]
        return resistances_from(self._values, self._diagonal, self.pairs, self._layout.pair_slots)

    def inverse(self, weights: Floats) -> "SparseInverse":
        self._factorise(weights)
        return SparseInverse(self._layout, self._values, self._diagonal)

    def _factorise(self, weights: Floats) -> None:
        layout, values = self._layout, self._values
        values[: layout.panel_entries] = 0
        values[layout.pair_slots] = -weights
        values[layout.diagonal_slots] = precision_diagonal(self.pairs, weights, self.n)
        log_det = 0.0
        for begin, end, threaded in self._runs:
            with blas_threads(threaded):
                log_det += factorise(layout.fronts, values, begin, end, np.zeros(1, np.intc))
        self.log_det = log_det


class SparseInverse:
    """The lower triangle of K, in the order of elimination, by solves with the factor."""

    def __init__(self, layout: Layout, values: Floats, diagonal: Floats) -> None:
        self.fronts, self.order = layout.fronts, layout.order
        self.panels, self.diagonal = values[: layout.panel_entries], diagonal
        n = len(diagonal)
        starts = range(0, n, COLUMNS_AT_ONCE)
        self.blocks = [slice(start, min(start + COLUMNS_AT_ONCE, n)) for start in starts]
        self.seconds = 1e-10 * n * layout.panel_entries

    def block(self, part: slice) -> InverseBlock:
        fronts, count = self.fronts, part.stop - part.start
        begin = int(np.searchsorted(fronts.first, part.start, side="right")) - 1
        X = np.empty((len(self.order), count))
        X[fronts.first[begin] :] = 0
        np.fill_diagonal(X[part], 1)
        workspace = np.empty((max(fronts.width.max(), fronts.height.max()), count))
        solve_columns(fronts, self.panels, begin, X, workspace)
        return InverseBlock(self.order[part.start :], self.order[part], X[part.start :])


def _runs(costs: Floats) -> list[tuple[int, int, bool]]:
    """Split the supernodes into ranges of bounded work, and say which gain from BLAS threads."""
    threaded = costs > THREADED_FLOPS
    changes = np.diff(np.cumsum(costs) // FLOPS_PER_CALL).astype(bool) | np.diff(threaded)
    cuts = [0, *(np.flatnonzero(changes) + 1).tolist(), len(costs)]
    return [(begin, end, bool(threaded[begin])) for begin, end in pairwise(cuts)]
