"""What guided search minimises: the length of a message that gives the program and then its errors.

Naming a gate's input costs about log(inputs). Naming an error costs more the rarer errors are. So gates are
cheap on clean data, where the last errors are worth removing, and dear on noisy data, where they are not.
"""

import math
from typing import NamedTuple

from jingpac.core.kernel import kernel

# Past this error rate an entropy curve flattens out, and a search would have nothing to climb.
KNEE = 1 / (1 + math.e)


class Cost(NamedTuple):
    """Lengths are in nats."""

    gate: float
    unit: float  # The weight of one row.
    n_rows: float  # The size of an even problem that is as hard: twice the rarer side.


def gate_length(n_inputs: int, n_rows: float) -> float:
    """The cap lets a handful of rows, such as a truth table, still be learned exactly."""
    return min(math.log(2 * n_inputs) + 1, n_rows / 16)


@kernel
def error_length(errors: int, cost: Cost) -> float:
    rate = errors / cost.unit / cost.n_rows
    curved = min(rate, KNEE)
    entropy = -curved * math.log(curved) - (1 - curved) * math.log1p(-curved) if errors else 0.0
    return cost.n_rows * (entropy + rate - curved)


@kernel
def weight_per_nat(errors: int, cost: Cost) -> float:
    """The weight of errors that one nat buys, near the present number of errors."""
    rate = min((errors / cost.unit + 1) / cost.n_rows, KNEE)
    return cost.unit / math.log((1 - rate) / rate)
