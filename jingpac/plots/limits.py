"""A grader's limits, drawn over the readings."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from jingpac.grading.rule import DIRECTION_WORDS, worst_readings
from jingpac.grading.table import cell_text
from jingpac.plots.canvas import axes_or_new, plain

MOST_ROWS = 1000


def plot_limits(model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """A strip for each measure in use: the worst camera's readings by the expert's grade, and the limits."""
    ax, rule, table = axes_or_new(ax), model.rule_, model._check_rows(X)
    rows = np.linspace(0, len(table) - 1, min(len(table), MOST_ROWS)).astype(int)
    readings = worst_readings(table[rows], rule.n_cameras, rule.directions) * rule.directions[:, None]
    truth, grades = np.asarray(y)[rows].astype(str), model.grade_order_.astype(str)
    colours = colormaps["viridis"](np.linspace(0.1, 0.85, len(grades)))
    measures = np.flatnonzero(rule.used[0]) if rule.used.any() else np.arange(len(readings))
    lanes, jitter = np.linspace(-0.15, 0.3, len(grades)), np.random.default_rng(0).uniform(-0.05, 0.05, len(rows))
    for strip, measure in enumerate(measures):
        limits = rule.limits[rule.used[:, measure], measure]
        span = np.concatenate([readings[measure], limits])
        low, width = span.min(), np.ptp(span) or 1
        for grade, colour, lane in zip(grades, colours, lanes, strict=True):
            own, label = truth == grade, None if strip else f"grade {plain(grade)}"
            places = (readings[measure, own] - low) / width
            ax.scatter(places, strip + lane + jitter[own], s=6, color=colour, linewidths=0, label=label)
        for index, (limit, colour) in enumerate(zip(limits, colours, strict=False)):
            if limit in limits[index + 1 :]:  # It is drawn once, for the worst grade that has it.
                continue
            place, side = (limit - low) / width, (1 if index else -1) * rule.directions[measure]
            ax.plot([place, place], [strip - 0.42, strip + 0.42], color=colour, linewidth=1.5)
            style = {"ha": "left" if side > 0 else "right", "va": "center", "size": 8}
            ax.text(place + 0.006 * side, strip - 0.33, cell_text(limit), style)
    names = model.measure_names_
    ax.set_yticks(
        range(len(measures)), [f"{plain(names[k])} ({DIRECTION_WORDS[rule.directions[k]]})" for k in measures]
    )
    ax.set(xticks=[], xlabel="reading, from each measure's lowest to its highest", ylim=(len(measures) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=min(len(grades), 6), frameon=False, markerscale=2.5)
    return ax
