"""A hash of settings, a user's own code included, that is the same in every process. Pickles record what is shared."""

import hashlib
import inspect
import os
import random
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

# These change how a fit is run or watched, and never where a step of it leads.
IDLE_PARAMETERS = ("callback", "checkpoint", "n_jobs", "verbose")
LIBRARY_FOLDERS = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), f"{Path(__file__).parents[1]}{os.sep}")
WRAPPER_MARKS = "cache_info", "inspect_types"  # Of a cached function, and of one that numba compiled.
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


def file_content(path: Any) -> bytes | None:
    """None for anything but the path of a file."""
    return Path(path).read_bytes() if isinstance(path, str | os.PathLike) and os.path.isfile(path) else None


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
            path = getattr(value, "__file__", None)
            return ["module", value.__name__, *([file_content(path)] if _is_users(path) else [])]
        if isinstance(value, CodeType):
            return ["code", value.co_code, value.co_consts, value.co_names]
        if isinstance(value, FunctionType):
            return _function_parts(value)
        if isinstance(value, type):
            return ["class", value.__module__, value.__qualname__, getattr(value, "weights", None), _own_members(value)]
        if isinstance(value, property):
            return ["property", value.fget]
        if isinstance(value, staticmethod | classmethod) or any(hasattr(type(value), mark) for mark in WRAPPER_MARKS):
            return ["wrapper", value.__wrapped__]
        if hasattr(value, "get_params"):
            settings = telling_parameters(value, self.digest)
            return ["estimator", type(value).__name__, settings, *_own_members(type(value))]
        return ["global stream"] if any(value is stream for stream in GLOBAL_STREAMS) else _object_parts(value)


def _function_parts(function: FunctionType) -> list[Any]:
    """A library's function is its name. The user's is also its code, and the global values that it names."""
    parts: list[Any] = ["function", function.__module__, function.__qualname__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            parts.append(cell.cell_contents)
    if _is_users(function.__code__.co_filename):
        scope = function.__globals__
        named = {name: scope[name] for name in _names(function.__code__) if name in scope}
        parts += [function.__code__, function.__defaults__, function.__kwdefaults__, named, vars(function)]
    return parts


def _own_members(kind: type) -> list[Any]:
    """The methods and values of the user's classes among `kind` and its bases."""
    return [
        (name, member)
        for base in kind.__mro__
        if _is_users_class(base)
        for name, member in vars(base).items()
        if inspect.isfunction(member) or not name.startswith(("__", "_abc_"))
    ]


def _is_users_class(kind: type) -> bool:
    """One that was made in a notebook, or in a study's own file, has no source that Python can find."""
    try:
        return _is_users(inspect.getfile(kind))
    except (TypeError, OSError):
        return any(map(inspect.isfunction, vars(kind).values()))


def _is_users(path: str | None) -> bool:
    return path is not None and "site-packages" not in path and not path.startswith((*LIBRARY_FOLDERS, "<frozen"))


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
