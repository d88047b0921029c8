"""Starting programs for XOR-heavy targets, on which no single input shows any gain for a search to follow."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from jingpac.gp.planes import NOT, XOR, Code

SAMPLE_ROWS = 4096
MOST_INPUTS, MOST_INPUTS_FOR_TRIPLES = 1024, 64
SPARE_ROWS, ELIMINATIONS = 30, 12
LEAST_SHARE = 0.25  # A parity is true about half the time, so a rare class is not one.
SIGNIFICANCE = 7  # Standard errors by which a parity must beat every single input.


def parity_seeds(bits: NDArray[Any], target: NDArray[np.bool_], generator: Generator) -> list[Code]:
    """The XOR of inputs that agrees best with `target`, if it is clearly better than any one input."""
    if bits.shape[1] > MOST_INPUTS or abs(target.mean() - 0.5) > 0.5 - LEAST_SHARE:
        return []
    sample = generator.permutation(len(bits))[:SAMPLE_ROWS]
    bits, target = bits[sample].astype(np.uint8), target[sample]
    signs, wanted = 1 - 2 * bits.astype(np.float32), 1 - 2 * target.astype(np.float32)

    def agreement(inputs: list[int]) -> float:
        return float(wanted @ signs[:, inputs].prod(axis=1))  # Whole numbers, so exact.

    candidates = [*_short_parities(signs, wanted), *_linear_fits(bits, target, generator)]
    best = max(filter(None, candidates), key=lambda inputs: abs(agreement(inputs)), default=[])
    rival = max(np.abs(wanted @ signs).max(), abs(wanted.sum()))
    lead = abs(agreement(best)) - rival
    is_exact = abs(agreement(best)) == len(bits) and len(bits) >= min(2 ** bits.shape[1], bits.shape[1] + 10)
    if lead <= 0 or not (is_exact or lead > SIGNIFICANCE * len(bits) ** 0.5):
        return []
    return [np.array([NOT] * (agreement(best) < 0) + _balanced_xor(best), np.int32)]


def _short_parities(signs: NDArray[np.float32], wanted: NDArray[np.float32]) -> Iterator[list[int]]:
    """The best pair, and for each input the best triple with it: these show through any noise."""
    n_inputs = signs.shape[1]
    for first in [[], *([index] for index in range(n_inputs if n_inputs <= MOST_INPUTS_FOR_TRIPLES else 0))]:
        scores = np.abs((signs.T * (wanted * signs[:, first].prod(axis=1))) @ signs)
        np.fill_diagonal(scores, 0)
        yield sorted(set(first) ^ set(divmod(int(scores.argmax()), n_inputs)))


def _linear_fits(bits: NDArray[np.uint8], target: NDArray[np.bool_], generator: Generator) -> Iterator[list[int]]:
    """Gaussian elimination over GF(2), on a few small draws of rows so that one may be free of noise.

    An equation is an integer: the target in bit 0, the constant in bit 1, and the inputs above.
    """
    n_inputs = bits.shape[1]
    for _ in range(max(1, ELIMINATIONS * 64 // max(n_inputs, 64))):
        rows = generator.permutation(len(bits))[: n_inputs + SPARE_ROWS]
        table = np.column_stack([target[rows], np.ones(len(rows), np.uint8), bits[rows]])
        pivots: dict[int, int] = {}
        for octets in np.packbits(table, axis=1, bitorder="little"):
            equation = int.from_bytes(octets.tobytes(), "little")
            while equation.bit_length() in pivots:
                equation ^= pivots[equation.bit_length()]
            if equation > 1:
                pivots[equation.bit_length()] = equation
        solution = 1
        for length in sorted(pivots):
            solution |= (pivots[length] & solution).bit_count() % 2 << length - 1
        yield [index for index in range(n_inputs) if solution >> index + 2 & 1]


def _balanced_xor(inputs: list[int]) -> list[int]:
    half = len(inputs) // 2
    return inputs if half == 0 else [XOR, *_balanced_xor(inputs[:half]), *_balanced_xor(inputs[half:])]
