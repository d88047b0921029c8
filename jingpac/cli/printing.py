"""Scores as text."""

import pandas as pd

from jingpac.core.text import printable
from jingpac.gp.circuit import circuit_size
from jingpac.scores import Errors, Scores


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
        lines += ["", "least confidence   rejected   error on the rest"]
        lines += [
            f"{row['min_confidence']:16g}{row['rejected']:11.2%}{row['error']:20.2%}" for row in scores.rejections
        ]
    return "\n".join(lines)
