"""Which engine suits which component, judged from symbolic flop and memory counts."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nx_ddpg._solver.engines.base import Engine, PricingEngine
from nx_ddpg._solver.engines.dense import DenseEngine
from nx_ddpg._solver.engines.peeling import Peeling, PeelingEngine, peel
from nx_ddpg._utils.arrays import NEVER_COMPILED, Mask, Pairs
from nx_ddpg._utils.checks import require_memory

if TYPE_CHECKING:
    from nx_ddpg._solver.cholesky.counts import Elimination

#: A pattern that holds this share of all pairs fills in, whatever the order.
DENSE_PATTERN = 0.2
#: The dense engine wins once the sparse factor takes this share of its flops.
DENSE_FLOPS = 0.6
#: A factorisation of this many flops makes a solve of a few seconds, worth its exact answer.
AFFORDABLE_FLOPS = 5e9
#: Beyond that, a component is sampled if it takes this many flops for each of its pairs.
FLOPS_PER_PAIR = 5e4
#: Bytes of the largest factor that "auto" plans. It is fixed, so free memory changes no result.
LARGEST_FACTOR = 8 * 2**30
#: Ordering a large graph that fills in is itself slow, so pieces of these sizes are tried first.
PIECES = 8_000, 32_000, 128_000
#: A piece saves time only if the whole is this many times larger.
PIECE_SHARE = 3
#: Networks of up to so many nodes and pairs a node are peeled, if that leaves no larger a core.
#: Their whole solve then takes less than compiling would.
PEELED_NODES, PEELED_PAIRS, LARGEST_CORE = 8_000, 7, 2_400


class Plan(NamedTuple):
    """What one factorisation would take. Without a tree or a peeling it is dense."""

    flops: float
    size: float
    tree: "Elimination | None" = None
    peeling: Peeling | None = None


def plan_for(pairs: Pairs, n: int) -> Plan:
    dense = Plan(n**3 / 3, 8.0 * n * n)
    if n <= NEVER_COMPILED or pairs.size > DENSE_PATTERN * n * n / 2:
        return dense

    from nx_ddpg._solver.cholesky.counts import eliminate

    tree = eliminate(pairs, n)
    flops = float(tree.flops().sum())
    # Panels with their explicit zeros, and a few updates as large as the largest.
    size = 8.0 * (2 * float(tree.below.sum()) + 6 * float(tree.below.max()) ** 2)
    return dense if flops > DENSE_FLOPS * dense.flops else Plan(flops, size, tree)


def pricing_engine(pairs: Pairs, n: int, plan: Plan) -> PricingEngine:
    _require_room(plan.size)
    if plan.tree is None:
        return DenseEngine(pairs, n)

    from nx_ddpg._solver.engines.sparse import SparseEngine

    return SparseEngine(pairs, plan.tree)


def exact_engine(pairs: Pairs, n: int, plan: Plan) -> Engine:
    if plan.peeling is not None:
        _require_room(plan.size)
        return PeelingEngine(pairs, n, plan.peeling)
    if plan.tree is not None and 2 * plan.size <= LARGEST_FACTOR:
        from nx_ddpg._solver.engines.components import ComponentsEngine, balanced_cuts

        if len(cuts := balanced_cuts(plan.tree)) > 3:
            _require_room(2 * plan.size)
            return ComponentsEngine(pairs, plan.tree, cuts)
    return pricing_engine(pairs, n, plan)


def split_by_solver(
    pairs: Pairs, n: int, solver: str, is_network: bool = False
) -> tuple[Mask, Plan]:
    """Mark the nodes whose components are to be sampled, and plan the factorisation of the rest."""
    sampled = np.full(n, solver == "sampled")
    is_small = NEVER_COMPILED < n <= PEELED_NODES and pairs.size <= PEELED_PAIRS * n
    if solver != "sampled" and is_network and is_small:
        peeling = peel(pairs, n)
        if (core := len(peeling.core)) <= LARGEST_CORE:
            return sampled, Plan(core**3 / 3, 8.0 * core**2, peeling=peeling)
    if solver != "sampled" and n > PIECE_SHARE * PIECES[0]:
        sampled = _early_fill_in(pairs, n, solver)
    while True:
        plan = plan_for(*induced(pairs, ~sampled))
        fits = plan.size <= LARGEST_FACTOR
        if solver != "auto" or (fits and plan.flops <= AFFORDABLE_FLOPS):
            return sampled, plan
        costly = _costly_components(induced(pairs, ~sampled)[0], (~sampled).sum(), plan, fits)
        if not costly.any():
            return sampled, plan
        sampled[~sampled] = costly


def induced(pairs: Pairs, nodes: Mask) -> tuple[Pairs, int]:
    """Return the pairs among the marked nodes, renumbered, and the number of those nodes."""
    if nodes.all():
        return pairs, len(nodes)
    i, j = pairs.take(nodes[pairs.i] & nodes[pairs.j])
    number = np.cumsum(nodes) - 1
    return Pairs(number[i], number[j]), int(nodes.sum())


def _costly_components(pairs: Pairs, n: int, plan: Plan, fits: bool) -> Mask:
    """Mark the components that fill in, or if none does and the plan is too large, the largest."""
    from scipy.sparse.csgraph import connected_components

    count, component = connected_components(pairs.matrix(np.ones(pairs.size), n), directed=False)
    if plan.tree is None:
        flops = np.bincount(component) ** 3.0 / 3
    else:
        flops = np.bincount(component[plan.tree.order], plan.tree.flops())
    costly = flops > FLOPS_PER_PAIR * np.maximum(
        np.bincount(component[pairs.i], minlength=count), 1
    )
    if not fits and not costly.any():
        costly = flops == flops.max()
    return costly[component]


def _early_fill_in(pairs: Pairs, n: int, solver: str) -> Mask:
    """Mark the large components of which a breadth-first piece already fills in.

    The whole then costs at least as much for each node. If that cannot fit, "exact" is refused.
    """
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    graph = pairs.matrix(np.ones(pairs.size), n)
    _, component = connected_components(graph, directed=False)
    sizes, filling = np.bincount(component), np.zeros(n, bool)
    for large in np.flatnonzero(sizes > PIECE_SHARE * PIECES[0]):
        order = breadth_first_order(graph, (component == large).argmax(), return_predecessors=False)
        fills = []
        for count in (count for count in PIECES if PIECE_SHARE * count < len(order)):
            piece, _ = induced(pairs, np.bincount(order[:count], minlength=n) > 0)
            plan, copies = plan_for(piece, count), len(order) / count
            fills.append(plan.size / count)
            if plan.flops < max(FLOPS_PER_PAIR * piece.size, AFFORDABLE_FLOPS / copies):
                continue
            if solver == "auto":
                filling[order] = True
                break
            growth = fills[-1] / fills[-2:][0]  # A node's fill keeps growing as it last did.
            _require_room(plan.size * copies * min(max(growth, 1), copies))
    return filling


def _require_room(size: float) -> None:
    require_memory(
        size,
        "the exact factorisation",
        "solver='auto' samples what fills in and solver='sampled' everything, "
        "given n_neighbors for points",
    )
