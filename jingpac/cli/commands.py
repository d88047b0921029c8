"""What each command does: read, call the library, print."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_regressor

from jingpac.cli.printing import score_text
from jingpac.core.files import check_writable, write_text
from jingpac.core.stopping import Interrupted
from jingpac.core.text import printable
from jingpac.core.validation import CellError
from jingpac.io import Data, load, read_data, save
from jingpac.io.registry import model_class
from jingpac.io.settings import apply_settings
from jingpac.scores import score_model

EXIT_INTERRUPTED = 130


def tell(message: str) -> None:
    """Everything but a command's result goes to standard error."""
    print(message, file=sys.stderr)


def run_train(
    path: Path, output: Path, name: str, target: str | None, settings: list[str], seed: int | None, test: Path | None
) -> None:
    model = model_class(name)(random_state=seed, verbose=int(sys.stderr.isatty()))
    apply_settings(model, settings)
    _check_output(output, path, test)
    data = read_data(path, target)
    labels = _labels(data, model)
    if not is_regressor(model):
        _check_classes(data, labels)
    test_data = read_data(test, schema=data.schema) if test else None
    test_labels = _labels(test_data, model) if test_data else None
    started, interrupted = time.perf_counter(), False
    try:
        model.fit(pd.DataFrame(data.X, columns=data.feature_names, copy=False), labels)
    except Interrupted:
        interrupted = True
    model._adopt_schema(data.schema)
    save(model, output)
    for note in data.notes:
        tell(f"Note: {note}.")
    tell(f"Trained on {len(labels):,} rows in {time.perf_counter() - started:.1f} s: {model.summary()}.")
    tell(f"{'Interrupted; saved the best model so far' if interrupted else 'Saved'} to {output}.")
    if interrupted:
        sys.exit(EXIT_INTERRUPTED)
    if test_data and test_labels is not None:
        with _naming_lines(test_data):
            print(score_text(score_model(model, test_data.X, test_labels)))


def run_predict(model_path: Path, path: Path, output: Path | None) -> None:
    if output:
        _check_output(output, model_path, path)
    model = load(model_path)
    data = read_data(path, schema=model.schema_, labels=False)
    with _naming_lines(data):
        codes, labels = pd.factorize(model.predict(data.X))
    text = "".join(np.array([f"{printable(label)}\n" for label in labels], object)[codes].tolist())
    if output:
        write_text(output, text)
    else:
        sys.stdout.write(text)


def run_evaluate(model_path: Path, path: Path, target: str | None, as_json: bool) -> None:
    model = load(model_path)
    data = read_data(path, target, schema=model.schema_)
    with _naming_lines(data):
        scores = score_model(model, data.X, _labels(data, model))
    print(json.dumps(scores.to_document()) if as_json else score_text(scores))


def run_show(model_path: Path) -> None:
    print(load(model_path).describe())


def _labels(data: Data, model: Any) -> NDArray[Any]:
    if data.y is None:
        wanted = f" in a column {data.schema.target!r}" if data.schema.named and data.schema.target else ""
        raise ValueError(f"{data.place(0)}: no labels{wanted}, and this command needs them")
    if not is_regressor(model):
        return data.y
    values = pd.to_numeric(pd.Series(data.y).astype(str).str.replace(",", "."), errors="coerce").to_numpy(float)
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        raise ValueError(f"{data.place(row)}: the target {str(data.y[row])!r} is not a number")
    return values


def _check_classes(data: Data, labels: NDArray[Any]) -> None:
    if (labels == labels[0]).all():
        raise ValueError(f"{data.place(0)}: every row has the one class {labels[0].item()!r}; at least two are needed")
    if labels.dtype.kind == "f":
        raise ValueError(
            f"{data.place(0)}: column {data.schema.target!r} is continuous, not classes; "
            "name another with --target, or use --model backprop-regressor"
        )


def _check_output(output: Path, *inputs: Path | None) -> None:
    check_writable(output)
    if output.is_file() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise ValueError(f"{output} is also an input of this command; write to another file")


@contextmanager
def _naming_lines(data: Data) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        column = data.feature_names[error.column] if isinstance(error.column, int) else error.column
        raise ValueError(f"{data.place(error.row)}: {error.value} in column {column!r}; {error.advice}") from None
