"""What all figures share."""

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
