"""Minibatch training with Adam, in float32."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.draws import Stream, draw_below, new_stream
from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats
from jingpac.nn.losses import Labels, cross_entropy
from jingpac.nn.network import Network
from jingpac.nn.passes import Batch, Indices, Layout, Scaling, backward, forward, load_inputs, new_batch
from jingpac.nn.steps import Descent, adam_step, new_descent

PRODUCTS_PER_CALL = 1 << 31  # A fraction of a second, after which Ctrl-C is heard.
NOISE_TABLE = 8192


class Schedule(NamedTuple):
    batch_size: int
    n_epochs: int
    learning_rate: float  # Falls in a straight line to zero.
    weight_decay: float
    input_noise: float


@kernel
def add_noise(inputs: Floats, noise: Floats, stream: Stream) -> None:
    for unit in range(len(inputs)):
        draws = noise[draw_below(stream, NOISE_TABLE) :]
        for row in range(inputs.shape[1]):
            inputs[unit, row] += draws[row]


@kernel
def train_on_rows(
    X: NDArray[Any],
    labels: Labels,
    order: Indices,
    layout: Layout,
    scaling: Scaling,
    schedule: Schedule,
    steps_done: int,
    n_steps: int,
    adam: Descent,
    batch: Batch,
    noise: Floats,
    stream: Stream,
) -> float:
    """One step per batch of `order`. Returns the summed loss."""
    loss = 0.0
    for start in range(0, len(order), schedule.batch_size):
        rows = order[start : start + schedule.batch_size]
        load_inputs(X, rows, scaling, batch.values)
        if schedule.input_noise:
            add_noise(batch.values[: layout.n_inputs], noise, stream)
        forward(layout, adam.parameters, batch)
        loss += cross_entropy(layout, labels, rows, batch)
        backward(layout, adam.parameters, batch, adam.gradient)
        rate = schedule.learning_rate * (1 - steps_done / n_steps)
        steps_done += 1
        adam_step(adam, steps_done, rate, schedule.weight_decay)
    return loss


def minibatch_epochs(
    network: Network, X: NDArray[Any], labels: Labels, schedule: Schedule, rng: Random
) -> Iterator[tuple[float, Floats]]:
    """Yield the mean loss and the parameters after each epoch."""
    generator, stream = np.random.default_rng(rng.getrandbits(64)), new_stream(rng.getrandbits(64))
    parameters = network.get_parameters(np.float32)
    adam = new_descent(parameters)
    batch = new_batch(network.layout, schedule.batch_size, np.float32)
    noise = generator.normal(0, schedule.input_noise, NOISE_TABLE + schedule.batch_size).astype(np.float32)
    steps_per_epoch = -(-len(X) // schedule.batch_size)
    rows_per_call = schedule.batch_size * max(1, PRODUCTS_PER_CALL // len(parameters) // schedule.batch_size)
    n_steps, total_weight = steps_per_epoch * schedule.n_epochs, labels.class_weights[labels.classes].sum()
    for epoch in range(schedule.n_epochs):
        order, loss = generator.permutation(len(X)), 0.0
        for start in range(0, len(X), rows_per_call):
            done, rows = (epoch * steps_per_epoch + start // schedule.batch_size, order[start : start + rows_per_call])
            loss += train_on_rows(
                X, labels, rows, network.layout, network.scaling, schedule, done, n_steps, adam, batch, noise, stream
            )
        yield loss / total_weight, parameters
