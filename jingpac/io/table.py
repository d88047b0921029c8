"""What a reader gives: named columns of cells, and the place in the file of each row."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray


@dataclass
class Table:
    """
    Attributes
    ----------
    names : the columns' names, made up if `named` is false.
    read : gives the cells, with the columns at the given positions left as text.
    place : "file, line N" for a row of the cells.
    categories : the values that the file itself declares for a column.
    has_labels : whether the last column holds labels, where the format says so.
    targets : (n_rows, n_targets), where the format keeps them apart from the cells.
    repeats : for a column whose name was already taken, the position of the first with that name.
    notes : the reader's choices.
    """

    path: str
    names: list[str]
    read: Callable[[Collection[int]], pd.DataFrame]
    place: Callable[[int], str]
    named: bool = False
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    has_labels: bool | None = None
    image_shape: tuple[int, int] | None = None
    polarity: str | None = None
    polarity_guessed: bool = True
    targets: NDArray[Any] | None = None
    repeats: dict[int, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def pixel_names(shape: tuple[int, int]) -> list[str]:
    return [f"r{row}c{column}" for row in range(shape[0]) for column in range(shape[1])]
