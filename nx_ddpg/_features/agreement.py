"""How far the links and the features agree.

The model is that a feature vector is a signal plus noise of the node's own, and that the signal's
correlation falls by a factor h with each link. Linked nodes then correlate by ``s h``, and nodes
two links apart by ``s h²``, where s is the signal's share. The ratio gives h, however noisy the
features are: near 1 if like joins like, 0 for random links, and negative if opposites attract.
"""

import math

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.vectors import squared_norms
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg._utils.sampling import sample_rows

#: Between these numbers of standard errors, a statistic goes from chance to evidence.
SIGNIFICANT = 3.0, 5.0
#: So many links give the share of random ones to within half a point.
SAMPLED_LINKS = 30_000
#: Between these correlations of linked nodes, features come to matter even if links are too few
#: to prove it.
SIZEABLE = 0.1, 0.2


def significance(A: sparse.csr_array, Z: Floats) -> float:
    """Return how sure it is, from 0 to 1, that linked nodes correlate more than by chance."""
    degree, covariance = A.sum(axis=1), Z.T @ Z
    if not A.nnz or not covariance.any():
        return 0.0
    shares = sparse.diags_array(1 / np.where(degree > 0, degree, 1) / np.count_nonzero(degree)) @ A
    link_error = np.linalg.norm(covariance) / np.trace(covariance)
    error = link_error * math.sqrt(((shares + shares.T).data ** 2).sum() / 2)
    return float(np.interp(abs(_correlations(A, Z)[0]) / error, SIGNIFICANT, (0, 1)))


def sizeable(A: sparse.csr_array, Z: Floats) -> float:
    """Return from 0 to 1 whether linked nodes correlate too much to be ignored, proven or not."""
    return float(np.interp(abs(_correlations(A, Z)[0]), SIZEABLE, (0, 1)))


def persistence(A: sparse.csr_array, Z: Floats) -> float:
    """Return h, which lies between the correlation of linked nodes and 1 in size."""
    near, far = _correlations(A, Z)
    return math.copysign(min(max(far / abs(near), abs(near)), 1), near) if near else 0.0


def noise_odds(A: sparse.csr_array, Z: Floats, h: float) -> float:
    """Return ``(1 − s) / s``, the ratio of a node's own noise to its signal."""
    near = abs(_correlations(A, Z)[0])
    return abs(h) / near - 1 if near else 0.0


def random_share(A: sparse.csr_array, Z: Floats) -> float:
    """Estimate the share of links that are random (Storey's π₀).

    Half of those would join nodes that correlate negatively, and hardly any of the others.
    """
    if not A.nnz:
        return 1.0
    degree = np.diff(A.indptr)
    i, j = Pairs(*A.nonzero()).take(sample_rows(A.nnz, SAMPLED_LINKS))
    Z = Z - degree @ Z / A.nnz
    return min(2 * float(np.mean(np.einsum("ij,ij->i", Z[i], Z[j]) <= 0)), 1)


def _correlations(A: sparse.csr_array, Z: Floats) -> tuple[float, float]:
    """Return how a typical node correlates with its neighbours, and they with one another."""
    degree = A.sum(axis=1)
    linked, wedges = degree > 0, degree**2 - A.power(2).sum(axis=1)
    if not linked.any():
        return 0.0, 0.0
    Z = Z - degree @ Z / degree.sum()
    squares, around, forked = squared_norms(Z), A @ Z, np.diff(A.indptr) > 1
    variance = squares[linked].mean() or 1.0
    near = np.einsum("ij,ij->i", Z, around)[linked] / degree[linked]
    far = (squared_norms(around) - A.power(2) @ squares)[forked] / wedges[forked].clip(1e-12)
    bias = degree @ degree / degree.sum() ** 2  # Centring takes this from every correlation.
    means = np.array([near.mean(), far.sum() / max(len(far), 1)])
    return tuple((means / variance + bias).tolist())
