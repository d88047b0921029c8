"""Figures of a fitted model's results."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from jingpac.plots.canvas import BLUE, GREY, ORANGE, RED, axes_or_new, plain
from jingpac.plots.curves import learning_curves
from jingpac.scores import Scores

MOST_LABELLED_CLASSES, MOST_NAMED_CURVES, MOST_POINTS = 40, 10, 2000


def plot_confusion(model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None) -> Axes:
    ax, scores = axes_or_new(ax), Scores.of(model, X, np.asarray(y))
    confusion, n_labels = scores.confusion, len(scores.labels)
    shade = np.sqrt(confusion / confusion.max())
    ax.imshow(shade, cmap="Blues", vmin=0, vmax=1)
    if n_labels <= MOST_LABELLED_CLASSES:
        names = [plain(label) for label in scores.labels]
        ax.set_xticks(range(n_labels), names, rotation=90 if max(map(len, names)) > 3 else 0)
        ax.set_yticks(range(n_labels), names)
        for row, column in np.argwhere(confusion):
            style = {"color": "white" if shade[row, column] > 0.6 else "black", "size": min(9, 160 / n_labels)}
            ax.text(column, row, confusion[row, column], style, ha="center", va="center")
    ax.set(xlabel="predicted", ylabel="true", title=f"{scores.accuracy:.1%} of {scores.n_rows:,} rows right")
    return ax


def plot_predictions(model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """A regressor's answers against the targets."""
    ax, truth = axes_or_new(ax), np.asarray(y, float)
    rows = slice(None, None, 1 + len(truth) // MOST_POINTS)
    ax.axline((truth.mean(), truth.mean()), slope=1, color=GREY, linewidth=1)
    ax.scatter(truth[rows], model.predict(X)[rows], 12, BLUE, alpha=0.6, linewidths=0)
    ax.set(xlabel="true", ylabel="predicted")
    return ax


def plot_history(model: Any, ax: Axes | None = None) -> Axes:
    """The best fitness by generation, a line per class; or a network's error by epoch or by hidden units."""
    ax, history = axes_or_new(ax), model.history_
    *group, step, score = learning_curves(history).columns
    curves = list(history.groupby(group[0], sort=False)) if group else [("training", history)]
    many = len(curves) > MOST_NAMED_CURVES
    for _, curve in curves:
        style: dict[str, Any] = {"color": BLUE, "alpha": 0.4, "linewidth": 1} if many else {}
        ax.plot(curve[step], curve[score], marker="o" if len(curve) == 1 else "", **style)
    names = [plain(label) for label, _ in curves]
    if len(curves) == 1 and "validation_error" in history:
        checked = history.dropna(subset="validation_error")
        ax.plot(checked[step], checked["validation_error"], color=ORANGE)
        ax.legend(ax.lines[-2:], ["training", "validation"], frameon=False)
    elif many:
        ax.set_title(f"a line for each {group[0]}", size="medium")
    elif len(curves) > 1:
        lines, columns = ax.lines[-len(names) :], max(1, 50 // (4 + max(map(len, names))))
        above: dict[str, Any] = {
            "loc": "lower center",
            "bbox_to_anchor": (0.5, 1),
            "handlelength": 1,
            "columnspacing": 1,
        }
        ax.legend(lines, names, title=group[0], ncols=columns, fontsize="small", frameon=False, **above)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    label_curve_axes(ax, step, score, history[score])
    return ax


def label_curve_axes(ax: Axes, step: str, score: str, values: pd.Series) -> None:
    """The scale is logarithmic where the values span a decade."""
    scale = "log" if 0 < 10 * values.min() < values.max() else "linear"
    ax.set(xlabel=step.replace("n_hidden", "hidden units"), ylabel=score.replace("_", " "), yscale=scale)
    if scale == "linear":
        ax.ticklabel_format(axis="y", useOffset=False)


def plot_samples(
    model: Any, X: ArrayLike, y: ArrayLike, image_shape: tuple[int, int], ax: Axes | None = None, most: int = 48
) -> Axes:
    """Images with the model's reading: blue if circuits settled it, orange if not, and red if wrong."""
    ax, rows, truth = axes_or_new(ax), np.asarray(X)[:most], np.asarray(y)[:most]
    predicted = model.predict(rows)
    resolved = model.resolved(rows) if hasattr(model, "resolved") else np.ones(len(rows), bool)
    (height, width), across = (
        image_shape,
        math.ceil(math.sqrt(max(len(rows), 12) * 1.8 * image_shape[0] / image_shape[1])),
    )
    ink = (rows - rows.min()) / (np.ptp(rows) or 1)
    for index, image in enumerate(ink):
        wrong = str(predicted[index]) != str(truth[index])
        colour = RED if wrong else BLUE if resolved[index] else ORANGE
        left, top = 1.4 * width * (index % across), 1.7 * height * (index // across)
        pixels = 1 - image.reshape(height, width, 1) * (1 - np.array(to_rgb(colour)))
        ax.imshow(pixels, extent=(left, left + width, top + height, top), interpolation="nearest")
        caption = plain(predicted[index]) + (f" ({plain(truth[index])})" if wrong else "")
        ax.text(left + width / 2, top + 1.1 * height, caption, ha="center", va="top", size=9)
    ax.set(xlim=(0, 1.4 * width * across), ylim=(top + 1.6 * height, 0))
    ax.set_title("blue: settled by circuits, orange: left open,\nred: wrong (true class)", size="medium")
    ax.set_axis_off()
    return ax
