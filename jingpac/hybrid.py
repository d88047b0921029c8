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

from jingpac.core.estimator import Classifier, ClassWeight, Estimator
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.schema import InputSchema
from jingpac.core.stopping import INTERRUPTED, Interrupted
from jingpac.core.stored import Document
from jingpac.gp import GPClassifier
from jingpac.nn import BackpropClassifier

DEFAULT_PARTS = {"gp": GPClassifier, "fallback": BackpropClassifier}


def _fallback_gives_probabilities(hybrid: "HybridClassifier") -> bool:
    return hasattr(getattr(hybrid, "fallback_", hybrid._part("fallback")), "predict_proba")


class HybridClassifier(Classifier):
    """Evolved circuits answer the rows where exactly one program fires; a fallback gets only the rest.

    Parameters
    ----------
    gp : GPClassifier, optional
        The circuits' settings. `gp__max_gates` and the like can be set even when this is None.
    fallback : classifier or pipeline, optional
        Any scikit-learn classifier, trained on all rows; by default a `BackpropClassifier`.
    class_weight : dict or "balanced", optional
        The weight of each class's rows, for both parts.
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

    def __init__(
        self,
        *,
        gp: GPClassifier | None = None,
        fallback: BaseEstimator | None = None,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: int = 0,
    ) -> None:
        self.gp = gp
        self.fallback = fallback
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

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
        rng, labels = own_rng(self.random_state), self.classes_[classes]
        self.gp_, self.fallback_ = self._prepared("gp", rng), self._prepared("fallback", rng)
        rows = X if hasattr(self, "feature_names_in_") else table
        # The fallback goes first, so that Ctrl-C during the long search leaves a whole model.
        interrupted = _fit_until_interrupted(self.fallback_, rows, labels, **self._fallback_weights(labels))
        if interrupted:
            self.gp_.set_params(generations=0)
        interrupted |= _fit_until_interrupted(self.gp_, rows, labels)
        return self._finish(self.gp_.history_, INTERRUPTED if interrupted else self.gp_.stop_reason_)

    def _prepared(self, name: str, rng: Random) -> Any:
        part, part_rng = clone(self._part(name)), Random(rng.getrandbits(64))
        params = part.get_params()
        unseeded = [key for key in sorted(params) if key.split("__")[-1] == "random_state" and params[key] is None]
        shared = ("class_weight", "n_jobs", "verbose") if isinstance(part, Estimator) else ()
        inherited = {key: getattr(self, key) for key in shared if key in params and not params[key]}
        return part.set_params(**inherited, **{key: part_rng.getrandbits(32) for key in unseeded})

    def _fallback_weights(self, labels: NDArray[Any]) -> dict[str, Any]:
        """`class_weight` for a foreign fallback, as the argument of `fit` that carries row weights."""
        last, prefix = self.fallback_, ""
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

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        table = self._check_rows(X)
        winners = self.gp_.circuit_.winners(table)
        labels, unresolved = self.classes_.take(winners), np.flatnonzero(winners < 0)
        if len(unresolved):
            labels[unresolved] = self.fallback_.predict(self._for_fallback(X, table, unresolved))
        return labels

    @available_if(_fallback_gives_probabilities)
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The circuits' probabilities on resolved rows, and the fallback's on the rest."""
        table = self._check_rows(X)
        probabilities, unresolved = self.gp_.predict_proba(table), np.flatnonzero(~self.gp_.resolved(table))
        if len(unresolved):
            probabilities[unresolved] = self.fallback_.predict_proba(self._for_fallback(X, table, unresolved))
        return probabilities

    def _for_fallback(self, X: ArrayLike, table: NDArray[Any], rows: NDArray[np.intp]) -> ArrayLike:
        """A foreign pipeline may pick its columns by name or type."""
        if isinstance(self.fallback_, Estimator) or not hasattr(self, "feature_names_in_"):
            return table.take(rows, axis=0)
        return (
            X.iloc[rows] if isinstance(X, pd.DataFrame) else pd.DataFrame(table[rows], columns=self.feature_names_in_)
        )


def _fit_until_interrupted(part: Any, X: ArrayLike, y: ArrayLike, **options: Any) -> bool:
    """Whether Ctrl-C came, and left the part usable."""
    try:
        part.fit(X, y, **options)
    except Interrupted as stop:
        if stop.result is not part:
            raise KeyboardInterrupt from None
        return True
    return False
