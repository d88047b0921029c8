"""Finding columns: the target of a training file, and in a later file those that a model was trained on."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from jingpac.core.schema import InputSchema
from jingpac.core.text import did_you_mean, excerpt
from jingpac.io.columns import holds_text, is_id_name, only_identifies
from jingpac.io.header import USUAL_TARGETS
from jingpac.io.table import Table

MANY_ROWS = 1000  # So many whole numbers that all differ are no measurement.
ROW_NAMES = "\0"  # Stands for a column that its header shows to be no feature.


class Match(NamedTuple):
    """The positions in a file of what a model reads. `row_names` are taken for such only by their position."""

    features: list[int]
    target: int | None
    as_text: list[int]
    row_names: list[int]
    unwanted: list[int]

    @classmethod
    def of(cls, table: Table, schema: InputSchema, target: str | int | None, with_labels: bool) -> Self:
        by_header = schema.named and table.named
        names = _names_by_header(table, schema) if by_header else _names_by_position(table, schema)
        exact = {name: at for at, name in enumerate(names)}
        features = [
            exact[name] if name in exact else find_column(name, names, table, "which the model needs")
            for name in schema.columns
        ]
        spare, wanted = sorted(set(range(len(names))) - set(features)), schema.target or ""
        if not with_labels or table.targets is not None:
            targets = []
        elif target is not None:
            targets = [find_target(table, target)]
        else:
            targets = [at for at in spare if names[at].casefold() == wanted.casefold()] or ([] if wanted else spare)
        targets = targets if len(targets) == 1 else []
        row_names = [] if by_header or wanted in names else [at for at in spare if names[at] != ROW_NAMES]
        as_text = [at for at, name in zip(features, schema.columns, strict=True) if name in schema.categories]
        unwanted = sorted(set(spare) - {*targets, *row_names})
        return cls(features, next(iter(targets), None), as_text + targets, row_names, unwanted)

    def check_row_names(self, cells: pd.DataFrame, table: Table) -> None:
        """Without a header, a row's number and its features could as well be its features and a label."""
        for at in self.row_names:
            names = cells[at]
            counts = names.dtype.kind in "iu" and (len(names) >= MANY_ROWS or 0 < np.ptp(names) == len(names) - 1)
            if not ((counts or holds_text(names)) and names.is_unique):
                raise ValueError(
                    f"{table.place(0)}: column {at + 1} should number the rows, as in training; add a header"
                )


def find_target(table: Table, target: str | int | None) -> int:
    n_columns = len(table.names)
    if target is None:
        usual = [at for at, name in enumerate(table.names) if name.casefold() in USUAL_TARGETS]
        return usual[0] if len(usual) == 1 else n_columns - 1
    if isinstance(target, str) and (target in table.names or not target.removeprefix("-").isdecimal()):
        return find_column(target, table.names, table, "to take as the target")
    if not -n_columns <= int(target) < n_columns:
        raise ValueError(f"{table.path}: no column {target}; the {n_columns} columns are numbered from 0")
    return int(target) % n_columns


def find_column(name: str, names: list[str], table: Table, purpose: str) -> int:
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    hint = did_you_mean(name, names, 0.75) or ("" if table.named else "; the file has no header")
    raise ValueError(f"{table.path}: no column {excerpt(name)}, {purpose}{hint}")


def _names_by_header(table: Table, schema: InputSchema) -> list[str]:
    """Two columns with one name can be told apart only if the training file had both, or one numbers the rows."""
    names, known = list(table.names), schema.file_columns
    for at, first in table.repeats.items():
        if names[at] in known and names[first] in known:
            names[first], names[at] = sorted((names[first], names[at]), key=known.index)
        elif names[first].casefold() in map(str.casefold, schema.columns):
            cells = table.cells()
            numbering = [only_identifies(cells[column], names[first]) for column in (first, at)]
            if numbering[0] == numbering[1]:
                raise ValueError(
                    f"{table.path}: columns {first + 1} and {at + 1} are both named {excerpt(names[first])}"
                )
            if numbering[0]:
                names[first], names[at] = names[at], names[first]
    return names


def _names_by_position(table: Table, schema: InputSchema) -> list[str]:
    """The training file's columns, with or without the target; or the features alone. A header may say which."""
    target = schema.target or ""
    if table.named and table.has_labels is None:
        roles = [
            target if name.casefold() in USUAL_TARGETS else ROW_NAMES if is_id_name(name) else None
            for name in table.names
        ]
        if roles.count(None) == len(schema.columns) and roles.count(target) <= 1:
            features = iter(schema.columns)
            return [next(features) if role is None else role for role in roles]
    with_target = [*schema.columns, target]
    layouts = [list(schema.file_columns), [name for name in schema.file_columns if name != target]]
    if table.has_labels is not None:
        layouts = [with_target if table.has_labels else list(schema.columns)]
    else:
        layouts += [list(schema.columns)] if schema.file_columns else [list(schema.columns), with_target]
    for layout in layouts:
        if len(layout) == len(table.names):
            return layout
    found = f"{len(table.names) - table.has_labels} features" if table.has_labels else f"{len(table.names)} columns"
    raise ValueError(f"{table.place(0)}: {found}, but the model reads {len(schema.columns)} features")
