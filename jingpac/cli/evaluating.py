"""`jingpac evaluate`, and scores as text."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

import jingpac
from jingpac.cli.common import check_output, loaded, naming_lines, tell, tell_notes
from jingpac.core.text import printable
from jingpac.gp.circuit import circuit_size
from jingpac.io import Data, read_data
from jingpac.io.fitting import targets_for
from jingpac.scores import Errors, Scores, score_model


def run_evaluate(
    model_path: Path, path: Path, as_json: bool, reject: float | None, report: Path | None, reading: dict[str, Any]
) -> None:
    if report:
        check_output(report, model_path, path)
    model = loaded(model_path, reject)
    data = read_data(path, schema=model.schema_, **reading)
    with naming_lines(data):
        scores = score_model(model, data.X, targets_for(model, data), reject)
    print(json.dumps(scores.to_document()) if as_json else score_text(scores))
    tell_notes(data)
    if report:
        save_report(model, report, data, f"{model_path.name} on {path.name}")


def save_report(model: Any, report: Path, data: Data, title: str) -> None:
    jingpac.plots.write_report(model, report, data.X, targets_for(model, data), title=title)
    tell(f"Wrote the report to {report}.")


def score_text(scores: Scores | Errors) -> str:
    if isinstance(scores, Errors):
        return (
            f"R²: {scores.r2:.4f} on {scores.n_rows:,} rows\nRMS error: {scores.rmse:.4g}\nMean error: {scores.mae:.4g}"
        )
    names, circuits = [printable(label) for label in scores.labels], scores.circuits
    lines = [f"Accuracy: {scores.accuracy:.2%} of {scores.n_rows:,} rows"]
    if circuits:
        lines += [
            f"Settled by circuits: {circuits['settled']:.2%} (settled and right: {circuits['settled_and_right']:.2%})",
            f"Circuit: {circuit_size(circuits['n_gates'], circuits['n_comparisons'])}, vote logic included",
        ]
    by_class = scores.by_class().assign(label=names).rename(columns=lambda name: "  " + name.replace("_", " "))
    confusion = pd.DataFrame(scores.confusion, names, names).to_string()
    lines += [
        "",
        by_class.to_string(index=False),
        "",
        "Confusion (a row per true class, a column per answer):",
        confusion,
    ]
    if scores.rejections:
        lines += ["", scores.reject_table().to_string(index=False, col_space=[16, 10, 19])]
    return "\n".join(lines)
