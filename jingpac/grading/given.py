"""Checking what the user says of the grades, the measures and the costs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.grading.problem import Start
from jingpac.grading.rule import Floats, Ints
from jingpac.grading.table import DIRECTIONS_BY_WORD, LimitTable


def is_list(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, Mapping | set)


def find_label(wanted: Any, labels: Sequence[Any]) -> int | None:
    """Files and command lines blur 1 and "1", so a label's text will do."""
    same = (index for index, label in enumerate(labels) if label == wanted or str(label).strip() == str(wanted))
    return next(same, None)


def given_order(grade_order: Any, table: LimitTable | None, labels: list[Any]) -> Ints | None:
    """Class indices, best first. `grade_order` may name grades that these rows lack."""
    order = None
    if grade_order is not None:
        if not is_list(grade_order) or len(set(map(str, grade_order))) < len(grade_order):
            raise ValueError(f"grade_order must list each grade once, best first, not {grade_order!r}")
        order = [index for grade in grade_order if (index := find_label(grade, labels)) is not None]
        if absent := [label for index, label in enumerate(labels) if order.count(index) != 1]:
            raise ValueError(f"y has the grade {absent[0]!r}, which is not in grade_order {list(grade_order)}")
    if table is not None and len(table.limits) != len(labels) - 1:
        raise ValueError(f"start has limits for {len(table.limits) + 1} grades, but y has {len(labels)}: {labels}")
    if table is not None and table.grades is not None:
        listed = [index for grade in table.grades if (index := find_label(grade, labels)) is not None]
        if len(set(listed)) < len(table.grades) or (order is not None and order[:-1] != listed):
            raise ValueError(f"start has limits for the grades {table.grades}, which do not match y or grade_order")
        order = listed + [index for index in range(len(labels)) if index not in listed]
    return None if order is None else np.array(order)


def given_directions(directions: Any, table: LimitTable | None, measures: list[str]) -> Ints:
    """1 or -1 for each measure, and 0 where it is to be learned."""
    if isinstance(directions, Mapping):
        named = {_measure_index(key, measures, "directions"): way for key, way in directions.items()}
        directions = [named.get(index) for index in range(len(measures))]
    ways = list(directions) if is_list(directions) else [directions] * len(measures)
    codes: dict[Any, int] = {**DIRECTIONS_BY_WORD, 1: 1, -1: -1, None: 0}
    if len(ways) != len(measures) or any(way not in list(codes) for way in ways):
        raise ValueError(
            f"directions must be 'below' (1) or 'above' (-1), once or for each of the {len(measures)} measures, "
            f"not {directions!r}"
        )
    known = np.array([codes[way] for way in ways])
    if table is None:
        return known
    if (clashes := known * table.directions < 0).any():
        raise ValueError(f"start and directions disagree on which way {measures[clashes.argmax()]!r} runs")
    return np.where(known != 0, known, table.directions)


def given_costs(cost: Any, grade_order: Any, labels: list[Any]) -> Floats:
    """`[true class, given class]`, in the order of `labels`."""
    if cost is None:
        return 1 - np.eye(len(labels))
    rows = columns = labels if grade_order is None else list(grade_order)
    if isinstance(cost, pd.DataFrame):
        rows, columns = list(cost.index), list(cost.columns)
    try:
        matrix = np.array(cost, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (len(rows), len(columns)) or not (np.isfinite(matrix) & (matrix >= 0)).all():
        raise ValueError(f"cost must be {len(rows)} rows of {len(columns)} finite numbers, none negative: {cost!r}")
    if rows is labels and isinstance(labels[0], str):
        raise ValueError("with text grades, cost needs grade_order to say which row is which, or must be a DataFrame")
    places: list[Any] = [[find_label(label, axis) for label in labels] for axis in (rows, columns)]
    for found in places:
        if None in found:
            raise ValueError(f"cost lacks a row or a column for the grade {labels[found.index(None)]!r}")
    return matrix[np.ix_(*places)]


def given_start(table: LimitTable, directions: Ints, locked: Any, measures: list[str], grades: list[Any]) -> Start:
    limits = np.where(np.isinf(table.limits), np.inf, table.limits * directions)
    nested = np.minimum.accumulate(limits[::-1])[::-1]  # What a worse grade refuses, a better one refuses too.
    if (looser := np.isfinite(limits) & (limits > nested)).any():
        grade, measure = np.argwhere(looser)[0]
        raise ValueError(
            f"start: {measures[measure]!r} has a looser limit for {grades[grade]!r} than for a worse grade"
        )
    return Start(nested, _locks(locked, measures, grades[:-1]), table.votes)


def _locks(locked: Any, measures: list[str], grades: list[Any]) -> NDArray[np.bool_]:
    locks = np.zeros((len(grades), len(measures)), bool)
    if locked is True or (isinstance(locked, str) and locked == "all"):
        return ~locks
    entries = list(locked) if is_list(locked) else [] if locked is None else [locked]
    if entries and all(np.asarray(entry).dtype == bool for entry in entries):
        if np.shape(entries) not in (locks.shape, locks.shape[1:]):
            raise ValueError(f"locked, as a mask, must be shaped {locks.shape}, not {np.shape(entries)}")
        return locks | np.array(entries)
    for entry in entries:
        if not is_list(entry):
            locks[:, _measure_index(entry, measures, "locked")] = True
        elif len(entry) == 2 and (grade := find_label(entry[1], grades)) is not None:
            locks[grade, _measure_index(entry[0], measures, "locked")] = True
        else:
            raise ValueError(f"locked has {entry!r}; a pair must be a measure and one of the grades {grades}")
    return locks


def _measure_index(measure: Any, measures: list[str], parameter: str) -> int:
    if measure in measures:
        return measures.index(measure)
    if isinstance(measure, int | np.integer) and 0 <= measure < len(measures):
        return int(measure)
    raise ValueError(f"{parameter} names {measure!r}, which is not one of the measures {measures}")
