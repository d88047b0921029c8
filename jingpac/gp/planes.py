"""Programs evaluated on bit planes: one word holds an input's value in 64 rows.

A program's *code* is its nodes in prefix order: an input's index, or one of the negative numbers below.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from jingpac.core.kernel import brief_kernel, inline_kernel, kernel

Words = NDArray[np.uint64]
Code = NDArray[np.int32]
Integers = NDArray[np.int64]

NOT, AND, OR, XOR, NAND, NOR = -1, -2, -3, -4, -5, -6
ZEROS, ONES = np.uint64(0), ~np.uint64(0)


class Rows(NamedTuple):
    """A yes/no problem. The rows of one word weigh the same, so a weight costs one product a word."""

    planes: Words  # (inputs, words)
    target: Words
    real: Words  # Rows that are not padding.
    weight: Integers


class Trace(NamedTuple):
    """Every node's output, as a row of words and a mask to XOR it with: inverters cost nothing."""

    outputs: Words  # (gates, words)
    source: Integers  # An input's index, or ~row for a row of `outputs`.
    flip: Words
    end: Integers  # One past the last node of the subtree.
    gates: Integers  # Two-input gates in the subtree.
    height: Integers


def new_trace(n_nodes: int, n_words: int) -> Trace:
    source, end, gates, height = np.empty((4, n_nodes), np.int64)
    outputs = aligned_words(n_nodes // 2 + 1, n_words)
    return Trace(outputs, source, np.empty(n_nodes, np.uint64), end, gates, height)


def aligned_words(*shape: int) -> Words:
    """Uninitialised words that start on a cache line; a vector load across two lines costs double."""
    size = math.prod(shape)
    spare = np.empty(size + 8, np.uint64)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + size].reshape(shape)


@intrinsic
def _ctpop(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def popcount(word: np.uint64) -> int:
    return int(np.int64(_ctpop(word)))  # type: ignore[call-arg]


@inline_kernel
def words_of(node: int, planes: Words, trace: Trace) -> Words:
    """The node's output, before its `flip`."""
    source = trace.source[node]
    return planes[source] if source >= 0 else trace.outputs[~source]


@kernel
def run_code(code: Code, planes: Words, trace: Trace) -> None:
    """Fill the trace, leaves first."""
    source, flip, end, gates, height = trace.source, trace.flip, trace.end, trace.gates, trace.height
    n_rows_used = 0
    for node in range(len(code) - 1, -1, -1):
        kind, left = code[node], node + 1
        if kind >= 0:
            source[node], flip[node], end[node], gates[node], height[node] = kind, ZEROS, left, 0, 0
            continue
        if kind == NOT:
            source[node], flip[node] = source[left], ~flip[left]
            end[node], gates[node], height[node] = end[left], gates[left], height[left] + 1
            continue
        right = end[left]
        end[node] = end[right]
        gates[node] = gates[left] + gates[right] + 1
        height[node] = max(height[left], height[right]) + 1
        source[node] = ~n_rows_used
        out, a, b = trace.outputs[n_rows_used], words_of(left, planes, trace), words_of(right, planes, trace)
        n_rows_used += 1
        if kind == XOR:
            flip[node] = flip[left] ^ flip[right]
            for word in range(len(out)):
                out[word] = a[word] ^ b[word]
        else:
            de_morgan = ONES if kind == OR or kind == NOR else ZEROS
            flip_a, flip_b = flip[left] ^ de_morgan, flip[right] ^ de_morgan
            flip[node] = ONES if kind == OR or kind == NAND else ZEROS
            for word in range(len(out)):
                out[word] = (a[word] ^ flip_a) & (b[word] ^ flip_b)


@kernel
def weighted_errors(rows: Rows, trace: Trace) -> int:
    output, flip = words_of(0, rows.planes, trace), trace.flip[0]
    errors = 0
    for word in range(len(output)):
        errors += rows.weight[word] * popcount((output[word] ^ flip ^ rows.target[word]) & rows.real[word])
    return errors


@brief_kernel
def score_codes(codes: Code, sizes: Integers, rows: Rows, trace: Trace, errors: Integers, gates: Integers) -> None:
    """The weighted errors and the gates of programs laid end to end."""
    start = 0
    for program, size in enumerate(sizes):
        run_code(codes[start : start + size], rows.planes, trace)
        errors[program], gates[program] = weighted_errors(rows, trace), trace.gates[0]
        start += size


@brief_kernel
def are_trees(codes: Code, sizes: Integers, n_inputs: int) -> bool:
    """Whether each program is one whole tree over `n_inputs`: the other kernels take that on trust."""
    start = 0
    for size in sizes:
        missing = 1
        for kind in codes[start : start + size]:
            if missing == 0 or not NOR <= kind < n_inputs:
                return False
            missing += (kind < NOT) - (kind >= 0)
        if missing:
            return False
        start += size
    return True
