"""The solvers that take one step an epoch from the gradient over all rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats, add_multiple, copy_into, dot
from jingpac.nn.losses import SQUARES, Labels
from jingpac.nn.network import Network
from jingpac.nn.objective import Objective, Solver, evaluate, new_objective
from jingpac.nn.passes import count_weights
from jingpac.nn.steps import Descent, momentum_step, new_descent, quickprop_step, rprop_step

RULES = ("gd", "momentum", "quickprop", "rprop")
PLAIN, MOMENTUM, QUICKPROP, RPROP = range(len(RULES))
RATE, CARRIED, COST, ERROR, LEAST_COST = range(5)  # The places in a run's `state`.


class Adaptation(NamedTuple):
    """How the momentum rule changes its rate. The defaults are those of MATLAB's `trainbpx`."""

    rate_up: float = 1.05
    rate_down: float = 0.7
    momentum: float = 0.9
    most_rise: float = 1.04  # A step that multiplies the error by more is undone.


class Run(NamedTuple):
    rule: int
    decay: float
    n_terms: float
    adaptation: Adaptation
    descent: Descent
    accepted: Floats  # The parameters before the step.
    best: Floats
    state: Floats


class BatchDescent(Solver):
    """`rate` multiplies the gradient summed over the rows; for Rprop it is the first stride."""

    def __init__(
        self,
        network: Network,
        X: NDArray[Any],
        labels: Labels,
        rule: str,
        rate: float,
        decay: float = 0.0,
        adaptation: Adaptation | None = None,
    ) -> None:
        super().__init__(network.get_parameters(), len(X))
        self.objective, descent = new_objective(network, X, labels), new_descent(self.parameters)
        descent.strides[:] = rate if rule == "rprop" else 0
        state, accepted = np.array([rate, 0, 0, 0, math.inf]), self.parameters.copy()
        adaptation = adaptation or Adaptation()
        self.run = Run(RULES.index(rule), float(decay), labels.n_terms, adaptation, descent, accepted, self.best, state)
        state[ERROR], state[COST] = _measure(self.objective, self.run)
        state[LEAST_COST], self.first_error = state[COST], float(state[ERROR])

    def advance(self, n_epochs: int, goal: float) -> list[float]:
        errors = np.empty(n_epochs)
        return errors[: _descend(self.objective, self.run, goal, errors)].tolist()


@kernel
def _measure(objective: Objective, run: Run) -> tuple[float, float]:
    """The mean error, and the cost: the summed error with the weights' penalty. Leaves the gradient."""
    descent, n_weights = run.descent, count_weights(objective.layout)
    loss, weights = evaluate(objective, descent.parameters, descent.gradient), descent.parameters[:n_weights]
    if not run.decay:
        return loss / run.n_terms, loss
    add_multiple(run.decay, weights, descent.gradient[:n_weights])
    return loss / run.n_terms, loss + run.decay * dot(weights, weights) / (1 if objective.labels.loss >= SQUARES else 2)


@kernel
def _descend(objective: Objective, run: Run, goal: float, errors: Floats) -> int:
    descent, state, adaptation = run.descent, run.state, run.adaptation
    for epoch in range(len(errors)):
        if run.rule == RPROP:
            rprop_step(descent)
        elif run.rule == QUICKPROP:
            quickprop_step(descent, state[RATE])
        else:
            copy_into(run.accepted, descent.parameters)
            copy_into(descent.slopes, descent.gradient)
            momentum_step(descent, state[RATE], state[CARRIED])
        error, cost = _measure(objective, run)
        if run.rule == MOMENTUM:
            if cost <= state[COST] * adaptation.most_rise:
                state[RATE] *= adaptation.rate_up if cost < state[COST] else 1.0
                state[CARRIED] = adaptation.momentum
            else:
                copy_into(descent.parameters, run.accepted)
                copy_into(descent.gradient, descent.slopes)
                state[RATE], state[CARRIED] = state[RATE] * adaptation.rate_down, 0.0
                error, cost = state[ERROR], state[COST]
        errors[epoch], state[ERROR], state[COST] = error, error, cost
        if cost < state[LEAST_COST] or error <= goal:
            state[LEAST_COST] = cost
            copy_into(run.best, descent.parameters)
        if not goal < error < math.inf:
            return epoch + 1
    return len(errors)
