"""What each command does: read, call the library, print."""

import csv
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

import jingpac
from jingpac.cli.printing import score_text
from jingpac.core.files import check_writable, write_text
from jingpac.core.text import printable, spreadsheet_text
from jingpac.core.validation import CellError
from jingpac.io import Data, load, read_data
from jingpac.io.fitting import targets_for
from jingpac.io.images import holds_images
from jingpac.scores import score_model


def tell(message: str) -> None:
    """Everything but a command's result goes to standard error."""
    print(message, file=sys.stderr)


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
    model = _loaded(model_path, reject)
    data = read_data(path, schema=model.schema_, labels=False, **reading)
    with naming_lines(data):
        codes, labels = pd.factorize(model.predict_or_reject(data.X, reject) if reject else model.predict(data.X))
    if reject and unknown in map(str, model.classes_):
        raise ValueError(f"{unknown!r} is also a label; give --unknown another text for rejected rows")
    as_cell = _csv_cell if output and output.suffix.lower() in (".csv", ".tsv") else printable
    lines = np.array([f"{as_cell(label)}\n" for label in (*labels, unknown)], object)[codes].tolist()
    if where:
        if not holds_images(str(path)):
            raise ValueError("--where names image files, and the data are not images")
        lines = [f"{as_cell(data.place(row))}\t{line}" for row, line in enumerate(lines)]
    if output:
        write_text(output, "".join(lines))
    else:
        sys.stdout.write("".join(lines))


def run_evaluate(
    model_path: Path, path: Path, as_json: bool, reject: float | None, report: Path | None, reading: dict[str, Any]
) -> None:
    if report:
        check_output(report, model_path, path)
    model = _loaded(model_path, reject)
    data = read_data(path, schema=model.schema_, **reading)
    for note in data.notes:
        tell(f"Note: {note}.")
    with naming_lines(data):
        scores = score_model(model, data.X, targets_for(model, data), reject)
    print(json.dumps(scores.to_document()) if as_json else score_text(scores))
    if report:
        save_report(model, report, data, f"{model_path.name} on {path.name}")


def save_report(model: Any, report: Path, data: Data, title: str) -> None:
    jingpac.plots.write_report(model, report, data.X, targets_for(model, data), title=title)
    tell(f"Wrote the report to {report}.")


def run_show(model_path: Path) -> None:
    print(load(model_path).describe())


def run_export(
    model_path: Path, output: Path, to: str | None, reject: float | None, tiebreak: bool, vectors: Path | None
) -> None:
    check_output(output, model_path, vectors)
    model = _loaded(model_path, reject)
    data = read_data(vectors, schema=model.schema_, labels=False) if vectors else None
    with naming_lines(data) if data else nullcontext():
        options = {"min_confidence": reject or 0, "tiebreak": tiebreak, "vectors": data.X if data else None}
        exported = jingpac.export.export_model(model, output, to, **options)
    print("\n".join([f"Wrote {' and '.join(map(str, exported.paths))}.", *exported.notes]))


def _csv_cell(label: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([spreadsheet_text(printable(label)) if isinstance(label, str) else label])
    return line.getvalue().removesuffix("\r\n")


def _loaded(path: Path, reject: float | None) -> Any:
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
