"""A hash of parameter values that is the same in every process. Pickles are not: they record what is shared."""

import hashlib
import inspect
import os
import random
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

# These change how a fit is run or watched, and never what it finds.
IDLE_PARAMETERS = ("callback", "checkpoint", "n_jobs", "verbose")
LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# The loop seeds these itself, so their state says nothing.
GLOBAL_STREAMS = [getattr(draw, "__self__", None) for draw in (random.random, np.random.rand)]


def fingerprint(value: Any) -> str:
    return _Hasher().digest(value)


def telling_parameters(estimator: Any, digest: Callable[[Any], str] = fingerprint) -> dict[str, Any]:
    """Those that can change the model, less those at their default: a parameter added later then renames nothing."""
    signature = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in IDLE_PARAMETERS and (name not in signature or digest(value) != digest(signature[name].default))
    }


class _Hasher:
    def __init__(self) -> None:
        self.known: dict[int, tuple[Any, str]] = {}  # Holding a value keeps its id from being used again.

    def digest(self, value: Any) -> str:
        if isinstance(value, np.number | np.bool_ | np.str_):
            value = value.item()
        if value is None or isinstance(value, str | bytes | int | float | complex):
            return hashlib.sha256(repr(value).encode()).hexdigest()
        if id(value) not in self.known:
            self.known[id(value)] = value, "cycle"
            parts = ",".join(map(self.digest, self._parts(value)))
            self.known[id(value)] = value, hashlib.sha256(f"[{parts}]".encode()).hexdigest()
        return self.known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, list | tuple):
            return ["list", *value]
        if isinstance(value, set | frozenset):
            return ["set", *sorted(map(self.digest, value))]
        if isinstance(value, dict):
            return ["dict", *sorted(map(self.digest, value.items()))]
        if isinstance(value, np.ndarray):
            return ["array", value.dtype.str, value.shape, value.tolist() if value.dtype == object else value.tobytes()]
        if isinstance(value, pd.DataFrame | pd.Series):
            return ["frame", [axis.tolist() for axis in value.axes], value.to_numpy()]
        if isinstance(value, os.PathLike):
            return ["path", os.fspath(value)]
        if isinstance(value, ModuleType):
            return ["module", value.__name__]
        if isinstance(value, CodeType):
            return ["code", value.co_code, value.co_consts, value.co_names]
        if isinstance(function := getattr(value, "py_func", value), FunctionType):  # numba wraps a function.
            return _function_parts(function)
        if isinstance(value, type):
            members = [member for base in value.__mro__ for member in vars(base).values()]
            own = [member for member in members if isinstance(member, FunctionType) and _is_users(member)]
            return ["class", value.__module__, value.__qualname__, getattr(value, "weights", None), own]
        if hasattr(value, "get_params"):
            return ["estimator", type(value).__name__, telling_parameters(value, self.digest)]
        return ["global stream"] if any(value is stream for stream in GLOBAL_STREAMS) else _object_parts(value)


def _function_parts(function: FunctionType) -> list[Any]:
    """A library's function is its name. The user's is also its code, and the global values that it names."""
    parts: list[Any] = ["function", function.__module__, function.__qualname__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            parts.append(cell.cell_contents)
    if _is_users(function):
        scope = function.__globals__
        named = {name: scope[name] for name in _names(function.__code__) if name in scope}
        parts += [function.__code__, function.__defaults__, function.__kwdefaults__, named]
    return parts


def _is_users(function: FunctionType) -> bool:
    is_ours = (function.__module__ or "").startswith("jingpac.")
    return not is_ours and not function.__code__.co_filename.startswith((*LIBRARY_FOLDERS, "<frozen"))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _object_parts(value: Any) -> list[Any]:
    """What `copy` would rebuild it from. An open file or a lock is known by its type alone."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        recipe = ()
    return ["object", type(value), *(list(part) if isinstance(part, Iterator) else part for part in recipe)]
