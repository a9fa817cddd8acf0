"""The partition of a network into communities."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._features.smoothing import diffuse, transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._neighbors.similar import SAMPLED_NODES, neighbor_graph
from nx_ddpg._utils.arrays import Floats, Ints, one_hot

#: The community of a node that has neither links nor features.
UNPLACED = -1
#: Starts of k-means. One start often merges two clusters and splits a third.
STARTS = 10
#: Before k-means, each vector is averaged with its neighbours so often, which tightens clusters.
DIFFUSION_STEPS = 4
#: The factor by which the resolution rises while there are too few communities.
RESOLUTION_STEP = 1.5
#: Above this trust the links count for more than the features.
MAINLY = 0.5


class Partition(NamedTuple):
    labels: Ints
    method: str


def into_k(W: sparse.csr_array, Z: Floats, k: int, trust: float, seed: int) -> Partition:
    """Return k communities by k-means, or where mainly the links count, by what suits them better.

    K-means copes with many small components, and Leiden with long and thin communities.
    """
    Z = unit_rows(diffuse(transitions(W + sparse.eye_array(len(Z))), Z, DIFFUSION_STEPS))
    found = [Partition(k_means(Z, k, seed), "k-means")]
    if trust > MAINLY:
        found.append(Partition(leiden_into(W, k, seed), "leiden"))
    return max(
        found, key=lambda one: (len(set(one.labels) - {UNPLACED}), modularity(one.labels, W))
    )


def affinities(
    A: sparse.csr_array, trust: float, Z: Floats, search: str, seed: int
) -> sparse.csr_array:
    """Join each node to its nearest by Z, and by its links A as far as they are trusted."""
    W = (1 - trust) * neighbor_graph(Z, search, seed) + trust * A
    # A node without a vector keeps its links.
    alone = sparse.diags_array((W.sum(axis=1) == 0).astype(float))
    return W + alone @ A + A @ alone


def leiden(W: sparse.csr_array, seed: int, resolution: float = 1.0) -> Ints:
    """Return the partition of high modularity that the Leiden algorithm finds."""
    from graspologic_native import leiden_csr

    labels, linked = np.full(W.shape[0], UNPLACED), np.flatnonzero(W.sum(axis=1))
    if linked.size:
        W = W[linked][:, linked]
        parts = W.indptr.astype(np.int64), W.indices.astype(np.int32), W.data.astype(float)
        found = leiden_csr(*parts, len(linked), resolution, iterations=2, seed=seed % 2**64)[1]
        labels[linked[list(found)]] = list(found.values())
    return labels


def leiden_into(W: sparse.csr_array, k: int, seed: int) -> Ints:
    """Raise the resolution until there are k communities, and merge any beyond those."""
    linked, resolution = np.count_nonzero(W.sum(axis=1)), 1.0
    while (labels := leiden(W, seed, resolution)).max() + 1 < min(k, linked):
        resolution *= RESOLUTION_STEP
    while (excess := labels.max() + 1 - k) > 0:
        labels = _merge_lightest(labels, W, (excess + 1) // 2)
    return labels


def _merge_lightest(labels: Ints, W: sparse.csr_array, count: int) -> Ints:
    """Join each of the lightest communities to the other one that gains most modularity."""
    between = membership(labels) @ W @ membership(labels).T
    volume = between.sum(axis=1)
    light, heavy = np.split(np.argsort(volume, kind="stable"), [count])
    # Gains are measured against joining the first heavy one without a link, the best such choice.
    gains, surplus = between[light][:, heavy].tocoo(), volume[heavy] - volume[heavy[0]]
    gains.data -= volume[light][gains.row] * surplus[gains.col] / volume.sum()
    merged = np.full(len(volume) + 1, UNPLACED)
    merged[heavy], merged[light] = np.arange(len(heavy)), gains.argmax(axis=1)
    return merged[labels]


def modularity(labels: Ints, W: sparse.csr_array) -> float:
    shares = membership(labels) @ W @ membership(labels).T / (W.sum() or 1)
    return float(shares.trace() - (shares.sum(axis=1) ** 2).sum())


def k_means(Z: Floats, k: int, seed: int) -> Ints:
    """Cluster the rows that are not zero. Too few distinct ones give fewer than k clusters."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    labels, known = np.full(len(Z), UNPLACED), Z.any(axis=1)
    if known.any():
        Z = Z[known].astype(np.float32)
        fitted = np.random.default_rng(seed).permutation(len(Z))[: max(SAMPLED_NODES, 10 * k)]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = KMeans(min(k, len(Z)), n_init=STARTS, random_state=seed % 2**32).fit(Z[fitted])
        labels[known] = model.predict(Z)
    return labels


def by_size(labels: Ints) -> Ints:
    """Number the communities from the largest down, and equal ones by their first node."""
    placed = labels != UNPLACED
    _, first, inverse, sizes = np.unique(labels[placed], True, True, True)
    numbered = np.full(len(labels), UNPLACED)
    numbered[placed] = np.argsort(np.lexsort((first, -sizes)))[inverse]
    return numbered


def membership(labels: Ints, count: int | None = None) -> sparse.csr_array:
    """Return a row for each community, with ones at its nodes."""
    return one_hot(labels, count).T.tocsr()


def centrality(labels: Ints, Z: Floats) -> Floats:
    """Return how well each node's vector agrees with the others of its community."""
    if labels.max() == UNPLACED:
        return np.zeros(len(labels))
    return np.einsum("ij,ij->i", Z, (membership(labels) @ Z)[labels])


def inner_degree(labels: Ints, W: sparse.csr_array) -> Floats:
    """Return each node's weight of links within its community."""
    links = W.tocoo()
    links.data = links.data * (labels[links.row] == labels[links.col])
    return links.sum(axis=1)
