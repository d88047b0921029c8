"""JINGPaC's own formats: a character to a line, then its symbol.

*Reduced:* 28 bits, 7 rows of 4, with or without spaces. *Extended:* four decimal words that hold 3, 3, 3 and 4
rows of a 13x8 image, a byte a row; the lowest byte is the upper row, and the lowest bit the left pixel.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.core.text import excerpt
from jingpac.io.table import Table, pixel_names

REDUCED_SHAPE, REDUCED_BITS = (7, 4), 28
EXTENDED_SHAPE, ROWS_PER_WORD = (13, 8), (3, 3, 3, 4)

# A symbol that touches the bits is one character: a longer one could hide a stray bit.
_REDUCED = re.compile(rf"\s*((?:[01]\s*){{{REDUCED_BITS - 1}}}[01])(?:(\S)|\s+(\S+))?\s*")
_EXTENDED = re.compile(r"\s*((?:[-+]?[0-9]{1,18}\s+){3}[-+]?[0-9]{1,18})()(?:\s+(\S+))?\s*")


def plate_reader(name: str, head: list[str]) -> Callable[[str, str], Table] | None:
    """The reader for a file that is named like, or mostly looks like, one of these formats."""
    words = [line.split() for line in head]
    if ".red." in f"{name}." or _mostly_reduced(words):
        return read_reduced
    numbers = [abs(int(word)) for line in head if (match := _EXTENDED.fullmatch(line)) for word in match[1].split()]
    # Nearly every word of an image has ink in its third row; a plain table of four integers is smaller.
    looks_extended = 2 * len(numbers) >= 4 * len(head) and median(numbers) >= 1 << 16
    return read_extended if ".ext." in f"{name}." or looks_extended else None


def _mostly_reduced(lines: list[list[str]]) -> bool:
    texts = ["".join(words) for words in lines]
    characters = "".join(text[:REDUCED_BITS] for text in texts)
    length = median(len(words) if len(words) > 8 else len("".join(words[:-1]) or words[0]) for words in lines)
    bits = characters.count("0") + characters.count("1")
    return REDUCED_BITS <= length <= REDUCED_BITS + 1 and bits >= 0.95 * len(characters)


def read_reduced(path: str, text: str) -> Table:
    place = _placer(path, text)
    packed = re.sub(rb"\n\n+", b"\n", text.encode().translate(None, b" \t")).strip(b"\n") + b"\n"
    width = packed.index(b"\n") + 1
    if width - REDUCED_BITS in (1, 2) and len(packed) == width * packed.count(b"\n"):  # One character a symbol.
        lines = np.frombuffer(packed, np.uint8).reshape(-1, width)
        bits = lines[:, :REDUCED_BITS] - ord("0")
        if bits.max() <= 1 and (lines[:, -1] == ord("\n")).all():
            codes, octets = pd.factorize(lines[:, REDUCED_BITS])
            symbols = (
                pd.Categorical.from_codes(codes, pd.Index(list(map(chr, octets))))
                if width == REDUCED_BITS + 2
                else None
            )
            return _table(path, bits, symbols, REDUCED_SHAPE, place)
    fields, symbols = _checked_lines(text, _REDUCED, place, _fault_in_reduced)
    bits = np.frombuffer("".join(" ".join(fields).split()).encode(), np.uint8).reshape(-1, REDUCED_BITS) - ord("0")
    return _table(path, bits, symbols, REDUCED_SHAPE, place)


def read_extended(path: str, text: str) -> Table:
    place = _placer(path, text)
    try:
        options: dict[str, Any] = {
            "sep": r"\s+",
            "header": None,
            "quoting": csv.QUOTE_NONE,
            "keep_default_na": False,
            "na_values": "",
        }
        cells = pd.read_csv(io.BytesIO(text.encode()), dtype={4: object}, low_memory=False, **options)
    except ValueError:
        cells = pd.DataFrame()
    if cells.shape[1] in (4, 5) and (cells.dtypes[:4] == np.int64).all() and cells.iloc[:, -1].notna().all():
        words, symbols = np.ascontiguousarray(cells.iloc[:, :4]), cells.get(4)
    else:
        fields, symbols = _checked_lines(text, _EXTENDED, place, _fault_in_extended)
        words = np.array(" ".join(fields).split(), np.int64).reshape(-1, 4)
    # Only the last word reaches the sign bit, so only it may be written as a negative number.
    outside = (words >= 1 << 8 * np.array(ROWS_PER_WORD)) | (words < [0, 0, 0, -(1 << 31)])
    if outside.any():
        row, word = np.argwhere(outside)[0]
        raise ValueError(f"{place(row)}: word {word + 1}, {words[row, word]}, has a bit outside the 13x8 image")
    image_rows = [4 * word + row for word, n_rows in enumerate(ROWS_PER_WORD) for row in range(n_rows)]
    octets = np.ascontiguousarray(words.astype("<u4").view(np.uint8)[:, image_rows])
    return _table(
        path, np.unpackbits(octets, bitorder="little").reshape(len(words), -1), symbols, EXTENDED_SHAPE, place
    )


def _placer(path: str, text: str) -> Callable[[int], str]:
    def place(row: int) -> str:
        numbers = (number for number, line in enumerate(text.split("\n"), 1) if line.strip())
        return f"{path}, line {next(islice(numbers, int(row), None))}"

    return place


def _checked_lines(
    text: str, pattern: re.Pattern[str], place: Callable[[int], str], fault: Callable[[str], str]
) -> tuple[list[str], Any]:
    """Each line's image, and the symbols if there are any. Slow, but it names the line of a fault."""
    fields, symbols = [], []
    for row, line in enumerate(filter(str.strip, text.split("\n"))):
        if not (match := pattern.fullmatch(line)):
            raise ValueError(f"{place(row)}: {fault(line)}")
        fields.append(match[1])
        symbols.append(match[2] or match[3])
    n_without = Counter(symbols)[None]
    if 0 < n_without <= len(symbols) / 2:
        raise ValueError(f"{place(symbols.index(None))}: one field fewer than the other lines")
    if 0 < n_without < len(symbols):
        raise ValueError(f"{place(list(map(bool, symbols)).index(True))}: one field more than the other lines")
    return fields, None if n_without else symbols


def _fault_in_reduced(line: str) -> str:
    characters = "".join(line.split())
    if stray := re.search("[^01]", characters[: min(REDUCED_BITS, len(characters) - 1)]):
        return f"bit {stray.start() + 1} is {stray[0]!r}, but must be 0 or 1"
    return f"{len(characters)} characters, but the reduced format has {REDUCED_BITS} bits and then the symbol"


def _fault_in_extended(line: str) -> str:
    fields = line.split()
    if len(fields) not in (4, 5):
        return f"{len(fields)} fields, but the extended format has four words and then the symbol"
    stray = next(field for field in fields if not re.fullmatch("[-+]?[0-9]{1,18}", field))
    return f"{excerpt(stray)} is not a 32-bit decimal word"


def _table(
    path: str, bits: NDArray[np.uint8], symbols: Any, shape: tuple[int, int], place: Callable[[int], str]
) -> Table:
    cells, names, has_labels = pd.DataFrame(bits, copy=False), pixel_names(shape), symbols is not None
    if has_labels:
        cells[len(names)] = pd.Categorical(symbols)
        names.append("symbol")
    return Table(path, names, lambda as_text: cells, place, has_labels=has_labels, image_shape=shape, polarity="light")
