"""A circuit run over a table.

Turning rows into bit planes costs more than the gates do. So a block is cut into eight stripes of consecutive
rows, and the stripes are folded onto each other, a bit each: one long vector loop over the table as it lies
in memory. Only an eighth of the bytes are then left to transpose, and only for the columns that are read.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import inline_kernel, kernel
from jingpac.gp.planes import XOR, Integers

Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]

STRIPE = 256  # Rows.


class Job(NamedTuple):
    """Each of `terms` is (signal, which of `numbers`, what it adds to that where `enable` is high)."""

    columns: Integers
    gates: Integers
    terms: Integers
    enable: int
    planes: Bytes  # (nodes, stripe)
    numbers: NDArray[np.int32]


@inline_kernel
def flip_of(signal: int) -> np.uint8:
    return np.uint8(255 * (signal & 1))


@kernel
def fold(block: Bytes, folded: Bytes) -> np.uint8:
    """Returns the OR of all the bytes, which shows any that is not a bit."""
    seen = np.uint8(0)
    for i in range(len(folded)):
        folded[i] = 0
    for bit in range(7, -1, -1):
        stripe = block[bit * len(folded) : (bit + 1) * len(folded)]
        for i in range(len(stripe)):
            folded[i] = folded[i] + folded[i] + stripe[i]
            seen = np.uint8(seen | stripe[i])
    return seen


@kernel
def run_gates(gates: Integers, planes: Bytes) -> None:
    first_gate = len(planes) - len(gates)
    for gate in range(len(gates)):
        left, right = gates[gate, 1], gates[gate, 2]
        out, a, b = planes[first_gate + gate], planes[left >> 1], planes[right >> 1]
        flip_a, flip_b = flip_of(left), flip_of(right)
        if gates[gate, 0] == XOR:
            for i in range(len(out)):
                out[i] = a[i] ^ b[i] ^ flip_a ^ flip_b
        else:
            for i in range(len(out)):
                out[i] = (a[i] ^ flip_a) & (b[i] ^ flip_b)


@kernel
def add_term(planes: Bytes, signal: int, enable: int, amount: np.int32, numbers: NDArray[np.int32]) -> None:
    plane, flip, gate, gate_flip = planes[signal >> 1], flip_of(signal), planes[enable >> 1], flip_of(enable)
    for bit in range(8):
        out, mask = numbers[bit * len(plane) : (bit + 1) * len(plane)], np.uint8(1 << bit)
        for i in range(len(out)):
            out[i] += amount * (np.uint8((plane[i] ^ flip) & (gate[i] ^ gate_flip) & mask) != 0)


@kernel
def add_terms(job: Job, start: int, end: int) -> None:
    """From the inputs' planes, add to `numbers` for these rows."""
    planes, terms = job.planes, job.terms
    for i in range(planes.shape[1]):
        planes[0, i] = 0
    run_gates(job.gates, planes)
    for term in range(len(terms)):
        add_term(planes, terms[term, 0], job.enable, np.int32(terms[term, 2]), job.numbers[terms[term, 1]][start:end])


@kernel
def run_on_bits(table: Bytes, n_rows: int, folded: Bytes, job: Job, first_row: int) -> bool:
    """`table` is flat. Returns whether some byte was not a bit."""
    stripe = job.planes.shape[1]
    width = len(folded) // stripe
    for start in range(0, n_rows, 8 * stripe):
        end = min(n_rows, start + 8 * stripe)
        if fold(table[start * width : end * width], folded) > 1:
            return True
        for index, column in enumerate(job.columns):
            plane, source = job.planes[1 + index], folded[column:]
            for i in range(stripe):
                plane[i] = source[np.uint64(i * width)]
        add_terms(job, first_row + start, first_row + end)
    return False


@kernel
def run_on_readings(table: NDArray[Any], thresholds: Floats, readings: Floats, job: Job, first_row: int) -> None:
    """Each column is gathered into `readings` once, and then meets each of its thresholds in a vector loop."""
    stripe = job.planes.shape[1]
    for start in range(0, len(table), 8 * stripe):
        block = table[start : start + 8 * stripe]
        for index, column in enumerate(job.columns):
            if index == 0 or column != job.columns[index - 1]:
                for row in range(len(block)):
                    readings[row] = block[row, np.uint64(column)]
            plane, threshold = job.planes[1 + index], thresholds[index]
            for i in range(stripe):
                octet = np.uint8(0)
                for bit in range(8):
                    octet = np.uint8(octet | (readings[np.uint64(bit * stripe + i)] > threshold) << bit)
                plane[i] = octet
        add_terms(job, first_row + start, first_row + start + len(block))
