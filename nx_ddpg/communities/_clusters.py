"""Clusters of points, from their DDPG.

Modularity cuts a curve or a surface into tiles. So its communities are merged, the pair of the
largest normalised cut first, and the clusters are those at which the next merge is far weaker than
the last. Separate components are joined last of all.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._metrics.vectors import SquaredEuclidean
from nx_ddpg._neighbors.bridges import bridges
from nx_ddpg._solver.learned_metric import learned_map
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.communities._partition import UNPLACED, leiden, membership

#: Tiles are found at this resolution, so that few of them straddle two clusters.
RESOLUTION = 2.0
#: Merges below this share of the first one are all as good as none.
NEGLIGIBLE = 0.01
#: Tiles whose best merge is weaker than this are clusters already.
SEPARATE = 1e-4
#: Added to the logarithm of each gap, so that modularity decides where there is no gap.
LEAST_GAP = 0.4
#: The weight of a pair between components, at the most. It only sets their order of merging.
BRIDGE = 1e-12


class Clusters(NamedTuple):
    labels: Ints
    #: How clearly they stand apart.
    score: float
    #: The graph that was divided.
    W: sparse.csr_array


def table_clusters(data: Dataset, k: int | None, search: str, seed: int) -> tuple[Clusters, str]:
    """Cluster the rows under the plain and the learned metric. Return the clearer, and its name."""
    X, found = data.points[data.order], {}
    for name, Z in ("sqeuclidean", X), ("learned", learned_map(X).apply(X)):
        metric = SquaredEuclidean(Z)
        pairs, weights, _ = Learner.on_points(metric, "auto", Options(search=search)).learn()
        apart = bridges(metric, pairs)
        lengths = metric.paired(*apart).clip(1e-300)
        joins = apart.matrix(BRIDGE * lengths.min(initial=1) / lengths, len(Z))
        found[name] = clusters(pairs.matrix(weights, len(Z)) + joins, k, seed)
    best = max(found, key=lambda name: found[name].score)
    return found[best], best


def clusters(W: sparse.csr_array, k: int | None, seed: int) -> Clusters:
    """Return k clusters, or as many as stand apart most clearly."""
    resolution, tiles = RESOLUTION, leiden(W, seed, RESOLUTION)
    while k and tiles.max() + 1 < min(k, np.count_nonzero(tiles != UNPLACED)):
        tiles = leiden(W, seed, resolution := 2 * resolution)
    if (count := int(tiles.max()) + 1) < 2:
        return Clusters(tiles, 0, W)
    merges, cuts, modularities = _merge_all(membership(tiles) @ W @ membership(tiles).T)
    cuts = np.minimum.accumulate(cuts)
    first = max(cuts[0], SEPARATE)
    cuts += NEGLIGIBLE * first
    scores = (np.log(np.r_[max(cuts[0], first), cuts[:-1]] / cuts) + LEAST_GAP) * modularities.clip(
        0
    ) ** 0.5
    steps = max(count - k, 0) if k else int(scores.argmax())
    group = np.arange(count)
    for kept, gone in merges[:steps]:
        group[group == gone] = kept
    return Clusters(np.append(group, UNPLACED)[tiles], float(scores[min(steps, count - 2)]), W)


def _merge_all(between: sparse.csr_array) -> tuple[list[tuple[int, int]], Floats, Floats]:
    """Return each merge, its normalised cut, and the modularity before it."""
    between = between / between.sum()
    volume, inside = between.sum(axis=1), between.trace()
    edges, merges, cuts, modularities = sparse.triu(between, 1, "coo"), [], [], []
    for _ in range(len(volume) - 1):
        modularities.append(inside - volume @ volume)
        if edges.nnz:
            normalised = edges.data * (1 / volume[edges.row] + 1 / volume[edges.col])
            best = normalised.argmax()
            kept, gone, cut = edges.row[best], edges.col[best], normalised[best]
            inside += 2 * edges.data[best]
        else:
            (gone, kept), cut = np.argsort(np.where(volume > 0, volume, np.inf))[:2], 0
        merges.append((kept, gone))
        cuts.append(cut)
        volume[kept], volume[gone] = volume[kept] + volume[gone], 0
        i, j = np.sort(np.where(np.equal(edges.coords, gone), kept, edges.coords), axis=0)
        edges = sparse.coo_array((edges.data[i != j], (i[i != j], j[i != j])), edges.shape)
        edges.sum_duplicates()
    return merges, np.array(cuts, float), np.array(modularities)
