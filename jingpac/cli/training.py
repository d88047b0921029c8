"""`jingpac train`."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jingpac.cli.common import check_output, naming_lines, tell, tell_notes
from jingpac.cli.evaluating import save_report, score_text
from jingpac.core.cluster import on_cluster
from jingpac.core.stopping import INTERRUPTED
from jingpac.io import Data, read_data, save
from jingpac.io.fitting import draw_seed, fit_to_data, targets_for, use_image_shape
from jingpac.io.parameters import apply_parameters, read_parameters
from jingpac.io.registry import model_class
from jingpac.io.settings import apply_settings
from jingpac.scores import score_model

EXIT_INTERRUPTED = 130


@dataclass(frozen=True)
class Training:
    """The command's arguments and options."""

    data: Path
    reading: dict[str, Any]  # The options of `read_data`.
    output: Path
    model: str | None
    settings: list[str]
    seed: int | None
    test: Path | None
    params: Path | None
    checkpoint: Path | None
    report: Path | None
    scheduler: str | None


def run_train(job: Training) -> None:
    check_output(job.output, job.data, job.test, job.params)
    if job.report:
        check_output(job.report, job.data, job.test, job.params, job.output)
    data = read_data(job.data, **job.reading)
    model = _model(job, data)
    test_data = _test_data(job, job.test, data) if job.test else None
    test_labels = targets_for(model, test_data) if test_data else None
    started = time.perf_counter()
    with on_cluster(job.scheduler):
        interrupted = fit_to_data(model, data).stop_reason_ == INTERRUPTED
    save(model, job.output)
    tell_notes(data)
    tell(f"Trained on {len(data.X):,} rows in {time.perf_counter() - started:.1f} s: {model.summary()}.")
    tell(f"{'Interrupted; saved the best model so far' if interrupted else 'Saved'} to {job.output}.")
    if interrupted:
        sys.exit(EXIT_INTERRUPTED)
    if test_data and test_labels is not None:
        with naming_lines(test_data):
            print(score_text(score_model(model, test_data.X, test_labels)))
        tell_notes(test_data)
    if job.report:
        rows = job.test.name if job.test else f"its own training rows, {job.data.name}"
        save_report(model, job.report, test_data or data, f"{job.output.name} on {rows}")


def _test_data(job: Training, path: Path, training: Data) -> Data:
    """If the training rows were one split or sheet of this very file, the test rows are the one called "test"."""
    part: dict[str, Any] = {name: "test" for name in ("split", "sheet") if job.reading[name] and path == job.data}
    target = None if training.schema.target else job.reading["target"]  # An .npz file's is in no schema.
    return read_data(path, target, schema=training.schema, **part)


def _model(job: Training, data: Data) -> Any:
    name, values = read_parameters(job.params, job.model) if job.params else (job.model or "hybrid", {})
    model, labels = model_class(name)(), None if data.y is None else np.unique(data.y).tolist()
    use_image_shape(model, data)
    apply_parameters(model, values, labels)
    model.set_params(verbose=model.verbose or int(sys.stderr.isatty()))
    apply_settings(model, job.settings, labels)
    if job.checkpoint:
        if "checkpoint" not in model.get_params():
            raise ValueError(f"--checkpoint is for the evolutionary models, not for {name}")
        model.set_params(checkpoint=str(job.checkpoint))
    if job.seed is not None:
        model.set_params(random_state=job.seed)
    draw_seed(model)
    return model
