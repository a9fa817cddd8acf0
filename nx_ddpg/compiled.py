"""How the few loops that NumPy cannot express are compiled."""

from collections.abc import Callable
from typing import Any

import numba.extending

#: Defines a function, callable from kernels, by the machine instructions that it stands for.
intrinsic: Any = numba.extending.intrinsic


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and keep the result on disk where that is possible."""
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return numba.njit(function, **options)
