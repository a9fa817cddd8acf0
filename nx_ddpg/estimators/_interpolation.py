"""Values at unseen points, from those at the nearest known ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.metrics import make_metric
from nx_ddpg._data.mixed import GOWER, TableGower
from nx_ddpg._metrics.given import Stored
from nx_ddpg._neighbors.search import Neighbors, nearest, nearest_among
from nx_ddpg._utils.arrays import Ints, Matrix
from nx_ddpg.typing import MetricLike

#: Known points to average over. The values are already smooth, so a few suffice.
N_NEIGHBORS = 5
#: These metrics depend on the whole data set, and near a point both rank as the Euclidean does.
LOCALLY_EUCLIDEAN = "gaussian", "geodesic"


def interpolation(
    known: Matrix, new: Matrix, among: Ints, metric: MetricLike, params: Mapping[str, Any]
) -> sparse.csr_array:
    """Return each new point's weights on the known rows in ``among``, in proportion to ``1 / φ``.

    A new point that equals a known one takes that one alone. With "precomputed", ``new`` holds the
    dissimilarities to the known points.
    """
    m, n = new.shape[0], known.shape[0]
    if metric == "precomputed":
        index, values, _ = _nearest_given(new[:, among])
        index = among[index]
    elif metric == "kernel" and params.get("kernel") == "precomputed":
        raise ValueError("a precomputed kernel cannot place unseen points; precompute φ instead")
    else:
        if metric in LOCALLY_EUCLIDEAN:
            metric, params = "sqeuclidean", {}
        both = _stacked(known, new)
        joint = (
            TableGower(both, params, unseen=True)
            if metric == GOWER
            else make_metric(both, metric, params)
        )
        index, values, _ = nearest_among(joint, n + np.arange(m), among, N_NEIGHBORS)
    least = values.min(axis=1, keepdims=True)
    if np.isinf(least).any() or least.min() < 0:
        raise ValueError("each new point needs dissimilarities of zero or more to fitted points")
    weights = np.divide(least, values, out=np.ones_like(values), where=values > least)
    weights /= weights.sum(axis=1, keepdims=True)
    used = weights > 0
    return sparse.csr_array((weights[used], (used.nonzero()[0], index[used])), (m, n))


def _stacked(known: Matrix, new: Matrix) -> Matrix:
    if isinstance(known, pd.DataFrame):
        rows = np.vstack([known.to_numpy(object), new.to_numpy(object)])
        return pd.DataFrame(rows, columns=known.columns)
    if sparse.issparse(known):
        return sparse.vstack([known, sparse.csr_array(new)], format="csr")
    return np.vstack([known, new.toarray() if sparse.issparse(new) else new])


def _nearest_given(table: Matrix) -> Neighbors:
    if not sparse.issparse(table):
        least = np.argsort(table, kind="stable")[:, :N_NEIGHBORS]
        return Neighbors(least, np.take_along_axis(table, least, axis=1))
    n = table.shape[1]
    both_ways = sparse.block_array([[None, table.T], [table, None]], format="csr")
    index, values, _ = nearest(Stored(both_ways), N_NEIGHBORS)
    return Neighbors(index[n:], values[n:])
