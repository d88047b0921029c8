"""Drawings of the POE model: a grown network with its modules, and the front of error against size."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from sklearn.utils.validation import check_is_fitted

from jingpac.lsystem.code import to_graph
from jingpac.plots.canvas import GREY, ORANGE, axes_or_new
from jingpac.plots.networks import plot_network, unit_positions

LONGEST_TITLE = 50
MOST_ANNOTATED = 25


def plot_grown_network(model: Any, ax: Axes | None = None) -> Axes:
    """The network of a fitted `LSystemClassifier`, or of a string code, with a shaded patch round each module."""
    if isinstance(model, str):
        code, graph = model, to_graph(model)
        network, input_names, output_names = graph.network(), None, None
    else:
        check_is_fitted(model)
        code, graph, network = model.code_, to_graph(model.code_), model.network_
        input_names, output_names = model.schema_.feature_names, list(model.classes_[-len(network.outputs) :])
    places = unit_positions(network)
    ax = plot_network(network, axes_or_new(ax), input_names, output_names, places)
    reach = np.array([max(np.ptp(places[:, 0]), 1), 1.3])
    nesting = np.zeros(network.n_units)  # Modules so far round each unit; an outer one is drawn wider.
    for module in graph.modules:
        depth = nesting[module].max()
        nesting[module] = depth + 1
        outline = _outline(places[module], reach * (0.045 + 0.01 * min(depth, 4)))
        ax.add_patch(Polygon(outline, facecolor=(ORANGE, 0.12), edgecolor=(ORANGE, 0.7), linewidth=0.8, zorder=0))
    ax.autoscale_view()
    ax.set_title(_shortened(code), family="monospace", size="small")
    return ax


def _outline(points: NDArray[np.float64], radii: NDArray[np.float64]) -> NDArray[np.float64]:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    around = (points[:, None] + radii * np.column_stack([np.cos(angles), np.sin(angles)])).reshape(-1, 2)
    return around[ConvexHull(around).vertices]


def _shortened(code: str) -> str:
    half = LONGEST_TITLE // 2
    return code if len(code) <= LONGEST_TITLE else f"{code[:half]}…{code[-half:]}"


def plot_pareto_front(model: Any, ax: Axes | None = None) -> Axes:
    """A fitted `LSystemClassifier`'s front. Each point is labelled with its row, for `pick`."""
    check_is_fitted(model)
    ax, front = axes_or_new(ax), model.front_.sort_values("n_links")
    ax.step(front["n_links"], front["error"].cummin(), where="post", color=GREY, linewidth=1)
    most = max(1, front["n_hidden"].max())
    points = ax.scatter(front["n_links"], front["error"], c=front["n_hidden"], vmin=0, vmax=most, zorder=3)
    ax.figure.colorbar(points, ax=ax, label="hidden units", ticks=MaxNLocator(integer=True))
    ax.scatter(model.network_.n_links, model.error_, s=170, c="none", edgecolors=ORANGE, linewidths=2, label="in use")
    for place, row in enumerate(front.itertuples() if len(front) <= MOST_ANNOTATED else ()):
        beside = (0, (9, -16, 20)[place % 3])  # Neighbours can lie on top of each other.
        ax.annotate(
            str(row.Index), (row.n_links, row.error), beside, textcoords="offset points", size="small", ha="center"
        )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.margins(0.12)
    ax.set(xlabel="links", ylabel="error in the search")
    ax.legend(loc="upper right")
    return ax
