"""The minimum degree order of a small graph, on an adjacency matrix of bits."""

from typing import Any

import numpy as np
from numba import types
from scipy import sparse

from nx_ddpg._utils.arrays import Ints
from nx_ddpg._utils.compiled import intrinsic, kernel

_ONE = np.uint64(1)


def minimum_degree(graph: sparse.csr_array, most_flops: float) -> Ints | None:
    """Return the order of elimination, or None as soon as its factor takes too many flops."""
    n = graph.shape[0]
    bits, order = np.zeros((n, -(-n // 64)), np.uint64), np.empty(n, np.intp)
    degrees = np.diff(graph.indptr).astype(np.int32)
    within = _eliminate(graph.indices.astype(np.intp), degrees, bits, most_flops, order)
    return order if within else None


@kernel
def _eliminate(neighbors: Ints, degrees: Ints, bits: Ints, flops: float, order: Ints) -> bool:
    """Eliminating a node joins its neighbours. Those with no others follow it at no cost."""
    n, entry, done = len(order), 0, 0
    for node in range(n):
        _flip(bits, node, node)
        for neighbor in neighbors[entry : entry + degrees[node]]:
            _flip(bits, node, neighbor)
        entry += degrees[node]
    clique = np.empty(n, np.intp)
    while done < n:
        pivot = _first_least(degrees)
        size = _list_bits(bits[pivot], clique)
        if flops < size**3 / 3:
            return False
        first = done
        for node in clique[:size]:
            degrees[node] = _unite(bits[node], bits[pivot]) - 1
            if degrees[node] < size:
                order[done], done = node, done + 1
                flops -= (size - (done - first)) ** 2
        for node in clique[:size]:
            degrees[node] -= done - first
            for gone in order[first:done]:
                _flip(bits, node, gone)
        for gone in order[first:done]:
            degrees[gone] = n
    return True


@kernel
def _flip(bits: Ints, row: int, column: int) -> None:
    bits[row, column >> 6] ^= _ONE << np.uint64(column & 63)


@kernel
def _first_least(values: Ints) -> int:
    """This is ``argmin``, in a form that compiles to vector instructions."""
    least = np.int64(1) << 62
    for k in range(len(values)):
        least = min(least, np.int64(values[k]) << 32 | k)
    return int(least & 0xFFFFFFFF)


@kernel
def _list_bits(words: Ints, places: Ints) -> int:
    count = 0
    for k in range(len(words)):
        word = words[k]
        while word:
            places[count] = 64 * k + _bit_count(~word & (word - _ONE))
            count += 1
            word &= word - _ONE
    return count


@kernel
def _unite(words: Ints, others: Ints) -> int:
    """Set the others' bits as well, and count all that are set."""
    count = 0
    for k in range(len(words)):
        words[k] |= others[k]
        count += _bit_count(words[k])
    return count


@intrinsic
def _bit_count(_: Any, word: Any) -> Any:
    return types.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])
