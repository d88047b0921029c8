"""What training minimises. A loss reads a batch's outputs, and leaves its slope in `batch.deltas`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel
from jingpac.core.vectors import Floats
from jingpac.nn.activations import exp
from jingpac.nn.passes import Batch, Indices, Layout


class Labels(NamedTuple):
    classes: Indices
    class_weights: NDArray[np.float64]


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
