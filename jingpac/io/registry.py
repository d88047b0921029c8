"""The estimators that the command line and model files know, by their short names."""

from typing import Any

import jingpac
from jingpac.core.parameters import check_choice

MODELS = {
    "hybrid": "HybridClassifier",
    "gp": "GPClassifier",
    "grader": "ThresholdGrader",
    "perceptron": "PerceptronClassifier",
    "backprop": "BackpropClassifier",
    "cascade": "CascadeClassifier",
    "lsystem": "LSystemClassifier",
    "backprop-regressor": "BackpropRegressor",
    "cascade-regressor": "CascadeRegressor",
}


def model_class(name: str) -> Any:
    check_choice("model", name, MODELS)
    return getattr(jingpac, MODELS[name])


def model_name(model: object) -> str | None:
    """None for anything but exactly one of our estimators."""
    names = [name for name, class_name in MODELS.items() if class_name == type(model).__name__]
    return names[0] if names and type(model) is model_class(names[0]) else None
