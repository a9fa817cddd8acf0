"""Arrays with a row of `LANES` float32 values for each node, and vector instructions on a row.

numba does not vectorise loops this short, and the time goes into waiting for scattered rows.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.compiled import intrinsic

#: A row is then one cache line.
LANES = 16
#: How many entries ahead a row is prefetched into the cache.
PREFETCH_DISTANCE = 24
_ROW = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


def zero_rows(n: int) -> Floats:
    """Return n rows of zeros, each within one cache line."""
    spare = np.zeros((n + 1) * LANES, np.float32)
    skip = -spare.ctypes.data // spare.itemsize % LANES
    return spare[skip : skip + n * LANES].reshape(n, LANES)


def _row(context: Any, builder: Any, signature: Any, values: Any, at: int) -> Any:
    """Point to the row that the arguments ``at`` and ``at + 1`` name."""
    data = context.make_array(signature.args[at])(context, builder, values[at]).data
    index = context.cast(builder, values[at + 1], signature.args[at + 1], types.intp)
    return builder.gep(builder.bitcast(data, _ROW.as_pointer()), [index])


@intrinsic
def add_row(_: Any, Y: Any, i: Any, X: Any, j: Any, factor: Any) -> Any:
    """``Y[i] += factor * X[j]``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target, source = (_row(context, builder, signature, values, at) for at in (0, 2))
        first = builder.insert_element(_ROW(None), values[4], _INT(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))
        product = builder.fmul(factors, builder.load(source, align=4))
        builder.store(builder.fadd(builder.load(target, align=4), product), target, align=4)

    return types.void(Y, i, X, j, types.float32), generate


@intrinsic
def prefetch_row(_: Any, X: Any, i: Any) -> Any:
    """Start loading ``X[i]`` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_row(context, builder, signature, values, 0), cgutils.voidptr_t)
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        prefetch = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        builder.call(prefetch, [address, _INT(0), _INT(3), _INT(1)])  # Read, keep, data.

    return types.void(X, i), generate
