"""Training a tiny classifier from several random starts, all inside one kernel call."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jingpac.core.draws import Stream, draw_below, new_stream
from jingpac.core.kernel import kernel
from jingpac.core.validation import kernel_table
from jingpac.core.vectors import LANES, Floats, add_multiple, copy_into, dot
from jingpac.nn.losses import Labels, answer_to, cross_entropy
from jingpac.nn.network import Network
from jingpac.nn.passes import Batch, Indices, Layout, Scaling, backward, count_weights, forward, load_inputs, new_batch
from jingpac.nn.steps import FIRST_STRIDE, Descent, forget, new_descent, rprop_step

LEAST_GAIN = 0.01  # The share by which the loss must fall to count as progress.


class Restarts(NamedTuple):
    n_starts: int
    max_epochs: int
    patience: int
    weight_decay: float
    spread: float
    warm_start: bool
    stop_when_right: bool


class Outcome(NamedTuple):
    loss: float  # The weighted mean cross-entropy, with the weight decay's penalty.
    error_rate: float  # The weighted share of rows that are wrong.
    n_epochs: int  # Over all starts.


def train_from_random_starts(
    network: Network,
    X: ArrayLike,
    classes: ArrayLike,
    class_weights: ArrayLike | None = None,
    *,
    seed: int,
    n_starts: int = 4,
    max_epochs: int = 200,
    patience: int = 15,
    weight_decay: float = 0.0,
    spread: float = 1.0,
    warm_start: bool = False,
    stop_when_right: bool = True,
) -> Outcome:
    """Minimise cross-entropy by full-batch Rprop, and leave the best weights in `network`.

    The outputs are class scores (one output for two classes), and `network.scaling` is applied to `X`. Ctrl-C is not
    heard during the call, so keep rows x links x epochs x starts under about a billion.

    Parameters
    ----------
    classes : each row's class index.
    class_weights : a weight for each class.
    patience : a start ends after this many epochs in which the loss has not fallen by 1%.
    weight_decay : `weight_decay / 2` times the squared weights is added to the mean loss. Biases are free.
    spread : starting weights are uniform within plus or minus this.
    warm_start : the first start is from the network's present weights.
    stop_when_right : return the first weights that get every row right.
    """
    table, indices, n_classes = kernel_table(X), np.ascontiguousarray(classes, np.int64), max(2, len(network.outputs))
    weights = np.ones(n_classes) if class_weights is None else np.ascontiguousarray(class_weights, np.float64)
    if indices.ndim != 1 or not len(indices) or table.shape != (len(indices), network.n_inputs):
        raise ValueError(f"X must have a row for each class index and {network.n_inputs} columns, not {table.shape}")
    if weights.shape != (n_classes,) or indices.view(np.uint64).max() >= n_classes:
        raise ValueError(f"the network tells {n_classes} classes apart; classes and class_weights must match")
    layout, best, outcome = network.layout, network.get_parameters(np.float32), np.zeros(3)
    plan = Restarts(n_starts, max_epochs, patience, float(weight_decay), float(spread), warm_start, stop_when_right)
    batch = new_batch(layout, -(-len(table) // LANES) * LANES, np.float32)
    labels, rows, descent = Labels(indices, weights), np.arange(len(table)), new_descent(best.copy())
    _run_starts(table, rows, labels, layout, network.scaling, plan, descent, batch, new_stream(seed), best, outcome)
    network.set_parameters(best)
    loss, error_rate, n_epochs = outcome.tolist()
    return Outcome(loss, error_rate, int(n_epochs))


@kernel
def draw_weights(weights: Floats, spread: float, stream: Stream) -> None:
    for i in range(len(weights)):
        weights[i] = spread * (draw_below(stream, 1 << 24) / (1 << 23) - 1)


@kernel
def _weight_of_wrong_rows(layout: Layout, labels: Labels, batch: Batch) -> float:
    wrong = 0.0
    for row, label in enumerate(labels.classes):
        wrong += labels.class_weights[label] * (answer_to(row, layout, batch) != label)
    return wrong


@kernel
def _run_starts(
    X: NDArray[Any],
    rows: Indices,
    labels: Labels,
    layout: Layout,
    scaling: Scaling,
    plan: Restarts,
    descent: Descent,
    batch: Batch,
    stream: Stream,
    best: Floats,
    outcome: Floats,
) -> None:
    load_inputs(X, rows, scaling, batch.values)
    total_weight, parameters = 0.0, descent.parameters
    for label in labels.classes:
        total_weight += labels.class_weights[label]
    n_weights = count_weights(layout)
    weights = parameters[:n_weights]
    outcome[0], outcome[1] = math.inf, 1
    for start in range(plan.n_starts):
        if start or not plan.warm_start:
            draw_weights(parameters, plan.spread, stream)
            for parameter in layout.absent:
                parameters[parameter] = 0
        forget(descent, FIRST_STRIDE)
        mark, deadline = math.inf, plan.patience
        for epoch in range(plan.max_epochs):
            forward(layout, parameters, batch)
            loss = cross_entropy(layout, labels, rows, batch) / total_weight
            loss += plan.weight_decay / 2 * dot(weights, weights)
            wrong = _weight_of_wrong_rows(layout, labels, batch)
            solved = plan.stop_when_right and wrong == 0
            outcome[2] += 1
            if loss < outcome[0] or solved:
                outcome[0], outcome[1] = loss, wrong / total_weight
                copy_into(best, parameters)
            if solved:
                return
            if loss < mark * (1 - LEAST_GAIN):
                mark, deadline = loss, epoch + plan.patience
            if epoch >= deadline:
                break
            backward(layout, parameters, batch, descent.gradient)
            add_multiple(plan.weight_decay * total_weight, weights, descent.gradient[:n_weights])
            rprop_step(descent)
