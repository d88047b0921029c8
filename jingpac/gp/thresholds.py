"""Any numeric table as bits: each input of a circuit is a test `column > threshold`."""

import math
from dataclasses import astuple, dataclass
from functools import cached_property
from random import Random
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel
from jingpac.core.stored import Document, stored_array, stored_floats
from jingpac.core.validation import kernel_table

BIT_THRESHOLD = 0.5
CUTS_PER_COLUMN = (3, 32)  # A wide table gets fewer, to stay near INPUT_BUDGET inputs in all.
INPUT_BUDGET = 2048
SAMPLE_ROWS = 8192
ROWS_PER_BLOCK = 4096


@kernel
def compare(X: NDArray[Any], columns: NDArray[np.int64], thresholds: NDArray[Any], bits: NDArray[np.uint8]) -> None:
    for row in range(len(X)):
        readings, out = X[row], bits[row]
        for test in range(len(out)):
            out[test] = readings[np.uint64(columns[test])] > thresholds[test]


@dataclass(frozen=True, eq=False)
class Tests:
    """Input `i` is `X[:, column[i]] > threshold[i]`. `is_bit` marks columns that held only 0 and 1."""

    __test__ = False  # For pytest, which goes by the name.

    column: NDArray[np.int64]
    threshold: NDArray[np.float64]
    is_bit: NDArray[np.bool_]

    @classmethod
    def of_bits(cls, n_bits: int) -> Self:
        return cls(np.arange(n_bits), np.full(n_bits, BIT_THRESHOLD), np.ones(n_bits, bool))

    @classmethod
    def learn(cls, X: NDArray[Any], classes: NDArray[np.intp], rng: Random) -> Self:
        is_bit = (X.min(axis=0) >= 0) & (X.max(axis=0) <= 1)
        if X.dtype.kind == "f":
            is_bit &= (np.rint(X) == X).all(axis=0)
        if is_bit.all():
            return cls.of_bits(X.shape[1])
        sample = np.random.default_rng(rng.getrandbits(64)).permutation(len(X))[:SAMPLE_ROWS]
        n_cuts = int(np.clip(INPUT_BUDGET // (~is_bit).sum(), *CUTS_PER_COLUMN))
        readings, sampled_classes = X[sample].T, classes[sample]
        cuts = [
            [BIT_THRESHOLD] if bit else _cuts(values.astype(float), sampled_classes, n_cuts)
            for bit, values in zip(is_bit, readings, strict=True)
        ]
        column = np.repeat(np.arange(X.shape[1]), list(map(len, cuts)))
        return cls(column, np.concatenate(cuts), is_bit[column])

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.append, astuple(self), astuple(other)))

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        return type(self)(self.column[chosen], self.threshold[chosen], self.is_bit[chosen])

    def __call__(self, X: NDArray[Any]) -> NDArray[np.uint8]:
        bits = np.empty((len(X), len(self)), np.uint8)
        for start in range(0, len(X), ROWS_PER_BLOCK):  # A table of another type is converted a block at a time.
            block = kernel_table(X[start : start + ROWS_PER_BLOCK])
            compare(block, self.column, self.thresholds_for(block.dtype), bits[start : start + ROWS_PER_BLOCK])
        return bits

    def thresholds_for(self, dtype: np.dtype[Any]) -> NDArray[np.floating[Any]]:
        """Readings in float32 meet the thresholds in float32, as they do in the exported C. So can bytes, exactly."""
        return self.threshold if dtype == np.float64 else self._narrow_thresholds[int(dtype == np.uint8)]

    @cached_property
    def _narrow_thresholds(self) -> NDArray[np.float32]:
        with np.errstate(over="ignore"):
            return np.array([self.threshold, np.floor(self.threshold)], np.float32)

    def to_document(self) -> Document:
        return {
            "column": self.column.tolist(),
            "threshold": self.threshold.tolist(),
            "is_bit": self.is_bit.astype(int).tolist(),
        }

    @classmethod
    def from_document(cls, document: Document, n_columns: int) -> Self:
        column = stored_array(document, "column", (None,), below=n_columns)
        is_bit = stored_array(document, "is_bit", column.shape, below=2).astype(bool)
        return cls(column, stored_floats(document, "threshold", column.shape), is_bit)


def _cuts(values: NDArray[np.float64], classes: NDArray[np.intp], n_cuts: int) -> list[float]:
    """Quantiles, and each class's best single split, which quantiles would miss by a few rows."""
    order = np.argsort(values, kind="stable")
    values, classes = values[order], classes[order]
    gaps = np.flatnonzero(values[1:] > values[:-1])
    if len(gaps) == 0:
        return [float(values[0])]
    if len(gaps) > n_cuts:
        quantiles = np.linspace(0, len(values) - 1, n_cuts + 2)[1:-1]
        chosen = list(np.searchsorted(gaps, quantiles).clip(max=len(gaps) - 1))
        for label in np.argsort(-np.bincount(classes), kind="stable")[: n_cuts // 2]:
            inside = np.cumsum(classes == label)
            below, above = inside[gaps], inside[-1] - inside[gaps]
            chosen.append(np.argmax(below**2 / (gaps + 1) + above**2 / (len(values) - gaps - 1)))  # Gini
        gaps = gaps[np.unique(chosen)]
    return [_round_number_between(float(values[gap]), float(values[gap + 1])) for gap in gaps]


def _round_number_between(low: float, high: float) -> float:
    """A number with few digits near the middle of the gap, so that rules are easy to read."""
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    if reach > 0:
        digits = -math.floor(math.log10(reach))
        for cut in (round(middle, max(-307, digits - 1)), round(middle, digits), middle):
            if abs(cut - middle) <= reach and low <= cut < high:
                return cut
    return low
