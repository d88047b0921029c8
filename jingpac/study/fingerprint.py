"""A hash of settings that changes when they do, a user's own code included."""

import hashlib
import os
import pickle
import random
import sys
import sysconfig
from collections.abc import Mapping
from functools import partial
from logging import Logger
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

IDLE_PARAMETERS = ("n_jobs", "verbose", "checkpoint")  # These never change a result.
SHARED_GENERATORS = [getattr(module.random, "__self__", module) for module in (random, np.random)]
LIBRARY_FOLDERS = (*(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")), Path(__file__).parents[1])


def fingerprint(value: Any) -> str:
    return hashlib.sha256(repr(_described(value, ())).encode()).hexdigest()[:32]


def _described(value: Any, within: tuple[int, ...]) -> Any:
    """Plain values whose `repr` is the same in every process."""
    if id(value) in within:
        return "itself"
    describe = partial(_described, within=(*within, id(value)))
    if isinstance(value, str | bytes | int | float | None):
        return value
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        return joblib.hash(value)
    if isinstance(value, list | tuple):
        return list(map(describe, value))
    if isinstance(value, set | frozenset):
        return sorted(repr(describe(item)) for item in value)
    if isinstance(value, Mapping):
        return sorted(repr(describe(pair)) for pair in value.items())
    if (parts := _parts(value)) is not None:
        return describe(parts)
    try:
        return joblib.hash(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        return repr(value)


def _parts(value: Any) -> Any:
    """What decides how an object behaves; None if it does not say."""
    if isinstance(value, ModuleType):
        path = getattr(value, "__file__", None)
        return value.__name__, None if _in_library(path) else _content(path)
    if isinstance(value, type):
        module = sys.modules.get(value.__module__)
        if module and value.__module__ != "__main__" and _in_library(getattr(module, "__file__", None)):
            return value.__module__, value.__qualname__
        own = {name: item for name, item in vars(value).items() if callable(item) or not name.startswith("_")}
        return value.__qualname__, value.__bases__, own
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, Logger) or any(getattr(value, "__self__", None) is shared for shared in SHARED_GENERATORS):
        return [getattr(value, "__qualname__", None)]  # Their state differs in each process, and decides nothing.
    if type(value) is random.Random:
        return value.getstate()
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, property):
        return [value.fget]
    if hasattr(value, "get_params"):
        settings = {key: item for key, item in value.get_params(deep=False).items() if key not in IDLE_PARAMETERS}
        return type(value), settings, _content(settings.get("start"))  # A grader's limits may be in a file.
    if hasattr(value, "__wrapped__"):  # A compiled or cached function.
        return [value.__wrapped__]
    return (type(value), vars(value)) if getattr(value, "__dict__", None) else None


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    code = function.__code__
    bound = function.__defaults__, function.__kwdefaults__, [cell.cell_contents for cell in function.__closure__ or ()]
    if _in_library(code.co_filename):
        return function.__module__, function.__qualname__, bound
    return code, bound, {name: function.__globals__[name] for name in _names(code) & function.__globals__.keys()}


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _in_library(path: str | None) -> bool:
    return path is None or "site-packages" in path or any(map(Path(path).is_relative_to, LIBRARY_FOLDERS))


def _content(path: Any) -> bytes | None:
    return Path(path).read_bytes() if isinstance(path, str | os.PathLike) and os.path.isfile(path) else None
