"""The likeliest class, given which programs fired."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.core.stored import Document, stored_array, stored_floats
from jingpac.gp.builder import FALSE, Builder

Floats = NDArray[np.float64]

PRIOR_ROWS = 0.5


@dataclass(frozen=True, eq=False)
class Tiebreak:
    """The weight of the training rows of each class under each firing pattern.

    Half a row more goes mostly to the most trusted program that fired. That settles ties and unseen patterns by
    a rule that takes few gates.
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

    def precisions(self) -> Floats:
        """The chance of each class when its program alone fires."""
        return self._probabilities(np.eye(self.patterns.shape[1], dtype=np.uint8)).diagonal()

    def decision(self, builder: Builder, fired: list[int]) -> list[int]:
        """The likeliest class in gates: the most trusted that fired, except on the patterns that say otherwise."""
        usual, earlier = [FALSE] * len(fired), FALSE
        for index in self._by_trust:
            usual[index], earlier = builder.and_(fired[index], earlier ^ 1), builder.or_(earlier, fired[index])
        usual[self._by_trust[0]] = builder.or_(usual[self._by_trust[0]], earlier ^ 1)
        patterns = _distinct_rows(self.patterns)[1]
        answers, favourites = self._probabilities(patterns).argmax(axis=1), self._favourites(patterns)
        gained: list[list[int]] = [[] for _ in fired]
        lost: list[list[int]] = [[] for _ in fired]
        for row in np.flatnonzero(answers != favourites):
            match = builder.all_of([own ^ 1 ^ bit for own, bit in zip(fired, patterns[row].tolist(), strict=True)])
            gained[answers[row]].append(match)
            lost[favourites[row]].append(match)
        return [
            builder.or_(builder.and_(own, builder.any_of(losses) ^ 1), builder.any_of(gains))
            for own, losses, gains in zip(usual, lost, gained, strict=True)
        ]

    def _favourites(self, fired: NDArray[np.uint8]) -> NDArray[np.intp]:
        return self._by_trust[fired[:, self._by_trust].argmax(axis=1)]

    def _probabilities(self, fired: NDArray[np.uint8]) -> Floats:
        weights = np.full(fired.shape, 0.4 * PRIOR_ROWS / fired.shape[1])
        weights[np.arange(len(fired)), self._favourites(fired)] += 0.6 * PRIOR_ROWS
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
    def _by_trust(self) -> NDArray[np.intp]:
        """Classes by how often their program was right when others fired too; then by their weight."""
        n_classes = self.patterns.shape[1]
        contested = self.patterns * (self.weights * (self.patterns.sum(axis=1) > 1))[:, None]
        won = np.bincount(self.classes, contested[np.arange(len(contested)), self.classes], n_classes)
        share = np.bincount(self.classes, self.weights, n_classes) / self.weights.sum()
        return np.argsort(-(won + share) / (contested.sum(axis=0) + 1), kind="stable")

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
