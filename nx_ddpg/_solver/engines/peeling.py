"""A sparse engine that needs no compiler, for networks of a few thousand nodes.

Nodes of low degree are eliminated in rounds. Those of one round share no pair, so NumPy does them
all at once. LAPACK inverts the core that is left, and Takahashi's recurrence goes back through the
rounds: ``K[s, a] = −Σ_b l[s, b] K[a, b]``, over the neighbours that s had when it was eliminated.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._solver.engines.base import PrecisionError, precision_diagonal, resistances_from
from nx_ddpg._solver.engines.dense import invert_in_place
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, ranks_in_groups

#: A node is cheaper to peel than to leave in a core that has this many times its degree in nodes.
CORE_PER_DEGREE = 30
#: A round must take this share of the nodes, to be worth its symbolic step.
LEAST_SHARE = 0.01


class Peeling(NamedTuple):
    """The nodes of each round with a row of their neighbours, and the nodes that are left."""

    rounds: list[tuple[Ints, sparse.csr_array]]
    core: Ints
    #: The pairs within the core, by their positions in it.
    core_pairs: Pairs


class Round(NamedTuple):
    """An arc leads from a pivot to a neighbour, and a wedge is two arcs of one pivot."""

    pivots: Ints
    #: For each arc, the position of its pivot in the round, and that of its entry in the matrix.
    owner: Ints
    arcs: Ints
    #: For each wedge, its arcs, and the entry between their ends. Both orders are listed.
    first: Ints
    second: Ints
    between: Ints


def peel(pairs: Pairs, n: int) -> Peeling:
    """Take in each round the cheap nodes whose degree is less than that of their neighbours."""
    A = pairs.matrix(np.ones(pairs.size, bool), n) + sparse.eye_array(n, dtype=bool, format="csr")
    nodes, rounds = np.arange(n), []
    tiebreak = np.random.default_rng(0).random(n)
    while len(nodes):
        degree = np.diff(A.indptr) - 1
        rank = degree + tiebreak[nodes]
        chosen = rank == np.minimum.reduceat(rank[A.indices], A.indptr[:-1])
        chosen &= degree * CORE_PER_DEGREE < len(nodes)
        if chosen.sum() <= LEAST_SHARE * len(nodes):
            break
        around, rest = A[chosen][:, ~chosen], nodes[~chosen]
        named = around.data, rest[around.indices], around.indptr
        rounds.append((nodes[chosen], sparse.csr_array(named, (around.shape[0], n))))
        A, nodes = A[~chosen][:, ~chosen] + around.T @ around, rest
    return Peeling(rounds, nodes, Pairs(*sparse.triu(A).coords))


class PeelingEngine:
    """The entries of the filled matrix are one vector, sorted by their pairs' keys."""

    name = "sparse"

    def __init__(self, pairs: Pairs, n: int, peeling: Peeling) -> None:
        self.pairs, self.n, self.log_det = pairs, n, 0.0
        (rounds, core, inner), everyone = peeling, np.arange(n)
        arcs = [Pairs(nodes.repeat(np.diff(near.indptr)), near.indices) for nodes, near in rounds]
        core_keys, diagonal = Pairs(core[inner.i], core[inner.j]).keys(n), everyone * (n + 1)
        self._keys = np.unique(np.concatenate([diagonal, core_keys, *(a.keys(n) for a in arcs)]))
        self._diagonal, self._edges, self._core = map(
            self._at, (diagonal, pairs.keys(n), core_keys)
        )
        self._rounds = [self._round(*step, own) for step, own in zip(rounds, arcs, strict=True)]
        self._lower = np.empty((len(core), len(core)), order="F")
        self._slots = inner.keys(len(core))

    def _at(self, keys: Ints) -> Ints:
        return np.searchsorted(self._keys, keys)

    def _round(self, nodes: Ints, near: sparse.csr_array, arcs: Pairs) -> Round:
        degree = np.diff(near.indptr)
        owner = np.arange(len(nodes)).repeat(degree)
        first = np.arange(near.nnz).repeat(degree[owner])
        second = near.indptr[owner[first]] + ranks_in_groups(first)
        between = self._at(Pairs(arcs.j[first], arcs.j[second]).keys(self.n))
        return Round(
            self._diagonal[nodes], owner, self._at(arcs.keys(self.n)), first, second, between
        )

    def resistances(self, weights: Floats) -> Floats:
        M = np.zeros(len(self._keys))
        M[self._edges] = -weights
        M[self._diagonal] = precision_diagonal(self.pairs, weights, self.n)
        factors, self.log_det = [], 0.0
        for pivots, owner, arcs, first, second, between in self._rounds:
            d, entries = M[pivots], M[arcs]
            if not (d > 0).all():
                raise PrecisionError
            factors.append((d, multipliers := entries / d[owner]))
            self.log_det += float(np.log(d).sum())
            # An entry off the diagonal is reached in both orders, so each brings half.
            changes = multipliers[first] * entries[second]
            np.subtract.at(M, between, np.where(first == second, changes, changes / 2))

        dense = self._lower.reshape(-1, order="F")
        dense.fill(0)
        dense[self._slots] = M[self._core]
        self.log_det += invert_in_place(self._lower) if dense.size else 0
        K = M  # Each entry of M is overwritten after its last use.
        K[self._core] = dense[self._slots]
        for step, (d, multipliers) in zip(self._rounds[::-1], factors[::-1], strict=True):
            sums = np.bincount(step.first, multipliers[step.second] * K[step.between])
            K[step.arcs] = -sums
            K[step.pivots] = 1 / d + np.bincount(step.owner, multipliers * sums, len(d))
        return resistances_from(K[self._edges], K[self._diagonal], self.pairs)
