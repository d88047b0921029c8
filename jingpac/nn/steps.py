"""The update rules. Each moves one vector of parameters against its gradient, whatever the parameters mean."""

import math
from typing import NamedTuple

import numpy as np

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats

MOMENTUM, MEMORY = 0.9, 0.99  # Adam's two betas.
# Keeps the moments of a dead unit out of the subnormal range, where arithmetic is a hundred times slower.
TINY = 1e-15
RPROP_UP, RPROP_DOWN = 1.2, 0.5
LEAST_STRIDE, FIRST_STRIDE, MOST_STRIDE = 1e-6, 0.1, 5.0
MOST_GROWTH = 2.0  # Quickprop's mu.


class Descent(NamedTuple):
    parameters: Floats
    gradient: Floats
    slopes: Floats  # The last gradient; Adam's running mean of it.
    strides: Floats  # The last step; Rprop's step size; Adam's running mean of the squared gradient.


def new_descent(parameters: Floats) -> Descent:
    return Descent(parameters, *np.zeros((3, len(parameters)), parameters.dtype))


@kernel
def forget(descent: Descent, stride: float) -> None:
    for i in range(len(descent.slopes)):
        descent.slopes[i], descent.strides[i] = 0, stride


@kernel
def momentum_step(descent: Descent, rate: float, momentum: float) -> None:
    """With no momentum, this is plain gradient descent."""
    parameters, gradient, _, strides = descent
    for i in range(len(parameters)):
        strides[i] = (momentum * strides[i] if momentum else 0.0) - (1 - momentum) * rate * gradient[i]
        parameters[i] += strides[i]


@kernel
def adam_step(descent: Descent, step: int, rate: float, decay: float) -> None:
    parameters, gradient, mean, square = descent
    real = parameters.dtype.type
    stride = real(rate * math.sqrt(1 - MEMORY**step) / (1 - MOMENTUM**step))
    kept = real(max(0.0, 1 - rate * decay))
    for i in range(len(parameters)):
        slope = gradient[i]
        average = mean[i] + real(1 - MOMENTUM) * (slope - mean[i])
        mean[i] = average if abs(average) > real(TINY) else real(0)
        square[i] += real(1 - MEMORY) * (slope * slope + real(TINY) - square[i])
        parameters[i] = kept * parameters[i] - stride * mean[i] / np.sqrt(square[i])


@kernel
def rprop_step(descent: Descent) -> None:
    """Igel and Hüsken's iRprop-: a stride grows while its slope keeps its sign, and rests once when it turns."""
    parameters, gradient, slopes, strides = descent
    real = parameters.dtype.type
    for i in range(len(parameters)):
        sign = real(gradient[i] > 0) - real(gradient[i] < 0)
        turn = sign * slopes[i]
        factor = real(RPROP_UP) if turn > 0 else real(RPROP_DOWN) if turn < 0 else real(1)
        strides[i] = min(max(strides[i] * factor, real(LEAST_STRIDE)), real(MOST_STRIDE))
        slopes[i] = real(0) if turn < 0 else sign
        parameters[i] -= slopes[i] * strides[i]


@kernel
def quickprop_step(descent: Descent, rate: float) -> None:
    """Fahlman's rule: jump to the bottom of the parabola through the last two slopes."""
    parameters, gradient, slopes, strides = descent
    for i in range(len(parameters)):
        slope, before, last = gradient[i], slopes[i], strides[i]
        step = -rate * slope if slope * last <= 0 else 0.0
        if last != 0:
            barely_shrunk = (slope - MOST_GROWTH / (1 + MOST_GROWTH) * before) * last <= 0
            step += MOST_GROWTH * last if barely_shrunk or before == slope else last * slope / (before - slope)
        parameters[i] += step
        slopes[i], strides[i] = slope, step
