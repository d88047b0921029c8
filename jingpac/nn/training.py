"""Choosing a solver and its settings, and training any `Network` with it."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from jingpac.core.parameters import check_choice, check_count, check_number, check_positive
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.stopping import INTERRUPTED, Interrupted, Watch
from jingpac.core.validation import check_finite, kernel_table
from jingpac.nn.descent import RULES, BatchDescent
from jingpac.nn.losses import CROSS_ENTROPY, Labels
from jingpac.nn.marquardt import Marquardt, prior_decay
from jingpac.nn.minibatch import Adam, Schedule
from jingpac.nn.network import Network
from jingpac.nn.objective import Solver, new_objective
from jingpac.nn.start import randomise
from jingpac.nn.stopping import Callback, Limits, Training

SOLVERS = ("auto", *RULES, "lm", "adam")
RATES = {"gd": 0.1, "momentum": 0.1, "quickprop": 0.1, "rprop": 0.02, "adam": 0.01}
BATCH_EPOCHS, MARQUARDT_EPOCHS = 1000, 100
# Adam's epochs: 20, but enough for a small table and not too many for a large one.
USUAL_EPOCHS, FEWEST_EPOCHS, MOST_ROWS_SEEN = 20, 5, 450_000
FEWEST_STEPS, FEWEST_REGRESSION_STEPS = 600, 2000
SMALL_BATCH, LARGE_BATCH, LARGE_TABLE = 64, 128, 20_000
QUICKPROP_DECAY = 1e-4
LEAST_DECAY, MOST_DECAY, DECAY_TIMES_ROWS = 0.2, 1.5, 500  # Adam's: fewer rows need more.
# Many columns back each other up, and gain from noise; a few carry detail that it would blur.
NOISE_PER_COLUMN, MOST_NOISE, WIDE = 0.006, 0.6, 25
MOST_MARQUARDT_PRODUCTS, SMALL_CLASSIFIER = 10**8, 100
VALIDATION_PATIENCE = {"adam": 10, "lm": 10}  # The other solvers take small steps, and get 50.


class Rows(NamedTuple):
    X: NDArray[Any]
    labels: Labels

    def take(self, rows: NDArray[np.int64]) -> "Rows":
        return Rows(self.X[rows], self.labels.take(rows))


@dataclass(frozen=True)
class Method:
    """The user's choice of solver and settings, checked. None leaves a choice to us."""

    solver: str = "auto"
    max_epochs: int | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    batch_size: int | None = None
    input_noise: float | None = None

    def __post_init__(self) -> None:
        check_choice("solver", self.solver, SOLVERS)
        check_count("max_epochs", self.max_epochs, optional=True)
        check_positive("learning_rate", self.learning_rate, optional=True)
        check_number("weight_decay", self.weight_decay, 0, optional=True)
        check_count("batch_size", self.batch_size, optional=True)
        check_number("input_noise", self.input_noise, 0, optional=True)
        if self.input_noise and self.solver not in ("auto", "adam"):
            raise ValueError(f"input_noise needs solver='adam', not {self.solver!r}")

    def solver_for(self, network: Network, rows: Rows) -> str:
        """Levenberg-Marquardt while its epochs are cheap, unless a setting that only Adam has was given."""
        if self.solver != "auto":
            return self.solver
        size = network.layout.n_parameters
        cheap = (len(rows.X) * len(network.outputs) + size) * size**2 <= MOST_MARQUARDT_PRODUCTS
        suited = size <= SMALL_CLASSIFIER or rows.labels.loss != CROSS_ENTROPY
        return "lm" if cheap and suited and not (self.learning_rate or self.batch_size or self.input_noise) else "adam"

    def start(self, network: Network, rows: Rows, rng: Random, guarded: bool) -> tuple[Solver, int]:
        """The solver and its epoch limit. Unless `guarded` against overfitting, it minimises the plain error."""
        name, decay, classifying = self.solver_for(network, rows), self.weight_decay, rows.labels.loss == CROSS_ENTROPY
        if name == "adam":
            schedule = self._schedule(rows, guarded)
            return Adam(network, *rows, schedule, rng), schedule.n_epochs
        if name == "lm":
            if decay is None:
                decay = 0.0 if not guarded else prior_decay(network) / 3 if classifying else None
            return Marquardt(network, *rows, decay), self.max_epochs or MARQUARDT_EPOCHS
        rate = (self.learning_rate or RATES[name]) / (1 if name == "rprop" else rows.labels.n_terms)
        if name in ("gd", "quickprop") and not self.learning_rate:  # The curvature grows with the fan-in.
            rate *= min(1, 10 / np.bincount(network.links[:, 1], minlength=1).max(initial=1))
        if decay is None:
            decay = QUICKPROP_DECAY if name == "quickprop" else 0.0
        return BatchDescent(network, *rows, name, rate, decay), self.max_epochs or BATCH_EPOCHS

    def _schedule(self, rows: Rows, guarded: bool) -> Schedule:
        (n_rows, n_columns), classifying = rows.X.shape, rows.labels.loss == CROSS_ENTROPY
        batch_size = int(min(n_rows, self.batch_size or (SMALL_BATCH if n_rows < LARGE_TABLE else LARGE_BATCH)))
        enough = (FEWEST_STEPS if classifying else FEWEST_REGRESSION_STEPS) // -(-n_rows // batch_size)
        n_epochs = self.max_epochs or max(enough, FEWEST_EPOCHS, min(USUAL_EPOCHS, MOST_ROWS_SEEN // n_rows))
        noise, decay = self.input_noise, self.weight_decay
        if noise is None:
            noise = min(MOST_NOISE, NOISE_PER_COLUMN * n_columns) * (guarded and classifying and n_columns >= WIDE)
        if decay is None:
            decay = min(MOST_DECAY, max(LEAST_DECAY, DECAY_TIMES_ROWS / n_rows)) if guarded else 0
            if not classifying:  # A curve over a few columns needs large weights.
                decay = min(decay, max(LEAST_DECAY, n_columns / 10))
        return Schedule(
            batch_size, int(n_epochs), float(self.learning_rate or RATES["adam"]), float(decay), float(noise)
        )


def fit_network(
    network: Network, rows: Rows, validation: Rows | None, method: Method, limits: Limits, rng: Random, unit: float = 1
) -> Watch:
    """Train from the network's present weights, and leave the best in it."""
    name = method.solver_for(network, rows)
    guarded = limits.error_goal is None and (method.solver == "auto" or name == "adam")
    if validation and limits.patience is None:
        limits = replace(limits, patience=VALIDATION_PATIENCE.get(name, 50) * limits.check_every)
    solver, max_epochs = method.start(network, rows, rng, guarded)
    training = Training(solver, max_epochs, limits, validation and new_objective(network, *validation), unit)
    network.set_parameters(training.run())
    return training.watch


class Trained(NamedTuple):
    history: pd.DataFrame
    stop_reason: str


def train(
    network: Network,
    X: ArrayLike,
    Y: ArrayLike,
    *,
    solver: str = "auto",
    max_epochs: int | None = None,
    error_goal: float | None = None,
    learning_rate: float | None = None,
    weight_decay: float | None = 0.0,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    patience: int | None = None,
    max_time: float | None = None,
    callback: Callback | None = None,
    check_every: int = 1,
    random_state: Seed = None,
    verbose: int = 0,
) -> Trained:
    """Lower the mean squared error between `network(X)` and `Y`, and leave the best weights in `network`.

    Training goes on from the present weights, or from random ones if all are zero. `validation` is a second `X, Y`.
    The other parameters are those of `BackpropRegressor`.
    """
    method, rng = Method(solver, max_epochs, learning_rate, weight_decay), own_rng(random_state)
    limits = Limits(error_goal, patience, max_time, callback, check_every, verbose)
    rows, held_out = _checked_rows(network, X, Y), None if validation is None else _checked_rows(network, *validation)
    if not network.weights.any():
        randomise(network, rng)
    watch = fit_network(network, rows, held_out, method, limits, rng)
    if watch.reason == INTERRUPTED:
        raise Interrupted(network)
    return Trained(watch.history(), str(watch.reason))


def _checked_rows(network: Network, X: ArrayLike, Y: ArrayLike) -> Rows:
    table, values = kernel_table(X), np.asarray(Y, float)
    values = values[:, None] if values.ndim == 1 else values
    if table.shape[1:] != (network.n_inputs,) or not len(table):
        raise ValueError(f"X must have shape (n_rows, {network.n_inputs}), not {table.shape}")
    if values.shape != (len(table), len(network.outputs)):
        raise ValueError(f"Y must have shape {len(table), len(network.outputs)}, not {values.shape}")
    check_finite(table)
    if not np.isfinite(values).all():
        raise ValueError(f"Y has NaN or infinity in row {np.argwhere(~np.isfinite(values))[0, 0]}")
    return Rows(table, Labels.of_values(values))
