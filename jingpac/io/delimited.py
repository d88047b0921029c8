"""CSV and its kin: finding the separator and the decimal mark from the first lines."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from jingpac.io.header import (
    Fields,
    Head,
    distinct_names,
    filled_width,
    is_header,
    lacks_row_names,
    usual_width,
    without_title,
)
from jingpac.io.records import SPACES, Records
from jingpac.io.spelling import NUMBER, decimal_mark, may_part_thousands
from jingpac.io.table import Table

SEPARATORS = "\t;|," + SPACES  # On a tie the earlier wins: commas also serve as decimal marks.
HEAD_RECORDS, HEAD_FIELDS, HEAD_CHARACTERS = 200, 50_000, 1_000_000
# A field that holds a separator, and is not a number with a decimal comma.
_UNCUT = re.compile(r"(?![-+]?\d*,\d+(?:[eE][-+]?\d+)?$).*(?:[\t;|,]|\d \d)", re.DOTALL)


def read_delimited(path: str, text: str, known_names: Collection[str] = (), separators: str = SEPARATORS) -> Table:
    """`known_names` are those that a model or the user expects, which give a header away."""
    declared = re.match(r"sep=(.)\n", text)  # Excel's own way to say it.
    whole = Records(path, text, ",").from_line(2 if declared else 1)
    separator, head = _separator(whole, declared[1] if declared else separators)
    while separator == SPACES and len(head) > 1 and head[0][1][0] == "#":
        head = head[1:]
    if not head:
        raise ValueError(f"{path}: no rows of data")
    head = without_title(head, known_names)
    (line, first), rest = head[0], [fields for _, fields in head[1:]]
    one_short = rest and len(first) + 1 == usual_width(map(filled_width, rest))
    if one_short and whole.from_line(line).starts_with('"') and lacks_row_names(first, rest):
        first = ["", *first]
    named = is_header(first, rest, known_names)
    if named and not rest:
        raise ValueError(f"{path}, line {line}: a header, but no rows of data")
    rows = rest if named else [first, *rest]
    width = max(filled_width(first) if named else 0, usual_width(map(filled_width, rows)))
    if named and len(first) < width:
        raise ValueError(f"{path}, line {line}: the header has {len(first)} fields, but the rows have {width}")
    decimal = _decimal_mark(rows, separator)
    body = replace(whole.from_line(head[named][0]), separator=separator, decimal=decimal, width=width)
    if not named:
        return Table(path, [f"x{index}" for index in range(width)], body.read, body.place, decimal=decimal)
    body = replace(body, width_source="the header has")
    notes = [f"line {line} is taken as the header"] if any(map(NUMBER.fullmatch, first)) else []
    names, repeats = distinct_names([first[0].removeprefix("# "), *first[1:width]])  # numpy's header is a comment.
    return Table(path, names, body.read, body.place, named=True, repeats=repeats, decimal=decimal, notes=notes)


def _separator(whole: Records, candidates: str) -> tuple[str, Head]:
    """The separator that cuts the most lines into the same number of fields, and leaves no other inside them."""
    start = whole.text[:HEAD_CHARACTERS].replace("\t", "\t ")  # Runs of tabs count as spaces.
    heads = {mark: _head(replace(whole, separator=mark)) for mark in candidates if mark in start}

    def merit(mark: str) -> tuple[bool, bool, float, float]:
        rows = [fields for _, fields in heads[mark]] or [[]]
        if (usual := usual_width(map(len, rows))) < 2:
            return False, False, 0, 0
        fitting = [fields for fields in rows if len(fields) == usual]
        uncut = sum(bool(_UNCUT.match(field)) for field in fitting[-1]) / usual
        return True, mark != SPACES or (not uncut and 2 * len(fitting) > len(rows)), len(fitting) / len(rows), -uncut

    merits = {mark: merit(mark) for mark in heads}
    separator = max(merits, key=merits.__getitem__, default=",")
    if separator in heads and merits[separator][0]:
        return separator, heads[separator]
    return ",", list(islice(whole, HEAD_RECORDS))


def _head(whole: Records) -> Head:
    try:
        records = iter(whole)
        head = list(islice(records, 5))
        return head + list(islice(records, min(HEAD_RECORDS, HEAD_FIELDS // len(head[-1][1])) if head else 0))
    except ValueError:
        return []


def _decimal_mark(rows: list[Fields], separator: str) -> str:
    """Semicolons go with decimal commas, and there a point may part thousands. Such cells are refused by name."""
    cells = [cell for fields in rows for cell in fields]
    if separator != ";":
        return decimal_mark(cells)
    numbers = list(filter(NUMBER.fullmatch, cells))
    n_commas, points = sum("," in cell for cell in numbers), [cell for cell in numbers if "." in cell]
    if n_commas >= max(1, len(points)):
        return ","
    if not points or not all(may_part_thousands(cell, ".") for cell in points):
        return "."
    columns = [set(column) for column in zip(*rows, strict=False) if not set(points).isdisjoint(column)]
    return "," if n_commas or any(re.fullmatch(r"\d{3}", cell) for column in columns for cell in column) else "."
