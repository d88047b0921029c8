"""Cascade-correlation: networks that grow one frozen unit at a time."""

from jingpac.nn.cascade.estimators import CascadeClassifier, CascadeRegressor

__all__ = ["CascadeClassifier", "CascadeRegressor"]
