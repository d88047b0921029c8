"""`jingpac train`."""

import sys
import time
from pathlib import Path

from jingpac.cli.commands import check_output, naming_lines, tell
from jingpac.cli.printing import score_text
from jingpac.core.stopping import INTERRUPTED
from jingpac.io import read_data, save
from jingpac.io.fitting import fit_to_data, targets_for, use_image_shape
from jingpac.io.registry import model_class
from jingpac.io.settings import apply_settings
from jingpac.scores import score_model

EXIT_INTERRUPTED = 130


def run_train(
    path: Path,
    output: Path,
    name: str,
    target: str | None,
    settings: list[str],
    seed: int | None,
    test: Path | None,
    grid: tuple[int, int] | None,
    polarity: str | None,
) -> None:
    model = model_class(name)(random_state=seed, verbose=int(sys.stderr.isatty()))
    check_output(output, path, test)
    data = read_data(path, target, grid=grid, polarity=polarity)
    use_image_shape(model, data)
    apply_settings(model, settings)
    test_data = read_data(test, schema=data.schema) if test else None
    test_labels = targets_for(model, test_data) if test_data else None
    started = time.perf_counter()
    interrupted = fit_to_data(model, data).stop_reason_ == INTERRUPTED
    save(model, output)
    for note in data.notes:
        tell(f"Note: {note}.")
    tell(f"Trained on {len(data.X):,} rows in {time.perf_counter() - started:.1f} s: {model.summary()}.")
    tell(f"{'Interrupted; saved the best model so far' if interrupted else 'Saved'} to {output}.")
    if interrupted:
        sys.exit(EXIT_INTERRUPTED)
    if test_data and test_labels is not None:
        with naming_lines(test_data):
            print(score_text(score_model(model, test_data.X, test_labels)))
