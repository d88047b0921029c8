"""Circuits first, and a fallback for the rows that they leave open."""

from random import Random
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from jingpac.core.estimator import Classifier, ClassWeight, Estimator, stores_parameters
from jingpac.core.files import PathLike
from jingpac.core.parameters import check_count
from jingpac.core.randomness import Seed
from jingpac.core.schema import InputSchema
from jingpac.core.stopping import INTERRUPTED, Interrupted
from jingpac.core.stored import Document
from jingpac.evolution.checkpoint import open_checkpoint
from jingpac.gp import GPClassifier
from jingpac.gp.copies import check_image_shape, with_shifts
from jingpac.nn import BackpropClassifier

Rows = NDArray[np.intp]

HELD_BACK_ONE_IN = 4
SHARED_PARAMETERS = "checkpoint", "class_weight", "n_jobs", "verbose", "image_shape", "margin"
DEFAULT_PARTS = {"gp": GPClassifier, "fallback": BackpropClassifier}


def _fallback_gives_probabilities(hybrid: "HybridClassifier") -> bool:
    return hasattr(getattr(hybrid, "fallback_", hybrid._part("fallback")), "predict_proba")


@stores_parameters
class HybridClassifier(Classifier):
    """Evolved circuits answer the rows where exactly one program fires; a fallback gets only the rest.

    Parameters
    ----------
    gp : GPClassifier, optional
        The circuits' settings. `gp__max_gates` and the like can be set even when this is None.
    fallback : classifier or pipeline, optional
        Any scikit-learn classifier, trained on all rows; by default a `BackpropClassifier`.
    image_shape : (height, width), optional
        The columns are pixels in reading order: both parts also train on copies shifted by one pixel.
    margin : int, optional
        Over a committee, rows won by fewer votes than this go to the fallback. By default it is chosen by a trial
        fit that holds back a quarter of the rows.
    class_weight : dict or "balanced", optional
        The weight of each class's rows, for both parts.
    checkpoint : str, optional
        A folder in which the search keeps its state. The same fit, run again, goes on from there.
    n_jobs : int, optional
        Classes that evolve at once, unless `gp` has its own.
    random_state : int, optional
        Seeds each part that has no seed of its own.
    verbose : int, default=0
        Show progress bars.

    Attributes
    ----------
    gp_, fallback_ : the fitted parts.
    history_, stop_reason_, n_gates_ : those of `gp_`.
    """

    gp: GPClassifier | None = None
    fallback: BaseEstimator | None = None
    image_shape: tuple[int, int] | None = None
    margin: int | None = None
    class_weight: ClassWeight = None
    checkpoint: PathLike | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: int = 0

    def _part(self, name: str) -> Any:
        part = getattr(self, name)
        return DEFAULT_PARTS[name]() if part is None else part

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep)
        for name, default in DEFAULT_PARTS.items():
            if deep and params[name] is None:
                params |= {f"{name}__{key}": value for key, value in default().get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        for name, default in DEFAULT_PARTS.items():
            nested = {key: params[key] for key in params if key.startswith(f"{name}__")}
            if nested and params.get(name, getattr(self, name)) is None:
                defaults = {f"{name}__{key}": value for key, value in default().get_params().items()}
                if all(key in defaults and value is defaults[key] for key, value in nested.items()):
                    params = {key: value for key, value in params.items() if key not in nested}
                else:
                    params[name] = default()
        return super().set_params(**params)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, classes, _ = self._check_training_data(X, y)
        if not isinstance(self._part("gp"), GPClassifier):
            raise ValueError(f"gp must be a GPClassifier or None, not {self.gp!r}")
        if not all(hasattr(self._part("fallback"), method) for method in ("get_params", "fit", "predict")):
            raise ValueError(f"fallback must be a scikit-learn classifier or None, not {self.fallback!r}")
        check_image_shape(self.image_shape, table.shape[1])
        check_count("margin", self.margin, 0, optional=True)
        folder = self._part("gp").checkpoint if self.checkpoint is None else self.checkpoint
        checkpoint, rng = open_checkpoint(self, folder)
        if checkpoint:
            checkpoint.keep_seed()
        self.gp_, self.fallback_ = self._prepared("gp", rng), self._prepared("fallback", rng)
        if self.gp_.n_programs != 1 and self.gp_.margin is None:
            self.gp_.set_params(margin=self._held_back_margin(X, table, classes, rng))
        interrupted = self._fit_parts(self.gp_, self.fallback_, X, table, np.arange(len(table)), classes)
        self.schema_ = self.gp_.schema_
        return self._finish(self.gp_.history_, INTERRUPTED if interrupted else self.gp_.stop_reason_)

    def _fit_parts(
        self, gp: GPClassifier, fallback: Any, X: ArrayLike, table: NDArray[Any], rows: Rows, classes: Rows
    ) -> bool:
        """Fit both on `rows`, and return whether Ctrl-C came."""
        labels, own = self.classes_[classes[rows]], self._named_rows(X, table, rows)
        seen, seen_labels = own, labels
        # A fallback that holds rows back for itself would find their shifted twins among its training rows.
        if self.image_shape is not None and not _holds_rows_back(fallback):
            seen = self._named(with_shifts(table[rows], self.image_shape))
            seen_labels = np.resize(labels, len(seen))
        # The fallback goes first, so that Ctrl-C during the long search leaves a whole model.
        interrupted = _fit_until_interrupted(fallback, seen, seen_labels, **self._weights_for(fallback, seen_labels))
        if interrupted:
            gp.set_params(generations=0)
        return _fit_until_interrupted(gp, own, labels) or interrupted

    def _held_back_margin(self, X: ArrayLike, table: NDArray[Any], classes: Rows, rng: Random) -> int | None:
        """The committee's lead below which the fallback does better, judged by a trial fit without some rows."""
        order = np.lexsort((np.random.default_rng(rng.getrandbits(64)).random(len(classes)), classes))
        place_in_class = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
        is_held = place_in_class % HELD_BACK_ONE_IN == HELD_BACK_ONE_IN - 1
        if not is_held.any():
            return None
        held, gp, fallback = order[is_held], clone(self.gp_).set_params(callback=None), clone(self.fallback_)
        if self._fit_parts(gp, fallback, X, table, np.sort(order[~is_held]), classes):
            self.gp_, self.fallback_ = gp, fallback
            self._finish(gp.history_, INTERRUPTED)
        labels, weights = self.classes_[classes[held]], compute_sample_weight(self.class_weight, self.classes_[classes])
        gains = 1.0 * (fallback.predict(self._named_rows(X, table, held)) == labels) - (
            gp.predict(table[held]) == labels
        )
        gain_by_lead = np.bincount(gp._reader.leads(table[held]), gains * weights[held], gp.n_programs + 1)
        gain_by_margin = np.append(0, np.cumsum(gain_by_lead))
        best = np.flatnonzero(gain_by_margin >= gain_by_margin.max() - 1e-9)
        # A tied vote is no answer at all; and past the last row that it changed, a wider margin only costs time.
        return max(1, int(best[np.abs(best - gp.margin_).argmin()]))

    def _prepared(self, name: str, rng: Random) -> Any:
        part, part_rng = clone(self._part(name)), Random(rng.getrandbits(64))
        params = part.get_params()
        unseeded = [key for key in sorted(params) if key.split("__")[-1] == "random_state" and params[key] is None]
        shared = SHARED_PARAMETERS if isinstance(part, Estimator) else ()
        inherited = {key: getattr(self, key) for key in shared if key in params and _is_unset(key, params[key])}
        return part.set_params(**inherited, **{key: part_rng.getrandbits(32) for key in unseeded})

    def _weights_for(self, fallback: Any, labels: NDArray[Any]) -> dict[str, Any]:
        """`class_weight` for a foreign fallback, as the argument of `fit` that carries row weights."""
        last, prefix = fallback, ""
        while hasattr(last, "steps"):
            name, last = last.steps[-1]
            prefix += f"{name}__"
        if self.class_weight is None or getattr(last, "class_weight", None) is not None:
            return {}
        if "class_weight" in last.get_params():
            last.set_params(class_weight=self.class_weight)
            return {}
        if not has_fit_parameter(last, "sample_weight"):
            raise ValueError(f"{type(last).__name__} cannot weigh rows; give class_weight to `gp` alone")
        return {f"{prefix}sample_weight": compute_sample_weight(self.class_weight, labels)}

    def _adopt_schema(self, schema: InputSchema) -> None:
        super()._adopt_schema(schema)
        for part in (self.gp_, self.fallback_):
            if isinstance(part, Estimator):
                part._adopt_schema(schema)

    def summary(self) -> str:
        fallback = self.fallback_.summary() if isinstance(self.fallback_, Estimator) else type(self.fallback_).__name__
        return f"{self.gp_.summary()}, then {fallback}"

    def _details(self) -> str:
        fallback = self.fallback_.describe() if isinstance(self.fallback_, Estimator) else repr(self.fallback_)
        return f"{self.gp_._details()}\n\nThe other rows go to the fallback.\n{fallback}"

    def _restore(self, document: Document) -> None:
        widths = {self.gp_.n_features_in_, self.fallback_.n_features_in_}
        super()._restore(document)
        agree = all(np.array_equal(part.classes_, self.classes_) for part in (self.gp_, self.fallback_))
        if not (agree and widths == {self.n_features_in_} and isinstance(self.gp_, GPClassifier)):
            raise ValueError("the parts of the hybrid do not fit together")

    @property
    def n_gates_(self) -> int:
        return self.gp_.n_gates_

    def resolved(self, X: ArrayLike) -> NDArray[np.bool_]:
        """The rows that the circuits settle alone."""
        table = self._check_rows(X)
        return self.gp_.circuit_.winners(table) >= 0

    def _class_indices(self, X: ArrayLike) -> NDArray[np.integer[Any]]:
        table = self._check_rows(X)
        winners = self.gp_.circuit_.winners(table)
        if len(unresolved := np.flatnonzero(winners < 0)):
            labels = self.fallback_.predict(self._for_fallback(X, table, unresolved))
            winners[unresolved] = self.classes_.searchsorted(labels)
        return winners

    @available_if(_fallback_gives_probabilities)
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The circuits' probabilities on resolved rows, and the fallback's on the rest."""
        table = self._check_rows(X)
        probabilities, unresolved = self.gp_.predict_proba(table), np.flatnonzero(~self.gp_.resolved(table))
        if len(unresolved):
            probabilities[unresolved] = self.fallback_.predict_proba(self._for_fallback(X, table, unresolved))
        return probabilities

    def confidence(self, X: ArrayLike) -> NDArray[np.float64]:
        """The circuits' confidence on resolved rows, and the fallback's on the rest; 0 for blank or noisy images."""
        table = self._check_rows(X)
        if not hasattr(self, "predict_proba"):
            return super().confidence(X)
        sure, unresolved = self.gp_.confidence(table), np.flatnonzero(~self.gp_.resolved(table))
        if len(unresolved):
            sure[unresolved] = self.fallback_.predict_proba(self._for_fallback(X, table, unresolved)).max(axis=1)
        return sure * self.gp_._reader.familiar(table)

    def _for_fallback(self, X: ArrayLike, table: NDArray[Any], rows: Rows) -> ArrayLike:
        return table.take(rows, axis=0) if isinstance(self.fallback_, Estimator) else self._named_rows(X, table, rows)

    def _named_rows(self, X: ArrayLike, table: NDArray[Any], rows: Rows) -> Any:
        """A foreign pipeline may pick its columns by name or type."""
        is_named = isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")
        return X.iloc[rows] if is_named else self._named(table.take(rows, axis=0))  # type: ignore[union-attr]

    def _named(self, table: NDArray[Any]) -> Any:
        names = getattr(self, "feature_names_in_", None)
        return table if names is None else pd.DataFrame(table, columns=names, copy=False)


def _is_unset(key: str, value: Any) -> bool:
    return value is None or (key == "verbose" and not value)


def _holds_rows_back(estimator: Any) -> bool:
    return any(key.endswith("early_stopping") and value for key, value in estimator.get_params().items())


def _fit_until_interrupted(part: Any, X: ArrayLike, y: ArrayLike, **options: Any) -> bool:
    """Whether Ctrl-C came, and left the part usable."""
    try:
        part.fit(X, y, **options)
    except Interrupted as stop:
        if stop.result is not part:
            raise KeyboardInterrupt from None
        return True
    return False
