"""Training rows as bit planes, shared by the searches of all classes."""

from functools import cached_property
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jingpac.gp.care import Inputs, blocked_inputs
from jingpac.gp.planes import Words, aligned_words
from jingpac.gp.thresholds import Tests

WORDS_PER_LINE = 8
ROWS_PER_BLOCK = 4096

NOISY_COPIES = 3
MOST_ROWS_WITH_COPIES = 32768
# On validation rows, a flip for every four bits of margin did best; where that gives fewer than two, flips
# did more harm than good.
MARGIN_PER_FLIP, FEWEST_FLIPS = 4, 2
PROBE_ROWS = 256


class BitTable:
    """Rows sorted by class, each class padded to whole words: `word_class` is then all a target needs."""

    def __init__(self, X: NDArray[Any], classes: NDArray[np.intp], tests: Tests, n_copies: int = 1) -> None:
        self.n_copies = n_copies
        self.class_sizes = np.bincount(classes)
        words_per_class = -(-self.class_sizes // 64)
        word_class = np.repeat(np.arange(len(words_per_class)), words_per_class)
        self.word_class = np.pad(word_class, (0, -len(word_class) % WORDS_PER_LINE))

        # A row lies beside its copies, since they tend to enter and leave a care set together.
        order = np.lexsort((np.arange(len(classes)) % (len(classes) // n_copies), classes))
        padding = 64 * words_per_class - self.class_sizes
        self.place = np.empty(len(classes), np.intp)  # Each row's bit position.
        self.place[order] = np.arange(len(order)) + (np.cumsum(padding) - padding)[classes[order]]
        row_at = np.full(64 * len(self.word_class), -1)
        row_at[self.place] = np.arange(len(classes))

        self.real = _pack(row_at >= 0)
        self.planes = aligned_words(len(tests), len(self.word_class))
        for start in range(0, len(row_at), ROWS_PER_BLOCK):
            bits = tests(X[row_at[start : start + ROWS_PER_BLOCK]])
            self.planes[:, start // 64 : (start + ROWS_PER_BLOCK) // 64] = _pack(bits.T)

    @cached_property
    def inputs(self) -> Inputs:
        # Shuffled, so that each block has a spread of columns and not every threshold of two.
        return blocked_inputs(self.planes, np.random.default_rng(0).permutation(len(self.planes)))

    def unpack(self, words: Words) -> NDArray[np.bool_]:
        """One value per row, in the rows' first order, without the noisy copies."""
        originals = self.place[: len(self.place) // self.n_copies]
        return np.unpackbits(words.view(np.uint8), bitorder="little").view(bool)[originals]


def _pack(bits: NDArray[Any]) -> Words:
    return np.packbits(np.ascontiguousarray(bits), axis=-1, bitorder="little").view(np.uint64)


def noisy_table(X: NDArray[Any], classes: NDArray[np.intp], n_flips: int | None, rng: Random) -> BitTable:
    """A table of bits with copies that have `n_flips` bits flipped, so that no program leans on one bit.

    None picks the number from how far apart the classes lie.
    """
    generator, bits = np.random.default_rng(rng.getrandbits(64)), X.astype(np.uint8)
    n_noisy = min(NOISY_COPIES, MOST_ROWS_WITH_COPIES // len(X) - 1)
    if n_flips is None:
        n_flips = int(_class_margin(bits, classes, generator) // MARGIN_PER_FLIP) if n_noisy > 0 else 0
        n_flips = n_flips if n_flips >= FEWEST_FLIPS else 0
    n_copies = 1 + max(n_noisy, 1) if n_flips else 1
    rows = np.tile(bits, (n_copies, 1))
    noisy = np.arange(len(X), len(rows))
    for _ in range(min(n_flips, X.shape[1])):
        rows[noisy, generator.integers(X.shape[1], size=len(noisy))] ^= 1
    return BitTable(rows, np.tile(classes, n_copies), Tests.of_bits(X.shape[1]), n_copies)


def _class_margin(bits: NDArray[np.uint8], classes: NDArray[np.intp], generator: np.random.Generator) -> float:
    """How many bits farther a typical row is from another class than from another row of its own."""
    probes = generator.permutation(len(bits))[:PROBE_ROWS]
    signs = 2 * bits.astype(np.float32) - 1
    agreement = signs[probes] @ signs.T  # Whole numbers, so the same on any number of threads.
    agreement[np.arange(len(probes)), probes] = floor = -bits.shape[1]
    same_class = classes[probes, None] == classes
    friend = agreement.max(axis=1, where=same_class, initial=floor)
    stranger = agreement.max(axis=1, where=~same_class, initial=floor)
    return float(np.median(friend - stranger)) / 2
