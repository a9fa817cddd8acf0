"""The b-regular graph of least total dissimilarity, by linear and integer programs in HiGHS.

The linear relaxation is solved on near pairs, and the pairs that its prices favour are added until
it is optimal over all pairs. It is integral but for a few odd cycles. An integer program mends
those, along the cheapest paths between them.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog, milp
from scipy.sparse.csgraph import connected_components, dijkstra

from nx_ddpg._metrics.base import Metric
from nx_ddpg._neighbors.search import nearest
from nx_ddpg._utils.arrays import BLOCK_ROWS, Floats, Ints, Mask, Pairs, row_blocks
from nx_ddpg._utils.parallel import parallel_map

#: Neighbours beyond b among the first candidates, and pairs that a point may add in one round.
EXTRA_NEIGHBORS = 5
#: Up to this many points, every pair is a candidate, and free in the integer program.
ALL_PAIRS = 100
#: HiGHS's own tolerance on reduced costs, with a margin.
TOLERANCE = 1e-6
#: Branchings after which the integer program returns its best answer, unproven.
NODE_LIMIT = 50


class Matching(NamedTuple):
    pairs: Pairs
    dissimilarity: Floats
    #: No b-regular graph has a smaller total than this.
    lower_bound: float


class _Program(NamedTuple):
    """Candidates, with their dissimilarities in a unit that suits HiGHS's absolute tolerances."""

    pairs: Pairs
    costs: Floats
    incidence: sparse.csc_array
    degrees: Ints


class _Relaxed(NamedTuple):
    """The optimum when pairs may be taken in part. Each share is 0, ½ or 1."""

    total: float
    shares: Floats
    prices: Floats


def b_matching(metric: Metric, b: int) -> Matching | None:
    """Return b edges for every point, or None if the pairs that can be joined do not allow it."""
    n = metric.n
    extra, values = nearest(metric, n if n <= ALL_PAIRS else b + EXTRA_NEIGHBORS).pairs()
    unit = float(np.median(values[values > 0])) if values.any() else 1.0
    program = _program(metric, _ring(n, b), extra, unit, b)
    k = b + EXTRA_NEIGHBORS
    while True:
        if (relaxed := _relax(program)) is None:  # Only where some pairs cannot be joined.
            k *= 2
            extra, _ = nearest(metric, k).pairs()
        else:
            extra, saving = _cheapest_outside(metric, program.pairs, relaxed.prices * unit)
            if saving <= TOLERANCE * unit:
                break
        size, program = program.pairs.size, _program(metric, program.pairs, extra, unit, b)
        if program.pairs.size == size:
            return None
    if (chosen := _round(program, relaxed)) is None:
        return None
    return Matching(program.pairs.take(chosen), program.costs[chosen] * unit, relaxed.total * unit)


def _ring(n: int, b: int) -> Pairs:
    """Return some b-regular graph, so that the candidates are sure to hold one."""
    steps = np.array([*range(1, b // 2 + 1), *[n // 2] * (b % 2)])
    i = np.repeat(np.arange(n), len(steps))
    return Pairs(i, (i + np.tile(steps, n)) % n)


def _program(metric: Metric, old: Pairs, new: Pairs, unit: float, b: int) -> _Program:
    pairs = old.union(new, metric.n)
    costs = metric.paired(*pairs) / unit
    pairs, costs = pairs.take(np.isfinite(costs)), costs[np.isfinite(costs)]
    ends, starts = np.column_stack(pairs).ravel(), 2 * np.arange(pairs.size + 1)
    incidence = sparse.csc_array((np.ones(len(ends)), ends, starts), (metric.n, pairs.size))
    return _Program(pairs, costs, incidence, np.full(metric.n, b))


def _relax(program: _Program) -> _Relaxed | None:
    if not program.pairs.size:
        return None
    found = linprog(
        program.costs,
        A_eq=program.incidence,
        b_eq=program.degrees,
        bounds=(0, 1),
        method="highs-ds",
        options={"presolve": False},
    )
    return _Relaxed(found.fun, found.x, found.eqlin.marginals) if found.success else None


def _cheapest_outside(metric: Metric, pairs: Pairs, prices: Floats) -> tuple[Pairs, float]:
    """Return each point's other pairs of least reduced cost, and the most that one would save."""
    n = metric.n
    shared = metric, pairs.matrix(np.ones(pairs.size), n), prices
    found = parallel_map(_price, shared, list(row_blocks(n, n, BLOCK_ROWS)))
    partners, savings = map(np.concatenate, zip(*found, strict=True))
    return Pairs(np.repeat(np.arange(n), partners.shape[1]), partners.ravel()), savings.max()


def _price(shared: tuple[Metric, sparse.csr_array, Floats], rows: slice) -> tuple[Ints, Floats]:
    metric, held, prices = shared
    everyone, count = np.arange(metric.n), min(EXTRA_NEIGHBORS, metric.n)
    reduced = metric.block(everyone[rows], everyone)
    reduced -= prices
    reduced[held[rows].nonzero()] = np.inf
    np.fill_diagonal(reduced[:, rows], np.inf)
    partners = np.argpartition(reduced, count - 1)[:, :count].copy()
    return partners, prices[rows] - reduced.min(axis=1)


def _round(program: _Program, relaxed: _Relaxed) -> Mask | None:
    """Choose whole pairs. Only a few are free to differ from the relaxation, more if need be."""
    reduced_costs = np.abs(program.costs - program.incidence.T @ relaxed.prices)
    taken, halves = relaxed.shares > 0.75, np.abs(relaxed.shares - 0.5) < 0.25
    if not halves.any():
        return taken
    free = halves | _between_cycles(program, taken, halves, reduced_costs)
    cheapest, count = np.argsort(reduced_costs, kind="stable"), int(free.sum())
    if len(relaxed.prices) <= ALL_PAIRS:
        free[:] = True
    while True:
        chosen = taken & ~free
        wanted = program.degrees - program.incidence @ chosen
        found = milp(
            np.where(taken, -reduced_costs, reduced_costs)[free],
            integrality=1,
            bounds=(0, 1),
            constraints=(program.incidence[:, free], wanted, wanted),
            options={"node_limit": NODE_LIMIT},
        )
        if found.x is not None:
            chosen[free] = found.x > 0.5
            return chosen
        if free.all():
            return None
        free[cheapest[:count]], count = True, 2 * count


def _between_cycles(program: _Program, taken: Mask, halves: Mask, reduced_costs: Floats) -> Mask:
    """Mark the cheapest alternating path between each two neighbouring odd cycles.

    Rounding a cycle leaves one of its points an edge short or over. A path that adds and drops
    pairs in turn hands that to another cycle. State ``2i`` is point i about to add a pair, and
    ``2i + 1`` is about to drop one.
    """
    pairs, n = program.pairs, len(program.degrees)
    _, cycle_of = connected_components(pairs.take(halves).matrix(np.ones(halves.sum()), n))
    on_cycles = np.unique(pairs.take(halves))
    first, second = 2 * pairs.i + taken, 2 * pairs.j + taken
    lengths = np.where(halves, np.inf, reduced_costs + TOLERANCE)
    ends = np.append(first, second), np.append(second, first) ^ 1
    steps = sparse.csr_array((np.tile(lengths, 2), ends), (2 * n, 2 * n))
    starts = np.append(2 * on_cycles, 2 * on_cycles + 1)
    distance, before, start = dijkstra(
        steps, indices=starts, return_predecessors=True, min_only=True
    )

    # Paths from two cycles meet in a pair that both would add, or both would drop.
    through = distance[first] + lengths + distance[second]
    meetings = np.argsort(through, kind="stable")[: np.isfinite(through).sum()]
    cycles = Pairs(*(cycle_of[start[state[meetings]] // 2] for state in (first, second)))
    _, best = np.unique(cycles.keys(n), return_index=True)
    meetings = meetings[np.sort(best[cycles.i[best] != cycles.j[best]])]

    marked, keys = np.zeros(pairs.size, bool), pairs.keys(n)
    marked[meetings] = True
    states = np.append(first[meetings], second[meetings])
    while len(states := np.unique(states[before[states] >= 0])):
        marked[np.searchsorted(keys, Pairs(states // 2, before[states] // 2).keys(n))] = True
        states = before[states]
    return marked
