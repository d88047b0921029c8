"""What every estimator does alike: checking data, ending a fit, and storing the common part of a model."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from jingpac.core.parameters import check_number
from jingpac.core.provenance import data_hash, library_versions
from jingpac.core.schema import InputSchema
from jingpac.core.stopping import INTERRUPTED, Interrupted
from jingpac.core.stored import Document
from jingpac.core.validation import check_finite, is_quantity

ClassWeight = dict[Any, float] | str | None

Model = TypeVar("Model")

MOST_CLASSES, MOST_COLUMNS = 1000, 100_000


@dataclass_transform(kw_only_default=True, eq_default=False)
def stores_parameters(estimator: type[Model]) -> type[Model]:
    """Make the annotated attributes the arguments of a constructor that only stores them, as scikit-learn asks."""
    return dataclass(estimator, kw_only=True, eq=False, repr=False, match_args=False)


class Estimator(BaseEstimator):
    """`stop_reason_` is set last, so an estimator whose fit failed is not fitted."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "stop_reason_")

    def _check_training_table(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        self.__dict__.pop("stop_reason_", None)
        _refuse_text_columns(X)
        if isinstance(y, pd.Series | np.ndarray | list) and (missing := pd.isna(y)).any():
            raise ValueError(f"y has no value (NaN) in row {np.argwhere(missing)[0, 0]}; fill it in or drop the row")
        table, target = validate_data(self, X, y, ensure_all_finite=False, **checks)
        names = getattr(self, "feature_names_in_", None)
        self.schema_ = InputSchema.unnamed(table.shape[1]) if names is None else InputSchema(tuple(names), True)
        check_finite(table, names)
        if table.shape[1] > MOST_COLUMNS:
            raise ValueError(f"X has {table.shape[1]:,} columns; the limit is {MOST_COLUMNS:,}")
        self.data_hash_, self.versions_ = data_hash(table, target), library_versions()
        return table, target

    def _check_rows(self, X: ArrayLike) -> NDArray[Any]:
        """The table to predict, as a numeric array, copied only if it has to be."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        # scikit-learn's checks cost ten times what a circuit does for one row.
        names = getattr(self, "feature_names_in_", None)
        as_in_training = isinstance(X, pd.DataFrame) and names is not None and X.columns.tolist() == names.tolist()
        table: Any = np.asarray(X) if as_in_training else X
        is_plain = type(table) is np.ndarray and table.size and table.dtype.kind in "biuf"
        if not (is_plain and table.shape[1:] == (self.n_features_in_,)):
            _refuse_text_columns(X)
            table = validate_data(self, X, ensure_all_finite=False, reset=False)
        check_finite(table, names)
        return table

    def summary(self) -> str:
        """The fitted model's size, in a few words."""
        raise NotImplementedError

    def describe(self) -> str:
        """The fitted model as text, as `jingpac show` prints it."""
        return f"{type(self).__name__}: {self.summary()}\n{self._details()}"

    def _details(self) -> str:
        raise NotImplementedError

    def _finish(self, history: pd.DataFrame, stop_reason: str) -> Self:
        """End a fit. Ctrl-C is passed on only now, when the model is usable."""
        self.history_, self.stop_reason_ = history, stop_reason
        if stop_reason == INTERRUPTED:
            raise Interrupted(self)
        return self

    def _adopt_schema(self, schema: InputSchema) -> None:
        self.schema_, self.n_features_in_ = schema, len(schema.feature_names)
        self.__dict__.pop("feature_names_in_", None)
        if schema.named:
            self.feature_names_in_ = np.array(schema.feature_names, dtype=object)

    def _to_document(self) -> Document:
        # JSON has no NaN or infinity.
        history = self.history_.astype(object).where(
            self.history_.notna() & ~self.history_.isin([np.inf, -np.inf]), None
        )
        return {
            "schema": self.schema_.to_document(),
            "history": history.to_dict("list"),
            "stop_reason": self.stop_reason_,
            "data_hash": self.data_hash_,
            "versions": self.versions_,
        }

    def _restore(self, document: Document) -> None:
        self._adopt_schema(InputSchema.from_document(document["schema"]))
        self.history_ = pd.DataFrame(document["history"])
        self.data_hash_, self.versions_ = str(document["data_hash"]), dict(document["versions"])
        self.stop_reason_ = str(document["stop_reason"])


class Classifier(ClassifierMixin, Estimator):
    class_weight: ClassWeight

    def _check_training_data(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.float64]]:
        """The table, each row's class index, and each class's weight."""
        table, labels = self._check_training_table(X, y)
        try:
            self.classes_, classes = np.unique(labels, return_inverse=True)
        except TypeError:
            raise ValueError("y mixes kinds of label, such as text and numbers or None; use one kind") from None
        if len(self.classes_) < 2:
            raise ValueError(f"y has only one class, {self.classes_.tolist()[0]!r}; at least two are needed")
        if len(self.classes_) > MOST_CLASSES:
            raise ValueError(
                f"y has {len(self.classes_):,} different labels; the limit is {MOST_CLASSES:,}. Is it continuous?"
            )
        if labels.dtype.kind in "iuf" and is_quantity(self.classes_, len(labels)):
            raise ValueError(
                f"y looks continuous, with {len(self.classes_):,} values in {len(labels):,} rows; "
                "use a regressor, or give the labels as text"
            )
        if labels.dtype.kind not in "biufU":
            check_classification_targets(labels)
        if self.class_weight is None:
            return table, classes, np.ones(len(self.classes_))
        weights = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise ValueError(f"class_weight must be finite, not negative and not all zero: {self.class_weight}")
        return table, classes, weights

    def _class_indices(self, X: ArrayLike) -> NDArray[np.integer[Any]]:
        """Each row's answer, as an index into `classes_`."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        indices = self._class_indices(X)
        return self.classes_.take(indices, mode="clip")

    def confidence(self, X: ArrayLike) -> NDArray[np.float64]:
        """How sure each answer is, from 0 to 1."""
        if not hasattr(self, "predict_proba"):
            raise ValueError(f"{type(self).__name__} gives no probabilities, so it cannot reject a row")
        return self.predict_proba(X).max(axis=1)

    def predict_or_reject(self, X: ArrayLike, min_confidence: float = 0.9) -> NDArray[np.object_]:
        """As `predict`, with None for "don't know" where `confidence` is below `min_confidence`."""
        check_number("min_confidence", min_confidence, 0, 1)
        answers = self.predict(X).astype(object)
        answers[self.confidence(X) < min_confidence] = None
        return answers

    def _to_document(self) -> Document:
        kind = "U" if self.classes_.dtype.kind == "U" else self.classes_.dtype.name
        return super()._to_document() | {"classes": self.classes_.tolist(), "class_type": kind}

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        labels, kind = document["classes"], np.dtype(str(document["class_type"]))
        plain = isinstance(labels, list) and all(isinstance(label, str | int | float) for label in labels)
        if not plain or kind.kind not in "biufUO" or kind.itemsize > 8 or not 2 <= len(set(labels)) == len(labels):
            raise ValueError("classes must be two or more distinct labels")
        self.classes_ = np.array(labels, dtype=kind)


def _refuse_text_columns(X: ArrayLike) -> None:
    if isinstance(X, pd.DataFrame):
        for name, column in X.select_dtypes(exclude=["number", "bool"]).items():
            texts = column[pd.to_numeric(column.astype(object), errors="coerce").isna() & column.notna()]
            if len(texts):
                raise ValueError(
                    f"X has {texts.iloc[0]!r} in column {name!r}, which is not a number; "
                    "encode the column first, as pandas.get_dummies and jingpac.read_data do"
                )
