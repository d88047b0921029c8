"""The fitted rule: all that prediction, explanations and exports need."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel
from jingpac.core.stored import Document, stored_array, stored_count, stored_floats
from jingpac.core.validation import kernel_table

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

BELOW, ABOVE = 1, -1
DIRECTION_WORDS = {BELOW: "below", ABOVE: "above"}
HEAVIEST_WEIGHT = 1000
BLOCK_ROWS = 2048  # A block of rows stays in the cache while it is turned into columns.


@dataclass(frozen=True, eq=False)
class GradingRule:
    """Limits that sort rows into grades. Grades are numbered from 0, the best.

    Camera `c`'s reading of measure `k` is column `c * n_measures + k`.
    For grade `g`, measure `k` passes if every camera's reading is strictly below `limits[g, k]` (direction 1),
    or strictly above it (direction -1). A row gets the first grade `g` for which the `weights` of the measures
    that pass add up to at least `quota`; if there is none it gets the last grade, `len(limits)`.
    Its label is `classes_[class_indices[grade]]`.

    Attributes
    ----------
    n_cameras : how many readings each measure has.
    directions : (n_measures,) of 1 and -1.
    limits : (n_grades - 1, n_measures). An unused limit is `direction * inf`: it always passes, so its weight
        always counts. `directions * limits` never falls from one grade to the next.
    weights : (n_measures,) whole numbers, 0 or more. All 1 under `rule="all"`.
    quota : from 0 to `weights.sum()`. It is `n_measures` under `rule="all"`.
    class_indices : (n_grades,), each grade's index in the estimator's `classes_`.
    """

    n_cameras: int
    directions: Ints
    limits: Floats
    weights: Ints
    quota: int
    class_indices: Ints

    @property
    def used(self) -> NDArray[np.bool_]:
        return np.isfinite(self.limits)

    @property
    def n_limits(self) -> int:
        """The limits in use. One value that serves several grades counts once."""
        following = np.vstack([self.limits[1:], self.directions * np.inf])
        return int((self.limits != following).sum())

    def grades(self, X: NDArray[Any]) -> Ints:
        grades, limits, size = np.empty(len(X), np.int64), self._signed_limits(X), min(len(X), BLOCK_ROWS)
        worst, missed = np.empty(size), np.empty((len(limits), size), np.int32)
        slack = int(self.weights.sum()) - self.quota
        for first in range(0, len(X), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            _grade(kernel_table(X[block]), self.directions, limits, self.weights, slack, worst, missed, grades[block])
        return grades

    def _signed_limits(self, X: NDArray[Any]) -> Floats:
        """Readings in float32 meet the limits in float32, as they do in the exported C."""
        return self.directions * self.limits.astype(np.float32 if X.dtype == np.float32 else float, "C")

    def obstacles(self, X: NDArray[Any], grades: Ints) -> tuple[Ints, Ints, Ints]:
        """For rows below the best grade: the measure and camera most to blame, and how many measures failed.

        The blame goes to the heaviest measure that missed the next better grade's limit; among equals, to the
        one that missed by the largest share of its limit.
        """
        limits = self._signed_limits(X)[grades - 1]
        worst = worst_readings(X, self.n_cameras, self.directions).T
        failed = (worst >= limits) & (self.weights > 0)
        heaviest = failed & (self.weights == (failed * self.weights).max(axis=1, keepdims=True))
        scale = np.where(np.isfinite(limits) & (limits != 0), np.abs(limits), 1)
        measures = np.where(heaviest, (worst - limits) / scale, -1).argmax(axis=1)
        views = X.reshape(len(X), self.n_cameras, len(self.directions))[np.arange(len(X)), :, measures]
        return measures, (views.astype(float) * self.directions[measures, None]).argmax(axis=1), failed.sum(axis=1)

    def to_document(self) -> Document:
        return {
            "n_cameras": self.n_cameras,
            "directions": self.directions.tolist(),
            "limits": np.where(self.used, self.limits, 0).tolist(),
            "used": self.used.astype(int).tolist(),
            "weights": self.weights.tolist(),
            "quota": self.quota,
            "class_indices": self.class_indices.tolist(),
        }

    @classmethod
    def from_document(cls, document: Document, n_columns: int, n_grades: int) -> Self:
        n_cameras = stored_count(document, "n_cameras", least=1)
        n_measures = count_measures(n_columns, n_cameras)
        directions = stored_array(document, "directions", (n_measures,), least=-1, below=2)
        class_indices = stored_array(document, "class_indices", (n_grades,), below=n_grades)
        if not directions.all() or len(set(class_indices)) < n_grades:
            raise ValueError("directions must be 1 or -1, and class_indices must be distinct")
        shape = n_grades - 1, n_measures
        used = stored_array(document, "used", shape, below=2)
        limits = np.where(used, stored_floats(document, "limits", shape), directions * np.inf)
        if (directions * limits[:-1] > directions * limits[1:]).any():
            raise ValueError("limits must not be looser for a better grade")
        weights = stored_array(document, "weights", (n_measures,), below=HEAVIEST_WEIGHT + 1)
        quota = stored_count(document, "quota", below=int(weights.sum()) + 1)
        return cls(n_cameras, directions, limits, weights, quota, class_indices)


@kernel
def _grade(
    X: NDArray[Any],
    directions: Ints,
    limits: Floats,
    weights: Ints,
    slack: int,
    worst: Floats,
    missed: NDArray[np.int32],
    grades: Ints,
) -> None:
    """`missed` gets the weight of the measures that fail each grade's limit; a grade allows `slack`."""
    for grade in range(len(limits)):
        for row in range(len(X)):
            missed[grade, row] = 0
    for measure, direction in enumerate(directions):
        gathered, weight = False, np.int32(weights[measure])
        for grade in range(len(limits)):
            limit, own = limits[grade, measure], missed[grade]
            if limit == np.inf:
                continue
            for column in range(measure, 0 if gathered else X.shape[1], len(directions)):
                for row in range(len(X)):
                    reading = direction * np.float64(X[row, np.uint64(column)])
                    worst[row] = reading if column == measure else max(worst[row], reading)
            gathered = True
            for row in range(len(X)):
                own[row] += weight * (worst[row] >= limit)
    for row in range(len(X)):
        grades[row] = len(limits)
    for grade in range(len(limits) - 1, -1, -1):
        for row in range(len(X)):
            grades[row] = grade if missed[grade, row] <= slack else grades[row]


def count_measures(n_columns: int, n_cameras: int) -> int:
    if n_columns % n_cameras:
        raise ValueError(
            f"X has {n_columns} columns, which n_cameras={n_cameras} does not divide; "
            "each camera needs the same measures, and the grade is not a column of X"
        )
    return n_columns // n_cameras


def worst_readings(X: NDArray[Any], n_cameras: int, directions: Ints) -> Floats:
    """(n_measures, n_rows): the worst camera's reading times the direction, so that lower is always better."""
    worst = np.empty((len(directions), len(X)))
    signs = np.tile(directions, n_cameras).astype(float)
    for first in range(0, len(X), BLOCK_ROWS):
        block = np.multiply(X[first : first + BLOCK_ROWS].T, signs[:, None], order="C", dtype=float)
        block.reshape(n_cameras, len(directions), -1).max(axis=0, out=worst[:, first : first + BLOCK_ROWS])
    return worst
