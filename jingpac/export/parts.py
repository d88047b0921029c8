"""What an export has to express, taken out of a fitted model."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from jingpac.core.estimator import Estimator
from jingpac.core.parameters import check_number
from jingpac.core.schema import InputSchema
from jingpac.gp import Circuit, GPClassifier
from jingpac.hybrid import HybridClassifier
from jingpac.nn import Network

FLOAT_REACH, LARGEST_EXACT = 1e30, 2**24
MOST_SPREADS_FROM_ZERO = 1000  # Beyond this, a float keeps fewer than four digits of a scaled reading.


@dataclass(frozen=True)
class Parts:
    """A circuit, if there is one, goes first; a network or a grading rule takes the rows that it leaves open.

    `labels` is None for a regressor or a bare network.
    """

    name: str
    schema: InputSchema
    labels: list[Any] | None
    min_confidence: float
    circuit: Circuit | None = None
    network: Network | None = None
    rule: Any = None
    decides_every_row: bool = True  # False for single programs without their tie-break.

    @classmethod
    def of(cls, model: Any, stem: str, min_confidence: float, *, circuits_only: bool, tiebreak: bool) -> Self:
        check_number("min_confidence", min_confidence, 0, 1)
        name = re.sub(r"^(?![A-Za-z])", "model_", re.sub(r"[^A-Za-z0-9_]", "_", stem))
        if isinstance(model, Network):
            return cls(name, InputSchema.unnamed(model.n_inputs), None, 0, network=model)
        _check_is_ours(model)
        check_is_fitted(model)
        gp = model.gp_ if isinstance(model, HybridClassifier) else model
        has_circuit = isinstance(gp, GPClassifier)
        if circuits_only and not has_circuit:
            raise ValueError(f"{type(model).__name__} has no circuits; export it to c or python")
        last = None if circuits_only or isinstance(model, GPClassifier) else getattr(model, "fallback_", model)
        if last is not None:
            _check_is_ours(last)
            if not (hasattr(last, "network_") or hasattr(last, "rule_")):
                raise ValueError(f"a {type(last).__name__} cannot be exported as a fallback; export the hybrid's gp_")
            if min_confidence and not hasattr(last, "predict_proba"):
                raise ValueError(f"{type(last).__name__} gives no probabilities, so it cannot reject a row")
        circuit = None
        if has_circuit:
            circuit = gp._reader.full_circuit(min_confidence, tiebreak=tiebreak and not last, fallback=bool(last))
        labels = model.classes_.tolist() if hasattr(model, "classes_") else None
        network, rule = getattr(last, "network_", None), getattr(last, "rule_", None)
        decides = tiebreak or not has_circuit or gp._reader.tiebreak is None
        return cls(name, model.schema_, labels, float(min_confidence), circuit, network, rule, decides)

    @property
    def n_features(self) -> int:
        return len(self.schema.feature_names)

    @property
    def needs_double(self) -> bool:
        """Whether a C float would blur the readings. A limit has only as many digits as its gap calls for."""
        limits = [
            *(self.circuit.tests.threshold if self.circuit else ()),
            *(self.rule.limits[self.rule.used] if self.rule else ()),
        ]
        offset, scale = self.network.scaling if self.network else np.zeros((2, 0))
        sizes = np.abs([*limits, *offset, *scale])
        return bool(
            any(float(f"{limit:.7g}") != limit or abs(limit) > LARGEST_EXACT for limit in limits)
            or (np.abs(offset) * scale > MOST_SPREADS_FROM_ZERO).any()
            or (sizes > FLOAT_REACH).any()
            or any(0 < abs(size) < 1 / FLOAT_REACH for size in (*limits, *scale))
        )

    @property
    def has_fallback(self) -> bool:
        return self.network is not None or self.rule is not None


def _check_is_ours(model: Any) -> None:
    if not isinstance(model, Estimator):
        raise ValueError(f"{type(model).__name__} is not one of jingpac's estimators, and cannot be exported")
