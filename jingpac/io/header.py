"""Telling titles, the header and the rows apart, among a table's first lines."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

from jingpac.io.spelling import MISSING, NUMBER

USUAL_TARGETS = ("class", "label", "target", "grade")
MOST_TITLE_LINES = 30
SURELY_IN_ORDER = 8  # So many readings are seldom in order by chance.

Fields = list[str]
Head = list[tuple[int, Fields]]  # Each record's line number, and its fields.


def usual_width(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def filled_width(fields: Fields) -> int:
    """Spreadsheets pad lines with separators."""
    return max(index for index, field in enumerate(fields, 1) if field)


def without_title(head: Head, known_names: Collection[str]) -> Head:
    """Drop comments, all that stands above a header, and text that fills at most half of the table's width."""
    rows = [fields for _, fields in head]
    usual = usual_width(sum(map(bool, fields)) for fields in rows)
    for at, fields in enumerate(rows[: min(MOST_TITLE_LINES, len(rows) - 1)]):
        if sum(map(bool, fields)) == usual:
            is_words = not any(map(NUMBER.fullmatch, fields))
            if at and is_words and any(map(NUMBER.fullmatch, rows[at + 1])) and is_header(fields, rows[at + 1 :], ()):
                return head[at:]
            break

    def is_title(fields: Fields) -> bool:
        if _gives_names(fields, known_names):
            return False
        is_short = sum(map(bool, fields)) <= usual // 2 and not NUMBER.fullmatch(next(filter(None, fields)))
        return is_short or (fields[0].startswith("#") and len(fields) != usual)

    while len(head) > 1 and is_title(head[0][1]):
        head = head[1:]
    return head


def is_header(first: Fields, rest: list[Fields], known_names: Collection[str]) -> bool:
    """`known_names` are those that a model or the user expects."""
    if _gives_names(first, known_names):
        return True
    counted = first[first[0] == "" :]
    if len(first) > 3 and counted == list(map(str, range(len(counted)))):
        return True  # What pandas writes for columns without names.
    if not rest:
        return not any(map(NUMBER.fullmatch, first)) and not known_names
    columns = [[fields[index] for fields in rest if index < len(fields)] for index in range(len(first))]
    numeric = [at for at, column in enumerate(columns) if 2 * len(_numbers(column)) > len(column)]
    words = {at for at, cell in enumerate(first) if not NUMBER.fullmatch(cell) and cell.casefold() not in MISSING}
    strangers = [at for at in words if first[at] not in columns[at]]
    names_a_target = any(first[at].casefold() in USUAL_TARGETS for at in strangers)
    if not numeric:
        return names_a_target or not any(cell in column for cell, column in zip(first, columns, strict=True))
    if 0 < 2 * len(words.intersection(numeric)) >= sum(bool(first[at]) for at in numeric):
        return True
    is_no_label = names_a_target or any(2 * len(set(columns[at])) <= len(rest) for at in strangers)
    return is_no_label and _are_numbered_names(first, columns, names_a_target)


def _are_numbered_names(first: Fields, columns: list[Fields], beside_target: bool) -> bool:
    """Positions count up. Years and wavelengths rise or fall, and lie apart from the readings below them."""
    pairs = [
        (tops[0], _numbers(column)) for cell, column in zip(first, columns, strict=True) if (tops := _numbers([cell]))
    ]
    steps = {b - a for (a, _), (b, _) in pairwise(pairs)}
    if steps == {1} and (len(pairs) > 2 or pairs[0][0] == 0 or beside_target):
        return True
    in_order = bool(steps) and (min(steps) > 0 or max(steps) < 0)
    apart = all(not (below and min(below) <= top <= max(below)) for top, below in pairs)
    return (apart and (in_order or beside_target)) or (in_order and len(pairs) >= SURELY_IN_ORDER)


def _numbers(cells: Fields) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells if NUMBER.fullmatch(cell)]


def lacks_row_names(header: Fields, rows: list[Fields]) -> bool:
    """R's `write.table` puts a name before each row, and nothing above those names."""
    names = [fields[0] for fields in rows]
    return len(header) > 1 and len(set(names)) == len(names) and not any(re.fullmatch(r".*\d[.,]\d+", n) for n in names)


def distinct_names(header: Fields) -> tuple[list[str], dict[int, int]]:
    """A name for each column; and for a column whose name was already taken, the position of the first with it."""
    names: dict[str, int] = {}
    repeats = {}
    for at, cell in enumerate(header):
        name, copy = cell or f"column {at + 1}", 0
        while (candidate := f"{name}.{copy}" if copy else name) in names:
            copy += 1
        if copy and cell:
            repeats[at] = names[name]
        names[candidate] = at
    return list(names), repeats


def _gives_names(fields: Fields, known_names: Collection[str]) -> bool:
    """A value may happen to be a column's name, so beside numbers only all the names will do."""
    known = {name.casefold() for name in known_names if not NUMBER.fullmatch(name)}
    found = known.intersection(map(str.casefold, fields))
    return bool(found) and (found == known or not any(map(NUMBER.fullmatch, fields)))
