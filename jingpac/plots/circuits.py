"""Figures of evolved circuits."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike
from sklearn.base import clone

from jingpac.gp.planes import AND, NAND, NOR, NOT, OR, XOR
from jingpac.plots.canvas import BLUE, ORANGE, axes_or_new, plain
from jingpac.plots.results import plot_samples

M, L, Q = Path.MOVETO, Path.LINETO, Path.CURVE3
_OR = [(M, -1, 1), (Q, 0.4, 1), (Q, 1, 0), (Q, 0.4, -1), (Q, -1, -1), (Q, -0.4, 0), (Q, -1, 1)]
_AND = [(M, -1, 1), (L, 0, 1), (Q, 1, 1), (Q, 1, 0), (Q, 1, -1), (Q, 0, -1), (L, -1, -1), (L, -1, 1)]
_XOR = [*_OR, (M, -1.35, 1), (Q, -0.75, 0), (Q, -1.35, -1), (Q, -0.75, 0), (Q, -1.35, 1)]
OUTLINES = {AND: _AND, NAND: _AND, OR: _OR, NOR: _OR, XOR: _XOR}
COLOURS = {AND: "#d6e4f5", NAND: "#d6e4f5", OR: "#fbe5c8", NOR: "#fbe5c8", XOR: "#dcefd8"}
HALF_WIDTH, HALF_HEIGHT = 0.2, 0.5


def plot_circuit(program: Sequence[Any], ax: Axes | None = None) -> Axes:
    """One program as a circuit diagram, read from left to right. A small ring is an inverter."""
    axes, nodes, leaves = axes_or_new(ax), iter(program), list[str]()

    def draw(nodes: Iterator[Any]) -> tuple[float, float, bool]:
        """Draws a subtree, and returns the place of its output and whether that is still to be inverted."""
        node = next(nodes)
        if node.code >= 0:
            leaves.append(node.label)
            return 0, len(leaves) - 1, False
        if node.code == NOT:
            x, y, inverted = draw(nodes)
            return x, y, not inverted
        children = draw(nodes), draw(nodes)
        x, y = round(max(child[0] for child in children)) + 1, (children[0][1] + children[1][1]) / 2
        for child, pin in zip(children, (y - HALF_HEIGHT / 2, y + HALF_HEIGHT / 2), strict=True):
            wire(child, x, pin)
        codes, across, down = np.array(OUTLINES[node.code]).T
        outline = Path(np.column_stack([x + HALF_WIDTH * across, y + HALF_HEIGHT * down]), codes.astype(np.uint8))
        axes.add_patch(PathPatch(outline, facecolor=COLOURS[node.code], linewidth=1, zorder=3))
        return x + HALF_WIDTH, y, node.code in (NAND, NOR)

    def wire(source: tuple[float, float, bool], x: float, y: float) -> None:
        bend = x - 0.42
        axes.plot([source[0], bend, bend, x], [source[1], source[1], y, y], color="0.25", linewidth=1)
        if source[2]:
            axes.plot(source[0] + 0.07, source[1], "o", color="0.25", markerfacecolor="white", markersize=5, zorder=4)

    root = draw(nodes)
    wire(root, root[0] + 0.6, root[1])
    points_high = 72 * axes.bbox.height / axes.figure.dpi
    axes.set_yticks(range(len(leaves)), map(plain, leaves), size=min(10, points_high / len(leaves)))
    axes.set(xticks=[], xlim=(0, root[0] + 0.7), ylim=(max(len(leaves), 4) - 0.4, -0.6), frame_on=False)
    return axes


def plot_pixels(model: Any, ax: Axes | None = None, image_shape: tuple[int, int] | None = None) -> Axes:
    """For each class, the pixels that its programs read: blue if ink counts for the class, orange if against."""
    ax, gp = axes_or_new(ax), getattr(model, "gp_", model)
    if not (shape := image_shape or model.schema_.image_shape):
        raise ValueError("the model has no image_shape; pass one")
    reader, (height, width) = gp._reader, shape
    labels, size = gp.classes_[-reader.ballot.n_groups :], reader.ballot.n_programs
    across = min(len(labels), max(10, int(np.ceil(np.sqrt(2.5 * len(labels) * height / width)))))
    for index, label in enumerate(labels):
        uses = np.zeros((2, height * width + 1))  # The last is for a count of ones.
        for code in reader.codes[index * size : (index + 1) * size]:
            for terminal, leaning in _leanings(iter(code.tolist()), 1):
                uses[:, reader.terminals.tests.column[terminal]] += (1 + leaning) / 2, (1 - leaning) / 2
        uses = uses[:, :-1].T
        total = uses.sum(axis=1, keepdims=True)
        colours = uses @ [to_rgb(BLUE), to_rgb(ORANGE)] / total.clip(1)
        image = 0.94 + (colours - 0.94) * np.sqrt(total / total.max(initial=1))
        left, top = 1.2 * width * (index % across), 1.3 * height * (index // across)
        ax.imshow(image.reshape(height, width, 3), extent=(left, left + width, top + height, top))
        ax.text(left + width / 2, top + 1.04 * height, plain(label), ha="center", va="top")
    ax.set(xlim=(0, 1.2 * width * across), ylim=(top + 1.25 * height, 0))
    ax.set_title("ink counts for the class (blue), against it (orange) or both (grey)", size="medium")
    ax.set_axis_off()
    return ax


def _leanings(code: Iterator[int], sign: int) -> Iterator[tuple[int, int]]:
    """Each leaf, with 1 if it can only raise the output, -1 if it can only lower it, and 0 under an XOR."""
    kind = next(code)
    if kind >= 0:
        yield kind, sign
        return
    for _ in range(1 if kind == NOT else 2):
        yield from _leanings(code, 0 if kind == XOR else sign if kind in (AND, OR) else -sign)


def plot_fallback_rows(
    model: Any, X: ArrayLike, y: ArrayLike, image_shape: tuple[int, int] | None = None, ax: Axes | None = None
) -> Axes:
    """An even sample of the images that the circuits left open, each with the answer that it got."""
    if not (shape := image_shape or model.schema_.image_shape):
        raise ValueError("the model has no image_shape; pass one")
    ax, open_rows = axes_or_new(ax), np.flatnonzero(~model.resolved(X))
    if len(shown := open_rows[:: 1 + len(open_rows) // 61]):
        plot_samples(model, np.asarray(X)[shown], np.asarray(y)[shown], shape, ax, len(shown))
    count = f"{len(open_rows):,} of {np.shape(y)[0]:,} rows left open, {len(shown)} shown"
    ax.set_title(f"{count}; red: wrong (true class)", size="medium")
    ax.set_axis_off()
    return ax


def plot_gate_curve(
    model: Any,
    budgets: Sequence[int],
    X: ArrayLike,
    y: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    ax: Axes | None = None,
) -> Axes:
    """Accuracy against gates: `model`, a `GPClassifier`, is fitted once for each `max_gates` in `budgets`."""
    ax, fits = axes_or_new(ax), [clone(model).set_params(max_gates=budget).fit(X, y) for budget in budgets]
    accuracies = [100 * fit.score(X_test, y_test) for fit in fits]
    ax.plot([fit.n_gates_ for fit in fits], accuracies, "o-", label=f"n_programs={model.n_programs}")
    ax.set(xscale="log", xlabel="gates, vote logic included", ylabel="accuracy, %")
    ax.legend(loc="lower right")
    return ax
