"""The one network type, its trainers and its estimators."""

from jingpac.nn.backprop import BackpropClassifier
from jingpac.nn.network import Network

__all__ = ["BackpropClassifier", "Network"]
