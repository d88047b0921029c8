"""The kernel for JINGPaC's lines, against a plain reading. Its Python form runs too, where every index is checked."""

import re
from types import FunctionType
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac import read_data
from jingpac.io import plate_files, plate_lines

WORDS = st.tuples(*[st.integers(0, 2**24 - 1)] * 3, st.integers(-(2**31), 2**32 - 1))
EXTENDED = WORDS.map(lambda words: " ".join(map(str, words)) + " 7")
REDUCED = st.tuples(st.text("01", min_size=28, max_size=28), st.sampled_from(["", " "])).map(
    lambda p: p[1].join(p[0] + "Ä")
)
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 9), st.text("019 \t\n-+xÄ", max_size=4)), max_size=2)


def plain_row(line, reduced):
    if reduced:
        match = re.fullmatch(r"\s*((?:[01]\s*){27}[01])(?:(\S)|\s+(\S+))?\s*", line)
        return match and (list(map(int, "".join(match[1].split()))), match[2] or match[3])
    if not (match := re.fullmatch(r"\s*((?:[-+]?\d{1,18}\s+){3}[-+]?\d{1,18})(?:\s+(\S+))?\s*", line)):
        return None
    words = list(zip(map(int, match[1].split()), (24, 24, 24, 32), strict=True))
    fits = all(-(2**31) * (size == 32) <= word < 2**size for word, size in words)
    return fits and ([word >> bit & 1 for word, size in words for bit in range(size)], match[2])


def interpreted():
    scope = dict(vars(plate_lines))
    scope |= {name: FunctionType(v.py_func.__code__, scope) for name, v in scope.items() if hasattr(v, "py_func")}
    return scope["read_lines"]


@pytest.mark.parametrize("read_lines", [plate_lines.read_lines, interpreted()], ids=["compiled", "interpreted"])
@given(
    sample=st.one_of(
        *(st.tuples(st.just(f is REDUCED), st.lists(f, min_size=1, max_size=4)) for f in (REDUCED, EXTENDED))
    ),
    edits=EDITS,
)
def test_lines_give_their_bits_or_an_error_that_names_one(write, read_lines, sample, edits):
    reduced, text = sample[0], "\n".join(sample[1])
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    rows = [plain_row(line, reduced) for line in text.split("\n") if line.strip()]
    path = write("a.red.txt" if reduced else "a.ext.txt", text)
    with mock.patch.object(plate_files, "read_lines", read_lines):
        if rows and all(rows) and len({symbol is None for _, symbol in rows}) == 1:
            data = read_data(path)
            assert data.X.tolist() == [bits for bits, _ in rows]
            assert data.y is None if rows[0][1] is None else data.y.astype(str).tolist() == [row[1] for row in rows]
        else:
            with pytest.raises(ValueError, match=r"txt, line \d"):
                read_data(path)


def test_a_fault_far_down_a_file_is_named(write):
    line = "8289280 7896702 7368824 1886417008 1\n"
    assert np.ptp(read_data(write("a.txt", line * 70_000)).X, axis=0).max() == 0
    for last, message in [(line[:-3], "one field fewer"), ("x" + line, "'x8289280' is not")]:
        with pytest.raises(ValueError, match=f"line 70002: {message}"):
            read_data(write("a.txt", line * 70_000 + "\n" + last))
