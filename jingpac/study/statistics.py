"""Intervals and paired tests that allow for how the runs depend on each other.

Folds of one data set share training rows, so their variance is corrected (Nadeau and Bengio, 2003). Seeds are
averaged within a fold, since they add no new rows. Data sets are independent, and get Wilcoxon's signed-rank test.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

CONFIDENCE = 0.95
ALL_DATA = "(all)"
DIGITS = 12  # Past these digits of the largest value lies rounding, which must not break a tie.
COMPARISON = ["score", "data", "setting", "against", "difference", "low", "high", "n", "test", "p", "p_holm"]


def summarise(runs: pd.DataFrame, scores: Sequence[str]) -> pd.DataFrame:
    """A row for each score, data set and setting: the mean, and its 95% interval `over` folds or seeds."""
    rows = []
    for score in scores:
        for data, own in runs.groupby("data", sort=False):
            table, overlap = _by_setting(own, score), _overlap(own)
            for setting, values in table.items():
                mean, low, high, _, _ = _estimate(values, overlap)
                spread = {"mean": mean, "low": low, "high": high, "over": "folds" if overlap else "seeds"}
                counts = {"runs": values.count(), "missing": values.isna().sum()}
                rows.append({"score": score, "data": data, "setting": setting} | spread | counts)
    return pd.DataFrame(rows)


def compare(runs: pd.DataFrame, scores: Sequence[str], reference: str | None = None) -> pd.DataFrame:
    """Paired tests of `setting` minus `against`.

    For each score, Holm's correction covers all tests within data sets as one family, and those across as another.
    """
    names = list(runs["setting"].unique())
    pairs = [(name, reference) for name in names if name != reference] if reference else list(combinations(names, 2))
    rows = [row for score in scores for pair in pairs for row in _tests(runs, score, *pair)]
    table = pd.DataFrame(rows, columns=COMPARISON)
    table["p_holm"] = table.groupby([table["score"], table["test"] == "Wilcoxon"])["p"].transform(holm)
    return table


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's step-down adjustment. A test that could not be made stays NaN, and does not count."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _tests(runs: pd.DataFrame, score: str, setting: str, against: str) -> Iterator[dict[str, Any]]:
    names, means = {"score": score, "setting": setting, "against": against}, []
    for data, own in runs[runs["setting"].isin([setting, against])].groupby("data", sort=False):
        table, overlap = _by_setting(own, score), _overlap(own)
        mean, low, high, n, p = _estimate(table[setting] - table[against], overlap)
        test = "corrected t" if overlap else "t over seeds"
        yield names | {"data": data, "difference": mean, "low": low, "high": high, "n": n, "test": test, "p": p}
        means += [mean] if n else []
    if len(means) > 1:
        p = float(stats.wilcoxon(means).pvalue) if any(means) else 1.0
        yield names | {"data": ALL_DATA, "difference": np.mean(means), "n": len(means), "test": "Wilcoxon", "p": p}


def _by_setting(runs: pd.DataFrame, score: str) -> pd.DataFrame:
    return runs.set_index(["fold", "seed", "setting"])[score].unstack()[runs["setting"].unique()]


def _overlap(runs: pd.DataFrame) -> float:
    """Test rows for each training row; 0 if there is one split, so that only the seeds vary."""
    return float(runs["test_rows"].sum() / runs["train_rows"].sum()) if runs["fold"].nunique() > 1 else 0.0


def _estimate(values: pd.Series, overlap: float) -> tuple[float, float, float, int, float]:
    """The mean, its interval, the number of folds or seeds, and the two-sided p for a true mean of 0."""
    units = (values.groupby(level="fold").mean() if overlap else values).dropna()
    n, largest = len(units), np.abs(units.to_numpy(float)).max(initial=0)
    digits = DIGITS - int(np.floor(np.log10(largest or 1)))
    mean = round(float(units.mean()), digits)
    if n < 2:
        return mean, np.nan, np.nan, n, np.nan
    error = float(units.std()) * np.sqrt(1 / n + overlap)
    if not round(error, digits):  # With no spread at all there is nothing to measure a difference by.
        return mean, mean, mean, n, np.nan if mean else 1.0
    reach = error * stats.t.ppf((1 + CONFIDENCE) / 2, n - 1)
    return mean, mean - reach, mean + reach, n, float(2 * stats.t.sf(abs(mean) / error, n - 1))
