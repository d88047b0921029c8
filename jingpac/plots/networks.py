"""Drawings of a network, and of what a classifier makes of the plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray

from jingpac.nn.layout import levels_of
from jingpac.nn.network import Network
from jingpac.plots.canvas import BLUE, GREY, ORANGE, RED, axes_or_new, plain

MOST_LINKS_DRAWN, MOST_LABELS = 3000, 30
GLYPHS = {"linear": "Σ", "relu": "R", "tansig": "T", "logsig": "L", "gaussian": "G", "hardlim": "H"}


def unit_positions(network: Network) -> NDArray[np.float64]:
    """(n_units, 2): x is the unit's depth, with the inputs at 0; y lies between 0 and 1, low numbers on top."""
    depths = levels_of(network.n_inputs, network.n_units, network.links)
    final = np.setdiff1d(network.outputs[network.outputs >= network.n_inputs], network.links[:, 0])
    depths[final] = depths.max()
    heights = np.empty(network.n_units)
    for depth in np.unique(depths):
        column = np.flatnonzero(depths == depth)
        heights[column] = 1 - (np.arange(len(column)) + 0.5) / len(column)
        if len(column) == 1 and 0 < depth < depths.max():  # An arch, so that skip links pass clear of a chain.
            heights[column] += 0.45 * np.sin(np.pi * depth / depths.max())
    return np.column_stack([depths, heights])


def plot_network(
    network: Network,
    ax: Axes | None = None,
    input_names: Sequence[str] | None = None,
    output_names: Sequence[str] | None = None,
    positions: ArrayLike | None = None,
) -> Axes:
    """Blue links are positive, red ones negative, and heavy ones wide. A unit's letter is its activation."""
    places = unit_positions(network) if positions is None else np.asarray(positions, float)
    if places.shape != (network.n_units, 2):
        raise ValueError(f"positions must have shape ({network.n_units}, 2), not {places.shape}")
    ax, sizes = axes_or_new(ax), np.abs(network.weights)
    drawn = np.argsort(sizes)[-MOST_LINKS_DRAWN:]
    strength = np.sqrt(sizes[drawn] / (sizes.max(initial=0) or 1))
    colours = to_rgba_array([GREY, BLUE, RED])[np.sign(network.weights[drawn]).astype(int)]
    colours[:, 3] = (0.45 + 0.45 * strength) * min(1, 15 / np.sqrt(len(drawn) + 1))
    ax.add_collection(LineCollection(list(places[network.links[drawn]]), colors=colours, linewidths=0.5 + 2 * strength))

    tallest = np.unique(places[:, 0], return_counts=True)[1].max()
    diameter = np.clip(220 / max(tallest, np.ptp(places[:, 0])), 2, 20)
    edges = np.where(np.arange(network.n_units) < network.n_inputs, GREY, "#000000")
    edges[network.outputs] = ORANGE
    ax.scatter(
        places[:, 0], places[:, 1], diameter**2, "white", edgecolors=edges.tolist(), linewidths=diameter / 12, zorder=3
    )
    if diameter >= 10:
        for (x, y), name in zip(places[network.n_inputs :], network.activations, strict=True):
            ax.text(x, y, GLYPHS[name], ha="center", va="center_baseline", size=diameter / 2, zorder=4)
    _name_units(ax, places[: network.n_inputs], input_names, "x", -diameter)
    _name_units(ax, places[network.outputs], output_names, "out", diameter)
    ax.margins(0.12, 0.08)
    ax.set_axis_off()
    return ax


def _name_units(ax: Axes, places: NDArray[np.float64], names: Sequence[str] | None, stem: str, offset: float) -> None:
    if names is not None and len(names) != len(places):
        raise ValueError(f"{len(names)} names were given for {len(places)} {'inputs' if offset < 0 else 'outputs'}")
    for index, place in enumerate(places if len(places) <= MOST_LABELS else []):
        name, side = f"{stem}{index}" if names is None else plain(names[index]), "right" if offset < 0 else "left"
        ax.annotate(name, place, (0.75 * offset, 0), textcoords="offset points", ha=side, va="center", size="small")


def plot_plane(
    model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None, resolution: int = 200, legend: bool = True
) -> Axes:
    """A classifier's answers over the plane of two columns, grey where it is unsure. Missed rows are crosses."""
    rows, truth = np.asarray(X, float), np.asarray(y)
    if rows.shape != (len(truth), 2):
        raise ValueError(f"X must have two columns and a row for each of {len(truth)} labels, not {rows.shape}")
    ax, margin = axes_or_new(ax), 0.06 * np.where(np.ptp(rows, axis=0) > 0, np.ptp(rows, axis=0), 1)
    low, high = rows.min(axis=0) - margin, rows.max(axis=0) + margin
    grid = np.stack(np.meshgrid(*np.linspace(low, high, resolution).T), axis=-1).reshape(-1, 2)
    n_classes = len(model.classes_)
    hues = [BLUE, ORANGE] if n_classes == 2 else colormaps["turbo"](np.linspace(0.1, 0.9, n_classes))
    palette = np.vstack([to_rgba_array(hues), to_rgba_array(GREY)])
    image = palette[_answers(model, grid)].reshape(resolution, resolution, 4)
    ax.imshow(image, extent=(low[0], high[0], low[1], high[1]), origin="lower", aspect="auto", alpha=0.45)
    classes = pd.Index(model.classes_).get_indexer(truth)
    right = _answers(model, rows) == classes
    for chosen, marker, size in ((right, "o", 12), (~right, "X", 22)):
        colours = palette[classes[chosen]]
        ax.scatter(rows[chosen, 0], rows[chosen, 1], size, colours, marker=marker, edgecolors="black", linewidths=0.4)
    names = [plain(label) for label in model.classes_] + ["unsure"] * hasattr(model, "unsure")
    if legend and len(names) <= MOST_LABELS:
        ax.legend([Patch(color=colour) for colour in palette[: len(names)]], names, fontsize="small", loc="upper right")
    ax.set_title(f"{right.sum():,} of {len(rows):,} right", size="medium")
    return ax


def _answers(model: Any, rows: NDArray[np.float64]) -> NDArray[np.intp]:
    """Class indices; one past the last stands for unsure."""
    table = pd.DataFrame(rows, columns=model.feature_names_in_) if hasattr(model, "feature_names_in_") else rows
    answers = pd.Index(model.classes_).get_indexer(model.predict(table))
    return np.where(model.unsure(table), len(model.classes_), answers) if hasattr(model, "unsure") else answers
