"""Running a solver until a stopping rule ends it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from jingpac.core.blas import one_blas_thread
from jingpac.core.parameters import check_count, check_function, check_number, check_positive
from jingpac.core.progress import progress_bar
from jingpac.core.stopping import INTERRUPTED, StopRules, Watch
from jingpac.core.vectors import Floats
from jingpac.nn.objective import NO_GRADIENT, Objective, Solver, evaluate

Callback = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Limits:
    """The user's stopping rules, checked. A step is an epoch, or a cascade's unit."""

    error_goal: float | None = None
    patience: int | None = None
    max_time: float | None = None
    callback: Callback | None = None
    check_every: int = 1
    verbose: int = 0

    def __post_init__(self) -> None:
        check_number("error_goal", self.error_goal, 0, optional=True)
        check_count("patience", self.patience, optional=True)
        check_positive("max_time", self.max_time, optional=True)
        check_function("callback", self.callback)
        check_count("check_every", self.check_every)

    def rules(self, max_steps: int, steps_name: str) -> StopRules:
        return StopRules(max_steps, self.patience, self.error_goal, self.max_time, steps_name, "error_goal")


class Training:
    """One run. With `validation`, its error decides which weights are best, and when patience is spent.

    `unit` is what a mean error of the solver's is worth in the user's terms.
    """

    def __init__(
        self, solver: Solver, max_epochs: int, limits: Limits, validation: Objective | None = None, unit: float = 1.0
    ) -> None:
        self.solver, self.limits, self.validation, self.unit = solver, limits, validation, unit
        self.watch = Watch(limits.rules(max_epochs, "max_epochs"))
        self.goal = -1.0 if limits.error_goal is None else limits.error_goal / unit
        self.least_error = math.inf
        self.validated: Floats | None = None

    def run(self) -> Floats:
        """Returns the best parameters. Ctrl-C ends the run, and is left for the caller to pass on."""
        watch = self.watch
        try:
            with one_blas_thread(), progress_bar("training", watch.rules.max_steps, self.limits.verbose) as update:
                while not watch.reason:
                    self._record(self.solver.advance(self._stretch(), self.goal))
                    update(len(watch.rows), f"epoch {len(watch.rows)}, error {watch.rows[-1]['error']:.4g}")
        except KeyboardInterrupt:
            if not watch.rows:
                raise
            watch.reason = INTERRUPTED
        return self.solver.best if self.validated is None else self.validated

    def _stretch(self) -> int:
        """As many epochs as can pass before a rule could be due."""
        done, limits = len(self.watch.rows), self.limits
        due = [self.solver.most_epochs, self.watch.rules.max_steps - done]
        if limits.callback or self.validation:
            due.append(limits.check_every - done % limits.check_every)
        if limits.patience:
            due.append(limits.patience - self.watch.idle_steps)
        return int(min(due))

    def _record(self, errors: list[float]) -> None:
        watch, last = self.watch, len(self.watch.rows) + len(errors)
        if not math.isfinite(errors[-1]):
            raise ValueError(f"training diverged in epoch {last}; lower learning_rate")
        checking = last % self.limits.check_every == 0
        for epoch, error in enumerate(errors, len(watch.rows) + 1):
            row, judged = {"epoch": epoch, "error": error * self.unit}, math.inf if self.validation else error
            if self.validation and checking and epoch == last:
                parameters = self.solver.parameters.astype(np.float64)
                judged = evaluate(self.validation, parameters, NO_GRADIENT) / self.validation.labels.n_terms
                row["validation_error"] = judged * self.unit
                if judged < self.least_error:
                    self.validated = parameters
            improved, self.least_error = judged < self.least_error, min(self.least_error, judged)
            watch.record(row, step=epoch, improved=improved, at_goal=error <= self.goal)
        if checking and self.limits.callback and self.limits.callback(dict(watch.rows[-1])):
            watch.stop("callback")
        if self.solver.converged:
            watch.stop("converged")
