"""What the network estimators share: preparing rows, predicting from `network_`, and storing it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array

from jingpac.core.estimator import Classifier, Estimator
from jingpac.core.stored import Document, stored_array, stored_floats
from jingpac.core.validation import kernel_table
from jingpac.core.vectors import Floats
from jingpac.nn.losses import Labels, likeliest_classes, n_outputs_for
from jingpac.nn.network import Network
from jingpac.nn.text import describe_network, network_size
from jingpac.nn.training import Rows

LARGEST_TARGET = 1e150  # Its square is still finite.


class NetworkModel(Estimator):
    network_: Network

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> Rows:
        raise NotImplementedError

    def _labels_like(self, labels: Labels, y: ArrayLike) -> Labels:
        """`y_val`, in the form of the training labels."""
        raise NotImplementedError

    @property
    def _n_outputs(self) -> int:
        raise NotImplementedError

    @property
    def _error_unit(self) -> float:
        """What an error of 1 in training is in the user's terms."""
        return 1.0

    def _in_user_units(self, network: Network) -> Network:
        return network

    def _validation_rows(self, rows: Rows, X_val: ArrayLike | None, y_val: ArrayLike | None) -> Rows | None:
        if X_val is None and y_val is None:
            return None
        if X_val is None or y_val is None:
            raise ValueError("X_val and y_val must be given together")
        self.stop_reason_ = "checking"  # Rows are checked as for a fitted model.
        try:
            table, labels = kernel_table(self._check_rows(X_val)), self._labels_like(rows.labels, y_val)
        except ValueError as error:
            raise ValueError(f"in X_val and y_val: {error}") from None
        finally:
            del self.stop_reason_
        if len(table) != len(labels.classes) or not labels.n_terms:
            raise ValueError(f"X_val has {len(table)} rows and y_val {len(labels.classes)}; they must match, and count")
        return Rows(table, labels)

    def _outputs(self, table: NDArray[Any]) -> Floats:
        outputs = self.network_(table)
        if not np.isfinite(outputs).all():
            row = np.argwhere(~np.isfinite(outputs))[0, 0]
            raise ValueError(f"row {row} of X is so far from the training rows that the network overflows")
        return outputs

    def summary(self) -> str:
        return network_size(self.network_)

    def _details(self) -> str:
        return describe_network(self.network_, self.schema_.feature_names)

    def _to_document(self) -> Document:
        return super()._to_document() | {"network": self.network_.to_document()}

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        self.network_ = Network.from_document(document["network"], self.n_features_in_, self._n_outputs)


class NetworkClassifier(NetworkModel, Classifier):
    """`network_` takes unscaled rows and gives each class's score; two classes share one, positive for the second."""

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> Rows:
        table, classes, weights = self._check_training_data(X, y)
        return Rows(kernel_table(table), Labels(classes.astype(np.int64), weights / weights[classes].mean()))

    def _labels_like(self, labels: Labels, y: ArrayLike) -> Labels:
        indices, given = {label: index for index, label in enumerate(self.classes_.tolist())}, np.ravel(y).tolist()
        if strangers := [label for label in given if label not in indices]:
            raise ValueError(f"the label {strangers[0]!r} is not in y")
        return labels._replace(classes=np.array([indices[label] for label in given], np.int64))

    @property
    def _n_outputs(self) -> int:
        return n_outputs_for(len(self.classes_))

    def _scores(self, X: ArrayLike) -> Floats:
        return self._outputs(self._check_rows(X))

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        scores = self._scores(X).astype(np.float64)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def _class_indices(self, X: ArrayLike) -> NDArray[np.integer[Any]]:
        return likeliest_classes(self._scores(X))


class Regressor(RegressorMixin, Estimator):
    """Trains on standardised targets. `y` may have several columns."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _check_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray[Any], NDArray[np.float64]]:
        table, target = self._check_training_table(X, y, multi_output=True)
        values = _numeric_targets(target)
        self._y_mean, self._y_is_flat = values.mean(axis=0), target.ndim == 1
        self._y_scale = np.where(values.std(axis=0) > 0, values.std(axis=0), 1.0)
        return table, self._standardised(values)

    def _standardised(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        if values.shape[1] != len(self._y_mean):
            raise ValueError(f"the targets have {values.shape[1]} columns, not {len(self._y_mean)}")
        return (values - self._y_mean) / self._y_scale

    def _to_document(self) -> Document:
        targets = {"target_mean": self._y_mean.tolist(), "target_scale": self._y_scale.tolist()}
        return super()._to_document() | targets | {"target_dimensions": 1 if self._y_is_flat else 2}

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        self._y_mean = stored_floats(document, "target_mean", (None,))
        self._y_scale = stored_floats(document, "target_scale", self._y_mean.shape)
        self._y_is_flat = bool(stored_array(document, "target_dimensions", (), least=1, below=3) == 1)


class NetworkRegressor(NetworkModel, Regressor):
    """`network_` takes unscaled rows and gives `y` in its own units."""

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> Rows:
        table, values = self._check_training_data(X, y)
        return Rows(kernel_table(table), Labels.of_values(values))

    def _labels_like(self, labels: Labels, y: ArrayLike) -> Labels:
        return Labels.of_values(self._standardised(_numeric_targets(y)))

    @property
    def _n_outputs(self) -> int:
        return len(self._y_mean)

    @property
    def _error_unit(self) -> float:
        return float(np.mean(self._y_scale**2))

    def _in_user_units(self, network: Network) -> Network:
        for unit, mean, scale in zip(network.outputs, self._y_mean, self._y_scale, strict=True):
            network.weights[network.links[:, 1] == unit] *= scale
            network.biases[unit - network.n_inputs] = network.biases[unit - network.n_inputs] * scale + mean
        return network

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        outputs = self._outputs(self._check_rows(X).astype(np.float64, copy=False)).astype(np.float64, copy=False)
        return outputs[:, 0] if self._y_is_flat else outputs


def _numeric_targets(y: ArrayLike) -> NDArray[np.float64]:
    try:
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold finite numbers; for labels use a classifier ({error})") from None
    if np.abs(values).max() > LARGEST_TARGET:
        raise ValueError(f"y has values beyond {LARGEST_TARGET:g}; scale it down")
    return values.reshape(len(values), -1)
