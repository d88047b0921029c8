"""Figures of a study's `runs` and `curves`."""

import textwrap
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from jingpac.plots.canvas import BLUE, ORANGE, axes_or_new, plain
from jingpac.plots.results import label_curve_axes

N_POINTS, NAME_WIDTH = 200, 32
# matplotlib 3.10 renamed the argument.
_LYING: dict[str, Any] = {"orientation": "horizontal"} if matplotlib.__version_info__ >= (3, 10) else {"vert": False}


def plot_boxes(runs: pd.DataFrame, score: str, ax: Axes | None = None) -> Axes:
    """A box for each setting, and a dot for each run."""
    ax, settings = axes_or_new(ax), list(runs.groupby("setting", sort=False)[score])
    for place, (_, values) in enumerate(settings):
        known = values.dropna().to_numpy(float)
        ax.boxplot(known, positions=[place], widths=0.6, showfliers=False, medianprops={"color": ORANGE}, **_LYING)
        ax.scatter(known, place + np.linspace(-0.2, 0.2, len(known) + 2)[1:-1], 10, BLUE, alpha=0.6, linewidths=0)
    ax.set_yticks(range(len(settings)), [textwrap.fill(plain(name), NAME_WIDTH) for name, _ in settings], size="small")
    ax.set(xlabel=plain(score), ylim=(len(settings) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=5)
    ax.set_title(plain(", ".join(runs["data"].unique())), size="medium")
    return ax


def plot_convergence(curves: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each setting's median curve, with its quartiles. A run that ended early keeps its last value."""
    ax, names, lines = axes_or_new(ax), [], []
    for name, own in curves.groupby("setting", sort=False):
        runs = [run for _, run in own.groupby(["data", "fold", "seed"])]
        steps = np.linspace(max(run["x"].iloc[0] for run in runs), own["x"].max(), N_POINTS)
        low, median, high = np.percentile([np.interp(steps, run["x"], run["y"]) for run in runs], [25, 50, 75], axis=0)
        lines += ax.plot(steps, median, marker="o", markevery=[-1], markersize=3)
        ax.fill_between(steps, low, high, color=lines[-1].get_color(), alpha=0.18, linewidth=0)
        names.append(plain(name))
    if names:
        first = curves.iloc[0]
        label_curve_axes(ax, first["step"], first["measure"], curves["y"])
        ax.locator_params(axis="x", nbins=6)
        ax.legend(lines, names, fontsize="small", frameon=False, loc="best")
        ax.set_title(plain(f"{', '.join(curves['data'].unique())}: {first['objective']}"), size="medium")
    return ax
