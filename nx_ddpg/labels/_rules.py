"""The propagation rules, each as a diagonal and sources for the one system of `systems`."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.sparse import csgraph

from nx_ddpg._utils.arrays import Floats, Ints, Mask
from nx_ddpg.labels._systems import Region, breadth_first, solve

#: The class number of a node that is not a seed, or that no seed reaches.
UNLABELLED = -1
#: A sum of scores below this is past what float64 lets the solvers resolve.
TINY = 1e-100
#: At α = 1 scores do not fade with distance. This share of the usual size marks a part of the graph
#: that is attached by a negligible weight.
DETACHED = 1e-4
#: Poisson's residual is measured against this many times the mean source of a node.
POISSON_FLOOR = 1e4


class Rule(NamedTuple):
    method: str
    alpha: float
    normalized: bool

    def diagonal(self, region: Region) -> Floats:
        """Return ``D / α``, or if unnormalised ``D + μ`` with ``α = 1 / (1 + μ)``."""
        if self.normalized:
            return region.degree / self.alpha
        return region.degree + (1 / self.alpha - 1) / region.unit


class Seeds(NamedTuple):
    """Ascending positions in a region, and the class number of each."""

    rows: Ints
    classes: Ints
    n_classes: int

    def counts(self) -> Ints:
        return np.bincount(self.classes, minlength=self.n_classes)

    def shares(self, region: Region) -> Floats:
        """Return each class's share of the seeds in each component."""
        counts = np.zeros((region.component[-1] + 1, self.n_classes))
        np.add.at(counts, (region.component[self.rows], self.classes), 1)
        return counts / counts.sum(axis=1, keepdims=True)


def scores_of(region: Region, seeds: Seeds, rule: Rule) -> Floats:
    """Return non-negative scores with a positive sum at each node."""
    if rule.method == "poisson" and rule.alpha == 1:
        shares = seeds.shares(region)
        return _softmax(_potentials(region, seeds, shares), (shares > 0)[region.component])
    u = _diffuse(region, seeds, rule)
    unresolved = u.sum(axis=1) < (DETACHED if rule.alpha == 1 else TINY)
    u[seeds.rows, seeds.classes] += unresolved[seeds.rows]
    _copy_nearest(u, unresolved, region, seeds, rule.diagonal(region))
    if rule.method != "poisson":
        return u
    shares = seeds.shares(region)[region.component]
    return _softmax(u / u.sum(axis=1, keepdims=True) - shares, shares > 0)


def _diffuse(region: Region, seeds: Seeds, rule: Rule) -> Floats:
    """Return what reaches each node from each class's seeds, before any centring.

    The normalised system ``(I − αS) F = Y`` is solved for ``u = F / √D``, which ranks the classes
    of a node as F does. The harmonic rule holds the seeds at their values.
    """
    diagonal, values = rule.diagonal(region), np.ones(len(seeds.rows))
    if rule.normalized and rule.alpha < 1 and rule.method != "poisson":
        degree = region.degree[seeds.rows]
        np.power(degree, 0.5 if rule.method == "lgc" else -0.5, out=values, where=degree > 0)
    Y = sparse.csr_array((values, (seeds.rows, seeds.classes)), (region.size, seeds.n_classes))
    if rule.method != "harmonic":
        u = solve(region, diagonal, Y.toarray(), None)
    else:
        diagonal[seeds.rows] = np.inf
        sources = region.neighbor_sums(Y).toarray()
        u = solve(region, diagonal, sources, 1.0 if rule.alpha == 1 else None)
        u[seeds.rows, seeds.classes] = values
    return np.maximum(u, 0, out=u)


def _copy_nearest(
    u: Floats, unresolved: Mask, region: Region, seeds: Seeds, diagonal: Floats
) -> None:
    """Give each unresolved node the row of the nearest resolved one."""
    unresolved[seeds.rows] = False
    if not unresolved.any():
        return
    edges = region.lower.tocoo()
    outer = unresolved[edges.row] | unresolved[edges.col]
    edges = sparse.coo_array((edges.data[outer], (edges.row[outer], edges.col[outer])), edges.shape)
    ends = np.union1d(*edges.coords)
    u[unresolved] = u[nearest_sources(edges, diagonal, ends[~unresolved[ends]])[unresolved]]


def nearest_sources(edges: sparse.coo_array, diagonal: Floats, sources: Ints) -> Ints:
    """Return, for each node, the source that has the most probable walk to it over these edges."""
    logs = np.log(np.maximum(diagonal, TINY)) / 2
    lengths = np.maximum(logs[edges.row] + logs[edges.col] - np.log(edges.data), TINY)
    graph = sparse.csr_array((lengths, edges.coords), edges.shape)
    return csgraph.dijkstra(graph, False, sources, return_predecessors=True, min_only=True)[2]


def _potentials(region: Region, seeds: Seeds, shares: Floats) -> Floats:
    """Solve ``L u = Y − shares`` with a degree-weighted mean of 0 in each component."""
    n = region.size
    sources = np.zeros((n, seeds.n_classes))
    sources[seeds.rows] = -shares[region.component[seeds.rows]]
    sources[seeds.rows, seeds.classes] += 1
    floor = min(POISSON_FLOOR * len(seeds.rows), n) / (region.degree.sum() or 1)
    u = solve(region, region.degree, sources, floor)
    size = np.abs(u).sum(axis=1)
    if (near_zero := size < DETACHED * size.mean()).any():  # Detached, or just on a boundary.
        detached = near_zero & _behind_weak_edges(region, seeds)
        _copy_nearest(u, detached, region, seeds, region.degree)
    by_component = sparse.csr_array((region.degree + TINY, (region.component, np.arange(n))))
    u -= ((by_component @ u) / by_component.sum(axis=1)[:, None])[region.component]
    return u


def _behind_weak_edges(region: Region, seeds: Seeds) -> Mask:
    """Return the nodes whose every walk to a seed has a step of negligible probability."""
    if region.lower.data.min(initial=np.inf) >= DETACHED * region.degree.max():
        return np.zeros(region.size, bool)
    W = region.lower + region.upper
    W.data[W.data < DETACHED * region.degree[W.indices]] = 0
    W.eliminate_zeros()
    behind = np.ones(region.size, bool)
    behind[breadth_first(W, seeds.rows)] = False
    return behind


def _softmax(signed: Floats, present: Mask) -> Floats:
    """Make signed scores positive in the same order. A class absent from a component gets 0."""
    signed /= np.abs(signed).mean() or 1
    return special.softmax(np.where(present, signed, -np.inf), axis=1)
