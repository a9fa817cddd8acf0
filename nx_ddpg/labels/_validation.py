"""The folds in which seeds are held out."""

import numpy as np

from nx_ddpg._utils.arrays import Ints
from nx_ddpg.labels._rules import UNLABELLED

#: With fewer folds, each lacks so many seeds that it does visibly worse than all of them.
FOLDS = 10
#: More tested seeds than this are not worth another fold.
ENOUGH_TESTS = 1000


def shuffled_seeds(seeds: Ints, order: Ints) -> Ints:
    """Return the seeds' rows by class, and at random within a class.

    ``order`` sorts the nodes by their data, so that the given order of the nodes plays no part.
    """
    rows = np.random.default_rng(0).permutation(order[seeds[order] != UNLABELLED])
    return rows[np.argsort(seeds[rows], kind="stable")]


def folds_of(rows: Ints, enough: int | None = ENOUGH_TESTS) -> list[Ints]:
    """Deal `shuffled_seeds` into folds, and keep those that hold ``enough`` of them."""
    count = max(FOLDS, 2 * len(rows) // enough if enough else 0)
    needed = -(-(enough or len(rows)) * count // len(rows))
    return [rows[first::count] for first in range(min(count, len(rows), needed))]
