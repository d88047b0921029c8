"""Rosenblatt's perceptron, for any number of classes."""

from random import Random
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from jingpac.core.draws import Stream, draw_below, new_stream
from jingpac.core.estimator import ClassWeight, stores_parameters
from jingpac.core.kernel import kernel
from jingpac.core.parameters import check_choice, check_count
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.vectors import Floats, add_multiple, copy_into, dot
from jingpac.nn.descent import BatchDescent
from jingpac.nn.losses import MISTAKES
from jingpac.nn.models import NetworkClassifier
from jingpac.nn.network import Network
from jingpac.nn.objective import NO_GRADIENT, Objective, Solver, evaluate, new_objective
from jingpac.nn.passes import Indices
from jingpac.nn.start import input_scaling
from jingpac.nn.stopping import Callback, Limits, Training
from jingpac.nn.training import Rows

USUAL_EPOCHS = 100
# An error that has not fallen by LEAST_GAIN for this many epochs and rows has stalled. Near zero it gets more rows.
STALL_EPOCHS, STALL_ROWS, LEAST_GAIN = 3, 10_000, 0.03
NEARLY_SEPARATED, LAST_ROWS = 0.02, 250_000
ROWS_SEEN, LEAST_ERROR, MARK, IDLE = range(4)  # The places in a run's `state`.


@stores_parameters
class PerceptronClassifier(NetworkClassifier):
    """One layer, corrected on each mistake until it makes none. Its error is the share of rows that are wrong.

    Parameters
    ----------
    solver : {"averaged", "batch"}, default="averaged"
        Correct after each row and average the weights over the run, or correct once an epoch as MATLAB's `trainp` does.
    max_epochs : int, optional
        The best weights are kept. By default 100, or fewer for "averaged" if its error stalls and there is no patience.
    patience : int, optional
        Stop after this many epochs without a lower error.
    max_time : float, optional
        Stop soon after this many seconds.
    callback : callable, optional
        Called with each epoch's row of the history; a true result ends training.
    class_weight : dict or "balanced", optional
        The weight of each class's rows.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    network_ : the `Network`, which takes unscaled rows and gives the sums before the hard limit.
    history_ : DataFrame with the error of each epoch.
    stop_reason_ : "error_goal" if the classes were separated, and "converged" if the error stalled.
    """

    solver: str = "averaged"
    max_epochs: int | None = None
    patience: int | None = None
    max_time: float | None = None
    callback: Callback | None = None
    class_weight: ClassWeight = None
    random_state: Seed = None
    verbose: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        (table, labels), rng = self._training_rows(X, y), own_rng(self.random_state)
        check_choice("solver", self.solver, ("averaged", "batch"))
        check_count("max_epochs", self.max_epochs, optional=True)
        limits = Limits(0.0, self.patience, self.max_time, self.callback, verbose=self.verbose)
        network = Network.layered([self.n_features_in_, self._n_outputs], ["linear"])
        network.scaling, rows = input_scaling(table), Rows(table, labels._replace(loss=MISTAKES))
        solver = (
            BatchDescent(network, *rows, "gd", 1.0)
            if self.solver == "batch"
            else Averaged(network, rows, rng, not (self.patience or self.max_epochs))
        )
        training = Training(solver, self.max_epochs or USUAL_EPOCHS, limits)
        network.set_parameters(training.run())
        self.network_ = network
        return self._finish(training.watch.history(), str(training.watch.reason))


class Averaging(NamedTuple):
    """`latest` and `lag` have a row per output, bias last; `parameters` and `best` are in a network's order."""

    latest: Floats
    lag: Floats
    inputs: Floats
    parameters: Floats
    best: Floats
    order: Indices
    stream: Stream
    n_terms: float
    may_stall: bool
    state: Floats


class Averaged(Solver):
    """Freund and Schapire's averaged perceptron. The latest weights are used instead once they make no mistake."""

    def __init__(self, network: Network, rows: Rows, rng: Random, may_stall: bool) -> None:
        super().__init__(network.get_parameters(), len(rows.X))
        self.objective = new_objective(network, *rows)
        latest, lag = np.zeros((2, len(network.outputs), network.n_inputs + 1))
        self.run = Averaging(
            latest,
            lag,
            np.ones(network.n_inputs + 1),
            self.parameters,
            self.best,
            np.arange(len(rows.X)),
            new_stream(rng.getrandbits(64)),
            rows.labels.n_terms,
            may_stall,
            np.array([0, np.inf, np.inf, 0]),
        )

    def advance(self, n_epochs: int, goal: float) -> list[float]:
        errors = np.empty(n_epochs)
        n_done, self.converged = _run_epochs(self.objective, self.run, NO_GRADIENT, errors)
        return errors[:n_done].tolist()


@kernel
def _run_epochs(objective: Objective, run: Averaging, no_gradient: Floats, errors: Floats) -> tuple[int, bool]:
    """Returns the number of epochs, and whether the error has stalled."""
    order, state, (n_outputs, width) = run.order, run.state, run.latest.shape
    for epoch in range(len(errors)):
        for place in range(1, len(order)):
            other = draw_below(run.stream, place + 1)
            order[place], order[other] = order[other], order[place]
        n_mistakes = _correct(objective, order, int(state[ROWS_SEEN]), run.latest, run.lag, run.inputs)
        state[ROWS_SEEN] += len(order)
        for output in range(n_outputs):
            for column in range(width):
                place = output * (width - 1) + column if column < width - 1 else n_outputs * (width - 1) + output
                lag = run.lag[output, column] / state[ROWS_SEEN] if n_mistakes else 0.0
                run.parameters[place] = run.latest[output, column] - lag
        errors[epoch] = error = evaluate(objective, run.parameters, no_gradient) / run.n_terms
        if error <= state[LEAST_ERROR]:
            state[LEAST_ERROR] = error
            copy_into(run.best, run.parameters)
        state[IDLE] += 1
        if error < state[MARK] * (1 - LEAST_GAIN):
            state[MARK], state[IDLE] = error, 0
        enough_rows = STALL_ROWS if state[LEAST_ERROR] > NEARLY_SEPARATED else LAST_ROWS
        stalled = run.may_stall and state[IDLE] >= max(STALL_EPOCHS, enough_rows // len(order))
        if stalled or error == 0:
            return epoch + 1, stalled
    return len(errors), False


@kernel
def _correct(objective: Objective, order: Indices, seen: int, weights: Floats, lag: Floats, inputs: Floats) -> int:
    """One epoch. `lag` sums each change times its date, which gives the average without a sum at every row."""
    labels, offset, scale = objective.labels, objective.scaling.offset, objective.scaling.scale
    shared, n_mistakes = int(len(weights) == 1), 0
    for place in range(len(order)):
        date, row = seen + place, order[place]
        for column in range(len(offset)):
            inputs[column] = (objective.X[row, column] - offset[column]) * scale[column]
        label, answer, highest = labels.classes[row], 0, (0.0 if shared else -np.inf)
        for output in range(len(weights)):
            score = dot(weights[output], inputs)
            if score > highest:
                answer, highest = output + shared, score
        weight = labels.class_weights[label]
        if answer != label and weight > 0:
            n_mistakes += 1
            for output in range(len(weights)):
                change = weight * (int(output + shared == label) - int(output + shared == answer))
                if change != 0:
                    add_multiple(change, inputs, weights[output])
                    add_multiple(change * date, inputs, lag[output])
    return n_mistakes
