"""The table of limits: a row per measure, as people read it, and as it is read back in."""

import csv
import io
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from jingpac.core.text import decoded, spreadsheet_text
from jingpac.grading.rule import DIRECTION_WORDS, HEAVIEST_WEIGHT, Floats, GradingRule, Ints

MEASURE, PASSES, LIMIT, WEIGHT, QUOTA, UNUSED = "measure", "passes", "limit for ", "weight", "quota", "unused"
DIRECTIONS_BY_WORD = {word: direction for direction, word in DIRECTION_WORDS.items()}
NO_LIMIT = (UNUSED, "inf", "+inf", "-inf")

Rows = list[tuple[str, list[str]]]  # Each row's place, and its cells.


@dataclass(frozen=True)
class LimitTable:
    """What `start` held. Unused limits are infinite, and open directions are 0."""

    limits: Floats
    directions: Ints
    grades: list[str] | None = None  # All but the worst.
    votes: Ints | None = None  # The weights, then the quota.


def measure_names(columns: Sequence[str], n_cameras: int) -> list[str]:
    """The words that a measure's columns share ("cam1 holes", "cam2 holes"), or else camera 1's names."""
    n_measures = len(columns) // n_cameras
    names = []
    for measure in range(n_measures):
        first, *others = (re.findall(r"[^\W_]+", column) for column in columns[measure::n_measures])
        names.append("_".join(word for word in first if all(word in words for words in others)))
    return names if n_cameras > 1 and len(set(names) - {""}) == n_measures else list(columns[:n_measures])


def limits_frame(rule: GradingRule, measures: Sequence[str], grades: Sequence[Any], vote: bool) -> pd.DataFrame:
    columns: dict[str, Any] = {MEASURE: measures, PASSES: [DIRECTION_WORDS[way] for way in rule.directions]}
    columns |= {f"{LIMIT}{grade}": limits for grade, limits in zip(grades, rule.limits, strict=False)}
    return pd.DataFrame(columns | ({WEIGHT: rule.weights, QUOTA: rule.quota} if vote else {}))


def cell_text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return UNUSED if math.isinf(value) else repr(float(value)).removesuffix(".0")


def csv_text(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would take for a formula or a number gets an apostrophe."""
    names = [f"'{name}" if name[:1].isdigit() else spreadsheet_text(name) for name in frame[MEASURE]]
    return frame.assign(**{MEASURE: names}).map(cell_text).to_csv(index=False, lineterminator="\n")


def read_start(start: Any, measures: Sequence[str], named: bool) -> LimitTable:
    """`start` is an array like `thresholds_`, a frame like `limits_`, or the path of such a CSV file."""
    if isinstance(start, str | os.PathLike):
        return _parse(*_file_rows(start), f"start ({os.fspath(start)})", measures, named)
    if isinstance(start, pd.DataFrame) and any(str(column).startswith(LIMIT) for column in start):
        frame = start.reset_index() if start.index.name == MEASURE else start
        rows = [[cell_text(cell) for cell in row] for row in [frame.columns, *frame.to_numpy(object)]]
        return _parse([(f"row {index - 1}", row) for index, row in enumerate(rows)], "", "start", measures, named)
    try:
        limits = np.array(start, float, ndmin=2)
    except (TypeError, ValueError):
        limits = np.empty(0)
    if limits.shape[1:] != (len(measures),) or not limits.size or np.isnan(limits).any():
        raise ValueError(
            f"start must be a table of limits, its file, or numbers shaped (grades - 1, {len(measures)}); "
            "an unused limit is infinite"
        )
    # Limits loosen towards the worse grades, which gives away most directions.
    loosens = (limits[-1] > limits[0]).astype(int) - (limits[-1] < limits[0])
    endless = np.where(np.isinf(limits), np.sign(limits), 0).sum(axis=0)
    return LimitTable(limits, np.where(endless, np.sign(endless), loosens).astype(np.int64))


def _file_rows(path: Any) -> tuple[Rows, str]:
    """The header and the rows below it, and the separator."""
    try:
        text = decoded(Path(path).read_bytes())
    except OSError as error:
        raise ValueError(f"start: cannot read {os.fspath(path)}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"start: {os.fspath(path)} is {error}") from None
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(f"line {reader.line_num}", row) for row in reader if any(cell.strip() for cell in row)]
        except csv.Error:
            continue
        for index, (_, row) in enumerate(rows):  # A title may come first.
            if {MEASURE, PASSES} <= {cell.strip().lower() for cell in row}:
                return rows[index:], separator
    return [], ""


def _parse(rows: Rows, separator: str, source: str, measures: Sequence[str], named: bool) -> LimitTable:
    header = [cell.strip() for cell in rows[0][1]] if rows else []
    titles = [title.lower() for title in header]
    limit_columns = [index for index, title in enumerate(titles) if title.startswith(LIMIT)]
    if not (MEASURE in titles and PASSES in titles and limit_columns) or (WEIGHT in titles) != (QUOTA in titles):
        raise ValueError(
            f"{source} is not a table of limits: it needs the columns {MEASURE!r}, {PASSES!r} and '{LIMIT}GRADE', "
            f"and for a vote both {WEIGHT!r} and {QUOTA!r}"
        )
    body = []
    for place, cells in rows[1:]:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError(f"{source}, {place}: {len(cells)} fields, but the header has {len(header)}")
        body.append((f"{source}, {place}", [cell.strip() for cell in cells] + [""] * len(header)))
    names = [cells[titles.index(MEASURE)] for _, cells in body]
    body = [body[index] for index in _rows_of_measures(names, source, measures, named)]
    directions, limits = [], []
    for place, cells in body:
        if (word := cells[titles.index(PASSES)].lower()) not in DIRECTIONS_BY_WORD:
            raise ValueError(f"{place}: {PASSES!r} must be 'below' or 'above', not {word!r}")
        directions.append(DIRECTIONS_BY_WORD[word])
        limits.append([_limit(cells[index], f"{place}, column {header[index]!r}") for index in limit_columns])
    _refuse_grouped_digits([(place, cells[index]) for place, cells in body for index in limit_columns], separator)
    grades = [header[index][len(LIMIT) :] for index in limit_columns]
    votes = _votes(body, titles, source) if WEIGHT in titles else None
    return LimitTable(np.array(limits).T, np.array(directions), grades, votes)


def _rows_of_measures(names: list[str], source: str, measures: Sequence[str], named: bool) -> list[int]:
    if len(names) != len(measures):
        raise ValueError(f"{source} has {len(names)} measures, but X has {len(measures)}; is n_cameras right?")
    rows = {name.removeprefix("'").strip(): row for row, name in enumerate(names)}
    rows |= {name: row for row, name in enumerate(names)}
    missing = [measure for measure in measures if measure.strip() not in rows]
    if not missing:
        return [rows[measure.strip()] for measure in measures]
    if named and names != [f"x{index}" for index in range(len(names))]:
        raise ValueError(f"{source} has no row for the measure {missing[0]!r}")
    return list(range(len(names)))


def _refuse_grouped_digits(cells: list[tuple[str, str]], separator: str) -> None:
    """`1,250` may be above a thousand or below two. Only a file that has decimal commas throughout can tell."""
    commas = [(place, text) for place, text in cells if "," in text]
    doubtful = separator == "," and all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text) for _, text in commas)
    if commas and (doubtful or any("." in text for _, text in cells)):
        place, text = commas[0]
        raise ValueError(f"{place}: {text!r} is ambiguous; use one decimal mark, and no thousands separator")


def _limit(text: str, place: str) -> float:
    if text.lower() in NO_LIMIT:
        return math.inf
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text):
        raise ValueError(f"{place}: {text!r} is neither a number nor {UNUSED!r}")
    return float(text.replace(",", "."))


def _votes(body: Rows, titles: list[str], source: str) -> Ints:
    weights, quotas = (
        [_limit(cells[titles.index(title)], f"{place}, column {title!r}") for place, cells in body]
        for title in (WEIGHT, QUOTA)
    )
    if not all(0 <= weight <= HEAVIEST_WEIGHT and weight.is_integer() for weight in weights):
        raise ValueError(f"{source}: each weight must be a whole number from 0 to {HEAVIEST_WEIGHT}")
    if len(set(quotas)) > 1 or not (0 <= quotas[0] <= sum(weights) and quotas[0].is_integer()):
        raise ValueError(f"{source}: the quota must be one whole number in every row, at most the sum of the weights")
    return np.array([*weights, quotas[0]], np.int64)
