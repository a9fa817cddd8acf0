"""Pricing: the search of all pairs for those that the optimum needs and the working set lacks."""

from typing import NamedTuple

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._solver.engines.base import Inverse
from nx_ddpg._solver.problem import MARGIN, PROHIBITIVE, promising, residual
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, ranks_in_groups
from nx_ddpg._utils.parallel import parallel_map


class PricingProblem(NamedTuple):
    metric: Metric
    scale: float
    inverse: Inverse
    upper: float
    #: Sorted keys of the pairs that are already being worked on, and then one larger than all.
    known: Ints
    #: The most pairs to propose for one column of K.
    limit: int


class Prices(NamedTuple):
    proposed: Pairs
    #: The residual over all pairs outside the working set.
    residual: float


def price(problem: PricingProblem) -> Prices:
    n = problem.metric.n
    blocks = parallel_map(_price_block, problem, problem.inverse.blocks)
    i, j = np.concatenate([block.proposed for block in blocks], axis=1)
    return Prices(Pairs.unordered(i, j, n), max(block.residual for block in blocks))


def _price_block(problem: PricingProblem, part: slice) -> Prices:
    """Screen by ``R ≤ K_ii + K_jj``. K_ij is solved for only where that leaves doubt."""
    (metric, scale, inverse, upper, known, limit), first = problem, part.start
    order, diagonal = inverse.order[first:], inverse.diagonal[inverse.order[first:]]
    count = part.stop - first
    margin = MARGIN / (1 + (MARGIN - 1) * diagonal.min())  # The widest that `promising` has here.
    reach = diagonal * (margin * scale / 2)
    values = metric.block(order[:count], order)
    column, row = np.divmod(np.flatnonzero(values - reach < reach[:count, None]), len(order))
    column, row = column[row > column], row[row > column]

    costs, R = values[column, row] * (2 / scale), diagonal[row] + diagonal[column]
    keys = Pairs(order[row], order[column]).keys(metric.n)
    new = (known[np.searchsorted(known, keys)] != keys) & (costs < PROHIBITIVE)
    if (new & (costs < R)).any():
        R[new] -= 2 * inverse.entries(part, first + row[new], first + column[new])
    new = np.flatnonzero(new & promising(costs, R))
    costs, R = costs[new], R[new]
    best = new[_least_in_group(costs / R, column[new], limit)]
    return Prices(Pairs.from_keys(keys[best], metric.n), residual(0, R, costs, 0, upper))


def _least_in_group(ratios: Floats, groups: Ints, limit: int) -> Ints:
    """Return where the ``limit`` least ratios of each group are. Ratios lie in [0, 2)."""
    order = np.argsort(2 * groups + ratios)
    return order[ranks_in_groups(groups[order]) < limit]
