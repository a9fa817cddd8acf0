"""Matrix products on parts of flat arrays: by BLAS if large, and otherwise tile by tile.

Most fronts have a few dozen rows. BLAS takes longer to pack those than to multiply them.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features

from nx_ddpg._solver.cholesky.blas import PLAIN, TRANSPOSED, gemm
from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.compiled import intrinsic, kernel

#: The rows of the widest tile. Cached kernels may have been compiled with it on another processor.
WIDEST_TILE = 16
#: A tile fills eight vector registers.
TILE_ROWS, TILE_COLUMNS = WIDEST_TILE if "+avx512f" in get_host_cpu_features() else 8, 4
#: Terms of a tile's sums in one pass, so that its rows of A stay in the innermost cache.
TILE_DEPTH = 96
#: From this many multiply-adds on, a product's factors leave the cache, and BLAS is quicker.
LARGE_PRODUCT = 3e7
#: BLAS computes a lower triangle in strips of this many columns.
STRIP = 256
#: Columns that are mirrored together, so that the rows written fill cache lines.
MIRRORED_AT_ONCE = 8
#: Booleans for which numba compiles a kernel once, rather than once for each literal.
YES, NO = np.True_, np.False_

_COLUMN = ir.VectorType(ir.DoubleType(), TILE_ROWS)
_INT = ir.IntType(32)


class Block(NamedTuple):
    """A matrix whose entry (i, j) is ``values[start + i * down + j * across]``."""

    values: Floats
    start: int
    down: int
    across: int


def workspace(entries: int) -> Floats:
    """Return an array for blocks, with room at its end for the whole tiles that are read."""
    return np.empty(entries + WIDEST_TILE)


@kernel
def transposed(A: Block) -> Block:
    return Block(A.values, A.start, A.across, A.down)


@kernel
def copy(source: Block, target: Block, rows: int, columns: int) -> Block:
    """Copy a column-major block, and return the target."""
    for j in range(columns):
        read, write = source.start + j * source.across, target.start + j * target.across
        for i in range(rows):
            target.values[np.uintp(write + i * target.down)] = source.values[np.uintp(read + i)]
    return target


@kernel
def mirror(A: Block, columns: int, rows: int) -> None:
    """Copy what lies below the diagonal in the first columns to its place above."""
    for first in range(0, columns, MIRRORED_AT_ONCE):
        for i in range(first + 1, rows):
            for j in range(first, min(first + MIRRORED_AT_ONCE, columns, i)):
                entry = A.values[np.uintp(A.start + i + j * A.across)]
                A.values[np.uintp(A.start + j + i * A.across)] = entry


@kernel
def multiply(
    C: Block, beta: float, alpha: float, A: Block, B: Block, shape: tuple[int, ...], lower: bool
) -> None:
    """``C = beta C + alpha A B``, where ``shape`` counts C's rows, its columns and A's columns.

    C and A are column-major. With ``lower``, entries above C's diagonal are left undefined.
    """
    rows, columns, inner = shape
    if rows * columns * inner < LARGE_PRODUCT:
        for k in range(0, max(inner, 1), TILE_DEPTH):
            for i in range(0, rows, TILE_ROWS):
                for j in range(0, min(i + TILE_ROWS, columns) if lower else columns, TILE_COLUMNS):
                    tile = i, j, k, rows - i, columns - j, min(k + TILE_DEPTH, inner)
                    _multiply_tile(C, 1.0 if k else beta, alpha, A, B, tile)
        return
    layout, step = (TRANSPOSED, B.down) if B.across == 1 else (PLAIN, B.across)
    width = STRIP if lower else columns
    for j in range(0, columns, width):  # Each strip starts on the diagonal.
        a, b = A.values[A.start + j :], B.values[B.start + j * B.across :]
        c, m, n = C.values[C.start + j + j * C.across :], rows - j, min(width, columns - j)
        gemm((PLAIN, layout, m, n, inner, alpha, a, A.across, b, step, beta, c, C.across))


@intrinsic
def _multiply_tile(_: Any, C: Any, beta: Any, alpha: Any, A: Any, B: Any, tile: Any) -> Any:
    """Do `multiply` for the terms ``first:stop`` of the tile at (i, j), as far as C reaches."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        i, j, first, rows, columns, stop = cgutils.unpack_tuple(builder, given[5])

        def pointer(argument: int, row: Any, column: Any, kind: Any = _COLUMN) -> Any:
            values, start, down, across = cgutils.unpack_tuple(builder, given[argument])
            data = context.make_array(signature.args[argument][0])(context, builder, values).data
            offset = builder.add(builder.mul(row, down), builder.mul(column, across))
            return builder.bitcast(
                builder.gep(data, [builder.add(start, offset)]), kind.as_pointer()
            )

        def add_product(total: Any, vector: Any, scalar: Any) -> Any:
            term = builder.fmul(vector, _repeated(builder, scalar), flags=["contract"])
            return builder.fadd(total, term, flags=["contract"])

        exists = [builder.icmp_signed("<", j.type(k), columns) for k in range(TILE_COLUMNS)]
        places = [builder.select(on, builder.add(j, j.type(k)), j) for k, on in enumerate(exists)]
        sums = [cgutils.alloca_once_value(builder, _COLUMN(None)) for _ in places]
        with cgutils.for_range(builder, stop, first) as loop:
            left = builder.load(pointer(3, i, loop.index), align=8)
            for place, total in zip(places, sums, strict=True):
                right = builder.load(pointer(4, loop.index, place, _COLUMN.element))
                builder.store(add_product(builder.load(total), left, right), total)

        keeps = builder.fcmp_ordered("!=", given[1], given[1].type(0))
        for on, place, total in zip(exists, places, sums, strict=True):
            with builder.if_then(on):
                target = pointer(0, i, place)
                old = builder.fmul(builder.load(target, align=8), _repeated(builder, given[1]))
                old = builder.select(keeps, old, _COLUMN(None))
                _store_first(builder, rows, add_product(old, builder.load(total), given[2]), target)

    return types.void(C, types.float64, types.float64, A, B, tile), generate


def _repeated(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, TILE_ROWS)(None), scalar, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, TILE_ROWS)(None))


def _store_first(builder: Any, count: Any, vector: Any, target: Any) -> None:
    lanes = ir.VectorType(count.type, TILE_ROWS)(list(range(TILE_ROWS)))
    mask = builder.icmp_signed("<", lanes, _repeated(builder, count))
    prototype = ir.FunctionType(ir.VoidType(), [_COLUMN, target.type, _INT, mask.type])
    name = f"llvm.masked.store.v{TILE_ROWS}f64.p0"
    store = cgutils.get_or_insert_function(builder.module, prototype, name)
    builder.call(store, [vector, target, _INT(8), mask])
