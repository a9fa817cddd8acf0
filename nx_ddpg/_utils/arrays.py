"""The array types that every layer shares."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
#: One row per node: a float64 ``ndarray``, or a ``csr_array`` in canonical form.
Matrix: TypeAlias = Any

#: Entries in a temporary block: enough to hide Python's overhead, few enough to stay in cache.
BLOCK_ENTRIES = 1 << 20
#: Rows of a block of dissimilarities, at the least: a matrix product with fewer waits on memory.
BLOCK_ROWS = 32
#: Entries of a vector that, with a few temporaries, fit the innermost caches.
PIECE_ENTRIES = 1 << 14
#: Inputs of up to this many nodes stay in NumPy, so that they never wait for a compiler.
NEVER_COMPILED = 600


class Pairs(NamedTuple):
    """Pairs of node positions. Unordered pairs are kept with ``i < j``, sorted and distinct."""

    i: Ints
    j: Ints

    @classmethod
    def unordered(cls, i: Ints, j: Ints, n: int) -> Self:
        """Return the distinct unordered pairs among ``(i, j)``, leaving out loops."""
        keys = np.sort(cls(i, j).keys(n)[i != j])
        return cls.from_keys(keys[np.diff(keys, prepend=-1) != 0], n)

    @classmethod
    def from_keys(cls, keys: Ints, n: int) -> Self:
        return cls(*np.divmod(keys, max(n, 1)))

    @property
    def size(self) -> int:
        return len(self.i)

    def keys(self, n: int) -> Ints:
        """Return one integer per pair, the same in both directions and in the pairs' sort order."""
        return np.minimum(self.i, self.j).astype(np.int64) * n + np.maximum(self.i, self.j)

    def union(self, other: Self, n: int) -> Self:
        return self.unordered(np.append(self.i, other.i), np.append(self.j, other.j), n)

    def take(self, chosen: Ints | Mask) -> Self:
        return type(self)(self.i[chosen], self.j[chosen])

    def from_lesser(self, sizes: NDArray[Any]) -> Self:
        """Turn each pair so that it starts at the node of the lesser size."""
        swap = sizes[self.i] > sizes[self.j]
        return type(self)(np.where(swap, self.j, self.i), np.where(swap, self.i, self.j))

    def matrix(self, values: NDArray[Any], n: int) -> sparse.csr_array:
        """Return the symmetric matrix with these values on the pairs. Zeros stay stored."""
        ends = np.concatenate([self.j, self.i]), np.concatenate([self.i, self.j])
        return sparse.csr_array((np.concatenate([values, values]), ends), shape=(n, n))


def row_blocks(rows: int, width: int, least: int = 1) -> Iterator[slice]:
    """Split ``rows`` rows of ``width`` entries into blocks of at least ``least`` rows."""
    step = max(least, BLOCK_ENTRIES // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def ranks_in_groups(groups: Ints) -> Ints:
    """Count for each entry of a sorted array of group numbers the earlier ones of its group."""
    sizes = np.bincount(groups)
    return np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def one_hot(codes: Ints, width: int | None = None) -> sparse.csr_array:
    """Return a row for each code, with 1 in its column. A negative code has none."""
    rows, shape = np.flatnonzero(codes >= 0), (len(codes), width or codes.max(initial=-1) + 1)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape)


def elementwise(function: Callable[..., Floats], *arguments: Any) -> Floats:
    """Apply a formula of long vectors and scalars in pieces whose temporaries stay in cache."""
    size = len(arguments[0])
    if size <= 4 * PIECE_ENTRIES:
        return function(*arguments)
    result = np.empty(size)
    for start in range(0, size, PIECE_ENTRIES):
        part = slice(start, start + PIECE_ENTRIES)
        result[part] = function(*(given[part] if np.ndim(given) else given for given in arguments))
    return result


def dot(a: Floats, b: Floats) -> float:
    """Return ``a · b`` without BLAS, whose threads would spin against those of other work."""
    return float(np.einsum("i,i", a, b))
