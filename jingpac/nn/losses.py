"""What training minimises. A loss reads a batch's outputs, and leaves its slope in `batch.deltas`."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats
from jingpac.nn.activations import exp
from jingpac.nn.passes import Batch, Indices, Layout

CROSS_ENTROPY, MISTAKES, SQUARES, HINGE = range(4)


class Labels(NamedTuple):
    """What each row should give, and the loss that compares it with the outputs."""

    classes: Indices
    class_weights: NDArray[np.float64]
    loss: int = CROSS_ENTROPY
    values: NDArray[np.float64] = np.zeros((0, 0))  # (n_rows, n_outputs), for the two squared losses.

    @classmethod
    def of_values(cls, values: NDArray[Any]) -> "Labels":
        return cls(np.zeros(len(values), np.int64), np.ones(1), SQUARES, np.array(values, np.float64, order="C"))

    @property
    def row_weights(self) -> NDArray[np.float64]:
        return self.class_weights[self.classes]

    @property
    def n_terms(self) -> float:
        """What the summed loss is divided by to give the mean."""
        return float(self.row_weights.sum()) * max(1, self.values.shape[1])

    def take(self, rows: Indices) -> "Labels":
        return self._replace(classes=self.classes[rows], values=self.values[rows] if self.values.size else self.values)


def n_outputs_for(n_classes: int) -> int:
    """Two classes share one output: the log odds of the second."""
    return 1 if n_classes == 2 else n_classes


def class_probabilities(outputs: Floats) -> NDArray[np.float64]:
    scores = outputs.astype(np.float64)
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    scores = np.exp(scores - scores.max(axis=1, keepdims=True))
    return scores / scores.sum(axis=1, keepdims=True)


def likeliest_classes(outputs: Floats) -> NDArray[np.intp]:
    return (outputs[:, 0] > 0).astype(np.intp) if outputs.shape[1] == 1 else outputs.argmax(axis=1)


@kernel
def clear_deltas(layout: Layout, batch: Batch) -> None:
    for unit in range(layout.n_inputs, len(batch.deltas)):
        for row in range(batch.deltas.shape[1]):
            batch.deltas[unit, row] = 0


@kernel
def cross_entropy(layout: Layout, labels: Labels, rows: Indices, batch: Batch) -> float:
    """The weighted sum over `rows`, for a softmax over the outputs."""
    n_rows, outputs, values, deltas = len(rows), layout.outputs, batch.values, batch.deltas
    peaks, totals = batch.spare[0], batch.spare[1]
    clear_deltas(layout, batch)
    shared = len(outputs) == 1  # The first class then has a score of zero, and no unit.
    for row in range(n_rows):
        peaks[row] = 0 if shared else values[outputs[0], row]
    for unit in outputs:
        for row in range(n_rows):
            peaks[row] = max(peaks[row], values[unit, row])
    for row in range(n_rows):
        totals[row] = shared * exp(-1.0 * peaks[row])
    for unit in outputs:
        for row in range(n_rows):
            deltas[unit, row] = exp(1.0 * values[unit, row] - peaks[row])
            totals[row] += deltas[unit, row]
    loss = 0.0
    for row in range(n_rows):
        label = labels.classes[rows[row]]
        weight, own = labels.class_weights[label], label - shared
        loss += weight * (math.log(totals[row]) + peaks[row] - (values[outputs[own], row] if own >= 0 else 0))
        if own >= 0:
            deltas[outputs[own], row] -= totals[row]
        totals[row] = weight / totals[row]
    for unit in outputs:
        for row in range(n_rows):
            deltas[unit, row] *= totals[row]
    return loss


@kernel
def answer_to(row: int, layout: Layout, batch: Batch) -> int:
    """The class with the highest score."""
    outputs = layout.outputs
    answer = int(batch.values[outputs[0], row] > 0) if len(outputs) == 1 else 0
    for output in range(1, len(outputs)):
        if batch.values[outputs[output], row] > batch.values[outputs[answer], row]:
            answer = output
    return answer


@kernel
def mistakes(layout: Layout, labels: Labels, rows: Indices, batch: Batch) -> float:
    """The weight of the wrong rows. Its "slope" is the perceptron rule: raise the right score, lower the given one."""
    clear_deltas(layout, batch)
    loss, shared = 0.0, len(layout.outputs) == 1
    for row in range(len(rows)):
        label, answer = labels.classes[rows[row]], answer_to(row, layout, batch)
        if answer != label:
            weight = labels.class_weights[label]
            loss += weight
            if label >= shared:
                batch.deltas[layout.outputs[label - shared], row] = -weight
            if answer >= shared:
                batch.deltas[layout.outputs[answer - shared], row] = weight
    return loss


@kernel
def squared_error(layout: Layout, labels: Labels, rows: Indices, batch: Batch) -> float:
    """The weighted sum of squares; as in the textbooks, the slope is that of half of it.

    The hinge forgives an output that passes its target of 1 or -1.
    """
    clear_deltas(layout, batch)
    loss = 0.0
    for output, unit in enumerate(layout.outputs):
        for row in range(len(rows)):
            target, weight = labels.values[rows[row], output], labels.class_weights[labels.classes[rows[row]]]
            miss = batch.values[unit, row] - target
            if labels.loss == HINGE and miss * target > 0:
                miss = 0.0
            batch.deltas[unit, row] += weight * miss
            loss += weight * miss * miss
    return loss


@kernel
def batch_loss(layout: Layout, labels: Labels, rows: Indices, batch: Batch) -> float:
    if labels.loss == CROSS_ENTROPY:
        return cross_entropy(layout, labels, rows, batch)
    if labels.loss == MISTAKES:
        return mistakes(layout, labels, rows, batch)
    return squared_error(layout, labels, rows, batch)
