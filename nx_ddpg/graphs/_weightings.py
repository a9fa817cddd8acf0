"""The classic ways to weigh the edges of a given graph. Every weight lies in [0, 1]."""

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.scales import Scales
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, row_blocks

WEIGHTINGS = ("binary", "heat", "inverse", "llr")
#: Added to a local Gram matrix, as a share of its mean diagonal, so that the best fit is unique.
RIDGE = 1e-6
#: Among this many neighbours, one block of dissimilarities is cheaper than pair by pair.
BLOCK_NEIGHBORS = 24


def squared(metric: Metric, values: Floats) -> Floats:
    """Return dissimilarities as squared distances."""
    return values ** (2 // metric.power)


def edge_lengths(metric: Metric, values: Floats) -> Floats:
    """Return dissimilarities as distances, with 0 between near-duplicates."""
    return metric.distances(values) * (values > Scales(metric).resolution)


def heat(distances: Floats, width: float) -> Floats:
    """Return ``exp(−d² / 2 width²)``, kept above zero so that an outlier's edges remain edges."""
    return np.maximum(np.exp(-0.5 * (distances / width) ** 2), np.finfo(float).tiny)


def inverse(distances: Floats) -> Floats:
    """Return ``1 / d`` in units of the shortest positive distance. Duplicates count as that far."""
    positive = distances[distances > 0]
    shortest = positive.min() if positive.size else 1.0
    return shortest / np.maximum(distances, shortest)


def reconstruction(metric: Metric, pairs: Pairs, values: Floats) -> Floats:
    """Write each point as a convex mix of its neighbours, and average an edge's two shares.

    The error of a mix w is ``wᵀGw`` with ``G_jk = (d_ij² + d_ik² − d_jk²) / 2``, so only
    dissimilarities are needed.
    """
    edge_of = pairs.matrix(np.arange(pairs.size), metric.n)
    values, degrees = squared(metric, values), np.diff(edge_of.indptr)
    shares = np.empty(edge_of.nnz)
    for degree in np.unique(degrees[degrees > 0]):
        starts = edge_of.indptr[:-1][degrees == degree]
        for part in row_blocks(len(starts), degree**2):
            arcs = starts[part, None] + np.arange(degree)
            own = values[edge_of.data[arcs]]
            between = squared(metric, _among(metric, edge_of.indices[arcs]))
            shares[arcs] = _least_on_simplex((own[:, :, None] + own[:, None] - between) / 2)
    return np.bincount(edge_of.data, shares, pairs.size) / 2


def _among(metric: Metric, neighbors: Ints) -> Floats:
    """Return the square table of dissimilarities within each row of ``neighbors``."""
    count, degree = neighbors.shape
    if degree >= BLOCK_NEIGHBORS:
        tables = np.stack([metric.block(row, row) for row in neighbors])
        tables[:, np.arange(degree), np.arange(degree)] = 0
    else:
        j, k = np.triu_indices(degree, 1)
        upper = metric.paired(neighbors[:, j].ravel(), neighbors[:, k].ravel())
        tables = np.zeros((count, degree, degree))
        tables[:, j, k] = tables[:, k, j] = upper.reshape(count, len(j))
    if np.isinf(tables).any():
        raise ValueError(
            "weighting='llr' needs the dissimilarities among each point's neighbours, and some are "
            "missing; give a dense matrix, or choose another weighting"
        )
    return tables


def _least_on_simplex(grams: Floats) -> Floats:
    """Minimise each ``wᵀGw`` over ``w ≥ 0`` with sum 1.

    With ``G = RᵀR``, that is the non-negative v of least ``‖Rv − R⁻ᵀ1‖``, scaled to sum 1.
    """
    from scipy.optimize import nnls

    degree = grams.shape[1]
    sizes = np.trace(grams, axis1=1, axis2=2) / degree
    values, vectors = np.linalg.eigh(grams / np.where(sizes > 0, sizes, 1)[:, None, None])
    roots = np.sqrt(np.maximum(values, 0) + RIDGE)  # Only Euclidean tables are sure to be definite.
    factors, targets = roots[:, :, None] * vectors.mT, vectors.sum(axis=1) / roots
    mixes = np.array(
        [
            nnls(R, target, maxiter=30 * degree)[0]
            for R, target in zip(factors, targets, strict=True)
        ]
    )
    return mixes / mixes.sum(axis=1, keepdims=True)
