"""What the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sklearn.base import is_regressor

from jingpac.core.files import check_writable
from jingpac.core.validation import CellError
from jingpac.io import Data, load


def tell(message: str) -> None:
    """Everything but a command's result goes to standard error."""
    print(message, file=sys.stderr)


def tell_notes(data: Data) -> None:
    for note in data.notes:
        tell(f"Note: {note}.")


def loaded(path: Path, reject: float | None) -> Any:
    model = load(path)
    if reject is not None and is_regressor(model):
        raise ValueError("--reject applies only to classifiers")
    return model


def check_output(output: Path, *inputs: Path | None) -> None:
    check_writable(output)
    for path in filter(None, inputs):
        if output.resolve() == path.resolve() or (output.is_file() and path.exists() and output.samefile(path)):
            raise ValueError(f"{output} is also an input of this command; write to another file")


@contextmanager
def naming_lines(data: Data) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        column = data.feature_names[error.column] if isinstance(error.column, int) else error.column
        raise ValueError(f"{data.place(error.row)}: {error.value} in column {column!r}; {error.advice}") from None
