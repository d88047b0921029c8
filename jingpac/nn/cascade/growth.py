"""Growing one cascade: fit the outputs, train candidates on what is left, freeze the best, and repeat."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jingpac.core.stopping import Watch
from jingpac.core.vectors import Floats
from jingpac.nn.cascade.candidates import best_by_quickprop, best_by_rprop
from jingpac.nn.cascade.outputs import Goals, Newton, fit_by_quickprop
from jingpac.nn.cascade.shape import Cascade, Features
from jingpac.nn.losses import HINGE, SQUARES
from jingpac.nn.marquardt import Marquardt
from jingpac.nn.training import Rows

LEAST_GAIN = 0.003  # The share by which a unit must lower the error to be worth keeping.
RIDGE, REGRESSION_RIDGE, BIAS_RIDGE = 0.015, 1e-4, 1e-6
INPUT_RIDGES = (1000, 300, 100, 30, 10, 3, 1, 0.1)  # Tried on the validation rows.
CANDIDATE_DECAY, REGRESSION_DECAY = 0.01, 0.002
RIDGE_PER_ERROR = 20.0  # Against overfitting, a classifier damps its hidden units while its error is high.
POLISH_DECAY = 0.01


@dataclass(frozen=True)
class Recipe:
    published: bool
    guarded: bool  # Against overfitting.
    unsure_band: float
    max_hidden: int
    n_candidates: int
    max_epochs: int
    polish_epochs: int
    n_starts: int


def margins(scores: Floats) -> Floats:
    """How far each answer is from a tie, for (n_outputs, n_rows) scores that aim at 1 and -1."""
    if len(scores) == 1:
        return np.abs(scores[0])
    second, first = np.partition(scores, -2, axis=0)[-2:]
    return (first - second) / 2


class Table:
    """Rows, with the values that a cascade's units take on them."""

    def __init__(self, rows: Rows, cascade: Cascade, published: bool) -> None:
        self.rows, self.features, labels = rows, Features(rows.X, cascade), rows.labels
        self.classifying, n_outputs = labels.loss != SQUARES, len(cascade.outputs)
        if self.classifying:
            targets = np.where(labels.classes == np.arange(n_outputs)[:, None] + (n_outputs == 1), 1.0, -1.0)
        else:
            targets = np.ascontiguousarray(labels.values.T)
        self.goals = Goals(targets, labels.row_weights, self.classifying and not published)

    def count_wrong(self, scores: Floats, unsure_band: float) -> int:
        answers = scores[0] > 0 if len(scores) == 1 else scores.argmax(axis=0)
        wrong = (answers != self.rows.labels.classes) | (margins(scores) < unsure_band)
        return int(np.count_nonzero(wrong * self.goals.row_weights))

    def held_out_error(self, cascade: Cascade) -> float:
        scores = self.features.scores(cascade.outputs, cascade.output_kind)
        return self.goals.error(scores.clip(-1, 1) if self.classifying else scores)  # One wild score must not decide.


class Growth:
    """`best` is always a whole cascade, so that Ctrl-C may come at any time."""

    def __init__(self, start: Cascade, rows: Rows, validation: Rows | None, recipe: Recipe, seed: int) -> None:
        self.cascade = self.best = start
        self.recipe, self.generator = recipe, np.random.default_rng(seed)
        self.validation = validation and Table(validation, start, recipe.published)
        self._use(rows)
        self.ridge = self.input_ridge = self.best_ridge = RIDGE if self.table.classifying else REGRESSION_RIDGE
        self.least_error, self.n_epochs, self.best_is_solved, self.damped = math.inf, 0, False, False

    def _use(self, rows: Rows) -> None:
        self.table = Table(rows, self.cascade, self.recipe.published)
        self.newton = Newton(self.table.goals, rows.X.shape[1])

    def run(self, watch: Watch, unit: float, after_unit: Callable[[Cascade, Watch], None]) -> None:
        """`unit` is what an error of 1 is in the user's terms."""
        if self.validation and not self.recipe.published:
            self._choose_ridge(self.validation)
        self._fit_outputs()
        self._record(watch, unit)
        while not watch.reason:
            self._add_unit()
            self._record(watch, unit)
            after_unit(self.cascade, watch)

    def finish_on(self, rows: Rows, may_grow: bool) -> None:
        """Take the held-out rows back in. A best cascade that had no row wrong may grow until these are right too."""
        self.cascade, self.ridge, self.validation = self.best, self.best_ridge, None
        self._use(rows)
        self._fit_outputs()
        most_units = self.recipe.max_hidden if may_grow and self.best_is_solved else 0
        while len(self.cascade.hidden) < most_units and self._count_wrong():
            self._add_unit()
        self.best = self.cascade

    def _choose_ridge(self, validation: Table) -> None:
        errors = {}
        self.damped = self.table.classifying
        for self.input_ridge in INPUT_RIDGES:
            self._fit_outputs()
            errors[self.input_ridge] = validation.held_out_error(self.cascade)
        self.input_ridge = min(errors, key=errors.__getitem__)

    def _add_unit(self) -> None:
        table, recipe, cascade = self.table, self.recipe, self.cascade
        if self.damped:
            self.ridge = max(RIDGE, RIDGE_PER_ERROR * table.goals.error(self.scores))
        errors = table.goals.misses(self.scores, table.goals.targets) * table.goals.row_weights
        pool = table.features.values, errors, cascade.hidden_kind, recipe.n_candidates, recipe.max_epochs
        if recipe.published:
            weights, n_epochs = best_by_quickprop(*pool, self.generator)
        else:
            decay = CANDIDATE_DECAY if table.classifying else REGRESSION_DECAY
            weights, n_epochs = best_by_rprop(*pool, decay, self.generator), recipe.max_epochs
        self.n_epochs += n_epochs
        for each in filter(None, (table, self.validation)):
            each.features.add(weights)
        outputs = np.concatenate([cascade.outputs, np.zeros((len(cascade.outputs), 1))], axis=1)
        self.cascade = cascade._replace(hidden=(*cascade.hidden, weights), outputs=outputs)
        self._fit_outputs()
        if recipe.polish_epochs:
            self._polish()

    def _fit_outputs(self) -> None:
        features, weights, kind = self.table.features, self.cascade.outputs.copy(), self.cascade.output_kind
        if self.recipe.published:
            self.n_epochs += fit_by_quickprop(features.values, self.table.goals, weights, kind, self.recipe.max_epochs)
        else:
            ridge = np.full(len(features.values), self.ridge, float)
            ridge[0], ridge[1 : features.n_fixed] = BIAS_RIDGE, self.input_ridge
            self.n_epochs += self.newton.fit(features.values, weights, ridge)
        self.cascade, self.scores = self.cascade._replace(outputs=weights), features.scores(weights, kind)

    def _polish(self) -> None:
        """Thaw every weight, and train them together."""
        network, (X, labels), goals = self.cascade.to_network(), self.table.rows, self.table.goals
        labels = labels._replace(
            loss=HINGE if goals.hinged else SQUARES, values=np.array(goals.targets.T, float, order="C")
        )
        solver = Marquardt(network, X, labels, POLISH_DECAY if self.table.classifying else None)
        self.n_epochs += solver.settle(self.recipe.polish_epochs)
        network.set_parameters(solver.best)
        self.cascade = self.cascade.with_weights_of(network)
        self._use(self.table.rows)
        self.scores = self.table.features.scores(self.cascade.outputs, self.cascade.output_kind)
        if self.validation:
            self.validation.features.reset(self.cascade.hidden)

    def _count_wrong(self) -> int:
        return self.table.count_wrong(self.scores, self.recipe.unsure_band)

    def _record(self, watch: Watch, unit: float) -> None:
        judged = error = self.table.goals.error(self.scores)
        row = {"n_hidden": len(self.cascade.hidden), "error": error * unit, "epochs": self.n_epochs}
        if self.table.classifying:
            row["n_wrong"] = self._count_wrong()
        if self.validation:
            judged = self.validation.held_out_error(self.cascade)
            row["validation_error"] = judged * unit
        elif self.recipe.guarded and not self.table.classifying:
            # Too few rows to hold out: generalised cross-validation.
            n_fitted = len(self.table.features.values) + len(self.cascade.hidden)
            judged = error / max(1e-9, 1 - n_fitted / len(self.table.rows.X)) ** 2 if error else 0.0
            judged = judged if n_fitted < len(self.table.rows.X) or not self.cascade.hidden else math.inf
        solved, goal = row.get("n_wrong") == 0, watch.rules.goal
        at_goal = solved if goal is None else row["error"] <= goal
        if improved := judged < self.least_error * (1 - LEAST_GAIN):
            self.least_error = judged
        if improved or not watch.rows or (not self.validation and (at_goal or judged < self.least_error)):
            self.best, self.best_is_solved, self.best_ridge = self.cascade, solved, self.ridge
        if at_goal and goal is None:
            watch.stop("all_right")
        watch.record(row, step=len(self.cascade.hidden), improved=improved, at_goal=at_goal)
