"""Care sets: the rows where flipping a node flips the root.

Split by the node's value and by whether the root is wrong, a care set gives the effect of any change at that
node from a few popcounts, with no evaluation of the changed tree. Gains are in the units of `Rows.weight`.
"""

from typing import NamedTuple

import numpy as np

from jingpac.core.kernel import kernel
from jingpac.gp.planes import (
    NOR,
    NOT,
    ONES,
    OR,
    XOR,
    ZEROS,
    Code,
    Integers,
    Rows,
    Trace,
    Words,
    aligned_words,
    popcount,
    words_of,
)

LANES = 64  # Inputs tried at once.
RIGHT, WRONG = 0, 1


class Inputs(NamedTuple):
    """The planes again, in blocks and word-major, so that one vector instruction tries many inputs."""

    blocks: Words  # (blocks, words, LANES)
    ids: Integers  # (blocks, LANES)


class Care(NamedTuple):
    rows: Words
    masks: Words  # (2, 2, words), by the node's value and by RIGHT or WRONG.
    tallies: Integers  # (2, 2, LANES): the weight of each mask's rows where an input is 1.
    totals: Integers  # (2, 2)


def blocked_inputs(planes: Words, order: Integers) -> Inputs:
    index = np.resize(order, (-(-len(order) // LANES), LANES))
    blocks = aligned_words(len(index), planes.shape[1], LANES)
    blocks[:] = planes[index].transpose(0, 2, 1)
    return Inputs(blocks, index)


def new_care(n_words: int) -> Care:
    tallies, totals = aligned_words(2, 2, LANES).view(np.int64), np.empty((2, 2), np.int64)
    return Care(aligned_words(n_words), aligned_words(2, 2, n_words), tallies, totals)


@kernel
def find_care_set(code: Code, node: int, rows: Rows, trace: Trace, care: Words) -> int:
    """Walk from the root to `node`, keeping the rows where its change gets through. Returns its depth."""
    for word in range(len(care)):
        care[word] = rows.real[word]
    at = depth = 0
    while at != node:
        gate = code[at]
        depth += 1
        at += 1
        if gate == NOT:
            continue
        sibling = trace.end[at]
        if node >= sibling:
            at, sibling = sibling, at
        if gate != XOR:  # XOR passes every change on.
            words = words_of(sibling, rows.planes, trace)
            flip = trace.flip[sibling] ^ (ONES if gate == OR or gate == NOR else ZEROS)
            for word in range(len(care)):
                care[word] &= words[word] ^ flip
    return depth


@kernel
def split_care_set(node: int, rows: Rows, trace: Trace, care: Care) -> None:
    root, root_flip = words_of(0, rows.planes, trace), trace.flip[0]
    own = words_of(node, rows.planes, trace)
    for value in range(2):
        right, wrong = care.masks[value, RIGHT], care.masks[value, WRONG]
        flip = trace.flip[node] ^ (ZEROS if value else ONES)
        for word in range(len(own)):
            side = care.rows[word] & (own[word] ^ flip)
            errors = root[word] ^ root_flip ^ rows.target[word]
            right[word], wrong[word] = side & ~errors, side & errors


@kernel
def merge_sides(care: Care) -> None:
    """Add the rows where the node is 1 to those where it is 0, for a move that flips either."""
    for verdict in range(2):
        care.totals[0, verdict] += care.totals[1, verdict]
        for lane in range(LANES):
            care.tallies[0, verdict, lane] += care.tallies[1, verdict, lane]
        merged, other = care.masks[0, verdict], care.masks[1, verdict]
        for word in range(len(merged)):
            merged[word] |= other[word]


@kernel
def narrow_side(value: int, plane: Words, negated: int, care: Care) -> None:
    """Keep, where the node has `value`, only the rows on which a literal holds."""
    flip = ONES if negated else ZEROS
    for verdict in range(2):
        mask = care.masks[value, verdict]
        for word in range(len(mask)):
            mask[word] &= plane[word] ^ flip


@kernel
def tally_side(value: int, weight: Integers, block: Words, care: Care) -> None:
    """Weigh the right and the wrong rows where the node has `value`, for each input of `block`."""
    for verdict in range(2):
        mask, tally = care.masks[value, verdict], care.tallies[value, verdict]
        total = 0
        for lane in range(LANES):
            tally[lane] = 0
        for start in range(0, len(mask), 64):
            # Most words are empty, in no pattern that a branch could predict: map the others first.
            part, occupied = mask[start : start + 64], ZEROS
            for offset in range(len(part)):
                occupied |= np.uint64(part[offset] != 0) << np.uint64(offset)
            while occupied:
                below = occupied - np.uint64(1)
                word = np.uint64(start + popcount(below & ~occupied))
                occupied &= below
                members, each, inputs = mask[word], weight[word], block[word]
                total += each * popcount(members)
                for lane in range(LANES):
                    tally[lane] += each * popcount(inputs[lane] & members)
        care.totals[value, verdict] = total


@kernel
def gains_by_children(gate: int, rows: Rows, trace: Trace, care: Care) -> tuple[int, int, int, int]:
    """The weight of errors removed by flipping `gate` where its children are (0, 0), (0, 1), (1, 0) and (1, 1)."""
    left, right = gate + 1, trace.end[gate + 1]
    lefts, rights = words_of(left, rows.planes, trace), words_of(right, rows.planes, trace)
    wrong_0, wrong_1 = care.masks[0, WRONG], care.masks[1, WRONG]
    overall = on_left = on_right = on_both = 0
    for word in range(len(lefts)):
        a, b, each = lefts[word] ^ trace.flip[left], rights[word] ^ trace.flip[right], rows.weight[word]
        wrong = wrong_0[word] | wrong_1[word]
        correct = care.rows[word] ^ wrong
        overall += each * (popcount(wrong) - popcount(correct))
        on_left += each * (popcount(wrong & a) - popcount(correct & a))
        on_right += each * (popcount(wrong & b) - popcount(correct & b))
        on_both += each * (popcount(wrong & a & b) - popcount(correct & a & b))
    return overall - on_left - on_right + on_both, on_right - on_both, on_left - on_both, on_both
