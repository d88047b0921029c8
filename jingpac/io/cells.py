"""Turning a table's cells into numbers and labels."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.core.schema import InputSchema
from jingpac.core.text import excerpt
from jingpac.io.limits import check_shape
from jingpac.io.spelling import TRUTHS, to_floats
from jingpac.io.table import Table

MOST_CATEGORIES = 1000
MOST_FRACTIONAL_LABELS = 20
ROWS_PER_BLOCK = 4096  # Columns are turned into rows while they are in the cache.


def texts(cells: pd.Series, name: str, table: Table) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's index into the column's distinct texts."""
    codes, values = pd.factorize(cells)
    merged, distinct = pd.factorize(np.array([str(value).strip() for value in values], object))
    codes = np.append(merged, -1)[codes]
    missing = [-1, *np.flatnonzero((distinct == "") | ((distinct == "?") & (name in table.categories)))]
    if len(rows := np.flatnonzero(np.isin(codes, missing))):
        raise ValueError(f"{table.place(rows[0])}: column {excerpt(name)} is empty")
    if name in table.categories:
        _refuse_strangers(codes, list(distinct), table.categories[name], name, table, "that the header declares")
    return codes, list(distinct)


def _refuse_strangers(
    codes: NDArray[np.intp], values: list[str], known: tuple[str, ...], name: str, table: Table, whose: str
) -> None:
    for code, value in enumerate(values):
        if value not in known:
            place = table.place(int(np.argmax(codes == code)))
            raise ValueError(f"{place}: {excerpt(value)} in column {excerpt(name)} is not one of the values {whose}")


def numbers(cells: pd.Series, name: str, table: Table) -> NDArray[Any]:
    array = cells.to_numpy()
    if array.dtype.kind not in "biuf":
        # Pieces of a file that held only numbers have been read as numbers already.
        is_text = np.array([isinstance(cell, str) for cell in array])
        spelled = cells[is_text].astype(str).str.strip().str.lower()
        array = np.where(is_text, np.nan, array).astype(float)
        array[is_text] = np.fmax(to_floats(spelled, table.decimal), spelled.map(TRUTHS).to_numpy(float))
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row = int(np.argmin(np.isfinite(array)))
        cell = cells.iloc[row]
        if pd.isna(cell) or not str(cell).strip():
            raise ValueError(f"{table.place(row)}: column {excerpt(name)} is empty")
        raise ValueError(f"{table.place(row)}: {excerpt(cell)} in column {excerpt(name)} is not a plain number")
    return array


def features(cells: pd.DataFrame, positions: list[int], schema: InputSchema, table: Table) -> NDArray[Any]:
    """The table that an estimator sees: bytes if that loses nothing, and float64 if not."""
    check_shape(table.path, len(cells), len(schema.feature_names))
    chosen = cells[positions]
    if not schema.categories and (chosen.dtypes == np.uint8).all():
        return np.ascontiguousarray(chosen.to_numpy())
    columns = []
    for name, (_, column) in zip(schema.columns, chosen.items(), strict=True):
        if name in schema.categories:
            codes, values = texts(column, name, table)
            _refuse_strangers(codes, values, schema.categories[name], name, table, "seen in training")
            columns += [codes == (values.index(value) if value in values else -1) for value in schema.categories[name]]
        else:
            columns.append(numbers(column, name, table))
    dtype = np.uint8 if all(map(_holds_bytes, columns)) else np.float64
    X = np.empty((len(cells), len(columns)), dtype)
    for start in range(0, len(X), ROWS_PER_BLOCK):
        X[start : start + ROWS_PER_BLOCK] = np.array(
            [column[start : start + ROWS_PER_BLOCK] for column in columns], dtype
        ).T
    return X


def _holds_bytes(column: NDArray[Any]) -> bool:
    return column.min() >= 0 and column.max() < 256 and (column.dtype.kind != "f" or not (column % 1).any())


def categories(cells: pd.Series, name: str, table: Table) -> tuple[str, ...]:
    values = table.categories.get(name) or sorted(texts(cells, name, table)[1])
    if len(values) > MOST_CATEGORIES:
        raise ValueError(
            f"{table.path}: column {excerpt(name)} has {len(values):,} texts; the limit is {MOST_CATEGORIES:,}"
        )
    return tuple(values)


def labels(cells: pd.Series, name: str, table: Table) -> NDArray[Any]:
    """Integers where that keeps the spelling, floats for a measured quantity, and text otherwise."""
    codes, values = texts(cells, name, table)
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value) for value in values):
        return np.array(values, np.int64)[codes]
    if len(values) > min(MOST_FRACTIONAL_LABELS, max(2, len(codes) // 2)):
        measured = to_floats(values, table.decimal)
        if np.isfinite(measured).all() and (measured % 1).any():
            return measured[codes]
    return np.array(values)[codes]
