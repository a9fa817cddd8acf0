"""Counts a solve's evaluations, ends one that takes too many, and shows its progress."""

import math
from typing import Any, Self

from nx_ddpg._utils.checks import NotConverged
from nx_ddpg._utils.notices import is_interactive, progress_bar


class Monitor:
    def __init__(self, tol: float, max_iter: int) -> None:
        self.tol, self.max_iter = tol, max_iter
        self.evaluations = 0
        self.residual = math.inf
        self._bar: Any = None

    def __enter__(self) -> Self:
        if is_interactive():
            self._bar = progress_bar("Solving", total=1, miniters=0)
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def count(self) -> None:
        """Note that an evaluation is about to begin."""
        if self.evaluations >= self.max_iter:
            raise NotConverged(
                f"the residual is {self.residual:.2g} after {self.evaluations} evaluations, "
                f"and tol is {self.tol:g}; raise max_iter or tol"
            )
        self.evaluations += 1

    def reached(self, residual: float) -> None:
        """Note the latest residual. Convergence is linear, so its logarithm measures progress."""
        self.residual = residual
        if self._bar is not None:
            done = math.log(min(max(residual, self.tol), 1)) / math.log(min(self.tol, 0.5))
            self._bar.set_postfix_str(f"residual {residual:.1e}", refresh=False)
            self._bar.update(max(done - self._bar.n, 0))
