"""A long text in pieces small enough for their memory to be used again."""

from collections.abc import Iterator

import numpy as np

PIECE_CHARACTERS = 1 << 21


def pieces(text: str, start: int = 0, size: int = PIECE_CHARACTERS, quote: str | None = None) -> Iterator[slice]:
    """Spans of whole lines. None ends inside a pair of quotes."""
    end, n_quotes = start, 0
    while end < len(text):
        end, last_end = text.find("\n", end + size) + 1 or len(text), end
        if quote and text.find(quote, last_end, end) >= 0:
            n_quotes += text.count(quote, last_end, end)
        if n_quotes % 2 == 0 or end == len(text):
            yield slice(start, end)
            start = end


def count_lines(text: str) -> int:
    """Blank ones too. It is several times faster than `str.count`."""
    ends = (np.frombuffer(text[span].encode(), np.uint8) == ord("\n") for span in pieces(text))
    return int(sum(map(np.count_nonzero, ends))) + (not text.endswith("\n"))
