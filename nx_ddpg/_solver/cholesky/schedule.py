"""The order in which supernodes are worked on, and by which threads."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nx_ddpg._solver.cholesky.fronts import Layout, front_costs
from nx_ddpg._solver.cholesky.products import LARGE_PRODUCT
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.parallel import blas_threads, local_threads, run_in_threads

#: Kernels cannot be interrupted, so they return to Python after about this many flops.
FLOPS_PER_CALL = 1e10
#: BLAS gets threads for a front of this many flops. They spin for a while after, and slow the rest.
THREADED_FRONT = 1e9


class Run(NamedTuple):
    """The supernodes of one call of a kernel, in postorder."""

    supernodes: Ints
    flops: float
    threaded: bool


class Schedule:
    """For each depth, the branches that lie there, heaviest first. For each branch, its runs."""

    def __init__(self, layout: Layout) -> None:
        costs = front_costs(layout.fronts.width, layout.fronts.height)
        self._levels = []
        for depth in np.unique(layout.depth):
            names = np.unique(layout.branch[layout.depth == depth])
            branches = [_runs(np.flatnonzero(layout.branch == name), costs) for name in names]
            self._levels.append(sorted(branches, key=_flops, reverse=True))

    def upwards(self, work: Callable[[Ints], float]) -> float:
        """Visit children before their parents, and add up the results."""
        threads = self._threads()
        return sum(sum(_visit(work, level, threads)) for level in reversed(self._levels))

    def downwards(self, work: Callable[[Ints], None]) -> None:
        threads = self._threads()
        for level in self._levels:
            _visit(work, [runs[::-1] for runs in level], threads)

    def _threads(self) -> int:
        return local_threads() if max(map(len, self._levels)) > 1 else 1


def _visit(work: Callable[[Ints], Any], branches: list[list[Run]], threads: int) -> list[Any]:
    """Give each branch a thread, unless BLAS can keep more cores busy on large fronts."""

    def call(run: Run) -> Any:
        without_blas = run.flops < LARGE_PRODUCT  # Such a run need not wait for a limit to be set.
        with blas_threads(run.threaded or without_blas):
            return work(run.supernodes)

    runs = [run for branch in branches for run in branch]
    with_blas_threads = sum(run.flops / (threads if run.threaded else 1) for run in runs)
    if with_blas_threads <= max(_flops(branches[0]), _flops(runs) / threads):
        return [call(run) for run in runs]
    return run_in_threads(call, branches, threads)


def _flops(runs: list[Run]) -> float:
    return sum(run.flops for run in runs)


def _runs(supernodes: Ints, costs: Floats) -> list[Run]:
    threaded = costs[supernodes] > THREADED_FRONT
    full = np.diff(np.cumsum(costs[supernodes]) // FLOPS_PER_CALL) > 0
    parts = np.split(supernodes, np.flatnonzero(full | np.diff(threaded)) + 1)
    return [Run(part, costs[part].sum(), bool(costs[part[0]] > THREADED_FRONT)) for part in parts]
