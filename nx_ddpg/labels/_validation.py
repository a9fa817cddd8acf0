"""Cross-validation on the seeds: each is predicted by the same propagation, run without it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._propagation import UNLABELLED, propagate

#: With fewer folds, each lacks so many seeds that it does visibly worse than all of them.
FOLDS = 10


def cross_validated(
    W: sparse.csr_array, seeds: Ints, priors: Floats | str | None = None, **rule: Any
) -> Iterator[tuple[Ints, Floats]]:
    """Yield the seeds of each stratified fold, and their scores from the seeds of the others."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(seeds != UNLABELLED))
    rows = rows[np.argsort(seeds[rows], kind="stable")]
    for first in range(min(FOLDS, len(rows))):
        fold = rows[first::FOLDS]
        scores = np.zeros((len(fold), seeds.max() + 1))
        if len(kept := np.setdiff1d(rows, fold)):
            others = np.full(len(seeds), UNLABELLED)
            present, others[kept] = np.unique(seeds[kept], return_inverse=True)
            sizes = priors[present] if isinstance(priors, np.ndarray) else priors
            scores[:, present] = propagate(W, others, priors=sizes, **rule).scores[fold]
        yield fold, scores
