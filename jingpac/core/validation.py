"""Checks of data, with messages that name the place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_LONE_NUMBERS = 50


class CellError(ValueError):
    """A bad value in X. A caller that read X from a file can name the line of `row`."""

    def __init__(self, value: object, row: int, column: int | str, advice: str) -> None:
        super().__init__(value, row, column, advice)
        self.value, self.row, self.column, self.advice = value, row, column, advice

    def __str__(self) -> str:
        return f"X has {self.value} in row {self.row}, column {self.column!r}; {self.advice}"


def check_finite(X: NDArray[Any], names: Sequence[str] | None = None) -> None:
    # The extremes show NaN and infinity too, and need no copy of the table.
    if X.dtype.kind == "f" and not (np.isfinite(X.min()) and np.isfinite(X.max())):
        row, column = np.argwhere(~np.isfinite(X))[0]
        value = "NaN" if np.isnan(X[row, column]) else "infinity"
        raise CellError(value, row, int(column) if names is None else names[column], "fill it in or drop the row")


def check_bits(X: NDArray[Any], why: str = "programs read bits") -> None:
    others = (X != 0) & (X != 1)
    if others.any():
        row, column = np.argwhere(others)[0]
        raise CellError(X[row, column], row, int(column), f"{why}, so only 0 and 1 are allowed")


def kernel_table(X: ArrayLike) -> NDArray[Any]:
    """A table in row order, of one of the three types that the kernels are compiled for.

    It is marked read-only, as a DataFrame's values are: numba would compile everything again for the difference.
    """
    table = np.asarray(X)
    if table.dtype == bool:
        table = table.view(np.uint8)
    table = np.ascontiguousarray(table, table.dtype if table.dtype in (np.uint8, np.float32) else np.float64).view()
    table.flags.writeable = False
    return table


def is_quantity(values: NDArray[Any], n_rows: int) -> bool:
    """Whether a target's distinct values measure something: fractions, or many numbers with gaps that seldom repeat."""
    seldom_repeat = len(values) > max(MOST_LONE_NUMBERS, n_rows / 3)
    return bool((values % 1).any() or (seldom_repeat and float(values.max()) - float(values.min()) >= len(values)))
