"""Minibatch training with Adam, in float32."""

import math
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.draws import Stream, draw_below, new_stream
from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats
from jingpac.nn.losses import Labels, batch_loss
from jingpac.nn.network import Network
from jingpac.nn.objective import PRODUCTS_PER_CALL, Objective, Solver, new_objective
from jingpac.nn.passes import Indices, backward, forward, load_inputs, new_batch
from jingpac.nn.steps import Descent, adam_step, new_descent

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
    objective: Objective,
    order: Indices,
    schedule: Schedule,
    steps_done: int,
    n_steps: float,
    adam: Descent,
    noise: Floats,
    stream: Stream,
) -> float:
    """One step per batch of `order`. Returns the summed loss."""
    layout, batch, loss = objective.layout, objective.batch, 0.0
    for start in range(0, len(order), schedule.batch_size):
        rows = order[start : start + schedule.batch_size]
        load_inputs(objective.X, rows, objective.scaling, batch.values)
        if schedule.input_noise:
            add_noise(batch.values[: layout.n_inputs], noise, stream)
        forward(layout, adam.parameters, batch)
        loss += batch_loss(layout, objective.labels, rows, batch)
        backward(layout, adam.parameters, batch, adam.gradient)
        rate = schedule.learning_rate * (1 - steps_done / n_steps)
        steps_done += 1
        adam_step(adam, steps_done, rate, schedule.weight_decay)
    return loss


class Adam(Solver):
    """An epoch's error is the mean over its batches, each taken before its step."""

    def __init__(self, network: Network, X: NDArray[Any], labels: Labels, schedule: Schedule, rng: Random) -> None:
        super().__init__(network.get_parameters(np.float32), len(X))
        self.generator = np.random.default_rng(rng.getrandbits(64))
        noise = self.generator.normal(0, schedule.input_noise, NOISE_TABLE + schedule.batch_size).astype(np.float32)
        batch = new_batch(network.layout, schedule.batch_size, np.float32)
        self.objective = new_objective(network, X, labels)._replace(batch=batch)
        self.state = new_descent(self.parameters), noise, new_stream(rng.getrandbits(64))
        self.schedule, self.n_terms, self.steps_done, self.least_error = schedule, labels.n_terms, 0, math.inf
        self.most_epochs = 1

    def advance(self, n_epochs: int, goal: float) -> list[float]:
        size, order, loss = self.schedule.batch_size, self.generator.permutation(self.objective.rows), 0.0
        n_steps = float(-(-len(order) // size) * self.schedule.n_epochs)
        rows_per_call = size * max(1, PRODUCTS_PER_CALL // len(self.parameters) // size)
        for start in range(0, len(order), rows_per_call):
            rows = order[start : start + rows_per_call]
            loss += train_on_rows(self.objective, rows, self.schedule, self.steps_done, n_steps, *self.state)
            self.steps_done += -(-len(rows) // size)
        error = loss / self.n_terms if np.isfinite(self.parameters).all() else math.nan
        if error < self.least_error:
            self.least_error, self.best = error, self.parameters.copy()
        return [error]
