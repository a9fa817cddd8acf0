"""Supernodes, and where their dense fronts lie in one flat array.

A supernode eliminates ``width`` consecutive columns J, which reach ``height`` later rows I. Its
front is a *panel* (rows J then I, columns J) and an *update* (I by I), both in column-major order
with only the lower triangle in use. Panels are kept; updates live on stacks.

The tree is cut into *branches* where it forks into heavy subtrees. Each has its own stacks, so
those at one depth can be worked on at once.
"""

from typing import NamedTuple

import numpy as np

from nx_ddpg._solver.cholesky.counts import ROOT, Elimination, inverse
from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.compiled import kernel

#: The fixed cost of a front's BLAS calls, and of moving one of its entries, in flops.
FRONT_OVERHEAD = 3e4
ENTRY_OVERHEAD = 30.0
#: A subtree is worth a thread of its own from this share of all work, and this many flops.
BRANCH_SHARE = 1 / 40
BRANCH_FLOPS = 5e7


class Fronts(NamedTuple):
    """One entry for each supernode, in postorder. Offsets point into the flat array of values."""

    first: Ints
    width: Ints
    height: Ints
    parent: Ints
    #: A supernode's children are its eldest, that one's sibling, and so on until ROOT.
    eldest: Ints
    sibling: Ints
    panel: Ints
    update: Ints
    #: ``rows[start[s]:start[s] + height[s]]`` is I, and ``relative`` is I's place in the parent.
    start: Ints
    rows: Ints
    relative: Ints
    #: The matrix's entries are the pairs' and then the diagonal's. Those of supernode s are
    #: ``entry[own[s]:own[s + 1]]``, and ``slot`` holds their offsets in the same order.
    own: Ints
    entry: Ints
    slot: Ints


class Layout(NamedTuple):
    fronts: Fronts
    order: Ints
    #: For each supernode, a number for its branch, and how many forks lie above it.
    branch: Ints
    depth: Ints
    panel_entries: int
    entries: int


def lay_out(pairs: Pairs, tree: Elimination) -> Layout:
    leader = supernodes(tree.parent, tree.below)
    regrouped = np.argsort(leader, kind="stable")
    order = tree.order[regrouped]
    leaders, first, width = np.unique(leader[regrouped], return_index=True, return_counts=True)
    supernode_of = np.repeat(np.arange(len(first)), width)
    height = tree.below[leaders]
    parent = np.append(supernode_of[inverse(regrouped)], ROOT)[tree.parent[leaders]]

    panel_sizes = width * (width + height)
    panel_entries = int(panel_sizes.sum())
    eldest, sibling = children(parent)
    branch, depth = branches(parent, front_costs(width, height))
    update = panel_entries + stack_offsets(parent, height, branch)
    rows, relative = np.empty((2, height.sum()), np.uint32)
    nodes = np.arange(len(order))
    ends = inverse(order)[np.append(pairs.i, nodes)], inverse(order)[np.append(pairs.j, nodes)]
    column, row = np.minimum(*ends), np.maximum(*ends)
    entry = np.argsort(column)
    column, row = column[entry], row[entry]
    own, slot = np.searchsorted(column, np.append(first, len(order))), np.empty_like(entry)
    fronts = Fronts(
        *(first, width, height, parent, eldest, sibling),
        *(_offsets(panel_sizes), update, _offsets(height), rows, relative, own, entry, slot),
    )
    s = supernode_of[column]
    places = fill_rows(fronts, supernode_of, row, column, np.argsort(row))
    slot[:] = fronts.panel[s] + (column - first[s]) * (width + height)[s] + places
    return Layout(fronts, order, branch, depth, panel_entries, int((update + height**2).max()))


def _offsets(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


@kernel
def front_cost(width: float, height: float) -> float:
    """Return the flops to factor and invert one front, overheads included."""
    arithmetic = width * (width * width + 4 * width * height + 3 * height * height)
    return arithmetic + ENTRY_OVERHEAD * (width + height) ** 2 + FRONT_OVERHEAD


def front_costs(width: Ints, height: Ints) -> Floats:
    return front_cost.py_func(width.astype(float), height.astype(float))


@kernel
def supernodes(parent: Ints, below: Ints) -> Ints:
    """Return the last column of each column's supernode.

    A child joins its parent whenever one front, explicit zeros and all, costs less than two.
    """
    n = len(parent)
    leader, width = np.empty_like(parent), np.ones(n, np.intp)
    for k in range(n):
        leader[k], above = k, parent[k]
        if above != ROOT:
            apart = front_cost(width[k], below[k]) + front_cost(width[above], below[above])
            if front_cost(width[k] + width[above], below[above]) <= apart:
                width[above] += width[k]
                leader[k] = above
    for k in range(n - 1, -1, -1):
        leader[k] = leader[leader[k]]
    return leader


@kernel
def children(parent: Ints) -> tuple[Ints, Ints]:
    eldest, sibling = np.empty_like(parent), np.empty_like(parent)
    for s in range(len(parent)):
        eldest[s] = sibling[s] = ROOT
    for s in range(len(parent)):
        if parent[s] != ROOT:
            sibling[s], eldest[parent[s]] = eldest[parent[s]], s
    return eldest, sibling


@kernel
def branches(parent: Ints, costs: Floats) -> tuple[Ints, Ints]:
    """Start a branch at each heavy subtree that has a heavy sibling."""
    count = len(parent)
    work, heavy_children = np.zeros(count + 1), np.zeros(count + 1)
    for s in range(count):
        work[s] += costs[s]
        work[parent[s]] += work[s]
    heavy = max(BRANCH_SHARE * work[ROOT], BRANCH_FLOPS)
    for s in range(count):
        heavy_children[parent[s]] += work[s] >= heavy
    branch, depth = np.zeros(count + 1, np.intp), np.zeros(count + 1, np.intp)
    branch[ROOT] = count
    for s in range(count - 1, -1, -1):
        forks = work[s] >= heavy and heavy_children[parent[s]] > 1
        branch[s], depth[s] = s if forks else branch[parent[s]], depth[parent[s]] + forks
    return branch[:count], depth[:count]


@kernel
def stack_offsets(parent: Ints, height: Ints, branch: Ints) -> Ints:
    """Place a branch's updates on two stacks, in turns, so that no parent overlaps its children."""
    count = len(parent)
    stack, offsets, waiting = np.empty_like(parent), np.empty_like(parent), np.empty_like(parent)
    for s in range(count - 1, -1, -1):
        stack[s], waiting[s] = 2 * branch[s], 0
        if parent[s] != ROOT and branch[s] == branch[parent[s]]:
            stack[s] = stack[parent[s]] ^ 1
    tops, ends = np.zeros(2 * count + 2, np.intp), np.zeros(2 * count + 3, np.intp)
    for s in range(count):
        offsets[s] = tops[stack[s]]
        tops[stack[s]] += height[s] * height[s]
        tops[stack[s] ^ 1] -= waiting[s]
        ends[stack[s] + 1] = max(ends[stack[s] + 1], tops[stack[s]])
        if parent[s] != ROOT and branch[s] == branch[parent[s]]:
            waiting[parent[s]] += height[s] * height[s]
    for k in range(1, len(ends)):
        ends[k] += ends[k - 1]
    for s in range(count):
        offsets[s] += ends[stack[s]]
    return offsets


@kernel
def fill_rows(fronts: Fronts, supernode_of: Ints, row: Ints, column: Ints, by_row: Ints) -> Ints:
    """Fill in ``rows`` and ``relative``. Return the place of each entry's row in its front.

    Entry (i, k) puts row i in every front on the way from k's supernode up to i's own.
    """
    places, filled = np.empty_like(row), np.empty_like(fronts.start)
    for s in range(len(filled)):
        filled[s] = 0
    for entry in by_row:
        i, s, child = row[entry], supernode_of[column[entry]], ROOT
        while True:
            end = fronts.start[s] + filled[s]
            arrived = s == supernode_of[i]
            is_new = not arrived and (filled[s] == 0 or fronts.rows[end - 1] != i)
            if is_new:
                fronts.rows[end] = i
                filled[s] += 1
            place = i - fronts.first[s] if arrived else fronts.width[s] + filled[s] - 1
            if child == ROOT:
                places[entry] = place
            else:
                fronts.relative[fronts.start[child] + filled[child] - 1] = place
            if not is_new:
                break
            child, s = s, fronts.parent[s]
    return places
