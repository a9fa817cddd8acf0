"""Shortest paths between given pairs, by bidirectional Dijkstra searches."""

from heapq import heappop, heappush
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.sparse_dots import csr_parts
from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.compiled import kernel
from nx_ddpg._utils.parallel import parallel_map

#: Pairs in one parallel task: a fraction of a second, so that an interrupt is soon heard.
TASK_PAIRS = 500

Graph: TypeAlias = tuple[Ints, Ints, Floats]
#: The least length known to each node, the nodes that have one, and a heap of (length, node).
Search: TypeAlias = tuple[Floats, list[Any], list[tuple[float, Any]]]


def path_lengths(graph: sparse.csr_array, pairs: Pairs) -> Floats:
    """Return each pair's distance in a symmetric graph. Fastest if equal ``i`` stand together."""
    tasks = np.array_split(np.array(pairs, np.intp), -(-pairs.size // TASK_PAIRS), axis=1)
    return np.concatenate(parallel_map(_task, csr_parts(graph), tasks))


def _task(graph: Graph, ends: Ints) -> Floats:
    return _path_lengths(graph, *np.ascontiguousarray(ends))


@kernel
def _path_lengths(graph: Graph, sources: Ints, targets: Ints) -> Floats:
    """The search from a source goes on for all its targets, and takes as many steps as theirs."""
    lengths, n = np.empty(len(sources)), len(graph[0]) - 1
    forward = np.full(n, np.inf), [0], [(0.0, 0)]
    backward = np.full(n, np.inf), [0], [(0.0, 0)]
    lead = 0
    for e in range(len(sources)):
        if e == 0 or sources[e] != sources[e - 1]:
            _restart(forward, sources[e])
            lead = 0
        _restart(backward, targets[e])
        best, ahead, behind = forward[0][targets[e]], forward[2], backward[2]
        while ahead and behind and ahead[0][0] + behind[0][0] < best:
            if lead <= 0:
                best, lead = _settle(graph, forward, backward[0], best), lead + 1
            else:
                best, lead = _settle(graph, backward, forward[0], best), lead - 1
        lengths[e] = best
    return lengths


@kernel
def _restart(search: Search, root: int) -> None:
    known, reached, heap = search
    while reached:
        known[reached.pop()] = np.inf
    heap.clear()
    known[root] = 0
    reached.append(root)
    heap.append((0.0, root))


@kernel
def _settle(graph: Graph, search: Search, opposite: Floats, best: float) -> float:
    """Relax the edges of the heap's nearest node. Return the shortest path that joins both ends."""
    (starts, neighbors, steps), (known, reached, heap) = graph, search
    length, node = heappop(heap)
    if length == known[node]:
        for entry in range(starts[node], starts[node + 1]):
            other, onward = np.intp(neighbors[entry]), length + steps[entry]
            if onward < known[other]:
                known[other], best = onward, min(best, onward + opposite[other])
                reached.append(other)
                heappush(heap, (onward, other))
    return best
