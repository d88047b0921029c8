"""Activation functions and their slopes, as vector loops."""

import math

import numpy as np

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats, multiply_add

ACTIVATIONS = ("linear", "relu", "tansig", "logsig", "gaussian", "hardlim")
LINEAR, RELU, TANSIG, LOGSIG, GAUSSIAN, HARDLIM = range(len(ACTIVATIONS))
SYNONYMS = {"identity": "linear", "purelin": "linear", "tanh": "tansig", "logistic": "logsig"}

LN_2 = math.log(2)
TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


def activation_code(name: str) -> int:
    known = SYNONYMS.get(name, name) if isinstance(name, str) else None
    if known not in ACTIVATIONS:
        raise ValueError(f"activation must be one of {', '.join(map(repr, ACTIVATIONS))}, not {name!r}")
    return ACTIVATIONS.index(known)


@kernel
def exp(x: float) -> float:
    """The C library's `exp` would stop a loop from vectorising. This agrees with it to 13 digits."""
    x = -700.0 if x < -700 else 700.0 if x > 700 else np.float64(x)
    twos = np.rint(x * (1 / LN_2))
    rest, series = x - twos * LN_2, 0.0
    for coefficient in TAYLOR:
        series = multiply_add(series, rest, coefficient)
    return series * np.int64((np.int64(np.int32(twos)) + 1023) << 52).view(np.float64)


@kernel
def activate(kind: int, sums: Floats, out: Floats) -> None:
    if kind == LINEAR:
        for i in range(len(out)):
            out[i] = sums[i]
    elif kind == RELU:
        for i in range(len(out)):
            out[i] = 0 if sums[i] < 0 else sums[i]
    elif kind == TANSIG:
        for i in range(len(out)):
            out[i] = 1 - 2 / (1 + exp(2.0 * sums[i]))
    elif kind == LOGSIG:
        for i in range(len(out)):
            out[i] = 1 / (1 + exp(-1.0 * sums[i]))
    elif kind == GAUSSIAN:
        for i in range(len(out)):
            out[i] = exp(-0.5 * sums[i] * sums[i])
    else:
        for i in range(len(out)):
            out[i] = sums[i] >= 0


@kernel
def times_slope(kind: int, sums: Floats, out: Floats, delta: Floats) -> None:
    """Carry `delta` back through the activation. A hard limit passes it unchanged: the perceptron rule."""
    if kind == RELU:
        for i in range(len(delta)):
            delta[i] *= out[i] > 0
    elif kind == TANSIG:
        for i in range(len(delta)):
            delta[i] -= delta[i] * out[i] * out[i]
    elif kind == LOGSIG:
        for i in range(len(delta)):
            delta[i] *= out[i] - out[i] * out[i]
    elif kind == GAUSSIAN:
        for i in range(len(delta)):
            delta[i] *= -sums[i] * out[i]
