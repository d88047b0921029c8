"""Evolve small, readable classifiers with DEAP, and use them as scikit-learn estimators."""

from typing import TYPE_CHECKING

from jingpac.core.lazy import lazy_exports

__version__ = "0.1.0"

if TYPE_CHECKING:
    from jingpac.evolution import evolve as evolve
    from jingpac.gp import GPClassifier as GPClassifier
    from jingpac.grading import ThresholdGrader as ThresholdGrader
    from jingpac.hybrid import HybridClassifier as HybridClassifier
    from jingpac.io import load as load
    from jingpac.io import read_data as read_data
    from jingpac.io import save as save
    from jingpac.lsystem import LSystemClassifier as LSystemClassifier
    from jingpac.nn import BackpropClassifier as BackpropClassifier
    from jingpac.nn import BackpropRegressor as BackpropRegressor
    from jingpac.nn import CascadeClassifier as CascadeClassifier
    from jingpac.nn import CascadeRegressor as CascadeRegressor
    from jingpac.nn import Network as Network
    from jingpac.nn import PerceptronClassifier as PerceptronClassifier

# Names are imported on first use, so that `jingpac --help` waits for neither numba nor scikit-learn.
_HOMES = {
    "BackpropClassifier": "nn",
    "BackpropRegressor": "nn",
    "CascadeClassifier": "nn",
    "CascadeRegressor": "nn",
    "GPClassifier": "gp",
    "HybridClassifier": "hybrid",
    "LSystemClassifier": "lsystem",
    "Network": "nn",
    "PerceptronClassifier": "nn",
    "ThresholdGrader": "grading",
    "evolve": "evolution",
    "load": "io",
    "read_data": "io",
    "save": "io",
}
_SUBPACKAGES = ("datasets", "evolution", "export", "gp", "grading", "io", "lsystem", "matlab", "nn", "plots", "study")

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_exports(__name__, _HOMES | {name: name for name in _SUBPACKAGES})
