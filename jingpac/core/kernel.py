"""The one way a function becomes compiled code."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use, cache it on disk, and let other threads run beside it.

    A kernel cannot allocate: it fills its caller's arrays and returns at most a scalar. That keeps Ctrl-C
    safe, and spares every array view its reference count.
    """
    return _compiled(function, nogil=True)


def brief_kernel(function: Function) -> Function:
    """A kernel that is over in microseconds. It keeps the GIL, which would take far longer to win back."""
    return _compiled(function, nogil=False)


def inline_kernel(function: Function) -> Function:
    """A few lines that are copied into the kernels that call them, and so may return an array view."""
    return _compiled(function, inline="always")


def blas_kernel(function: Function) -> Function:
    """A kernel that calls `np.dot`, for which numba needs its reference counts."""
    return _compiled(function, nogil=True, _nrt=True)


def _compiled(function: Function, **options: Any) -> Function:
    # numba names cache files after the function, and misses edits to the kernels that it calls.
    function.__qualname__ += "_" + _fingerprint(function.__module__)
    shared: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    dispatcher = numba.njit(**shared | options)(function)
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of a module's source, and of every module whose kernels it imports."""
    module = sys.modules[module_name]
    imported = {value.py_func.__module__ for value in vars(module).values() if is_jitted(value)}
    digest = hashlib.sha256(Path(module.__file__ or "").read_bytes())
    for name in sorted(imported - {module_name}):
        digest.update(_fingerprint(name).encode())
    return digest.hexdigest()[:8]


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. numba sends this event only when its cache has nothing."""

    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("jingpac."):
            self.told = True
            logging.getLogger("jingpac").warning(
                "jingpac is compiling kernels for this processor; later runs load them from the cache."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
