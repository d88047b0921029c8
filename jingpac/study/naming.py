"""The code that a study file names: `module:function`, or one of scikit-learn's classes."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn.utils import all_estimators

from jingpac.core.text import did_you_mean
from jingpac.io.registry import MODELS, model_class


class Importer:
    """A file beside the study comes before an installed module of that name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}

    def named(self, text: Any) -> Any:
        module_name, _, name = str(text).partition(":")
        if not all(word.isidentifier() for word in [*module_name.split("."), name]):
            raise ValueError(f"code is named as module:function, not {text!r}")
        try:
            module = self._module(module_name)
        except Exception as error:
            raise ValueError(f"cannot import {module_name!r}: {type(error).__name__}: {error}") from None
        return member(module, name)

    def estimator_class(self, name: Any) -> Any:
        if not isinstance(name, str) or ":" in name:
            return self.named(name)
        if name in MODELS:
            return model_class(name)
        if name not in (known := dict(all_estimators())):
            raise ValueError(f"there is no model {name!r}{did_you_mean(name, [*MODELS, *known])}")
        return known[name]

    def _module(self, name: str) -> ModuleType:
        path = self.folder / f"{name}.py"
        if not path.is_file():
            return import_module(name)
        if name not in self.modules:
            # A module that is in `sys.modules` only while it runs is sent to workers whole: they need no copy of it.
            module = sys.modules[f"study_{name}"] = ModuleType(f"study_{name}")
            module.__file__ = str(path.resolve())
            try:
                exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
            finally:
                del sys.modules[module.__name__]
            self.modules[name] = module
        return self.modules[name]


def member(module: ModuleType, name: str) -> Any:
    if not callable(found := getattr(module, name, None)):
        where = module.__name__.removeprefix("study_")
        raise ValueError(f"{where} has no function or class {name!r}{did_you_mean(name, dir(module))}")
    return found


@dataclass(frozen=True)
class Operators:
    """A `configure` that registers functions by their toolbox names, after any other `configure`."""

    functions: Mapping[str, Callable[..., Any]]
    earlier: Callable[[Any], Any] | None = None

    def __call__(self, toolbox: Any) -> None:
        if self.earlier:
            self.earlier(toolbox)
        for name, function in self.functions.items():
            if not hasattr(toolbox, name):
                raise ValueError(f"the toolbox has no operator {name!r}{did_you_mean(name, vars(toolbox))}")
            toolbox.register(name, function)
