"""How the few loops that NumPy cannot express are compiled."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba.extending
from numba.core import event
from numba.core.caching import FunctionCache

from nx_ddpg._utils.notices import in_command, is_interactive

#: Defines a function, callable from kernels, by the machine instructions that it stands for.
intrinsic: Any = numba.extending.intrinsic


class _OptionalCache(FunctionCache):
    """The cache of ``cache=True``, except that a full disk is no error."""

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            with suppress(OSError):
                self.flush()  # The index is written first, and could point to an older kernel.


class _Notice(event.Listener):
    """Says once that kernels are being compiled. Loading one from the cache is no such event."""

    _said = threading.Lock()

    def on_start(self, compiling: Any) -> None:
        ours = str(compiling.data["dispatcher"].py_func.__module__).startswith("nx_ddpg.")
        if ours and (in_command.is_set() or is_interactive()) and self._said.acquire(False):
            print("Compiling for this machine, which later runs skip", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and keep the result on disk where that is possible."""
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    compiled: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # Neither the package nor the user's cache folder can be written.
        compiled._cache = _OptionalCache(function)
    return compiled
