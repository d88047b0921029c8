"""JINGPaC's own formats: a character to a line, then its symbol.

*Reduced:* 28 bits, 7 rows of 4, with or without spaces. *Extended:* four decimal words that hold 3, 3, 3 and 4
rows of a 13x8 image, a byte a row; the lowest byte is the upper row, and the lowest bit the left pixel.
"""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import median

import numpy as np
import pandas as pd

from jingpac.core.text import excerpt
from jingpac.io.limits import check_shape
from jingpac.io.pieces import count_lines, pieces
from jingpac.io.plate_lines import LINE_END, MOST_DIGITS, REDUCED_BITS, ROWS_PER_WORD, Bytes, read_lines
from jingpac.io.table import Table, pixel_names

Shape = tuple[int, int]

REDUCED, EXTENDED = (7, 4), (13, 8)
HEAD_CHARACTERS = 4096
NO_BITS, NO_WORDS = np.empty((0, 0), np.uint8), np.empty((0, 0), np.uint64)
_WORD = re.compile(rf"[-+]?[0-9]{{1,{MOST_DIGITS}}}")
_FIELD = re.compile(r"[^\0- ]+")
_FILLED_LINE = re.compile(r"[^\0- ].*")


def plate_shape(name: str, head: list[str]) -> Shape | None:
    """The image's shape, for a file that is named like, or mostly looks like, one of these formats."""
    lines = [line.split() for line in head]
    if ".red." in f"{name}." or _mostly_reduced(lines):
        return REDUCED
    images = [words[:4] for words in lines if len(words) in (4, 5) and all(map(_WORD.fullmatch, words[:4]))]
    # Nearly every word of an image has ink in its third row; a plain table of four integers is smaller.
    looks_extended = 2 * len(images) >= len(head) and median(abs(int(w)) for image in images for w in image) >= 1 << 16
    return EXTENDED if ".ext." in f"{name}." or looks_extended else None


def _mostly_reduced(lines: list[list[str]]) -> bool:
    texts = ["".join(words) for words in lines]
    characters = "".join(text[:REDUCED_BITS] for text in texts)
    length = median(len(words) if len(words) > 8 else len("".join(words[:-1]) or words[0]) for words in lines)
    bits = characters.count("0") + characters.count("1")
    return REDUCED_BITS <= length <= REDUCED_BITS + 1 and bits >= 0.95 * len(characters)


def read_plates(path: str, text: str, shape: Shape) -> Table:
    lines, names = _Lines(path, text, shape), pixel_names(shape)
    check_shape(path, count_lines(text), len(names))
    symbols = lines.parse(next(pieces(text, size=HEAD_CHARACTERS)), 0)[1].split(b"\n")[:-1]
    has_labels = 2 * sum(map(bool, symbols)) >= len(symbols)
    columns, read = names + ["symbol"] * has_labels, partial(lines.read, has_labels)
    return Table(path, columns, read, lines.place, has_labels=has_labels, image_shape=shape, polarity="light")


@dataclass(frozen=True)
class _Lines:
    path: str
    text: str
    shape: Shape

    def read(self, has_labels: bool, as_text: Collection[int], unwanted: Collection[int]) -> Iterator[pd.DataFrame]:
        n_rows = 0
        for span in pieces(self.text):
            bits, symbols = self.parse(span, n_rows)
            if b"\n\n" in b"\n" + symbols if has_labels else len(symbols) > len(bits):
                row = n_rows + list(map(bool, symbols.split(b"\n"))).index(not has_labels)
                raise ValueError(
                    f"{self.place(row)}: one field {'fewer' if has_labels else 'more'} than the other lines"
                )
            cells = pd.DataFrame(bits, copy=False)
            if has_labels and bits.shape[1] not in unwanted:
                cells[bits.shape[1]] = np.array(symbols.decode().split("\n")[:-1], object)
            n_rows += len(bits)
            yield cells

    def parse(self, span: slice, first_row: int) -> tuple[Bytes, bytes]:
        """The bits, and a line for each row's symbol."""
        piece = np.frombuffer(f"{self.text[span]}\n".encode(), np.uint8)
        bits = np.empty((np.count_nonzero(piece == LINE_END), math.prod(self.shape)), np.uint8)
        pixels, image_rows = (bits, NO_WORDS) if self.shape == REDUCED else (NO_BITS, bits.view(np.uint64))
        n_rows, length, at_fault = read_lines(piece, pixels, image_rows, symbols := np.empty_like(piece))
        if at_fault:
            fault, row = _fault_in_reduced if self.shape == REDUCED else _fault_in_extended, first_row + n_rows
            raise ValueError(f"{self.place(row)}: {fault(_FIELD.findall(self._line_of(row)[0]))}")
        return bits[:n_rows], symbols[:length].tobytes()

    def place(self, row: int) -> str:
        return f"{self.path}, line {1 + self.text.count(chr(LINE_END), 0, self._line_of(row).start())}"

    def _line_of(self, row: int) -> re.Match[str]:
        return next(islice(_FILLED_LINE.finditer(self.text), int(row), None))


def _fault_in_reduced(fields: list[str]) -> str:
    characters = "".join(fields)
    if stray := re.search("[^01]", characters[: min(REDUCED_BITS, len(characters) - 1)]):
        return f"bit {stray.start() + 1} is {stray[0]!r}, but must be 0 or 1"
    return f"{len(characters)} characters, but the reduced format has {REDUCED_BITS} bits and then the symbol"


def _fault_in_extended(fields: list[str]) -> str:
    for word, (field, n_rows) in enumerate(
        zip(fields if len(fields) in (4, 5) else (), ROWS_PER_WORD, strict=False), 1
    ):
        if not _WORD.fullmatch(field):
            return f"{excerpt(field)} is not a 32-bit decimal word"
        if not -(n_rows == 4) << 31 <= int(field) < 1 << 8 * n_rows:
            return f"word {word}, {field}, has a bit outside the 13x8 image"
    return f"{len(fields)} fields, but the extended format has four words and then the symbol"
