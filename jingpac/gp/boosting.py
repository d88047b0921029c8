"""One visit to one member of a committee: weigh the rows, draw a sample, and let the guided step refit it.

A class scores `eta` times its votes, through a softmax. With the member's vote set to a half, a row weighs
|target - probability|, which is the slope of the loss in that vote.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.draws import Stream, draw_below
from jingpac.core.kernel import kernel
from jingpac.gp.planes import Code, Integers, Trace, Words, run_code, words_of

Floats = NDArray[np.float64]

WEIGHT_UNIT = 2.0**24  # A word's 64 weights add up within 32 bits.


class Tally(NamedTuple):
    """The softmax of every row, by word and bit as in the table's planes."""

    terms: Floats  # (classes, words, 64): exp(score).
    totals: Floats  # (words, 64)
    weights: NDArray[np.int32]  # (words, 64)
    word_weights: Integers
    word_class: Integers
    word_scale: Floats  # The class's weight, at most 1.
    real: Words


@kernel
def cast_vote(code: Code, planes: Words, trace: Trace, factor: float, terms: Floats, totals: Floats) -> None:
    """Multiply a class's terms by `factor` where the program fires, and divide them by it elsewhere."""
    run_code(code, planes, trace)
    fired, inverse = words_of(0, planes, trace), 1 / factor
    for word in range(len(fired)):
        bits, own, total = fired[word] ^ trace.flip[0], terms[word], totals[word]
        for bit in range(64):
            new = own[bit] * (factor if (bits >> np.uint64(bit)) & np.uint64(1) else inverse)
            total[bit] += new - own[bit]
            own[bit] = new


@kernel
def weigh_rows(label: int, tally: Tally) -> int:
    whole = 0
    for word in range(len(tally.real)):
        terms, totals, weights = tally.terms[label, word], tally.totals[word], tally.weights[word]
        target, scale, real = 1.0 * (tally.word_class[word] == label), tally.word_scale[word], tally.real[word]
        word_weight = 0
        for bit in range(64):
            slope = abs(target - terms[bit] / totals[bit])
            weight = np.int32((slope if slope < 1 else 1.0) * scale * WEIGHT_UNIT) + 1
            weights[bit] = weight if (real >> np.uint64(bit)) & np.uint64(1) else 0
            word_weight += weights[bit]
        tally.word_weights[word] = word_weight
        whole += word_weight
    return whole


@kernel
def draw_rows(label: int, whole: int, tally: Tally, drawn: Integers, target: Words, stream: Stream) -> None:
    """Systematic resampling: a comb of even teeth over the summed weights."""
    gap = whole / len(drawn)
    start = gap * draw_below(stream, 1 << 20) / (1 << 20)
    word, summed_word, before = 0, -1, 0
    for place in range(len(drawn)):
        tooth = min(int(start + gap * place), whole - 1)
        while before + tally.word_weights[word] <= tooth:
            before += tally.word_weights[word]
            word += 1
        sums = tally.weights[word]
        if word != summed_word:  # The weights become running sums, which one vector loop can search.
            summed_word, running = word, 0
            for bit in range(64):
                running += sums[bit]
                sums[bit] = running
        passed, within = np.int32(0), np.int32(tooth - before)
        for bit in range(64):
            passed = np.int32(passed + (sums[bit] <= within))
        drawn[place] = 64 * word + passed
        if place % 64 == 0:
            target[place // 64] = 0
        target[place // 64] |= np.uint64(tally.word_class[word] == label) << np.uint64(place % 64)


@kernel
def transpose_tiles(tiles: Words) -> None:
    """Each column of (64, n) words is a 64x64 matrix of bits; transpose them all, by swapping ever smaller blocks."""
    size, mask = 32, np.uint64(0xFFFFFFFF)
    while size:
        shift = np.uint64(size)
        for line in range(64):
            if not line & size:
                upper, lower = tiles[line], tiles[line + size]
                for tile in range(len(upper)):
                    moved = ((upper[tile] >> shift) ^ lower[tile]) & mask
                    upper[tile] ^= moved << shift
                    lower[tile] ^= moved
        size //= 2
        mask ^= mask << np.uint64(size)


@kernel
def gather_rows(packed: Words, drawn: Integers, planes: Words, ids: Integers, tiles: Words, blocks: Words) -> None:
    """From rows packed a block of inputs to a word, fill a sample's `planes` and `blocks`."""
    n_tiles = tiles.shape[1]
    for first in range(0, planes.shape[1], n_tiles):  # So few rows at a time that they stay in the cache.
        rows = drawn[64 * first : 64 * (first + n_tiles)]
        for block in range(len(blocks)):
            for word in range(n_tiles):
                for bit in range(64):
                    tiles[bit, word] = packed[np.uint64(rows[np.uint64(64 * word + bit)]), block]
            transpose_tiles(tiles)
            for lane in range(64):
                plane, tile = planes[ids[block, lane]][first:], tiles[lane]
                for word in range(n_tiles):
                    plane[word] = tile[word]
            for word in range(n_tiles):
                inputs = blocks[block, first + word]
                for lane in range(64):
                    inputs[lane] = tiles[lane, word]
