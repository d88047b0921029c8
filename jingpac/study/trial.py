"""One run of a study, as a worker does it."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import parallel_config
from numpy.typing import NDArray
from sklearn.base import clone

from jingpac.core.estimator import Estimator
from jingpac.core.stored import Document
from jingpac.plots.curves import overall_curve

Rows = NDArray[np.intp]

MOST_CURVE_POINTS = 200


@dataclass(frozen=True)
class Trial:
    """`key` is a hash of all that decides the outcome. `place` names the data, setting, fold and seed."""

    key: str
    place: dict[str, Any]
    model: Any
    X: Any
    y: NDArray[Any]
    train: Rows
    test: Rows
    scorers: dict[str, Any]

    @property
    def arguments(self) -> tuple[Any, ...]:
        """For `attempt`. joblib sends a large array only once if it is an argument of its own."""
        return self.key, self.model, self.X, self.y, self.train, self.test, self.scorers


def attempt(
    key: str, model: Any, X: Any, y: NDArray[Any], train: Rows, test: Rows, scorers: dict[str, Any]
) -> tuple[str, Document]:
    """The key, and the run's `row` and `curve` as plain values."""
    try:
        with parallel_config(backend="threading", n_jobs=1):  # The workers are all busy with runs.
            started = time.perf_counter()
            model = clone(model).fit(X.take(train, axis=0), y[train])
            seconds = round(time.perf_counter() - started, 4)
            scores = {name: float(scorer(model, X.take(test, axis=0), y[test])) for name, scorer in scorers.items()}
        row = {name: score if math.isfinite(score) else None for name, score in scores.items()}
        last = model[-1] if hasattr(model, "steps") else model
        return key, {"row": row | {"seconds": seconds} | _facts(last), "curve": _curve(last)}
    except (Exception, SystemExit) as error:
        return key, failure(error)


def failure(error: BaseException) -> Document:
    return {"row": {"error": " ".join(f"{type(error).__name__}: {error}".split())}, "curve": None}


def _facts(model: Any) -> Document:
    if not isinstance(model, Estimator):
        return {}
    search, network = getattr(model, "gp_", model), getattr(getattr(model, "fallback_", model), "network_", None)
    counts = {name: getattr(search, f"n_{name}_", None) for name in ("evaluations", "guided_steps", "gates")}
    counts["links"] = getattr(network, "n_links", None)
    return {name: int(count) for name, count in counts.items() if count is not None} | {"stop": model.stop_reason_}


def _curve(model: Any) -> Document | None:
    if not isinstance(model, Estimator) or not len(model.history_):
        return None
    curve = overall_curve(model.history_)
    curve = curve[np.isfinite(curve)]
    curve = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, min(len(curve), MOST_CURVE_POINTS)).astype(int))]
    search = getattr(model, "gp_", model)
    # Only curves of one objective can share a pair of axes.
    kind = "committee" if getattr(search, "n_programs", 1) > 1 else getattr(search, "search", "")
    names = {"objective": f"{type(search).__name__} {kind}".strip(), "step": curve.index.name, "measure": curve.name}
    return names | {"x": curve.index.tolist(), "y": curve.tolist()}
