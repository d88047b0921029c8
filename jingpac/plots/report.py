"""One self-contained HTML page about a fitted model."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from jingpac.core.estimator import Estimator
from jingpac.core.files import PathLike, check_writable, write_text
from jingpac.core.text import counted
from jingpac.plots.circuits import plot_circuit, plot_fallback_rows, plot_pixels
from jingpac.plots.grown import plot_grown_network, plot_pareto_front
from jingpac.plots.limits import plot_limits
from jingpac.plots.networks import plot_network, plot_plane
from jingpac.plots.page import folded, headlines, note, page, picture, table
from jingpac.plots.results import MOST_LABELLED_CLASSES, plot_confusion, plot_history, plot_predictions
from jingpac.scores import Errors, Scores, score_model

MOST_DIAGRAMS, MOST_NODES_DRAWN, MOST_MISTAKES, MOST_LINES, MOST_PLANE_ROWS = 10, 200, 10, 2000, 2000
MOST_PARAMETER_ROWS = 20
WIDE = 11  # Inches across the page.


def write_report(model: Any, path: PathLike, X: ArrayLike, y: ArrayLike, title: str | None = None) -> Path:
    """Write a page with the model's scores on `X` and `y`, its learning curves, a drawing and its parameters."""
    if not isinstance(model, Estimator):
        raise ValueError(f"a report describes one of jingpac's estimators, not {type(model).__name__}")
    check_is_fitted(model)
    check_writable(path)
    truth = np.ravel(y)
    if len(truth) != len(model._check_rows(X)):
        raise ValueError(f"X has {len(model._check_rows(X)):,} rows and y {len(truth):,}; they must match")
    parts = _parts(model)
    sections = {
        "Scores": _scores(model, X, truth),
        "Learning": [_curve(name, part) for name, part in parts.items() if len(part.history_)],
        "The model": [*(each for part in parts.values() for each in _drawings(part, X, truth)), _as_text(model)],
        "Parameters": _parameters(model),
        "Provenance": [_provenance(model)],
    }
    name = type(model).__name__
    write_text(path, page(title or name, f"{name}: {model.summary()}", sections))
    return Path(path)


def _parts(model: Any) -> dict[str, Any]:
    if not hasattr(model, "gp_"):
        return {"Training": model}
    parts = {"The circuits' search": model.gp_, "The fallback's training": model.fallback_}
    return {name: part for name, part in parts.items() if isinstance(part, Estimator)}


def _scores(model: Any, X: Any, y: NDArray[Any]) -> list[str]:
    scores = score_model(model, X, y)
    figures = {"rows": f"{scores.n_rows:,}"}
    if isinstance(scores, Errors):
        errors = {"R²": f"{scores.r2:.4f}", "RMS error": f"{scores.rmse:.4g}", "mean error": f"{scores.mae:.4g}"}
        return [headlines(errors | figures), picture("Answers against targets", partial(plot_predictions, model, X, y))]
    if circuits := scores.circuits:
        figures["settled by circuits"] = f"{circuits['settled']:.2%}"
        figures["settled and right"] = f"{circuits['settled_and_right']:.2%}"
        figures["gates"] = f"{circuits['n_gates']:,}"
    side = float(np.clip(0.22 * len(scores.labels), 4.4, 7.2))
    pieces = [
        headlines({"accuracy": f"{scores.accuracy:.2%}"} | figures),
        picture("Confusion", partial(plot_confusion, model, X, y), (side, side)),
        *_score_tables(scores),
    ]
    if circuits and circuits["settled"] < 1 and model.schema_.image_shape:
        draw = partial(plot_fallback_rows, model, X, y, None)
        height = 4.6 if (1 - circuits["settled"]) * scores.n_rows > 12 else 2.6
        pieces.append(picture("Answers, with the true class in brackets", draw, (6.4, height)))
    return pieces


def _score_tables(scores: Scores) -> list[str]:
    classes, caption = scores.by_class().rename(columns=lambda name: name.replace("_", " ")), "By class"
    if len(classes) > MOST_LABELLED_CLASSES:
        classes = classes.nlargest(MOST_LABELLED_CLASSES, "false negatives")
        caption = f"The {len(classes)} most often missed of {len(scores.labels):,} classes"
    tables = [table(caption, classes)]
    wrong = scores.confusion - np.diag(scores.confusion.diagonal())
    if len(scores.labels) > MOST_MISTAKES and wrong.any():
        pairs = [(scores.labels[true], scores.labels[given], wrong[true, given]) for true, given in np.argwhere(wrong)]
        mistakes = pd.DataFrame(pairs, columns=["true", "predicted", "rows"]).nlargest(MOST_MISTAKES, "rows")
        tables.append(table("The commonest mistakes", mistakes))
    if scores.rejections:
        tables.append(table("If unsure rows are rejected", scores.reject_table()))
    return tables


def _curve(name: str, part: Any) -> str:
    return picture(f"{name}, ended by {part.stop_reason_}", partial(plot_history, part))


def _drawings(part: Any, X: Any, y: NDArray[Any]) -> list[str]:
    if hasattr(part, "circuit_"):
        pieces = _circuits(part)
    elif hasattr(part, "rule_"):
        height = 1.5 + 0.55 * (part.rule_.used[0].sum() or len(part.measure_names_))
        pieces = [picture("The limits, over the readings", partial(plot_limits, part, X, y), (WIDE, min(height, 30)))]
    elif hasattr(part, "code_"):
        pieces = [
            picture(
                "The grown network: modules are shaded, blue links positive, red ones negative",
                partial(plot_grown_network, part),
            ),
            picture("Error against size; a number is the row of front_, for pick", partial(plot_pareto_front, part)),
        ]
    else:
        outputs = list(part.classes_[-len(part.network_.outputs) :]) if is_classifier(part) else ["answer"]
        draw = partial(plot_network, part.network_, input_names=part.schema_.feature_names, output_names=outputs)
        pieces = [picture(f"Blue links are positive, red ones negative: {part.summary()}", draw, (WIDE, 5))]
    if part.n_features_in_ == 2 and is_classifier(part):
        rows = slice(None, None, 1 + len(y) // MOST_PLANE_ROWS)
        draw = partial(plot_plane, part, np.asarray(X)[rows], y[rows])
        pieces.append(
            picture("Answers over the two columns" + "; unsure ones count as missed" * hasattr(part, "unsure"), draw)
        )
    return pieces


def _circuits(gp: Any) -> list[str]:
    """A diagram of each class's program, or of the first in its committee, as far as a page can hold them."""
    firsts = gp.programs_[:: gp.n_programs]
    labelled = list(zip(gp.classes_[-len(firsts) :], firsts, strict=True))
    most = MOST_DIAGRAMS if gp.n_programs == 1 else 2  # One voter says little about its committee.
    drawn = [(label, program) for label, program in labelled if len(program) <= MOST_NODES_DRAWN][:most]
    pieces = []
    if gp.schema_.image_shape:
        size = (WIDE, 2.2 if len(firsts) <= 10 else 5.5)
        pieces.append(picture("The pixels that each class's programs read", partial(plot_pixels, gp), size))
    which = "the program" if gp.n_programs == 1 else f"the first of {counted(gp.n_programs, 'program')}"
    for label, program in drawn:
        height = 0.5 + 0.2 * max(4, sum(not node.arity for node in program))
        pieces.append(picture(f"Class {label}: {which}", partial(plot_circuit, program), (5.3, height)))
    if len(drawn) < len(labelled):
        pieces.append(note(f"{len(drawn)} of {len(labelled)} classes are drawn; the text below has the rest."))
    return pieces


def _as_text(model: Any) -> str:
    lines = model.describe().splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"... and {len(lines) - MOST_LINES:,} more lines, which `jingpac show` prints."]
    return folded("The model as text", "\n".join(lines))


def _parameters(model: Any) -> list[str]:
    """A hybrid's parts are shown as fitted, with the seeds and settings that it gave them."""
    owners = {"": model} | ({"gp: ": model.gp_, "fallback: ": model.fallback_} if hasattr(model, "gp_") else {})
    tables = []
    for prefix, owner in owners.items():
        values = owner.get_params(deep=not isinstance(owner, Estimator))
        rows = [(key, _shown(value)) for key, value in values.items() if f"{key}: " not in owners]
        for start in range(0, len(rows), MOST_PARAMETER_ROWS):
            frame = pd.DataFrame(rows[start : start + MOST_PARAMETER_ROWS], columns=["parameter", "value"])
            tables.append(table(prefix + type(owner).__name__ + ", continued" * bool(start), frame, numbers=False))
    return tables


def _shown(value: Any) -> str:
    return getattr(value, "__qualname__", None) or " ".join(str(value).split())


def _provenance(model: Any) -> str:
    rows = [("training data, SHA-256", model.data_hash_), *model.versions_.items()]
    return table("What the model was trained on, and with", pd.DataFrame(rows, columns=["", ""]), numbers=False)
