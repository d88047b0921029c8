"""The one network type, its trainers and its estimators."""

from jingpac.nn.backprop import BackpropClassifier, BackpropRegressor
from jingpac.nn.cascade import CascadeClassifier, CascadeRegressor
from jingpac.nn.network import Network
from jingpac.nn.perceptron import PerceptronClassifier
from jingpac.nn.training import train

__all__ = [
    "BackpropClassifier",
    "BackpropRegressor",
    "CascadeClassifier",
    "CascadeRegressor",
    "Network",
    "PerceptronClassifier",
    "train",
]
