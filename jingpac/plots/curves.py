"""The learning curves in a model's `history_`. Nothing here needs matplotlib."""

import pandas as pd


def learning_curves(history: pd.DataFrame) -> pd.DataFrame:
    """The columns that make the curves: the class or network if any, the step, and the score."""
    step = next(name for name in ("generation", "n_hidden", "epoch") if name in history)
    score = "best_fitness" if "best_fitness" in history else "error"
    return history[[*(name for name in ("class", "network") if name in history), step, score]]


def overall_curve(history: pd.DataFrame) -> pd.Series:
    """The mean over classes or networks, against the evaluations of them all where those are counted."""
    *group, step, score = learning_curves(history).columns

    def side_by_side(column: str) -> pd.DataFrame:
        owners = history[group[0]] if group else pd.Series(0, history.index)
        return history[column].astype(float).groupby([history[step], owners]).last().unstack().ffill()

    curve = side_by_side(score).mean(axis=1).rename(score)
    if "evaluations" in history:
        curve.index = pd.Index(side_by_side("evaluations").sum(axis=1), name="evaluations")
    return curve
