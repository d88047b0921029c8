"""What a reader gives: named columns of cells, and the place in the file of each row."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray


@dataclass
class Table:
    """
    Attributes
    ----------
    names : the columns' names, made up if `named` is false.
    read : gives the cells in blocks of rows; see `blocks`.
    place : "file, line N" for a row of the cells.
    categories : the values that the file itself declares for a column.
    has_labels : whether the last column holds labels, where the format says so.
    targets : (n_rows, n_targets), where the format keeps them apart from the cells.
    repeats : for a column whose name was already taken, the position of the first with that name.
    decimal : the file's decimal mark.
    notes : the reader's choices.
    """

    path: str
    names: list[str]
    read: Callable[[Collection[int], Collection[int]], Iterable[pd.DataFrame]]
    place: Callable[[int], str]
    named: bool = False
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    has_labels: bool | None = None
    image_shape: tuple[int, int] | None = None
    polarity: str | None = None
    polarity_guessed: bool = True
    targets: NDArray[Any] | None = None
    repeats: dict[int, int] = field(default_factory=dict)
    decimal: str = "."
    notes: list[str] = field(default_factory=list)

    def blocks(self, as_text: Collection[int] = (), unwanted: Collection[int] = ()) -> Iterator[pd.DataFrame]:
        """Columns are labelled by position. Those `as_text` are not converted, and the `unwanted` may be missing."""
        blocks = filter(len, self.read(as_text, unwanted))
        if (first := next(blocks, None)) is None:
            raise ValueError(f"{self.path}: no rows of data")
        yield first
        yield from blocks

    def cells(self, as_text: Collection[int] = (), unwanted: Collection[int] = ()) -> pd.DataFrame:
        first, *others = self.blocks(as_text, unwanted)
        return pd.concat([first, *others], ignore_index=True) if others else first

    def from_row(self, first: int) -> Self:
        """For naming the places in a later block."""
        return replace(self, place=lambda row: self.place(first + row))


def pixel_names(shape: tuple[int, int]) -> list[str]:
    return [f"r{row}c{column}" for row in range(shape[0]) for column in range(shape[1])]
