"""Training a pool of candidate units to covary with the outputs' errors."""

from typing import NamedTuple

import numpy as np

from jingpac.core.kernel import blas_kernel, kernel
from jingpac.core.vectors import LANES, Floats, add_multiple, copy_into, dot
from jingpac.nn.activations import TANSIG, activate, times_slope
from jingpac.nn.objective import PRODUCTS_PER_CALL
from jingpac.nn.steps import Descent, new_descent, quickprop_step, rprop_step

N_ROUNDS = 6  # After each, the default drops the worse half of the pool.
MOST_ROWS = 4096
FIRST_STRIDE = 0.1
SPREAD = 1.5
QUICKPROP_RATE = 1.0
STALL_EPOCHS, LEAST_GAIN = 8, 0.03  # Fahlman and Crowder's.


class Pool(NamedTuple):
    """Tables of a candidate to a row. Only the leading candidates are still in training."""

    features: Floats  # (width, n_rows)
    errors: Floats  # (n_outputs, n_rows), centred.
    sums: Floats
    values: Floats
    deltas: Floats
    scores: Floats
    descent: Descent
    kind: int
    decay: float


def new_pool(features: Floats, errors: Floats, weights: Floats, kind: int, decay: float) -> Pool:
    sums, values, deltas = np.empty((3, len(weights), features.shape[1]), np.float32)
    descent = new_descent(weights.astype(np.float32).ravel())
    return Pool(features, errors.astype(np.float32), sums, values, deltas, np.zeros(len(weights)), descent, kind, decay)


def best_by_rprop(
    features: Floats, errors: Floats, kind: int, size: int, n_epochs: int, decay: float, generator: np.random.Generator
) -> Floats:
    """The default. Rows with no error add nothing to a covariance, and are left out."""
    rows = np.flatnonzero(errors.any(axis=0))
    if len(rows) > MOST_ROWS:
        rows = np.sort(generator.choice(rows, MOST_ROWS, replace=False))
    padded = np.zeros((len(rows) // LANES + 1) * LANES, np.int64)  # Whole vectors; the spare rows get no error.
    padded[: len(rows)] = rows
    features, errors = features.take(padded, axis=1), errors.take(padded, axis=1)
    errors[:, len(rows) :] = 0
    errors[:, : len(rows)] -= errors.sum(axis=1, keepdims=True) / max(1, len(rows))
    weights = generator.uniform(-SPREAD, SPREAD, (size, len(features))) * min(1, np.sqrt(12 / len(features)))
    pool = new_pool(features, errors / (np.sqrt(np.square(errors).sum()) or 1), weights, kind, decay)
    pool.descent.strides[:] = FIRST_STRIDE * min(1, np.sqrt(12 / len(features)))
    stretch = max(1, PRODUCTS_PER_CALL // (size * features.size))
    for first in range(0, n_epochs, stretch):
        _race(pool, first, min(n_epochs, first + stretch), n_epochs)
    return pool.descent.parameters[: len(features)].astype(np.float64)


def best_by_quickprop(
    features: Floats, errors: Floats, kind: int, size: int, n_epochs: int, generator: np.random.Generator
) -> tuple[Floats, int]:
    """The published form: the best candidate, and the epochs that passed before the pool stalled."""
    weights = generator.uniform(-2, 2, (size, len(features)))
    centred = errors - errors.mean(axis=1, keepdims=True)
    pool = new_pool(features, centred / (np.square(errors).mean() or 1), weights, kind, 0.0)
    rate, progress = QUICKPROP_RATE / features.size, np.array([0.0, STALL_EPOCHS])
    epoch, stretch = 0, max(1, PRODUCTS_PER_CALL // (size * features.size))
    while epoch < min(n_epochs, progress[1]):
        epoch = _climb(pool, rate, epoch, min(n_epochs, epoch + stretch), progress)
    return pool.descent.parameters.reshape(size, -1)[np.nan_to_num(pool.scores).argmax()].astype(np.float64), epoch


@kernel
def _rational_tanh(sums: Floats, out: Floats) -> None:
    """Lambert's continued fraction, within 1e-4. The unit that wins is installed with the exact function."""
    real = sums.dtype.type
    for i in range(len(out)):
        x = min(max(sums[i], real(-4.97)), real(4.97))
        xx = x * x
        above = real(135135) + xx * (real(17325) + xx * (real(378) + xx))
        out[i] = x * above / (real(135135) + xx * (real(62370) + xx * (real(3150) + xx * real(28))))


@blas_kernel
def _product(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left.reshape(len(out), len(right)), right, out)


@blas_kernel
def _product_with_transpose(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left, right.T, out.reshape(len(left), len(right)))


@kernel
def score_candidates(pool: Pool, size: int) -> None:
    """Each one's summed absolute covariance less its weights' penalty, and the gradient of minus that."""
    width, real = len(pool.features), pool.sums.dtype.type
    parameters, gradient = pool.descent.parameters[: size * width], pool.descent.gradient[: size * width]
    _product(parameters, pool.features, pool.sums[:size])
    for candidate in range(size):
        sums, values, deltas = pool.sums[candidate], pool.values[candidate], pool.deltas[candidate]
        if pool.kind == TANSIG:
            _rational_tanh(sums, values)
        else:
            activate(pool.kind, sums, values)
        for row in range(len(deltas)):
            deltas[row] = 0
        weights = parameters[candidate * width + 1 : (candidate + 1) * width]
        pool.scores[candidate] = -pool.decay / 2 * dot(weights, weights)
        for output in range(len(pool.errors)):
            covariance = dot(values, pool.errors[output])
            pool.scores[candidate] += abs(covariance)
            add_multiple(real(-1 if covariance > 0 else 1), pool.errors[output], deltas)
        times_slope(pool.kind, sums, values, deltas)
    _product_with_transpose(pool.deltas[:size], pool.features, gradient)
    for start in range(0, size * width, width):
        add_multiple(real(pool.decay), parameters[start + 1 : start + width], gradient[start + 1 : start + width])


@kernel
def _step_leaders(descent: Descent, end: int) -> None:
    rprop_step(Descent(descent.parameters[:end], descent.gradient[:end], descent.slopes[:end], descent.strides[:end]))


@kernel
def _keep_best(pool: Pool, size: int, n_kept: int) -> None:
    """Move the best `n_kept` of the leading `size` candidates to the front, over the worst."""
    width, scores = len(pool.features), pool.scores
    for outsider in range(n_kept, size):
        worst = 0
        for insider in range(n_kept):
            worst = insider if scores[insider] < scores[worst] else worst
        if scores[outsider] > scores[worst]:
            scores[worst] = scores[outsider]
            for vector in pool.descent:
                copy_into(vector[worst * width : (worst + 1) * width], vector[outsider * width :])


@kernel
def _race(pool: Pool, first: int, end: int, n_epochs: int) -> None:
    """Successive halving, from epoch `first` to `end`. The winner ends up in front."""
    for epoch in range(first, end):
        size = max(1, len(pool.scores) >> epoch * N_ROUNDS // n_epochs)
        n_kept = max(1, len(pool.scores) >> (epoch + 1) * N_ROUNDS // n_epochs) if epoch + 1 < n_epochs else 1
        score_candidates(pool, size)
        _keep_best(pool, size, n_kept)
        if epoch + 1 < n_epochs:
            _step_leaders(pool.descent, n_kept * len(pool.features))


@kernel
def _climb(pool: Pool, rate: float, epoch: int, end: int, progress: Floats) -> int:
    """`progress` holds the last score that counted as a change, and the epoch at which the pool has stalled."""
    while epoch < min(end, progress[1]):
        if epoch:
            quickprop_step(pool.descent, rate)
        score_candidates(pool, len(pool.scores))
        epoch, best = epoch + 1, 0.0
        for score in pool.scores:
            best = max(best, score)
        if abs(best - progress[0]) > LEAST_GAIN * progress[0]:
            progress[0], progress[1] = best, epoch + STALL_EPOCHS
    return epoch
