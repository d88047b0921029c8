"""The likeliest class, given which programs fired."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.core.stored import Document, stored_array, stored_floats

Floats = NDArray[np.float64]

PRIOR_ROWS = 0.5


@dataclass(frozen=True, eq=False)
class Tiebreak:
    """The weight of the training rows of each class under each firing pattern.

    Naive Bayes over the programs adds a fraction of a row: it settles ties, and patterns never seen.
    """

    patterns: NDArray[np.uint8]  # (n_cases, n_classes)
    classes: NDArray[np.int64]
    weights: Floats

    @classmethod
    def learn(cls, fired: NDArray[Any], classes: NDArray[np.intp], class_weights: Floats) -> Self:
        cases = _distinct_rows(fired)[0] * fired.shape[1] + classes
        _, first, counts = np.unique(cases, return_index=True, return_counts=True)
        weights = counts * class_weights[classes[first]] / class_weights[classes].mean()
        return cls(fired[first].astype(np.uint8), classes[first], weights)

    def probabilities(self, fired: NDArray[Any]) -> Floats:
        inverse, distinct = _distinct_rows(fired)
        return self._probabilities(distinct)[inverse]

    def likeliest(self, fired: NDArray[Any]) -> NDArray[np.intp]:
        inverse, distinct = _distinct_rows(fired)
        return self._probabilities(distinct).argmax(axis=1)[inverse]

    def _probabilities(self, fired: NDArray[np.uint8]) -> Floats:
        slopes, intercepts = self._naive_bayes
        scores = np.einsum("rp,cp->rc", fired, slopes) + intercepts
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        weights *= PRIOR_ROWS / weights.sum(axis=1, keepdims=True)
        for row, pattern in zip(weights, fired, strict=True):
            row += self._seen.get(pattern.tobytes(), 0)
            if np.count_nonzero(pattern) == 1:  # The one program that fired has the last word.
                row[pattern.argmax()] = row.max() * (1 + 1e-6 * (row.argmax() != pattern.argmax()))
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _seen(self) -> dict[bytes, Floats]:
        seen: dict[bytes, Floats] = {}
        for pattern, index, weight in zip(self.patterns, self.classes, self.weights, strict=True):
            seen.setdefault(pattern.tobytes(), np.zeros(len(pattern)))[index] += weight
        return seen

    @cached_property
    def _naive_bayes(self) -> tuple[Floats, Floats]:
        n_classes = self.patterns.shape[1]
        totals = np.bincount(self.classes, self.weights, n_classes).clip(1e-300)
        firing = np.full((n_classes, n_classes), PRIOR_ROWS)
        np.add.at(firing, self.classes, self.patterns * self.weights[:, None])
        rates = (firing / (totals[:, None] + 2 * PRIOR_ROWS)).clip(1e-12, 1 - 1e-12)
        return np.log(rates / (1 - rates)), np.log(totals) + np.log1p(-rates).sum(axis=1)

    def to_document(self) -> Document:
        return {name: getattr(self, name).tolist() for name in ("patterns", "classes", "weights")}

    @classmethod
    def from_document(cls, document: Document, n_classes: int) -> Self:
        patterns = stored_array(document, "patterns", (None, n_classes), below=2).astype(np.uint8)
        weights = stored_floats(document, "weights", (len(patterns),))
        if (weights < 0).any() or not weights.any():
            raise ValueError("weights must be positive")
        return cls(patterns, stored_array(document, "classes", (len(patterns),), below=n_classes), weights)


def _distinct_rows(bits: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """As `np.unique(axis=0)`, a hundred times sooner: (each row's group, a row of each group)."""
    groups = np.zeros(len(bits), np.intp)
    if len(bits) > 1:
        for start in range(0, bits.shape[1], 30):
            for column in bits.T[start : start + 30]:
                groups += groups + column
            groups = pd.factorize(groups)[0]
    examples = np.empty(groups.max() + 1, np.intp)
    examples[groups] = np.arange(len(bits))
    return groups, np.ascontiguousarray(bits[examples], np.uint8)
