"""What a fitted grader tells people: its limits, what re-tuning changed, and why an item got its grade."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jingpac.core.text import counted, printable
from jingpac.grading.rule import GradingRule
from jingpac.grading.table import QUOTA, cell_text


def describe_rule(rule: GradingRule, limits: pd.DataFrame, grades: Sequence[Any], changes: pd.DataFrame | None) -> str:
    cameras = f" on all {rule.n_cameras} cameras" if rule.n_cameras > 1 else ""
    test = f"measures with a total weight of {rule.quota} or more pass" if QUOTA in limits else "every measure passes"
    lines = [
        f"Grades, best first: {', '.join(map(printable, grades))}.",
        f"An item gets the best grade for which {test}{cameras}; otherwise {printable(grades[-1])}.",
        "A reading equal to its limit fails.",
        "",
        _aligned(limits.drop(columns=QUOTA, errors="ignore")),
    ]
    if changes is not None:
        moved = changes[changes["changed"]].drop(columns="changed")
        lines += ["", f"Re-tuning changed {len(moved)} of {counted(len(changes), 'limit')}."]
        lines += ["", _aligned(moved)] if len(moved) else []
    return "\n".join(lines)


def _aligned(frame: pd.DataFrame) -> str:
    rows = [[printable(cell_text(cell)) for cell in row] for row in [frame.columns, *frame.to_numpy(object)]]
    first, *widths = np.array([list(map(len, row)) for row in rows]).max(axis=0).tolist()
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def changes_frame(old: GradingRule, new: GradingRule, measures: Sequence[str], grades: NDArray[Any]) -> pd.DataFrame:
    before, after = old.limits.T.ravel(), new.limits.T.ravel()
    places = {"measure": np.repeat(measures, len(grades) - 1), "grade": np.tile(grades[:-1], len(measures))}
    return pd.DataFrame(places | {"old": before, "new": after, "changed": before != after})


def explanation(rule: GradingRule, X: NDArray[Any], names: Sequence[str], labels: NDArray[Any]) -> pd.DataFrame:
    grades = rule.grades(X)
    rows = np.flatnonzero(grades)
    measures, cameras, n_failed = rule.obstacles(X[rows], grades[rows])
    better = grades[rows] - 1
    reasons = {
        "next_grade": labels.astype(object)[better],
        "measure": np.array(names, object)[measures],
        "camera": pd.array(cameras + 1, "Int64"),
        "reading": X[rows, cameras * len(names) + measures].astype(float),
        "limit": rule.limits[better, measures],
        "n_failed": pd.array(n_failed, "Int64"),
    }
    return pd.DataFrame({"grade": labels[grades]}).join(pd.DataFrame(reasons, index=rows))
