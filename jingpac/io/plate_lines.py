"""The kernel that reads lines of JINGPaC's two formats. Its text ends with a line end, which stops every loop."""

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import inline_kernel, kernel

Bytes = NDArray[np.uint8]

REDUCED_BITS, ROWS_PER_WORD, MOST_DIGITS = 28, (3, 3, 3, 4), 18
LINE_END, SPACE, PLUS, MINUS, ZERO = b"\n +-0"
FAULT = -1
# A byte's eight bits, lowest first, as eight bytes in one word.
PIXELS_OF = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


@inline_kernel
def byte_at(text: Bytes, at: int) -> int:
    return int(np.int64(text[np.uint64(at)]))


@inline_kernel
def past_spaces(text: Bytes, at: int) -> int:
    while byte_at(text, at) <= SPACE and byte_at(text, at) != LINE_END:
        at += 1
    return at


@inline_kernel
def read_bits(text: Bytes, at: int, pixels: Bytes) -> int:
    """Like `read_words`, it returns where the image ends, or FAULT."""
    for pixel in range(REDUCED_BITS):
        at = past_spaces(text, at)
        if byte_at(text, at) | 1 != ZERO + 1:
            return FAULT
        pixels[pixel] = byte_at(text, at) & 1
        at += 1
    if byte_at(text, at) > SPACE:  # A symbol that touches the bits is one character: more could hide a stray bit.
        end = at + 1
        while byte_at(text, end) >> 6 == 0b10:  # The rest of a UTF-8 character.
            end += 1
        return at if byte_at(text, end) <= SPACE else FAULT
    return at


@inline_kernel
def read_words(text: Bytes, at: int, image_rows: NDArray[np.uint64]) -> int:
    for word, n_rows in enumerate(ROWS_PER_WORD):
        at = past_spaces(text, at)
        negative = byte_at(text, at) == MINUS
        if negative or byte_at(text, at) == PLUS:
            at += 1
        first, value = at, 0
        while 0 <= byte_at(text, at) - ZERO <= 9:
            value = 10 * value + byte_at(text, at) - ZERO
            at += 1
        if not 0 < at - first <= MOST_DIGITS or byte_at(text, at) > SPACE:
            return FAULT
        # Only the last word reaches the sign bit, so only it may be written as a negative number.
        if value > ((n_rows == 4) << 31 if negative else (1 << 8 * n_rows) - 1):
            return FAULT
        for row in range(n_rows):
            image_rows[3 * word + row] = PIXELS_OF[(-value if negative else value) >> 8 * row & 255]
    return at


@kernel
def read_lines(text: Bytes, bits: Bytes, image_rows: NDArray[np.uint64], symbols: Bytes) -> tuple[int, int, bool]:
    """Fill `bits` from the reduced format or else `image_rows` from the extended one, and `symbols` a line each.

    Returns the number of rows read, the length of `symbols`, and whether the next row is at fault.
    """
    at = n_rows = length = 0
    while at < len(text):
        at = past_spaces(text, at)
        if byte_at(text, at) != LINE_END:
            at = read_bits(text, at, bits[n_rows]) if bits.size else read_words(text, at, image_rows[n_rows])
            if at == FAULT:
                return n_rows, length, True
            at = past_spaces(text, at)
            while byte_at(text, at) > SPACE:
                symbols[length] = byte_at(text, at)
                at, length = at + 1, length + 1
            at = past_spaces(text, at)
            if byte_at(text, at) != LINE_END:
                return n_rows, length, True
            symbols[length] = LINE_END
            n_rows, length = n_rows + 1, length + 1
        at += 1
    return n_rows, length, False
