"""What programs may read: tests of the columns and, where it explains the classes, a count of ones."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from jingpac.core.stored import Document, stored_array
from jingpac.gp.arithmetic import constant, count_ones, greater
from jingpac.gp.builder import Builder
from jingpac.gp.cost import gate_length
from jingpac.gp.thresholds import Tests

COUNTED_COLUMNS = (5, 64)  # Trees can count fewer by themselves; more would take too many gates.
COUNT_SAMPLE = 2048
# A counter costs five gates a bit, so it must leave at most this share of the doubt that the best single bit leaves.
DOUBT_LEFT = 0.3


@dataclass(frozen=True, eq=False)
class Terminals:
    """The count is one more column, after the table's own. `counted` has 2 * column, plus one to count its zeros."""

    tests: Tests
    n_columns: int
    counted: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))

    @property
    def bits_only(self) -> bool:
        return bool(self.tests.is_bit[self.tests.column < self.n_columns].all())

    def __len__(self) -> int:
        return len(self.tests)

    def __call__(self, X: NDArray[Any]) -> NDArray[np.uint8]:
        if len(self.counted):
            X = np.column_stack([X, (X[:, self.counted >> 1] != self.counted & 1).sum(axis=1)])
        return self.tests(X)

    def signal(self, builder: Builder, index: int) -> int:
        column, threshold = self.tests.column[index], self.tests.threshold[index]
        if column < self.n_columns:
            return builder.test(column, threshold, self.tests.is_bit[index])
        count = count_ones(builder, [builder.test(bit >> 1) ^ bit & 1 for bit in self.counted.tolist()])
        return greater(builder, count, constant(int(threshold)))

    def most_gates(self) -> int:
        builder = Builder()
        counts = np.flatnonzero(self.tests.column == self.n_columns)
        return builder.gates_behind([self.signal(builder, int(index)) for index in counts])

    def with_count(self, bits: NDArray[Any], classes: NDArray[np.intp], generator: np.random.Generator) -> Self:
        """Add the tests `ones > k`, if the classes are largely a function of some count."""
        if not COUNTED_COLUMNS[0] <= self.n_columns <= COUNTED_COLUMNS[1]:
            return self
        sample = generator.permutation(len(bits))[:COUNT_SAMPLE]
        columns, classes = bits[sample].T.astype(np.int64), classes[sample]
        leaning = np.where((columns - columns.mean(axis=1, keepdims=True)) @ classes < 0, -1, 1)
        doubt, signs = min((_climb(start, columns, classes) for start in (abs(leaning), leaning)), key=lambda r: r[0])
        chosen, least = np.flatnonzero(signs), min(_doubt(column, classes) for column in columns)
        price = len(chosen) * gate_length(self.n_columns, len(sample)) * classes.max()
        if len(chosen) < COUNTED_COLUMNS[0] or doubt + price >= least or doubt > DOUBT_LEFT * least:
            return self
        limits = np.arange(len(chosen), dtype=float)
        counts = Tests(np.full(len(chosen), self.n_columns), limits, np.zeros(len(chosen), bool))
        return type(self)(self.tests + counts, self.n_columns, 2 * chosen + (signs[chosen] < 0))

    def to_document(self) -> Document:
        return self.tests.to_document() | {"counted": self.counted.tolist()}

    @classmethod
    def from_document(cls, document: Document, n_columns: int) -> Self:
        counted = stored_array(document, "counted", (None,), below=2 * n_columns)
        return cls(Tests.from_document(document, n_columns + bool(len(counted))), n_columns, counted)


def _doubt(values: NDArray[np.int64], classes: NDArray[np.intp]) -> float:
    """The entropy left in the classes once `values` are known, summed over the rows, in nats."""
    values = values - values.min()
    pairs, totals = np.bincount(values * (classes.max() + 1) + classes), np.bincount(values)
    return float(xlogy(totals, totals).sum() - xlogy(pairs, pairs).sum())


def _climb(signs: NDArray[Any], columns: NDArray[np.int64], classes: NDArray[np.intp]) -> tuple[float, NDArray[Any]]:
    """Change one column's sign, among -1, 0 and 1, for as long as that lessens the doubt."""
    signs, count = signs.copy(), signs @ columns
    doubt, improved = _doubt(count, classes), True
    while improved:
        improved = False
        for column, sign in np.ndindex(len(signs), 3):
            trial = count + (sign - 1 - signs[column]) * columns[column]
            if (left := _doubt(trial, classes)) < doubt - 1e-9:
                doubt, count, signs[column], improved = left, trial, sign - 1, True
    return doubt, signs
