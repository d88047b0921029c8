"""Rosenblatt's perceptron, for any number of classes."""

from random import Random
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from jingpac.core.estimator import ClassWeight, stores_parameters
from jingpac.core.kernel import kernel
from jingpac.core.parameters import check_choice, check_count
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.vectors import Floats, add_multiple, dot
from jingpac.nn.descent import BatchDescent
from jingpac.nn.losses import MISTAKES
from jingpac.nn.models import NetworkClassifier
from jingpac.nn.network import Network
from jingpac.nn.objective import NO_GRADIENT, Objective, Solver, evaluate, new_objective
from jingpac.nn.passes import Indices
from jingpac.nn.start import input_scaling
from jingpac.nn.stopping import Callback, Limits, Training
from jingpac.nn.training import Rows


@stores_parameters
class PerceptronClassifier(NetworkClassifier):
    """One layer, corrected on each mistake until it makes none. Its error is the share of rows that are wrong.

    Parameters
    ----------
    solver : {"averaged", "batch"}, default="averaged"
        Correct after each row and average the weights over the run, or correct once an epoch as MATLAB's `trainp` does.
    max_epochs : int, default=100
        Classes that no line separates train for this long; the best weights are kept.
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
    stop_reason_ : "error_goal" if the classes were separated.
    """

    solver: str = "averaged"
    max_epochs: int = 100
    patience: int | None = None
    max_time: float | None = None
    callback: Callback | None = None
    class_weight: ClassWeight = None
    random_state: Seed = None
    verbose: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        (table, labels), rng = self._training_rows(X, y), own_rng(self.random_state)
        check_choice("solver", self.solver, ("averaged", "batch"))
        check_count("max_epochs", self.max_epochs)
        limits = Limits(0.0, self.patience, self.max_time, self.callback, verbose=self.verbose)
        network = Network.layered([self.n_features_in_, self._n_outputs], ["linear"])
        network.scaling, rows = input_scaling(table), Rows(table, labels._replace(loss=MISTAKES))
        solver = BatchDescent(network, *rows, "gd", 1.0) if self.solver == "batch" else Averaged(network, rows, rng)
        training = Training(solver, self.max_epochs, limits)
        network.set_parameters(training.run())
        self.network_ = network
        return self._finish(training.watch.history(), str(training.watch.reason))


class Averaged(Solver):
    """Freund and Schapire's averaged perceptron. The latest weights are used instead once they make no mistake."""

    def __init__(self, network: Network, rows: Rows, rng: Random) -> None:
        super().__init__(network.get_parameters(), len(rows.X))
        self.objective, self.generator = new_objective(network, *rows), np.random.default_rng(rng.getrandbits(64))
        self.latest, self.lag = np.zeros((2, len(network.outputs), network.n_inputs + 1))
        self.inputs, self.n_terms = np.ones(network.n_inputs + 1), rows.labels.n_terms
        self.most_epochs, self.rows_seen, self.least_error = 1, 0, np.inf

    def advance(self, n_epochs: int, goal: float) -> list[float]:
        order = self.generator.permutation(self.objective.rows)
        n_mistakes = _correct(self.objective, order, self.rows_seen, self.latest, self.lag, self.inputs)
        self.rows_seen += len(order)
        weights = self.latest - self.lag / self.rows_seen if n_mistakes else self.latest
        self.parameters = np.append(weights[:, :-1], weights[:, -1])
        error = evaluate(self.objective, self.parameters, NO_GRADIENT) / self.n_terms
        if error <= self.least_error:
            self.least_error, self.best = error, self.parameters
        return [error]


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
