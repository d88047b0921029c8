"""What all figures share."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jingpac.core.files import PathLike, replacing
from jingpac.core.text import printable

BLUE, ORANGE, RED, GREY = "#2a6fb0", "#e08a1e", "#c0392b", "#8a8f98"


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Only now: it picks a window system.

    return pyplot.subplots(layout="constrained")[1]


def plain(text: object) -> str:
    """A user's text, which matplotlib must not take for a formula."""
    return printable(text).replace("$", r"\$")


def save_figure(figure: Figure, path: PathLike, dpi: int = 110) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=dpi, format=draft.suffix[1:] or "png")


def save_panels(panels: Sequence[Callable[[Axes], object]], size: tuple[float, float], path: PathLike) -> None:
    """A figure with a panel of `size` inches for each function. With none, an earlier figure is removed."""
    if not panels:
        Path(path).unlink(missing_ok=True)
        return
    across = math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(size[0] * across, size[1] * down), layout="constrained")
    for index, draw in enumerate(panels):
        draw(figure.add_subplot(down, across, index + 1))
    save_figure(figure, path)
