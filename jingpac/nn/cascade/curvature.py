"""Newton's step for a weighted ridge regression, in whichever space is smaller: the columns' or the rows'."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv

from jingpac.core.vectors import Floats

MOST_NUMBERS = 200_000_000  # In the matrices that are kept.
ROWS_AT_ONCE = 4096


class ByColumns:
    """Each output's Gram matrix is kept from fit to fit, and corrected only for new units and rows that come or go."""

    def __init__(self, row_weights: Floats, n_outputs: int) -> None:
        self.counted = np.tile(row_weights, (n_outputs, 1))  # Each row's weight in each Gram matrix.
        self.grams = np.zeros((n_outputs, 0, 0))

    def use(self, features: Floats, ridge: Floats) -> None:
        """`features` is (width, n_rows), and starts with those of the last call."""
        (n_outputs, old, _), width = self.grams.shape, len(features)
        _check_size(n_outputs * width**2, features)
        grams = np.empty((n_outputs, width, width))
        if old:
            grams[:, :old, :old] = self.grams
            for unit in range(old, width):
                grams[:, unit] = grams[:, :, unit] = _sums_of_products(self.counted * features[unit], features)
        else:
            grams[:] = _gram(features, np.arange(features.shape[1]), self.counted[0])
        self.features, self.ridge, self.grams = features, ridge, grams

    def step(self, output: int, row_weights: Floats, slope: Floats) -> Floats | None:
        gram, counted = self.grams[output], self.counted[output]
        if len(changed := np.flatnonzero(row_weights != counted)):
            gram += _gram(self.features, changed, row_weights - counted)
            counted[:] = row_weights
        _, step, failed = dposv(gram + np.diag(self.ridge), slope)
        return None if failed else step


class ByRows:
    """The same step by Woodbury's identity, from the products of the rows with each other."""

    def use(self, features: Floats, ridge: Floats) -> None:
        _check_size(features.shape[1] ** 2, features)
        self.roots = np.sqrt(ridge)
        self.scaled = features / self.roots[:, None]
        self.products = self.scaled.T @ self.scaled

    def step(self, output: int, row_weights: Floats, slope: Floats) -> Floats | None:
        rows, pulls, step = np.flatnonzero(row_weights), np.zeros(len(row_weights)), slope / self.roots
        if len(rows):
            matrix = self.products[rows][:, rows] + np.diag(1 / row_weights[rows])
            _, pulls[rows], failed = dposv(matrix, (step @ self.scaled)[rows])
            if failed:
                return None
        return (step - self.scaled @ pulls) / self.roots


def _check_size(n_numbers: int, features: Floats) -> None:
    if n_numbers > MOST_NUMBERS:
        raise ValueError(
            f"{len(features):,} columns and units with {features.shape[1]:,} rows are too many for the default solver; "
            "reduce the columns, or use solver='quickprop'"
        )


def _gram(features: Floats, rows: NDArray[np.intp], row_weights: Floats) -> Floats:
    parts = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
    total = np.zeros((len(features),) * 2)
    for part in parts:
        block = features.take(part, axis=1).astype(np.float64)
        total += (block * row_weights[part]) @ block.T
    return total


def _sums_of_products(left: Floats, features: Floats) -> Floats:
    """In float64: a Gram matrix rounded to float32 would no longer be positive definite."""
    total = np.zeros((len(left), len(features)))
    for start in range(0, features.shape[1], ROWS_AT_ONCE):
        total += left[:, start : start + ROWS_AT_ONCE] @ features[:, start : start + ROWS_AT_ONCE].astype(np.float64).T
    return total
