"""Figures of a fitted model's results."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from jingpac.plots.canvas import BLUE, ORANGE, RED, axes_or_new, plain
from jingpac.scores import Scores

MOST_LABELLED_CLASSES = 40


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


def plot_history(model: Any, ax: Axes | None = None) -> Axes:
    """The best fitness by generation, a line per class; or a network's error by epoch."""
    ax, history = axes_or_new(ax), model.history_
    step, score = ("generation", "best_fitness") if "best_fitness" in history else (history.columns[0], "error")
    curves = history.groupby("class", sort=False) if "class" in history else [(None, history)]
    for label, curve in curves:
        ax.plot(curve[step], curve[score], label=plain(label))
    if 1 < len(curves) <= 10:
        ax.legend(title="class", ncols=5, fontsize="small", columnspacing=1, handlelength=1, frameon=False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=step, ylabel=score.replace("_", " "), yscale="log" if history[score].min() > 0 else "linear")
    return ax


def plot_samples(
    model: Any, X: ArrayLike, y: ArrayLike, image_shape: tuple[int, int], ax: Axes | None = None, most: int = 48
) -> Axes:
    """Images with the model's reading: blue if circuits settled it, orange if not, and red if wrong."""
    ax, rows, truth = axes_or_new(ax), np.asarray(X)[:most], np.asarray(y)[:most]
    predicted = model.predict(rows)
    resolved = model.resolved(rows) if hasattr(model, "resolved") else np.ones(len(rows), bool)
    (height, width), across = image_shape, math.ceil(math.sqrt(len(rows) * 1.3))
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
    ax.set_title("blue: settled by circuits, orange: left open, red: wrong", size="medium")
    ax.set_axis_off()
    return ax
