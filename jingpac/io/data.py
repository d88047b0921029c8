"""The one way in for data files."""

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from jingpac.core.files import PathLike
from jingpac.core.parameters import check_choice, check_count, check_number
from jingpac.core.schema import POLARITIES, InputSchema
from jingpac.core.text import counted, excerpt
from jingpac.io import cells as convert
from jingpac.io.columns import holds_text, may_be_target, only_identifies
from jingpac.io.formats import open_table
from jingpac.io.images import DEFAULT_GRID, holds_images, read_images
from jingpac.io.matching import Match, find_column, find_target
from jingpac.io.table import Table

MOST_GRID_SIDE = 128


@dataclass(frozen=True)
class Data:
    """
    Attributes
    ----------
    X : (n_rows, n_features), uint8 where that loses nothing, else float64.
    y : the labels, or None if the file has none.
    schema : how the file became `X`.
    place : "file, line N" for a row.
    notes : the choices that the reader made, for showing to a user.
    """

    X: NDArray[Any]
    y: NDArray[Any] | None
    schema: InputSchema
    place: Callable[[int], str] = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def feature_names(self) -> list[str]:
        return self.schema.feature_names

    @property
    def image_shape(self) -> tuple[int, int] | None:
        return self.schema.image_shape


def read_data(
    path: PathLike,
    target: str | int | None = None,
    *,
    schema: InputSchema | None = None,
    labels: bool = True,
    keep: Collection[str] = (),
    grid: tuple[int, int] | None = None,
    polarity: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> Data:
    """Read a data file: CSV and its kin, Excel, ARFF, PLA, .npz, JINGPaC's reduced or extended format, or images.

    Parameters
    ----------
    target : the column of labels, by name or by position from 0. By default the one called "class", "label",
        "target" or "grade", or else the last.
    schema : a model's `schema_`, to read the file as that model's training file was read.
    labels : with a schema, False skips the labels, so that they may be blank.
    keep : columns to read as features even if they seem only to number or name the rows.
    grid : (height, width) to scale images to; by default (13, 8).
    polarity : "light" or "dark", the ink of the images; by default the schema's, or else a guess.
    sheet : of a workbook; by default the one that clearly holds the data.
    split : read only the rows of an .npz file whose `split` is this.
    """
    table = _open(os.fspath(path), target, schema, labels, grid, polarity, sheet, split)
    if schema is None:
        return _read_new(table, target, [keep] if isinstance(keep, str) else keep)
    match = Match.of(table, schema, target, labels)
    cells = table.cells(match.as_text, match.unwanted)
    match.check_row_names(cells, table)
    data = _converted(table, cells, match.features, match.target, schema, table.notes)
    return replace(data, **_own_targets(table, target))


def read_blocks(
    path: PathLike,
    schema: InputSchema,
    *,
    polarity: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> Iterator[Data]:
    """The rows that `read_data` gives for a model, without labels and a block at a time. It spares memory."""
    table, n_rows = _open(os.fspath(path), None, schema, False, None, polarity, sheet, split), 0
    match = Match.of(table, schema, None, False)
    for cells in table.blocks(match.as_text, match.unwanted):
        if not n_rows:
            match.check_row_names(cells, table)
        yield _converted(table.from_row(n_rows), cells, match.features, None, schema, table.notes)
        n_rows += len(cells)


def _open(
    path: str,
    target: str | int | None,
    schema: InputSchema | None,
    labels: bool,
    grid: tuple[int, int] | None,
    polarity: str | None,
    sheet: str | None,
    split: str | None,
) -> Table:
    if holds_images(path):
        return _open_images(path, schema, grid, polarity, labels)
    if grid or polarity:
        raise ValueError(f"{path}: a grid and a polarity apply only to images")
    known_names = schema.columns if schema and schema.named else [target] if isinstance(target, str) else ()
    return open_table(path, known_names, sheet, split)


def _open_images(
    path: str, schema: InputSchema | None, grid: tuple[int, int] | None, polarity: str | None, labels: bool
) -> Table:
    if polarity is not None:
        check_choice("polarity", polarity, POLARITIES)
    if schema is None:
        for side in grid or ():
            check_count("each side of the grid", side)
            check_number("each side of the grid", side, 1, MOST_GRID_SIDE)
        return read_images(path, grid or DEFAULT_GRID, polarity, polarity is None, True)
    if schema.polarity is None or schema.image_shape is None:
        raise ValueError(f"{path}: the model was not trained on images of bits, so it cannot read image files")
    may_turn = schema.polarity_guessed and not polarity
    return read_images(path, schema.image_shape, polarity or schema.polarity, may_turn, labels)


def _read_new(table: Table, target: str | int | None, keep: Collection[str]) -> Data:
    names = table.names
    target_at = None if table.has_labels is False else find_target(table, target)
    declared = [at for at, name in enumerate(names) if set(table.categories.get(name, "01")) != {"0", "1"}]
    targets = [] if target_at is None else [target_at]
    cells = table.cells([*declared, *targets])
    if target is None and target_at and not may_be_target(cells[target_at], names[target_at]):
        earlier = (at for at in reversed(range(target_at)) if may_be_target(cells[at], names[at]))
        return _read_new(table, next(earlier, target_at), keep)
    positions, notes = [at for at in range(len(names)) if at != target_at], list(table.notes)
    if table.has_labels is None and target_at is not None:
        notes.append(
            f"the target is column {excerpt(names[target_at]) if table.named else f'{target_at}, counted from 0'}"
        )
        kept = {find_column(name, names, table, "to keep") for name in keep}
        left_out = _idle_columns(table, cells, [at for at in positions if at not in kept], len(positions))
        for at, reason in left_out.items():
            which = "the first column" if at in table.repeats.values() else "column"
            notes.append(f"{which} {excerpt(names[at])} {reason}, and is left out")
        positions = [at for at in positions if at not in left_out]
        for at, first in table.repeats.items():
            if first in left_out:  # The plain name goes to the column that is read.
                names[at], names[first] = names[first], names[at]
    if holds_images(table.path) and table.polarity_guessed:
        notes.append(f"the ink is taken to be {table.polarity}")
    if not positions:
        raise ValueError(f"{table.place(0)}: only one column; features and a target are needed")
    text_positions = [at for at in positions if at in declared or holds_text(cells[at])]
    if any(infer_dtype(cells[at]) != "string" for at in text_positions):  # A piece without words lost its spelling.
        cells = table.cells([*text_positions, *targets])
    categories = {names[at]: convert.categories(cells[at], names[at], table) for at in text_positions}
    notes += [
        f"column {excerpt(names[at])} is text, and becomes {counted(len(categories[names[at]]), 'bit')}"
        for at in text_positions
        if at not in declared
    ]
    schema = InputSchema(
        columns=tuple(names[at] for at in positions),
        named=table.named,
        categories=categories,
        target=None if target_at is None else names[target_at],
        file_columns=tuple(names),
        image_shape=table.image_shape,
        polarity=table.polarity,
        polarity_guessed=table.polarity_guessed,
    )
    return replace(_converted(table, cells, positions, target_at, schema, notes), **_own_targets(table, target))


def _idle_columns(table: Table, cells: pd.DataFrame, positions: list[int], n_features: int) -> dict[int, str]:
    """Those to leave out, each with the reason. A table's only features stay, whatever they look like."""
    blank = {at: "is empty" for at in positions if cells[at].isna().all()}
    identifiers = [at for at in positions if at not in blank and only_identifies(cells[at], table.names[at])]
    if len(blank) + len(identifiers) == n_features:
        return blank
    return blank | dict.fromkeys(identifiers, "only numbers or names the rows")


def _converted(
    table: Table,
    cells: pd.DataFrame,
    positions: list[int],
    target_at: int | None,
    schema: InputSchema,
    notes: list[str],
) -> Data:
    X = convert.features(cells, positions, schema, table)
    y = None if target_at is None else convert.labels(cells[target_at], table.names[target_at], table)
    return Data(X, y, schema, table.place, tuple(notes))


def _own_targets(table: Table, target: str | int | None) -> dict[str, Any]:
    """`y`, from a format that keeps it apart. Several targets stay a table unless `target` picks one."""
    if table.targets is None:
        return {}
    names = [f"y{index}" for index in range(table.targets.shape[1])]
    if target in (None, "y"):
        return {"y": table.targets if len(names) > 1 else table.targets[:, 0]}
    return {"y": table.targets[:, find_target(replace(table, names=names), target)]}
