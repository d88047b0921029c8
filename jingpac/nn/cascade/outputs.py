"""Fitting a cascade's output weights while its hidden units stay frozen."""

from typing import NamedTuple

import numpy as np

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats, add_multiple, copy_into, dot
from jingpac.nn.activations import LINEAR, activate
from jingpac.nn.cascade.curvature import ByColumns, ByRows
from jingpac.nn.objective import PRODUCTS_PER_CALL
from jingpac.nn.steps import Descent, new_descent, quickprop_step

NEWTON_STEPS, HALVINGS, NEWTON_TOLERANCE = 8, 8, 0.003
# Fahlman and Crowder's settings. Their outputs span 1 and ours 2, which makes their decay of 1e-4 sixteen times that.
QUICKPROP_RATE, QUICKPROP_DECAY, FLAT_SPOT, STALL_EPOCHS, LEAST_GAIN = 0.35, 16e-4, 0.1, 8, 0.01


class Goals(NamedTuple):
    targets: Floats  # (n_outputs, n_rows); 1 or -1 for a classifier.
    row_weights: Floats
    hinged: bool  # Whether an output may pass its target for free.

    def misses(self, scores: Floats, targets: Floats) -> Floats:
        misses = scores - targets
        return misses * (misses * targets < 0) if self.hinged else misses

    def error(self, scores: Floats) -> float:
        squares = np.square(self.misses(scores, self.targets)) @ self.row_weights
        return float(squares.sum() / (len(scores) * self.row_weights.sum()))


class Newton:
    """Ridge regression on the rows that miss their target, repeated until those rows settle."""

    def __init__(self, goals: Goals, n_columns: int) -> None:
        self.goals, (n_outputs, n_rows) = goals, goals.targets.shape
        self.curvature = ByRows() if n_rows < n_columns else ByColumns(goals.row_weights, n_outputs)

    def fit(self, features: Floats, weights: Floats, ridge: Floats) -> int:
        """Improve `weights` in place. Returns the number of steps of the slowest output."""
        self.curvature.use(features, ridge)
        return max(self._fit_output(output, features, weights[output], ridge) for output in range(len(weights)))

    def _fit_output(self, output: int, features: Floats, weights: Floats, ridge: Floats) -> int:
        goals, counted = self.goals, self.goals.row_weights
        targets, scores = goals.targets[output], weights.astype(np.float32) @ features
        cost = _cost(goals, output, scores, weights, ridge)
        for n_steps in range(1, NEWTON_STEPS + 1):
            if goals.hinged:
                counted, before = goals.row_weights * (scores * targets < 1), counted
                if n_steps > 1 and (counted == before).all():
                    break
            slope = features @ (counted * (scores - targets)).astype(np.float32) + ridge * weights
            if (step := self.curvature.step(output, counted, slope)) is None:
                break
            shift = step.astype(np.float32) @ features
            for _ in range(HALVINGS):
                if (new_cost := _cost(goals, output, scores - shift, weights - step, ridge)) < cost:
                    break
                step, shift = step / 2, shift / 2
            else:
                break
            weights -= step
            scores, gain, cost = scores - shift, 1 - new_cost / cost, new_cost
            if gain < NEWTON_TOLERANCE:
                break
        return n_steps


def _cost(goals: Goals, output: int, scores: Floats, weights: Floats, ridge: Floats) -> float:
    return _penalised_squares(scores, goals.targets[output], goals.row_weights, goals.hinged, weights, ridge)


@kernel
def _penalised_squares(
    scores: Floats, targets: Floats, row_weights: Floats, hinged: bool, weights: Floats, ridge: Floats
) -> float:
    total = 0.0
    for row in range(len(scores)):
        miss = scores[row] - targets[row]
        total += row_weights[row] * miss * miss * (not hinged or miss * targets[row] < 0)
    for i in range(len(weights)):
        total += ridge[i] * weights[i] * weights[i]
    return total


def fit_by_quickprop(features: Floats, goals: Goals, weights: Floats, kind: int, n_epochs: int) -> int:
    """The published form. Leaves the best weights in `weights`, and returns the epochs that passed before a stall."""
    descent, work = new_descent(weights.astype(np.float32).ravel()), np.empty((2, features.shape[1]), np.float32)
    progress, best = np.array([0.0, STALL_EPOCHS, np.inf]), descent.parameters.copy()
    # The curvature grows with the fan-in, and on a wide table the published rate would overshoot.
    rate = QUICKPROP_RATE / features.shape[1] * min(1, 32 / len(features))
    epoch, stretch = 0, max(1, PRODUCTS_PER_CALL // (4 * len(weights) * features.size))
    while epoch < min(n_epochs, progress[1]):
        end = min(n_epochs, epoch + stretch)
        epoch = _descend(features, goals, kind, descent, best, rate, epoch, end, progress, work)
    weights[:] = best.reshape(weights.shape)
    return epoch


@kernel
def _descend(
    features: Floats,
    goals: Goals,
    kind: int,
    descent: Descent,
    best: Floats,
    rate: float,
    epoch: int,
    end: int,
    progress: Floats,
    work: Floats,
) -> int:
    """`progress` holds the last error that counted as a change, the epoch of the stall, and the least error."""
    sums, deltas, width = work[0], work[1], len(features)
    while epoch < min(end, progress[1]):
        error = 0.0
        for output in range(len(goals.targets)):
            weights = descent.parameters[output * width : (output + 1) * width]
            for row in range(len(sums)):
                sums[row] = 0
            for source in range(width):
                add_multiple(weights[source], features[source], sums)
            activate(kind, sums, sums)
            for row in range(len(sums)):
                miss = sums[row] - goals.targets[output, row]
                error += goals.row_weights[row] * miss * miss
                slope = 1.0 if kind == LINEAR else 1 - sums[row] * sums[row] + 4 * FLAT_SPOT
                deltas[row] = goals.row_weights[row] * miss * slope
            for source in range(width):
                decay = QUICKPROP_DECAY * weights[source]
                descent.gradient[output * width + source] = dot(deltas, features[source]) + decay
        epoch += 1
        if error < progress[2]:
            progress[2] = error
            copy_into(best, descent.parameters)
        if abs(error - progress[0]) > LEAST_GAIN * progress[0]:
            progress[0], progress[1] = error, epoch + STALL_EPOCHS
        quickprop_step(descent, rate)
    return epoch
