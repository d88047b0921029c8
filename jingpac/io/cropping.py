"""A grey image of one character, as a grid of bits.

Everything is whole-number arithmetic, so that the exported C (`export/crop.h`) gives the very same bits.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jingpac.core.schema import InputSchema

Ink = NDArray[np.bool_]

MOST_SIDE = 4096  # Sums over an image then fit into 32 bits.
THRESHOLD_ROUNDS = 8
LEAST_CONTRAST = 20
SPECK_SHARE = 16  # Detached ink at an edge is dirt if it is less than one part in this many.
MOST_STRETCH = 2  # A narrow character is widened no more than this, so that a 1 stays a stroke.


def image_bits(pixels: ArrayLike, schema: InputSchema) -> NDArray[np.uint8]:
    """One row for a model with this schema, from a 2-D image of grey levels 0 to 255."""
    grey = np.asarray(pixels)
    if schema.image_shape is None or schema.polarity is None:
        raise ValueError("the model was not trained on images of bits, so it cannot read one")
    if grey.ndim != 2 or grey.dtype.kind not in "iu" or not 0 < min(grey.shape) <= max(grey.shape) <= MOST_SIDE:
        raise ValueError(f"an image must be a 2-D array of whole grey levels, at most {MOST_SIDE} pixels a side")
    return ink_bits(bright_pixels(grey), schema.image_shape, schema.polarity, schema.polarity_guessed)


def bright_pixels(grey: NDArray[np.integer]) -> Ink | None:
    """Split halfway between the means of the two sides. None for an image with no contrast."""
    total = int(grey.sum())
    threshold = total // grey.size
    for _ in range(THRESHOLD_ROUNDS):
        bright = grey[grey > threshold]
        if bright.size == 0:
            return None
        high, low = int(bright.sum()) // bright.size, (total - int(bright.sum())) // (grey.size - bright.size)
        previous, threshold = threshold, (high + low) // 2
        if threshold == previous:
            break
    return grey > threshold if high - low >= LEAST_CONTRAST else None


def ink_bits(bright: Ink | None, grid: tuple[int, int], polarity: str, may_turn: bool) -> NDArray[np.uint8]:
    blank = np.zeros(grid[0] * grid[1], np.uint8)
    if bright is None:
        return blank
    ink = bright if polarity == "light" else ~bright
    if may_turn and _is_framed(ink):
        ink = ~ink
    padded = np.pad(ink, 1).view(np.uint8)
    threes = padded[:-2] + padded[1:-1] + padded[2:]
    solid = ink & (threes[:, :-2] + threes[:, 1:-1] + threes[:, 2:] > 2)  # Ink with two inked neighbours.
    if not solid.any():
        return blank
    top, bottom = _span(solid.sum(axis=1))
    left, right = _span(solid[top:bottom].sum(axis=0))
    height, width = bottom - top, right - left
    margin = max(0, height * grid[1] // (grid[0] * MOST_STRETCH) - width + 1) // 2
    down, across = _overlaps(height, grid[0]), _overlaps(width + 2 * margin, grid[1])[:, margin : margin + width]
    coverage = down @ ink[top:bottom, left:right] @ across.T
    return (2 * coverage >= height * (width + 2 * margin)).view(np.uint8).ravel()


def corners(image: Ink) -> Ink:
    return image[[0, 0, -1, -1], [0, -1, 0, -1]]


def _is_framed(ink: Ink) -> bool:
    """Ink all round the edge is really the background."""
    edge = np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]])
    return bool(corners(ink).sum() >= 3 and 10 * edge.sum() >= 9 * edge.size)


def _span(profile: NDArray[np.int64]) -> tuple[int, int]:
    return _margin(profile), len(profile) - _margin(profile[::-1])


def _margin(profile: NDArray[np.int64]) -> int:
    """The lines to drop at the start: up to the last empty one with only dirt before it, and a lone pixel's."""
    is_dirt = SPECK_SHARE * np.cumsum(profile) < profile.sum()
    start = int(np.flatnonzero(is_dirt & (profile == 0)).max(initial=-1)) + 1
    return start + bool(is_dirt[start] and profile[start] == 1)


def _overlaps(n_pixels: int, n_cells: int) -> NDArray[np.float64]:
    """(cells, pixels): the length that they share, on a line of `n_pixels * n_cells`. Exact, though floats."""
    cells, pixels = np.arange(n_cells)[:, None] * n_pixels, np.arange(n_pixels) * n_cells
    return (np.minimum(cells + n_pixels, pixels + n_cells) - np.maximum(cells, pixels)).clip(0).astype(float)
