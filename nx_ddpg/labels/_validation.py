"""Cross-validation on the seeds: each is predicted by the same call, made without it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from nx_ddpg._features.structure import structural_order
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._propagation import UNLABELLED, propagate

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


def cross_validated(
    W: sparse.csr_array,
    seeds: Ints,
    enough: int | None = ENOUGH_TESTS,
    priors: Floats | str | None = None,
    **rule: Any,
) -> Iterator[tuple[Ints, Floats]]:
    """Yield the seeds of each fold, and every node's scores from the seeds of the others."""
    rows = shuffled_seeds(seeds, structural_order(W))
    for fold in folds_of(rows, enough):
        yield fold, scores_from(W, seeds, np.setdiff1d(rows, fold), priors, **rule)


def scores_from(
    W: sparse.csr_array, seeds: Ints, kept: Ints, priors: Floats | str | None = None, **rule: Any
) -> Floats:
    """Propagate only the kept seeds. A class that has none of them scores 0."""
    scores, others = np.zeros((len(seeds), seeds.max() + 1)), np.full(len(seeds), UNLABELLED)
    if len(kept):
        present, others[kept] = np.unique(seeds[kept], return_inverse=True)
        sizes = priors[present] if isinstance(priors, np.ndarray) else priors
        scores[:, present] = propagate(W, others, priors=sizes, **rule).scores
    return scores
