"""Supernodes, and where their dense fronts lie in one flat array.

A supernode eliminates ``width`` consecutive columns J, which reach ``height`` later rows I. Its
front is a *panel* (rows J then I, columns J) and an *update* (I by I), both in column-major order
with only the lower triangle in use. Panels are kept; updates live on two stacks.
"""

from typing import NamedTuple

import numpy as np

from nx_ddpg.arrays import Floats, Ints, Pairs
from nx_ddpg.compiled import kernel
from nx_ddpg.solver.cholesky.counts import ROOT, Elimination, inverse

#: The fixed cost of a front's BLAS calls, and of moving one of its entries, in flops.
FRONT_OVERHEAD = 3e4
ENTRY_OVERHEAD = 30.0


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


class Layout(NamedTuple):
    fronts: Fronts
    order: Ints
    #: Offsets of each node's diagonal entry and of each pair's entry.
    diagonal_slots: Ints
    pair_slots: Ints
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
    update = panel_entries + stack_offsets(parent, height)
    rows, relative = np.empty((2, height.sum()), np.uint32)
    fronts = Fronts(
        *(first, width, height, parent, eldest, sibling),
        *(_offsets(panel_sizes), update, _offsets(height), rows, relative),
    )

    def slots(row_in_front: Ints, column: Ints) -> Ints:
        s = supernode_of[column]
        return fronts.panel[s] + (column - first[s]) * (width + height)[s] + row_in_front

    column_of = inverse(order)
    ends = column_of[pairs.i], column_of[pairs.j]
    column, row = np.minimum(*ends), np.maximum(*ends)
    places = fill_rows(fronts, supernode_of, row, column, np.argsort(row))
    diagonal_slots = slots(column_of - first[supernode_of[column_of]], column_of)
    entries = int((update + height**2).max())
    return Layout(fronts, order, diagonal_slots, slots(places, column), panel_entries, entries)


def _offsets(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


@kernel
def front_cost(width: float, height: float) -> float:
    """Return the flops to factor and invert one front, overheads included."""
    arithmetic = width * (width * width + 4 * width * height + 3 * height * height)
    return arithmetic + ENTRY_OVERHEAD * (width + height) ** 2 + FRONT_OVERHEAD


def front_costs(fronts: Fronts) -> Floats:
    return front_cost.py_func(fronts.width.astype(float), fronts.height.astype(float))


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
def stack_offsets(parent: Ints, height: Ints) -> Ints:
    """Place the updates on two stacks, by parity of depth, so no parent overlaps its children."""
    count = len(parent)
    odd, offsets, waiting = np.empty_like(parent), np.empty_like(parent), np.empty_like(parent)
    for s in range(count - 1, -1, -1):
        odd[s], waiting[s] = 0 if parent[s] == ROOT else 1 - odd[parent[s]], 0
    tops, even_size = np.ones(2, np.intp), 0
    for s in range(count):
        offsets[s] = tops[odd[s]]
        tops[odd[s]] += height[s] * height[s]
        tops[1 - odd[s]] -= waiting[s]
        even_size = max(even_size, tops[0])
        if parent[s] != ROOT:
            waiting[parent[s]] += height[s] * height[s]
    for s in range(count):
        offsets[s] += odd[s] * even_size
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
