"""Levenberg-Marquardt: damped Gauss-Newton steps, for networks of up to a few hundred weights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats
from jingpac.nn.losses import CROSS_ENTROPY, HINGE, Labels, batch_loss, clear_deltas
from jingpac.nn.network import Network
from jingpac.nn.objective import NO_GRADIENT, Objective, Solver, evaluate, new_objective
from jingpac.nn.passes import Indices, backward, count_weights, forward, load_inputs

MOST_PARAMETERS = 5000  # The curvature has a row and a column for each.
LEAST_MU = 1e-12
LEAST_DECAY, SETTLING_EPOCHS = 1e-7, 5


class Damping(NamedTuple):
    """The defaults are those of MATLAB's `trainlm`."""

    least_gradient: float = 1e-6
    mu: float = 0.001
    mu_up: float = 10.0
    mu_down: float = 0.1
    most_mu: float = 1e10


def prior_decay(network: Network) -> float:
    """A guess before any evidence: the more inputs, the more ways there are to fit noise."""
    return min(3.0, 0.01 * network.n_inputs**2)


class Marquardt(Solver):
    """With `decay=None`, MacKay's evidence rule sets the weight decay from the data. That needs a squared loss."""

    def __init__(
        self, network: Network, X: NDArray[Any], labels: Labels, decay: float | None, damping: Damping | None = None
    ) -> None:
        super().__init__(network.get_parameters(), len(X))
        if len(self.parameters) > MOST_PARAMETERS:
            raise ValueError(
                f"Levenberg-Marquardt takes up to {MOST_PARAMETERS:,} weights, not {len(self.parameters):,}; "
                "use fewer units or another solver"
            )
        self.objective, self.damping, self.n_terms = (
            new_objective(network, X, labels),
            damping or Damping(),
            labels.n_terms,
        )
        self.mu, self.most_epochs, self.epoch = self.damping.mu, 1, 0
        self.adaptive, self.decay = decay is None, prior_decay(network) if decay is None else decay
        self.is_weight = 1.0 * (np.arange(len(self.parameters)) < count_weights(network.layout))
        self.penalty_share = 0.5 if labels.loss == CROSS_ENTROPY else 1.0
        self.jacobian = np.zeros((len(self.parameters), len(self.objective.batch.ones)))
        self.loss = evaluate(self.objective, self.parameters, NO_GRADIENT)
        self.first_error = self.loss / self.n_terms

    def advance(self, n_epochs: int, goal: float) -> list[float]:
        gradient, curvature = np.empty_like(self.parameters), self._curvature()
        evaluate(self.objective, self.parameters, gradient)
        self.epoch += 1
        if self.adaptive and self.epoch > SETTLING_EPOCHS:
            self._weigh_evidence(curvature)
        gradient += self.decay * self.is_weight * self.parameters
        steep = np.abs(gradient).max() >= self.damping.least_gradient
        self.converged = not (steep and self._step(gradient, curvature))
        return [self.loss / self.n_terms]

    def settle(self, max_epochs: int) -> int:
        """Train with no other stopping rule. Returns the number of epochs."""
        while self.epoch < max_epochs and not self.converged:
            self.advance(1, -1.0)
        return self.epoch

    def _step(self, gradient: Floats, curvature: Floats) -> bool:
        """Raise the damping until a step lowers the cost. Returns whether one did."""
        cost, diagonal = self._cost(self.loss, self.parameters), curvature.diagonal() + self.decay * self.is_weight
        while self.mu <= self.damping.most_mu:
            np.fill_diagonal(curvature, diagonal + self.mu)
            _, step, failed = dposv(curvature.T, gradient, lower=True)
            trial = self.parameters - step
            if not failed and self._cost(loss := evaluate(self.objective, trial, NO_GRADIENT), trial) < cost:
                self.parameters = self.best = trial
                self.loss, self.mu = loss, max(LEAST_MU, self.mu * self.damping.mu_down)
                return True
            self.mu *= self.damping.mu_up
        return False

    def _cost(self, loss: float, parameters: Floats) -> float:
        return loss + self.penalty_share * self.decay * float(parameters * self.is_weight @ parameters)

    def _curvature(self) -> Floats:
        curvature, width = np.zeros((len(self.parameters),) * 2), self.jacobian.shape[1]
        for start in range(0, len(self.objective.rows), width):
            rows = self.objective.rows[start : start + width]
            for output in range(len(self.objective.layout.outputs)):
                _fill_jacobian(self.objective, self.parameters, rows, output, self.jacobian)
                curvature += self.jacobian @ self.jacobian.T
        return curvature

    def _weigh_evidence(self, curvature: Floats) -> None:
        factor, failed = dpotrf(curvature + self.decay * np.eye(len(curvature)), lower=True)
        size = float(self.parameters * self.is_weight @ self.parameters)
        if not failed and size:
            n_determined = len(factor) - self.decay * np.square(dtrtri(factor, lower=True)[0]).sum()
            noise = self.loss / max(1.0, self.n_terms - n_determined)
            # It moves by a factor of two at most, or an early poor fit would be taken for noise.
            self.decay = max(LEAST_DECAY, self.decay / 2, min(2 * self.decay, n_determined * noise / size))


@kernel
def _fill_jacobian(objective: Objective, parameters: Floats, rows: Indices, output: int, jacobian: Floats) -> None:
    """One output's slope by each parameter on each row, times the root of the loss's curvature there."""
    layout, batch, labels, unit = objective.layout, objective.batch, objective.labels, objective.layout.outputs[output]
    if output == 0:
        load_inputs(objective.X, rows, objective.scaling, batch.values)
        forward(layout, parameters, batch)
    batch_loss(layout, labels, rows, batch)
    roots = jacobian[0]
    for row in range(len(rows)):
        bend, slope = labels.class_weights[labels.classes[rows[row]]], abs(batch.deltas[unit, row])
        if labels.loss == CROSS_ENTROPY and bend:
            bend = max(0.0, slope * (1 - slope / bend))  # p (1 - p): the softmax's diagonal.
        roots[row] = 0.0 if labels.loss == HINGE and slope == 0 else np.sqrt(bend)
    clear_deltas(layout, batch)
    for row in range(len(rows)):
        batch.deltas[unit, row] = roots[row]
    backward(layout, parameters, batch, objective.part)
    for stage in range(len(layout.stages)):
        first, end, low, high, start = layout.stages[stage]
        for target in range(first, end):
            bias = count_weights(layout) + target - layout.n_inputs
            _multiply(batch.deltas[target], batch.ones, jacobian[bias])
            for source in range(low, high):
                link = start + (target - first) * (high - low) + source - low
                _multiply(batch.deltas[target], batch.values[source], jacobian[link])
    for parameter in layout.absent:
        for row in range(jacobian.shape[1]):
            jacobian[parameter, row] = 0


@kernel
def _multiply(a: Floats, b: Floats, product: Floats) -> None:
    for i in range(len(product)):
        product[i] = a[i] * b[i]
