"""Evolve small, readable classifiers with DEAP, and use them as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from jingpac.evolution import evolve as evolve
    from jingpac.gp import GPClassifier as GPClassifier
    from jingpac.hybrid import HybridClassifier as HybridClassifier
    from jingpac.io import load as load
    from jingpac.io import read_data as read_data
    from jingpac.io import save as save
    from jingpac.nn import BackpropClassifier as BackpropClassifier
    from jingpac.nn import Network as Network

# Names are imported on first use, so that `jingpac --help` waits for neither numba nor scikit-learn.
_HOMES = {
    "BackpropClassifier": "nn",
    "GPClassifier": "gp",
    "HybridClassifier": "hybrid",
    "Network": "nn",
    "evolve": "evolution",
    "load": "io",
    "read_data": "io",
    "save": "io",
}
_SUBPACKAGES = ("datasets", "evolution", "gp", "io", "nn", "plots")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"jingpac.{name}")
    if name in _HOMES:
        return getattr(import_module(f"jingpac.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'jingpac' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_SUBPACKAGES, "__version__"]
