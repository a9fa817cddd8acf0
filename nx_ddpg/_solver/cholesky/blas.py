"""SciPy's BLAS and LAPACK, callable from kernels on parts of a flat array.

Each routine takes one tuple of its Fortran arguments. An array stands for its first element, and a
scalar is passed by reference. Routines are linked by name, so compiled kernels can be cached.
"""

import sys
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import get_cython_function_address

from nx_ddpg._utils.compiled import intrinsic

#: The type of integer arguments and of ``info``. SciPy may be built for 32 or for 64 bits, and this
#: serves both: a little-endian integer starts with its low half, which is all that 32 bits read.
INTEGER = np.int64 if sys.byteorder == "little" else np.intc

LOWER, PLAIN, TRANSPOSED = (np.uint8(ord(letter)) for letter in "LNT")


def _routine(library: str, name: str) -> Any:
    symbol = f"nx_ddpg_{name}"
    binding.add_symbol(symbol, get_cython_function_address(f"scipy.linalg.cython_{library}", name))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
        pointers = [_reference(context, builder, kind, value) for kind, value in arguments]
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers)

    return intrinsic(lambda _, arguments: (types.void(arguments), generate))


def _reference(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        pointer = context.make_array(kind)(context, builder, value).data
    elif isinstance(kind, types.Integer) and kind != types.uint8:
        integer = context.cast(builder, value, kind, from_dtype(INTEGER))
        pointer = cgutils.alloca_once_value(builder, integer)
    else:
        pointer = cgutils.alloca_once_value(builder, value)
    return builder.bitcast(pointer, cgutils.voidptr_t)


gemm = _routine("blas", "dgemm")
potrf = _routine("lapack", "dpotrf")
potri = _routine("lapack", "dpotri")
