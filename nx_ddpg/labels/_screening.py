"""Screening: the nodes likeliest to be of one class, quickly enough to rank after every few."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._features.columns import read_columns
from nx_ddpg._features.smoothing import transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import squared_norms
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Matrix
from nx_ddpg._utils.parallel import one_blas_thread

#: The ridge penalty, and its rise with each seed. Late in a review most seeds are near misses, and
#: a closer fit to those would push the last relevant texts down with them.
RIDGE, RIDGE_PER_SEED = 0.5, 0.03
#: The weight of a seed against the penalty, in the estimate of what remains.
SEED_WEIGHT = 3.0


def relevance(data: Dataset, rows: Ints, is_relevant: Mask) -> Floats:
    """Score every node by a ridge regression in which both classes weigh the same."""
    X = _vectors(data)
    if is_relevant.all():  # Then the other nodes stand for the irrelevant ones.
        return X @ (X[rows].mean(axis=0) - X.mean(axis=0))
    share, seeds = is_relevant.mean(), X[rows]
    weights = np.where(is_relevant, 0.5 / share, 0.5 / (1 - share))
    penalty, transposed = RIDGE + RIDGE_PER_SEED * len(rows), seeds.T

    def pull(fitted: Floats) -> Floats:
        """The weighted mean is the intercept."""
        return transposed @ (weights * (fitted - weights @ fitted / len(rows)))

    normal = LinearOperator((X.shape[1],) * 2, lambda w: pull(seeds @ w) + penalty * w, dtype=float)
    with one_blas_thread():
        return X @ cg(normal, pull(1.0 * is_relevant), rtol=1e-3)[0]


def remaining(data: Dataset, rows: Ints, is_relevant: Mask) -> float | None:
    """Estimate the relevant nodes outside ``rows``, or return None without two of each class.

    The rows were read because they looked relevant, so they are typical of neither class. But the
    chance of being relevant at a given likeness to the other finds holds for unread nodes too.
    """
    from sklearn.linear_model import LogisticRegression

    X, found = _vectors(data), rows[is_relevant]
    if min(len(found), len(rows) - len(found)) < 2:
        return None
    likeness = X @ X[found].mean(axis=0)
    likeness[found] = (len(found) * likeness[found] - squared_norms(X[found])) / (len(found) - 1)
    likeness -= X @ X.mean(axis=0)
    z = ((likeness - likeness.mean()) / (likeness.std() or 1))[:, None]
    model = LogisticRegression().fit(z[rows], is_relevant, np.full(len(rows), SEED_WEIGHT))
    chances = model.predict_proba(z)[:, 1]
    return float(np.delete(chances, rows).sum())


def _vectors(data: Dataset) -> Matrix:
    """Return unit vectors in which each node is mixed with its neighbours. Words stay sparse."""
    X, described = data.given.matrix, data.given.described
    if not sparse.issparse(X):
        return data.prepared.smoothed(data.prepared.smoothing())
    lengths = squared_norms(X)
    if not np.allclose(lengths[lengths > 0], 1):  # Else it is TF-IDF already.
        X = unit_rows(sparse.csr_array(read_columns(X, data.given.types).matrix))
    if not described.all():
        X = sparse.eye_array(data.n, format="csr")[:, described] @ X
    if not data.relations.nnz:
        return X
    return unit_rows((transitions(data.relations) + sparse.eye_array(data.n, format="csr")) @ X)
