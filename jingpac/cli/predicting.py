"""`jingpac predict`."""

import csv
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_regressor

from jingpac.cli.common import check_output, loaded, naming_lines, tell_notes
from jingpac.core.files import write_text
from jingpac.core.text import printable, spreadsheet_text
from jingpac.io import read_blocks
from jingpac.io.images import holds_images


def run_predict(
    model_path: Path,
    path: Path,
    output: Path | None,
    reject: float | None,
    unknown: str,
    where: bool,
    reading: dict[str, Any],
) -> None:
    if output:
        check_output(output, model_path, path)
    model = loaded(model_path, reject)
    if reject and unknown in map(str, model.classes_):
        raise ValueError(f"{unknown!r} is also a label; give --unknown another text for rejected rows")
    if where and not holds_images(str(path)):
        raise ValueError("--where names image files, and the data are not images")
    as_cell = _csv_cell if output and output.suffix.lower() in (".csv", ".tsv") else printable
    texts = []  # Nothing is written until every row has an answer.
    for data in read_blocks(path, model.schema_, **reading):
        with naming_lines(data):
            codes, labels = _answers(model, data.X, reject)
        lines = np.array([as_cell(label) for label in (*labels, unknown)], object)[codes].tolist()
        if where:
            lines = [f"{as_cell(data.place(row))}\t{line}" for row, line in enumerate(lines)]
        texts.append("\n".join(lines) + "\n")
    if output:
        write_text(output, "".join(texts))
    else:
        sys.stdout.write("".join(texts))
    tell_notes(data)


def _answers(model: Any, X: NDArray[Any], reject: float | None) -> tuple[NDArray[Any], list[Any]]:
    """Each row's index into the labels, or -1 if it is rejected; and the labels."""
    if is_regressor(model):
        values = model.predict(X)
        if values.ndim > 1:
            return np.arange(len(X)), [" ".join(map(str, row)) for row in values.tolist()]
        return np.arange(len(X)), values.tolist()
    codes = model._class_indices(X)
    return np.where(model.confidence(X) < reject, -1, codes) if reject else codes, model.classes_.tolist()


def _csv_cell(label: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([spreadsheet_text(printable(label)) if isinstance(label, str) else label])
    return line.getvalue().removesuffix("\r\n")
