"""The forward pass and the gradient, for any feed-forward graph.

Units are sorted into *stages* with no links inside a stage. Each stage reads one range of earlier units through
a dense matrix, and a batch is stored a unit to a row. So a layer is one BLAS product, and a lone cascade unit
is a few vector loops.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jingpac.core.kernel import blas_kernel, kernel
from jingpac.core.vectors import Floats, add_multiple, dot
from jingpac.nn.activations import activate, times_slope

Indices = NDArray[np.int64]

BLAS_FROM = 2048  # Products of fewer multiplications are over before BLAS has started.


class Layout(NamedTuple):
    """Units by position: inputs, then stage after stage. Parameters: each stage's matrix, then the biases."""

    stages: Indices  # (n_stages, 5): first unit, end unit, first source, end source, first parameter.
    kinds: Indices  # The activation at each position.
    outputs: Indices
    absent: Indices  # Parameters that stand for no link, and must stay zero.
    n_inputs: int
    n_parameters: int


class Scaling(NamedTuple):
    """The input units hold `(X - offset) * scale`."""

    offset: NDArray[np.float64]
    scale: NDArray[np.float64]


class Batch(NamedTuple):
    """Tables of (n_units, n_rows). The passes always work on every row; spare ones get a delta of zero."""

    sums: Floats
    values: Floats
    deltas: Floats
    spare: Floats
    ones: Floats  # (n_rows,), the input of every bias.


def new_batch(layout: Layout, n_rows: int, dtype: DTypeLike) -> Batch:
    sums, values, deltas, spare = np.zeros((4, len(layout.kinds), n_rows), dtype)
    return Batch(sums, values, deltas, spare, np.ones(n_rows, dtype))


@kernel
def count_weights(layout: Layout) -> int:
    """How many parameters come before the biases."""
    return layout.n_parameters - len(layout.kinds) + layout.n_inputs


@kernel
def load_inputs(X: NDArray[Any], rows: Indices, scaling: Scaling, values: Floats) -> None:
    for place in range(len(rows)):
        source = X[rows[place]]
        for column in range(len(source)):
            values[column, place] = (source[column] - scaling.offset[column]) * scaling.scale[column]


@kernel
def suits_blas(sources: Floats, targets: Floats) -> bool:
    return sources.size * len(targets) >= BLAS_FROM and len(sources) > 1 and len(targets) > 1


@blas_kernel
def blas_forward(weights: Floats, sources: Floats, sums: Floats) -> None:
    np.dot(weights.reshape(len(sums), len(sources)), sources, sums)


@blas_kernel
def blas_backward(weights: Floats, sources: Floats, deltas: Floats, gradient: Floats, returned: Floats) -> None:
    np.dot(deltas, sources.T, gradient.reshape(len(deltas), len(sources)))
    if len(returned):
        np.dot(weights.reshape(len(deltas), len(sources)).T, deltas, returned)


@kernel
def forward(layout: Layout, parameters: Floats, batch: Batch) -> None:
    """From the inputs in `batch.values`, fill in the other units."""
    biases = parameters[count_weights(layout) :]
    for stage in range(len(layout.stages)):
        first, end, low, high, start = layout.stages[stage]
        weights, sources = parameters[start : start + (end - first) * (high - low)], batch.values[low:high]
        by_blas = suits_blas(sources, batch.sums[first:end])
        if by_blas:
            blas_forward(weights, sources, batch.sums[first:end])
        for unit in range(first, end):
            sums, bias = batch.sums[unit], biases[unit - layout.n_inputs]
            for row in range(len(sums)):
                sums[row] = sums[row] + bias if by_blas else bias
            for source in range(0 if by_blas else len(sources)):
                add_multiple(weights[(unit - first) * len(sources) + source], sources[source], sums)
            activate(layout.kinds[unit], sums, batch.values[unit])


@kernel
def backward(layout: Layout, parameters: Floats, batch: Batch, gradient: Floats) -> None:
    """From the loss's slope at each unit's value, in `batch.deltas`, fill in the gradient, summed over rows."""
    bias_gradient, one = gradient[count_weights(layout) :], gradient.dtype.type(1)
    for stage in range(len(layout.stages) - 1, -1, -1):
        first, end, low, high, start = layout.stages[stage]
        stop, sources = start + (end - first) * (high - low), batch.values[low:high]
        by_blas = suits_blas(sources, batch.deltas[first:end])
        for unit in range(first, end):
            deltas = batch.deltas[unit]
            times_slope(layout.kinds[unit], batch.sums[unit], batch.values[unit], deltas)
            bias_gradient[unit - layout.n_inputs] = dot(deltas, batch.ones)
            for source in range(low, low if by_blas else high):
                link = start + (unit - first) * len(sources) + source - low
                gradient[link] = dot(deltas, batch.values[source])
                if source >= layout.n_inputs:
                    add_multiple(parameters[link], deltas, batch.deltas[source])
        if by_blas:
            returned = batch.spare[low : high if high > layout.n_inputs else low]
            blas_backward(parameters[start:stop], sources, batch.deltas[first:end], gradient[start:stop], returned)
            for source in range(max(low, layout.n_inputs), high):
                add_multiple(one, batch.spare[source], batch.deltas[source])
    for parameter in layout.absent:
        gradient[parameter] = 0
