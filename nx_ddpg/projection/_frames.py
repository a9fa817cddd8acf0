"""Dense coordinates of the features: their whole range, or their leading principal part."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, svds

from nx_ddpg._features.pca import subspace_iteration
from nx_ddpg._metrics.vectors import centred, check_magnitude
from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg._utils.checks import require_memory

#: Passes of subspace iteration. More than for a search, since the directions are the result.
PASSES = 8
#: A Gram matrix of this order, or this many times the subspace's, costs no more than iterating.
GRAM_ORDER, GRAM_RATIO = 600, 4
#: Arrays of points by rank, and of rank by rank, that a projection holds at once.
TALL_ARRAYS, SQUARE_ARRAYS = 3, 6
#: An eigenvalue or a length below this share of the largest is round-off.
NEGLIGIBLE = 1e-12


class Frame(NamedTuple):
    """Centred points along orthonormal axes: ``coordinates = (X − mean) @ axes``."""

    mean: Floats
    coordinates: Floats
    axes: LinearOperator


def frame_of(X: Matrix, max_rank: int | None, relevant: int) -> Frame:
    """Return X's first ``max_rank`` principal coordinates, or else the ``relevant`` ones.

    The caller gives little weight to those near or beyond ``relevant``, which may be rough.
    """
    check_magnitude(X)
    n, d = X.shape
    rank = min(max_rank or relevant, n, d)
    size = 8 * rank * (TALL_ARRAYS * n + SQUARE_ARRAYS * rank)
    require_memory(size, f"a search in {rank:,} dimensions", "set max_rank lower")
    if rank == d:
        whole = X.toarray() if sparse.issparse(X) else X
        return Frame(*_centre(whole), aslinearoperator(sparse.eye_array(d)))
    if sparse.issparse(X):
        mean, X = X.mean(axis=0), centred(X)
        shift = aslinearoperator(np.ones((n, 1))) @ aslinearoperator(X.mean(axis=0)[None])
        operator = aslinearoperator(X) - shift
    else:
        mean, X = _centre(X)
        operator = aslinearoperator(X)
    if _worth_iterating(X, rank):
        axes = _iterated_axes(X, operator, rank, relevant)
        coordinates = operator.matmat(axes)
        lengths = np.linalg.norm(coordinates, axis=0)
        kept = lengths > NEGLIGIBLE * lengths.max()
        return Frame(mean, coordinates[:, kept], aslinearoperator(axes[:, kept]))
    if d > n:
        variances, vectors = _leading(_point_products(X))
        lengths, vectors = np.sqrt(variances[:rank]), vectors[:, :rank]
        return Frame(mean, vectors * lengths, operator.T @ aslinearoperator(vectors / lengths))
    scatter = _column_products(X)
    rank = min(rank, whitening(scatter).shape[1])
    axes = np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, :rank].copy()
    return Frame(mean, operator @ axes, aslinearoperator(axes))


def whitening(gram: Floats) -> Floats:
    """Return B with ``Bᵀ gram B = I``, and as many columns as the Gram matrix has rank.

    Columns are first brought to one size, so that their units do not decide the rank.
    """
    sizes = np.sqrt(np.maximum(gram.diagonal(), 0))
    sizes[sizes == 0] = np.inf
    variances, axes = _leading(gram / np.outer(sizes, sizes))
    return axes / np.sqrt(variances) / sizes[:, None]


def _worth_iterating(X: Matrix, rank: int) -> bool:
    return min(X.shape) > max(GRAM_ORDER, GRAM_RATIO * rank)


def _iterated_axes(X: Matrix, operator: LinearOperator, rank: int, relevant: int) -> Floats:
    """Sketch the relevant axes if they are few. Otherwise converge on those that are wanted."""
    width = max(rank, relevant)
    if _worth_iterating(X, width):
        return subspace_iteration(X, width, PASSES)[:, :rank]
    if X.min() == X.max():  # ARPACK cannot start on a matrix of zeros.
        return np.eye(X.shape[1], rank)
    return svds(operator, rank, rng=0, return_singular_vectors="vh")[2].T


def _point_products(X: Matrix) -> Floats:
    """Return the inner products of the centred rows. A dense X is centred already."""
    if not sparse.issparse(X):
        return X @ X.T
    gram = (X @ X.T).toarray()
    gram -= gram.mean(axis=0)
    return gram - gram.mean(axis=1, keepdims=True)


def _column_products(X: Matrix) -> Floats:
    """Return the inner products of the centred columns. A dense X is centred already."""
    if not sparse.issparse(X):
        return X.T @ X
    mean = X.mean(axis=0)
    return (X.T @ X).toarray() - X.shape[0] * np.outer(mean, mean)


def _centre(X: Floats) -> tuple[Floats, Floats]:
    """Return the mean and ``X − mean``, in which a constant column is exactly zero."""
    moved = X - X[0]
    shift = moved.mean(axis=0)
    moved -= shift
    return X[0] + shift, moved


def _leading(gram: Floats) -> tuple[Floats, Floats]:
    """Return a Gram matrix's eigenpairs that are more than round-off, largest first."""
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > NEGLIGIBLE * values.max(initial=0))[::-1]
    return values[kept], vectors[:, kept]
