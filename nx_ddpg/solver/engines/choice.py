"""Which exact engine suits a pattern, judged from its symbolic flop and memory counts."""

from typing import TYPE_CHECKING, NamedTuple

from nx_ddpg.arrays import NEVER_COMPILED, Pairs
from nx_ddpg.checks import require_memory
from nx_ddpg.solver.engines.base import ExactEngine
from nx_ddpg.solver.engines.dense import DenseEngine

if TYPE_CHECKING:
    from nx_ddpg.solver.cholesky.counts import Elimination

#: A pattern that holds this share of all pairs fills in, whatever the order.
DENSE_PATTERN = 0.2
#: The dense engine wins once the sparse factor takes this share of its flops.
DENSE_FLOPS = 0.6


class Plan(NamedTuple):
    """What one factorisation would take. Without a tree it is dense."""

    flops: float
    size: float
    tree: "Elimination | None" = None


def plan_for(pairs: Pairs, n: int) -> Plan:
    dense = Plan(n**3 / 3, 8.0 * n * n)
    if n <= NEVER_COMPILED or pairs.size > DENSE_PATTERN * n * n / 2:
        return dense

    from nx_ddpg.solver.cholesky.counts import eliminate

    tree = eliminate(pairs, n)
    flops = float((tree.below.astype(float) ** 2).sum())
    # Panels with their explicit zeros, and a few updates as large as the largest.
    size = 8.0 * (2 * float(tree.below.sum()) + 4 * float(tree.below.max()) ** 2)
    return dense if flops > DENSE_FLOPS * dense.flops else Plan(flops, size, tree)


def require_room(plan: Plan) -> None:
    require_memory(plan.size, "the exact factorisation", "use solver='auto' with n_neighbors=10")


def exact_engine(pairs: Pairs, n: int, plan: Plan | None = None) -> ExactEngine:
    plan = plan or plan_for(pairs, n)
    require_room(plan)
    if plan.tree is None:
        return DenseEngine(pairs, n)

    from nx_ddpg.solver.engines.sparse import SparseEngine

    return SparseEngine(pairs, plan.tree)
