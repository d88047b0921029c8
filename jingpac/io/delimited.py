"""CSV and its kin: finding the separator, the header and the decimal mark from the first lines."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from jingpac.io.limits import check_shape
from jingpac.io.records import SPACES, Records
from jingpac.io.table import Table

SEPARATORS = "\t;|," + SPACES  # On a tie the earlier wins: commas also serve as decimal marks.
HEAD_RECORDS, HEAD_FIELDS = 200, 50_000

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
Head = list[tuple[int, list[str]]]


def read_delimited(path: str, text: str, known_names: Collection[str] = (), separators: str = SEPARATORS) -> Table:
    """`known_names` are those that a model expects, which give a header away."""
    if declared := re.match(r"sep=(.)\n", text):  # Excel's own way to say it.
        text = text[declared.end() - 1 :]
    separator, head = _separator(path, text, declared[1] if declared else separators)
    if not head:
        raise ValueError(f"{path}: no rows of data")
    head = _without_title(head)
    first, rest = head[0][1], [fields for _, fields in head[1:]]
    named = _is_header(first, rest, known_names)
    if named and not rest:
        raise ValueError(f"{path}, line {head[0][0]}: a header, but no rows of data")
    rows = rest if named else [first, *rest]
    width = max(_filled_width(first) if named else 0, _most_common([_filled_width(fields) for fields in rows]))
    if named and len(first) < width:
        raise ValueError(f"{path}, line {head[0][0]}: the header has {len(first)} fields, but the rows have {width}")
    first_line = head[named][0]
    body = Records(path, text.split("\n", first_line - 1)[-1], separator, first_line=first_line, width=width)
    body = replace(body, decimal=_decimal_mark(rows, separator))
    if named:
        body = replace(body, width_source="the header has")
    names = _distinct(first[:width]) if named else [f"x{index}" for index in range(width)]
    check_shape(path, body.text.count("\n"), width)
    firsts = {name: at for at, name in reversed(list(enumerate(first[:width])))} if named else {}
    repeats = {at: firsts[name] for at, name in enumerate(first[:width]) if name and firsts.get(name, at) != at}
    return Table(path, names, body.read, body.place, named, repeats=repeats)


def _separator(path: str, text: str, candidates: str) -> tuple[str, Head]:
    """The separator that cuts the most lines into the same number of fields."""
    heads = {mark: _head(path, text, mark) for mark in candidates if mark in text[:1_000_000]}

    def regularity(mark: str) -> tuple[bool, float]:
        widths = [len(fields) for _, fields in heads[mark]] or [1]
        usual = _most_common(widths)
        return usual > 1 and mark != SPACES, round(widths.count(usual) / len(widths) + 0.04, 1) * (usual > 1)

    separator = max(heads, key=regularity, default=",")
    if separator in heads and regularity(separator)[1]:
        return separator, heads[separator]
    return ",", list(islice(Records(path, text, ","), HEAD_RECORDS))


def _head(path: str, text: str, separator: str) -> Head:
    try:
        records = iter(Records(path, text, separator))
        head = list(islice(records, 5))
        return head + list(islice(records, min(HEAD_RECORDS, HEAD_FIELDS // len(head[-1][1])) if head else 0))
    except ValueError:
        return []


def _most_common(widths: list[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _filled_width(fields: list[str]) -> int:
    """Spreadsheets pad lines with separators."""
    return max(index for index, field in enumerate(fields, 1) if field)


def _without_title(head: Head) -> Head:
    """Drop the lines above the table: comments, and text that fills at most half of its width."""
    usual = _most_common([sum(map(bool, fields)) for _, fields in head])

    def is_title(fields: list[str]) -> bool:
        return sum(map(bool, fields)) <= usual // 2 and not NUMBER.fullmatch(next(filter(None, fields)))

    while len(head) > 1 and (is_title(head[0][1]) or (head[0][1][0].startswith("#") and len(head[0][1]) != usual)):
        head = head[1:]
    return head


def _is_header(first: list[str], rest: list[list[str]], known_names: Collection[str]) -> bool:
    if {name.casefold() for name in known_names if not NUMBER.fullmatch(name)} & {cell.casefold() for cell in first}:
        return True
    counted = [str(index) for index in range(len(first) - 1)]
    if len(counted) > 2 and first[:-1] == counted:  # What pandas writes for columns without names.
        return True
    if not rest:
        return not any(map(NUMBER.fullmatch, first)) and not known_names
    columns = [[fields[index] for fields in rest if index < len(fields)] for index in range(len(first))]
    numeric = [2 * sum(bool(NUMBER.fullmatch(cell)) for cell in column) > len(column) for column in columns]
    if any(numeric):
        tops = [cell for cell, is_numeric in zip(first, numeric, strict=True) if is_numeric]
        return 2 * sum(not NUMBER.fullmatch(cell) for cell in tops) >= len(tops) and any(tops)
    return not any(cell in column for cell, column in zip(first, columns, strict=True))


def _decimal_mark(rows: list[list[str]], separator: str) -> str:
    """A comma, unless every comma could also part thousands; such cells are then refused by name."""
    numbers = [cell for fields in rows for cell in fields if NUMBER.fullmatch(cell)]
    with_comma = [cell for cell in numbers if "," in cell]
    if sum("." in cell for cell in numbers) > len(with_comma):
        return "."
    sure = separator == ";" or any(not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in with_comma)
    return "," if with_comma and sure else "."


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for index, cell in enumerate(header):
        name, copy = cell or f"column {index + 1}", 0
        while (candidate := f"{name}.{copy}" if copy else name) in names:
            copy += 1
        names[candidate] = None
    return list(names)
