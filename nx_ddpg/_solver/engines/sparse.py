"""The sparse engine. R is needed only on pairs, and those lie in the Cholesky factor's pattern."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from nx_ddpg._solver.cholesky.counts import Elimination
from nx_ddpg._solver.cholesky.dense import PIVOTS
from nx_ddpg._solver.cholesky.fronts import Layout, lay_out
from nx_ddpg._solver.cholesky.numeric import ancestors, factorise, invert, solve
from nx_ddpg._solver.cholesky.products import workspace
from nx_ddpg._solver.cholesky.schedule import Schedule
from nx_ddpg._solver.engines.base import PrecisionError, precision_diagonal, resistances_from
from nx_ddpg._utils.arrays import Floats, Ints, Pairs

#: Columns of K solved for at once: enough for whole tiles, few enough for the cache.
COLUMNS_AT_ONCE = 64


class SparseEngine:
    name = "sparse"

    def __init__(self, pairs: Pairs, tree: Elimination) -> None:
        self.pairs, self.n = pairs, len(tree.order)
        self.log_det = 0.0
        self._layout = lay_out(pairs, tree)
        self._schedule = Schedule(self._layout)

    def __getstate__(self) -> dict[str, Any]:
        """Send a worker the structure without the values, which each evaluation overwrites."""
        return {name: value for name, value in vars(self).items() if name != "_values"}

    @cached_property
    def _values(self) -> Floats:
        return workspace(self._layout.entries)

    def resistances(self, weights: Floats) -> Floats:
        K = self._factorise(weights)
        self._schedule.downwards(partial(self._run, invert, K))
        self._diagonal = K[self.pairs.size :].copy()
        return resistances_from(K[: self.pairs.size], self._diagonal, self.pairs)

    def inverse(self, weights: Floats) -> "SparseInverse":
        self._factorise(weights)
        return SparseInverse(self._layout, self._values, self._diagonal)

    def _factorise(self, weights: Floats) -> Floats:
        """Return the entries of ``I + L``, whose factor is now in the fronts."""
        matrix = np.append(-weights, precision_diagonal(self.pairs, weights, self.n))
        self.log_det = self._schedule.upwards(partial(self._run, factorise, matrix))
        if not np.isfinite(self.log_det):
            raise PrecisionError
        return matrix

    def _run(self, kernel: Any, matrix: Floats, supernodes: Ints) -> Any:
        fronts = self._layout.fronts
        largest = (fronts.width[supernodes] * np.maximum(fronts.height[supernodes], PIVOTS)).max()
        return kernel(fronts, self._values, matrix, supernodes, workspace(largest))


class SparseInverse:
    """K in the order of elimination, by solves with the factor."""

    def __init__(self, layout: Layout, values: Floats, diagonal: Floats) -> None:
        self.fronts, self.order = layout.fronts, layout.order
        self.panels, self.diagonal = values[: layout.panel_entries], diagonal
        self._supernode = np.repeat(np.arange(len(self.fronts.width)), self.fronts.width)
        n = len(diagonal)
        starts = range(0, n, COLUMNS_AT_ONCE)
        self.blocks = [slice(start, min(start + COLUMNS_AT_ONCE, n)) for start in starts]

    def entries(self, part: slice, rows: Ints, columns: Ints) -> Floats:
        """Only the supernodes of these rows and columns, and their ancestors, take part."""
        fronts, n, count = self.fronts, len(self.order), part.stop - part.start
        sources, wanted = self._with_ancestors(part), self._with_ancestors(rows)
        X = workspace(n * count)
        X.fill(0)
        X[part.start * count : part.stop * count : count + 1] = 1
        spare = workspace(max(fronts.width.max(), fronts.height.max()) * count)
        solve(fronts, self.panels, sources, wanted, X, count, spare)
        return X[rows * count + (columns - part.start)]

    def _with_ancestors(self, places: Ints | slice) -> Ints:
        marked = np.zeros(len(self.fronts.parent), bool)
        marked[self._supernode[places]] = True
        return ancestors(self.fronts.parent, marked)
