"""Clusters of points, from their DDPG.

Modularity cuts a curve or a surface into tiles. So its communities are merged, the pair of the
largest normalised cut first, and the clusters are those at which the next merge is far weaker than
the last. Separate components are joined last of all.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._features.pca import principal_axes
from nx_ddpg._metrics.vectors import SquaredEuclidean
from nx_ddpg._neighbors.bridges import bridges
from nx_ddpg._solver.learned_metric import DIMENSIONS, learned_map
from nx_ddpg._solver.learner import Learner
from nx_ddpg._solver.options import Options
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.communities._partition import UNPLACED, leiden, membership, modularity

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
#: The test for one Gaussian cloud: the points that it needs, its level, and how much more
#: modularity than a drawn cloud such a one may have.
LEAST_TESTED, LEVEL, CHANCE_MODULARITY = 50, 0.005, 0.08


class Clusters(NamedTuple):
    labels: Ints
    #: How clearly they stand apart.
    score: float
    #: The graph that was divided.
    W: sparse.csr_array


def table_clusters(data: Dataset, k: int | None, search: str, seed: int) -> tuple[Clusters, str]:
    """Cluster the rows under the plain and the learned metric. Return the clearer, and its name."""
    X = data.points[data.order]
    plain = clusters(_graph(X, search), k, seed)
    if k is None and _is_one_cloud(X, plain.W, search, seed):
        return Clusters(np.zeros(len(X), int), 0, plain.W), "sqeuclidean"
    learned = clusters(_graph(learned_map(X).apply(X), search), k, seed)
    return (learned, "learned") if learned.score > plain.score else (plain, "sqeuclidean")


def _graph(X: Floats, search: str) -> sparse.csr_array:
    """Return the DDPG, with its components joined by negligible weights."""
    metric = SquaredEuclidean(X)
    pairs, weights, _ = Learner.on_points(metric, "auto", Options(search=search)).learn()
    apart = bridges(metric, pairs)
    lengths = metric.paired(*apart).clip(1e-300)
    joins = apart.matrix(BRIDGE * lengths.min(initial=1) / lengths, len(X))
    return pairs.matrix(weights, len(X)) + joins


def _is_one_cloud(X: Floats, W: sparse.csr_array, search: str, seed: int) -> bool:
    """Whether neither the principal coordinates nor the graph W tell X from one Gaussian cloud."""
    from scipy.stats import normaltest

    X = X - X.mean(axis=0)
    Z = X @ principal_axes(X, min(*X.shape, DIMENSIONS))
    Z = Z[:, (spread := Z.std(axis=0)) > 1e-9 * spread.max()]
    if len(Z) < LEAST_TESTED or not Z.size or normaltest(Z).pvalue.min() * Z.shape[1] < LEVEL:
        return False
    drawn = np.random.default_rng(seed).standard_normal(Z.shape) * Z.std(axis=0)
    own, chance = (modularity(leiden(A, seed), A) for A in (W, _graph(drawn, search)))
    return own < chance + CHANCE_MODULARITY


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
    gaps = np.log(np.r_[max(cuts[0], first), cuts[:-1]] / cuts)
    scores = (gaps + LEAST_GAP) * np.sqrt(modularities.clip(0))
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
