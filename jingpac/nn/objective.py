"""A network's loss and gradient over a whole table, and what every solver offers."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats, add_multiple
from jingpac.nn.losses import Labels, batch_loss
from jingpac.nn.network import Network, rows_per_batch
from jingpac.nn.passes import Batch, Indices, Layout, Scaling, backward, forward, load_inputs, new_batch

PRODUCTS_PER_CALL = 1 << 30  # A fraction of a second, after which Ctrl-C is heard.
NO_GRADIENT = np.zeros(0)


class Objective(NamedTuple):
    X: NDArray[Any]
    labels: Labels
    layout: Layout
    scaling: Scaling
    rows: Indices
    batch: Batch
    part: Floats  # One batch's share of the gradient.


def new_objective(network: Network, X: NDArray[Any], labels: Labels) -> Objective:
    n_batches = -(-len(X) // rows_per_batch(network))
    batch, part = new_batch(network.layout, -(-len(X) // n_batches), float), np.zeros(network.layout.n_parameters)
    return Objective(X, labels, network.layout, network.scaling, np.arange(len(X)), batch, part)


@kernel
def evaluate(objective: Objective, parameters: Floats, gradient: Floats) -> float:
    """The summed loss. `gradient` is filled in, unless it is empty."""
    layout, batch, loss = objective.layout, objective.batch, 0.0
    for i in range(len(gradient)):
        gradient[i] = 0
    for start in range(0, len(objective.rows), len(batch.ones)):
        rows = objective.rows[start : start + len(batch.ones)]
        load_inputs(objective.X, rows, objective.scaling, batch.values)
        forward(layout, parameters, batch)
        loss += batch_loss(layout, objective.labels, rows, batch)
        if len(gradient):
            backward(layout, parameters, batch, objective.part)
            add_multiple(1.0, objective.part, gradient)
    return loss


class Solver:
    """Training in progress. Errors are means over the rows."""

    def __init__(self, parameters: Floats, n_rows: int) -> None:
        self.parameters, self.best = parameters, parameters.copy()
        self.first_error = math.nan  # Before the first epoch, if the solver knows it.
        self.converged = False
        self.most_epochs = max(1, PRODUCTS_PER_CALL // (8 * (len(parameters) + 100) * (n_rows + 16)))

    def advance(self, n_epochs: int, goal: float) -> list[float]:
        """Run up to `n_epochs`, which is at most `most_epochs`, and not past the goal. Returns each one's error."""
        raise NotImplementedError
