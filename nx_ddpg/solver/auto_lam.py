"""λ* from the data alone.

A node that holds D edges at full weight has ``R ≈ 2 / (1 + D / λ*)`` on each, and an edge is worth
its cost c while ``R ≥ c``. So ``λ* = D c / (2 − c)`` pays for about D full edges of cost c. The
rules differ only in which D and c they choose.
"""

import math
from typing import Any

import numpy as np

from nx_ddpg.arrays import Floats, Ints, ranks_in_groups
from nx_ddpg.geometry.neighbors import grouped_keys
from nx_ddpg.solver.problem import PROHIBITIVE, Candidates

#: Full edges for a point: enough to keep a surface in one piece, and no more than mend noise.
FEWEST_EDGES = 2.5
MOST_EDGES = 12
#: Accuracy after refinement is flat from about a quarter to a half, on clean and noisy networks.
KEPT_SHARE = 1 / 3
#: A link this cheap, a fortieth of the scale, is beyond suspicion.
CLOSE = 0.05
#: Below this mean degree a network is little more than a tree, and few links can replace another.
SPARSE_DEGREE = 3.5
#: The costliest candidates never set λ*, so that the graph is never simply all of them.
MOST_KEPT = 0.95


def auto_lam(candidates: Candidates) -> float:
    """Give a typical point one full edge for every two intrinsic dimensions of the data.

    In few dimensions the nearest neighbours are reliable, and more only blur the boundaries. In
    many, they are barely nearer than the rest, and it takes several to outvote a false one.
    """
    useful = _useful(candidates)
    if not useful.pairs.size:
        return 1.0
    costs = _typical_costs(useful)
    # In d dimensions the k-th least squared distance grows as k^(2/d).
    growth = math.log(costs[-1] / costs[0])
    half_dimension = math.log(len(costs)) / growth if growth > 0 else math.inf
    edges = min(max(half_dimension, FEWEST_EDGES), MOST_EDGES, _mean_degree(useful) / 2)
    return float(_lam_for(edges, np.interp(edges, np.arange(len(costs)) + 1, costs)))


def refining_lam(candidates: Candidates, *, smoothed: bool) -> float:
    """Pay for the best third of a network's links, or for all that join near twins.

    Raw features misjudge many links, so then a network with few to spare keeps nearly all.
    """
    close = np.count_nonzero(candidates.costs < CLOSE) / max(candidates.pairs.size, 1)
    degree = max(KEPT_SHARE, float(close)) * _mean_degree(candidates)
    return lam_for_degree(candidates, degree if smoothed else max(degree, SPARSE_DEGREE))


def lam_for_degree(candidates: Candidates, degree: float) -> float:
    """Estimate, without a solve, the λ* at which this mean degree is left.

    A pair enters once λ* pays for it and for the cheaper pairs at its ends.
    """
    useful = _useful(candidates)
    if not useful.pairs.size:
        return 1.0
    order, _ = _by_node_and_cost(useful)
    ranks = np.empty(len(order))
    ranks[order] = 1 + ranks_in_groups(np.concatenate(useful.pairs)[order])
    entries = _lam_for(ranks.reshape(2, -1).mean(axis=0), useful.costs)
    return math.exp(np.quantile(np.log(entries), min(degree / _mean_degree(useful), MOST_KEPT)))


def _lam_for(edges: Any, cost: Any) -> Any:
    return edges * cost / (2 - cost)


def _useful(candidates: Candidates) -> Candidates:
    """Leave out the pairs that λ* has no say in."""
    return candidates.take((candidates.costs > 0) & (candidates.costs < PROHIBITIVE))


def _mean_degree(candidates: Candidates) -> float:
    """Count only the nodes that have a candidate."""
    ends = np.concatenate(candidates.pairs)
    return len(ends) / max(int(np.count_nonzero(np.bincount(ends))), 1)


def _by_node_and_cost(candidates: Candidates) -> tuple[Ints, Ints]:
    """Return the order that sorts the first ends followed by the second, and each node's count."""
    ends = np.concatenate(candidates.pairs)
    keys = grouped_keys(ends, np.tile(candidates.costs, 2))
    counts = np.bincount(ends)
    return np.argsort(keys), counts[counts > 0]


def _typical_costs(candidates: Candidates) -> Floats:
    """Return for k = 1, 2, ... the median of the nodes' k-th least costs."""
    order, counts = _by_node_and_cost(candidates)
    firsts, costs = np.cumsum(counts) - counts, np.tile(candidates.costs, 2)
    ranks = range(min(MOST_EDGES, int(np.median(counts))))
    return np.array([np.median(costs[order[firsts + np.minimum(k, counts - 1)]]) for k in ranks])
