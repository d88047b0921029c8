"""Training rows as bit planes, shared by the searches of all classes."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jingpac.gp.care import Inputs, blocked_inputs
from jingpac.gp.planes import Words, aligned_words
from jingpac.gp.terminals import Terminals

WORDS_PER_LINE = 8
ROWS_PER_BLOCK = 4096


class BitTable:
    """Rows sorted by class, each class padded to whole words: `word_class` is then all a target needs."""

    def __init__(self, X: NDArray[Any], classes: NDArray[np.intp], terminals: Terminals, n_copies: int = 1) -> None:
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
        self.planes = aligned_words(len(terminals), len(self.word_class))
        for start in range(0, len(row_at), ROWS_PER_BLOCK):
            bits = terminals(X[row_at[start : start + ROWS_PER_BLOCK]])
            self.planes[:, start // 64 : (start + ROWS_PER_BLOCK) // 64] = _pack(bits.T)

    @cached_property
    def inputs(self) -> Inputs:
        # Shuffled, so that each block has a spread of columns and not every threshold of two.
        return blocked_inputs(self.planes, np.random.default_rng(0).permutation(len(self.planes)))

    def unpack(self, words: Words) -> NDArray[np.bool_]:
        """One value per row, in the rows' first order, without the copies."""
        originals = self.place[: len(self.place) // self.n_copies]
        return np.unpackbits(words.view(np.uint8), bitorder="little").view(bool)[originals]


def _pack(bits: NDArray[Any]) -> Words:
    return np.packbits(np.ascontiguousarray(bits), axis=-1, bitorder="little").view(np.uint64)
