"""How well a model does on labelled rows."""

import re
import unicodedata
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_regressor
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from jingpac.core.estimator import MOST_CLASSES
from jingpac.core.text import excerpt

CONFIDENCES = 0.5, 0.7, 0.9, 0.97, 0.99


@dataclass(frozen=True)
class Scores:
    """`confusion[true, predicted]` is indexed like `labels`: the model's classes, then any others met."""

    labels: list[Any]
    confusion: NDArray[np.int64]
    circuits: dict[str, Any]
    rejections: list[dict[str, float]]

    @classmethod
    def of(cls, model: Any, X: ArrayLike, y: NDArray[Any], min_confidence: float | None = None) -> "Scores":
        labels, truth = _indexed(y, model.classes_.tolist())
        predicted = pd.Index(model.classes_).get_indexer(model.predict(X))
        confusion = np.bincount(truth * len(labels) + predicted, minlength=len(labels) ** 2).reshape(len(labels), -1)
        circuits = {}
        if hasattr(model, "resolved"):
            gp, resolved = getattr(model, "gp_", model), model.resolved(X)
            circuits = {
                "settled": float(resolved.mean()),
                "settled_and_right": float((resolved & (truth == predicted)).mean()),
                "n_gates": gp.n_gates_,
                "n_comparisons": gp.n_comparisons_,
                "gates_by_class": gp.circuit_.gates_by_class(),
            }
        return cls(labels, confusion, circuits, _rejections(model, X, truth != predicted, min_confidence))

    @property
    def n_rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.n_rows)

    def by_class(self) -> pd.DataFrame:
        rows, right = self.confusion.sum(axis=1), self.confusion.diagonal()
        columns = {"rows": rows, "false_negatives": rows - right, "false_positives": self.confusion.sum(axis=0) - right}
        if self.circuits:
            gates = self.circuits["gates_by_class"]
            gates = [0, *gates] if len(gates) == 1 else gates  # Two classes share the second's committee.
            columns["gates"] = np.pad(gates, (0, len(self.labels) - len(gates)))
        return pd.DataFrame({"label": pd.Series(self.labels, dtype=object), **columns})

    def reject_table(self) -> pd.DataFrame:
        """`rejections`, as text for people."""
        rows = [
            (
                f"{row['min_confidence']:g}",
                f"{row['rejected']:.2%}",
                f"{row['error']:.2%}" if row["rejected"] < 1 else "-",
            )
            for row in self.rejections
        ]
        return pd.DataFrame(rows, columns=["least confidence", "rejected", "error on the rest"])

    def to_document(self) -> dict[str, Any]:
        circuits = {key: value for key, value in self.circuits.items() if key != "gates_by_class"}
        tables = {
            "classes": self.by_class().to_dict("records"),
            "confusion": self.confusion.tolist(),
            "reject_curve": self.rejections,
        }
        return {"accuracy": self.accuracy, "n_rows": self.n_rows} | circuits | tables


@dataclass(frozen=True)
class Errors:
    """A regressor's scores."""

    n_rows: int
    r2: float
    rmse: float
    mae: float

    def to_document(self) -> dict[str, Any]:
        return {key: value if np.isfinite(value) else None for key, value in asdict(self).items()}


def score_model(model: Any, X: ArrayLike, y: NDArray[Any], min_confidence: float | None = None) -> Scores | Errors:
    if not is_regressor(model):
        return Scores.of(model, X, y, min_confidence)
    predicted = model.predict(X)
    measures = r2_score, root_mean_squared_error, mean_absolute_error
    return Errors(len(y), *(float(measure(y, predicted)) for measure in measures))


def _rejections(model: Any, X: ArrayLike, wrong: NDArray[np.bool_], own: float | None) -> list[dict[str, float]]:
    """The error among the answered rows against the share rejected, at each least confidence."""
    if own is None and not (hasattr(model, "confidence") and hasattr(model, "predict_proba")):
        return []
    confidence, curve = model.confidence(X), []
    for least in sorted({*CONFIDENCES, own or CONFIDENCES[0]}):
        answered = confidence >= least
        error = float(wrong[answered].sum() / max(1, answered.sum()))
        curve.append({"min_confidence": least, "rejected": float(1 - answered.mean()), "error": error})
    return curve


def _indexed(y: NDArray[Any], classes: list[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """Match labels by spelling, since one file's "7" is another's 7; failing that by meaning, as 7.0 or TRUE."""
    codes, values = pd.factorize(y)
    labels, indices, spellings = list(classes), [], set(map(str, values.tolist()))
    by_spelling = {str(label): index for index, label in enumerate(classes)}
    meanings = list(map(_meaning, classes))
    by_meaning = {meaning: index for index, meaning in enumerate(meanings) if meanings.count(meaning) == 1}
    for label in values.tolist():
        index = by_spelling.get(str(label), by_meaning.get(_meaning(label)))
        both = set() if index is None else {str(label), str(classes[index])}
        # A file that has both 007 and 7 means two things by them.
        if index is None or (len(both) == 2 and both <= spellings and "".join(both).isdigit()):
            index = len(labels)
            labels.append(label)
        indices.append(index)
    if min(indices) >= len(classes) or len(labels) > len(classes) + MOST_CLASSES:
        raise ValueError(
            f"labels such as {excerpt(labels[len(classes)])} are not among the model's, such as {excerpt(classes[0])}; "
            "is the target column right, and spelled as in training?"
        )
    return labels, np.array(indices)[codes]


def _meaning(label: Any) -> Any:
    text = unicodedata.normalize("NFC", str(label))
    if re.fullmatch(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d{1,3})?", text):
        return Decimal(text.replace(",", "."))
    return {"true": 1, "false": 0}.get(text.lower(), text)
