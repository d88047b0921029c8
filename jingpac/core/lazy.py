"""Package exports that are imported on first use."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_exports(package: str, homes: dict[str, str]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`. `homes` gives each name's submodule; a submodule is its own home."""

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name]}")
        setattr(sys.modules[package], name, module if homes[name] == name else getattr(module, name))
        return getattr(sys.modules[package], name)

    return get, lambda: sorted(homes)
