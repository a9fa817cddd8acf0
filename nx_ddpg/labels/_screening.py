"""Screening: the nodes likeliest to be of one class, quickly enough to rank after every few."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import LinearOperator, cg

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._features.columns import read_columns
from nx_ddpg._features.network import for_all_nodes
from nx_ddpg._features.smoothing import transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import squared_norms
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Matrix
from nx_ddpg._utils.parallel import one_blas_thread

#: The ridge penalty, and its rise with each seed. Late in a review most seeds are near misses, and
#: a closer fit to those would push the last relevant texts down with them.
RIDGE, RIDGE_PER_SEED = 0.5, 0.03
#: The priors of the estimate of what remains, each a centre and a deviation. One is of the log-odds
#: that a node is relevant, as a few in a hundred are in a review. The other is of the logarithm of
#: their rise for each standard deviation of likeness.
SHARE_PRIOR, SLOPE_PRIOR = (-3.5, 0.7), (0.4, 0.4)


class Screening(NamedTuple):
    #: A unit vector for each node.
    X: Matrix
    #: The nodes that have been read, and which of them are relevant.
    rows: Ints
    is_relevant: Mask

    @classmethod
    def of(cls, data: Dataset, rows: Ints, is_relevant: Mask) -> Self:
        """Mix each node with its neighbours. Words stay sparse."""
        if not sparse.issparse(X := data.given.matrix):
            return cls(data.prepared.smoothed(data.prepared.smoothing()), rows, is_relevant)
        lengths = squared_norms(X)
        if not np.allclose(lengths[lengths > 0], 1):  # Else it is TF-IDF already.
            X = unit_rows(sparse.csr_array(read_columns(X, data.given.types).matrix))
        X = for_all_nodes(X, data.given.described)
        if data.relations.nnz:
            X = unit_rows((transitions(data.relations) + sparse.eye_array(data.n)).tocsr() @ X)
        return cls(X, rows, is_relevant)

    def relevance(self) -> Floats:
        """Score every node by a ridge regression in which both classes weigh the same."""
        X, rows, is_relevant = self
        if is_relevant.all():  # Then the other nodes stand for the irrelevant ones.
            return X @ (X[rows].mean(axis=0) - X.mean(axis=0))
        share, seeds = is_relevant.mean(), X[rows]
        weights = np.where(is_relevant, 0.5 / share, 0.5 / (1 - share))
        penalty, transposed = RIDGE + RIDGE_PER_SEED * len(rows), seeds.T

        def pull(fitted: Floats) -> Floats:
            """The weighted mean is the intercept."""
            return transposed @ (weights * (fitted - weights @ fitted / len(rows)))

        shape = (X.shape[1],) * 2
        normal = LinearOperator(shape, lambda w: pull(seeds @ w) + penalty * w, dtype=float)
        with one_blas_thread():
            return X @ cg(normal, pull(1.0 * is_relevant), rtol=1e-3)[0]

    def remaining(self) -> float | None:
        """Estimate the relevant nodes that are unread, or return None without two of each class.

        The rows were read because they looked relevant, so they are typical of neither class. But
        the chance of being relevant at a given likeness to the other finds holds for unread nodes
        too. It is a logistic curve, and the estimate is averaged over its posterior.
        """
        X, rows, found = self.X, self.rows, self.rows[self.is_relevant]
        if min(m := len(found), len(rows) - m) < 2:
            return None
        likeness = X @ X[found].mean(axis=0)
        likeness[found] = (m * likeness[found] - squared_norms(X[found])) / (m - 1)
        likeness -= X @ X.mean(axis=0)
        z = np.round((likeness - np.median(likeness)) / (likeness.std() or 1), 1)
        levels, level = np.unique(z, return_inverse=True)
        total, hits, read = (np.bincount(level[at], None, len(levels)) for at in (..., found, rows))

        steps, intercepts = np.linspace(-3, 3, 13)[:, None], np.linspace(-15, 5, 200)[:, None]
        logits = np.exp(SLOPE_PRIOR[0] + SLOPE_PRIOR[1] * steps)[..., None] * levels + intercepts
        chances = special.expit(logits)
        share = special.logit((chances @ total / len(z)).clip(1e-9, 1 - 1e-9))
        log_prior = -(steps**2 + ((share - SHARE_PRIOR[0]) / SHARE_PRIOR[1]) ** 2) / 2
        posterior = special.softmax(log_prior + logits @ hits + special.log_expit(-logits) @ read)
        return float(np.expm1((posterior * np.log1p(chances @ (total - read))).sum()))
