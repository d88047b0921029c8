"""The one way in for data files."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.core.files import PathLike
from jingpac.core.parameters import check_choice, check_count, check_number
from jingpac.core.schema import POLARITIES, InputSchema
from jingpac.core.text import did_you_mean, excerpt
from jingpac.io import cells as convert
from jingpac.io.formats import open_table
from jingpac.io.images import DEFAULT_GRID, holds_images, read_images
from jingpac.io.table import Table

MOST_GRID_SIDE = 128
USUAL_TARGETS = ("class", "label", "target", "grade")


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
    grid : (height, width) to scale images to; by default (13, 8).
    polarity : "light" or "dark", the ink of the images; by default the schema's, or else a guess.
    sheet : of a workbook; by default the one that clearly holds the data.
    split : read only the rows of an .npz file whose `split` is this.
    """
    path = os.fspath(path)
    if holds_images(path):
        table = _open_images(path, schema, grid, polarity)
    elif grid or polarity:
        raise ValueError(f"{path}: a grid and a polarity apply only to images")
    else:
        table = open_table(path, schema.columns if schema and schema.named else (), sheet, split)
    return _read_new(table, target) if schema is None else _read_like(table, target, schema, labels)


def _open_images(path: str, schema: InputSchema | None, grid: tuple[int, int] | None, polarity: str | None) -> Table:
    if polarity is not None:
        check_choice("polarity", polarity, POLARITIES)
    if schema is None:
        for side in grid or ():
            check_count("each side of the grid", side)
            check_number("each side of the grid", side, 1, MOST_GRID_SIDE)
        return read_images(path, grid or DEFAULT_GRID, polarity, polarity is None)
    if schema.polarity is None or schema.image_shape is None:
        raise ValueError(f"{path}: the model was not trained on images of bits, so it cannot read image files")
    return read_images(path, schema.image_shape, polarity or schema.polarity, schema.polarity_guessed and not polarity)


def _read_new(table: Table, target: str | int | None) -> Data:
    names = table.names
    target_at = None if table.has_labels is False else _find_target(table, target)
    declared = [at for at, name in enumerate(names) if set(table.categories.get(name, "01")) != {"0", "1"}]
    cells = table.read([*declared, *([] if target_at is None else [target_at])])
    positions = [at for at in range(len(names)) if at != target_at]
    notes = list(table.notes)
    if target_at is not None and table.has_labels is None:
        notes.append(f"the target is column {excerpt(names[target_at]) if table.named else target_at + 1}")
    if holds_images(table.path) and table.polarity_guessed:
        notes.append(f"the ink is taken to be {table.polarity}")
    free = [at for at in positions if at not in declared] if table.has_labels is None and table.targets is None else []
    if blank := [at for at in free if cells[at].isna().all()]:
        positions = [at for at in positions if at not in blank]
        notes += [f"column {excerpt(names[at])} is empty, and is left out" for at in blank]
    identifiers = [at for at in free if at not in blank and convert.only_identifies(cells[at])]
    if len(identifiers) < len(positions):
        positions = [at for at in positions if at not in identifiers]
        notes += [f"column {excerpt(names[at])} only numbers or names the rows, and is left out" for at in identifiers]
        for at, first in table.repeats.items():
            if first in identifiers:  # The plain name goes to the column that is read.
                names[at], names[first] = names[first], names[at]
    if not positions:
        raise ValueError(f"{table.place(0)}: only one column; features and a target are needed")
    text_positions = [at for at in positions if at in declared or convert.holds_text(cells[at])]
    schema = InputSchema(
        columns=tuple(names[at] for at in positions),
        named=table.named,
        categories={names[at]: convert.categories(cells[at], names[at], table) for at in text_positions},
        target=None if target_at is None else names[target_at],
        file_columns=tuple(names),
        image_shape=table.image_shape,
        polarity=table.polarity,
        polarity_guessed=table.polarity_guessed,
    )
    return replace(_converted(table, cells, positions, target_at, schema, notes), **_own_targets(table, target))


def _read_like(table: Table, target: str | int | None, schema: InputSchema, with_labels: bool) -> Data:
    by_name = schema.named and table.named
    names = _names_as_in_training(table, schema) if by_name else _names_by_position(table, schema)
    exact = {name: at for at, name in enumerate(names)}
    positions = [
        exact[name] if name in exact else _find(name, names, table, "which the model needs") for name in schema.columns
    ]
    spare = sorted(set(range(len(names))) - set(positions))
    if not with_labels or table.targets is not None:
        target_at = None
    elif target is not None:
        target_at = _find_target(table, target)
    else:
        wanted = (schema.target or "").casefold()
        matches = [at for at in spare if names[at].casefold() == wanted or schema.target is None]
        target_at = matches[0] if len(matches) == 1 else None
    text_positions = [at for at, name in zip(positions, schema.columns, strict=True) if name in schema.categories]
    cells = table.read([*text_positions, *spare])
    for at in () if by_name else spare:
        if names[at] != (schema.target or "") and not cells[at].is_unique:
            raise ValueError(f"{table.place(0)}: column {at + 1} should number the rows, as in training; add a header")
    return replace(_converted(table, cells, positions, target_at, schema, table.notes), **_own_targets(table, target))


def _converted(
    table: Table,
    cells: pd.DataFrame,
    positions: list[int],
    target_at: int | None,
    schema: InputSchema,
    notes: list[str],
) -> Data:
    if not len(cells):
        raise ValueError(f"{table.path}: no rows of data")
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
    return {"y": table.targets[:, _find_target(replace(table, names=names), target)]}


def _names_as_in_training(table: Table, schema: InputSchema) -> list[str]:
    """Two columns with one name can be told apart only if the training file had both."""
    names, known = list(table.names), schema.file_columns
    for at, first in table.repeats.items():
        if names[at] in known and names[first] in known:
            names[first], names[at] = sorted((names[first], names[at]), key=known.index)
        elif names[first].casefold() in map(str.casefold, schema.columns):
            raise ValueError(f"{table.path}: columns {first + 1} and {at + 1} are both named {excerpt(names[first])}")
    return names


def _names_by_position(table: Table, schema: InputSchema) -> list[str]:
    """The training file's columns, with or without the target; or the features alone."""
    with_target = [*schema.columns, schema.target or ""]
    layouts = [list(schema.file_columns), [name for name in schema.file_columns if name != schema.target]]
    if table.has_labels is not None:
        layouts = [with_target if table.has_labels else list(schema.columns)]
    else:
        layouts += [list(schema.columns)] if schema.file_columns else [list(schema.columns), with_target]
    for layout in layouts:
        if len(layout) == len(table.names):
            return layout
    found = f"{len(table.names) - table.has_labels} features" if table.has_labels else f"{len(table.names)} columns"
    raise ValueError(f"{table.place(0)}: {found}, but the model reads {len(schema.columns)} features")


def _find_target(table: Table, target: str | int | None) -> int:
    n_columns = len(table.names)
    if target is None:
        usual = [at for at, name in enumerate(table.names) if name.casefold() in USUAL_TARGETS]
        return usual[0] if len(usual) == 1 else n_columns - 1
    if isinstance(target, str) and (target in table.names or not target.removeprefix("-").isdecimal()):
        return _find(target, table.names, table, "to take as the target")
    if not -n_columns <= int(target) < n_columns:
        raise ValueError(f"{table.path}: no column {target}; the {n_columns} columns are numbered from 0")
    return int(target) % n_columns


def _find(name: str, names: list[str], table: Table, purpose: str) -> int:
    if name in names:
        return names.index(name)
    alike = np.flatnonzero([other.casefold() == name.casefold() for other in names])
    if len(alike) == 1:
        return int(alike[0])
    raise ValueError(f"{table.path}: no column {excerpt(name)}, {purpose}{did_you_mean(name, names, 0.75)}")
