"""Altered copies of the training rows, so that programs do not lean on single pixels or exact readings."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Classes = NDArray[np.intp]

MOST_NOISY_COPIES = 3
# On validation rows a single program did best with a flip for every four bits of margin, and a committee with
# one for every three. Where that gives fewer than two, flips did more harm than good.
MARGIN_PER_FLIP, FEWEST_FLIPS = {False: 4, True: 3}, 2
MOST_ROWS = {False: 32_768, True: 131_072}
PROBE_ROWS = 256
# In standard deviations within a class. Many columns back each other up; a few carry detail that noise blurs.
COLUMNS_FOR_JITTER, JITTERS = (4, 14), (0, 0.4)


def check_image_shape(image_shape: Any, n_columns: int) -> tuple[int, int] | None:
    if image_shape is None:
        return None
    shape = np.asarray(image_shape)
    if shape.shape != (2,) or shape.dtype.kind not in "iu" or shape.min() < 1 or shape.prod() != n_columns:
        raise ValueError(f"image_shape must be (height, width) with {n_columns} pixels in all, not {image_shape!r}")
    return int(shape[0]), int(shape[1])


def with_shifts(X: NDArray[Any], image_shape: tuple[int, int]) -> NDArray[Any]:
    """The images, then each moved a pixel up, down, left and right. Background comes in at the edge."""
    images = X.reshape(-1, *image_shape)
    corners = images[:, [0, 0, -1, -1], [0, -1, 0, -1]]
    # Tight crops often have ink in their corners, so only a clear case counts as a bright background.
    is_bright = np.mean(corners > float(X.min()) / 2 + float(X.max()) / 2) > 0.75
    copies = np.full((5, *images.shape), X.max() if is_bright else X.min(), X.dtype)
    copies[0] = images
    copies[1, :, :-1], copies[2, :, 1:] = images[:, 1:], images[:, :-1]
    copies[3, :, :, :-1], copies[4, :, :, 1:] = images[:, :, 1:], images[:, :, :-1]
    return copies.reshape(-1, X.shape[1])


def with_flips(
    rows: NDArray[Any], classes: Classes, n_flips: int | None, for_committee: bool, generator: Generator
) -> NDArray[Any]:
    """`rows` of bits, then copies with `n_flips` bits flipped. None picks it from how far apart the classes lie.

    `classes` covers the first rows; any others are copies already.
    """
    bits, n_noisy = rows.astype(np.uint8, copy=False), _room_for_copies(len(rows), for_committee)
    if n_flips is None and n_noisy:
        n_flips = int(_class_margin(bits[: len(classes)], classes, generator) // MARGIN_PER_FLIP[for_committee])
        n_flips *= n_flips >= FEWEST_FLIPS
    if not n_flips:
        return bits
    copies = np.tile(bits, (1 + (max(n_noisy, 1) if len(rows) == len(classes) else 1), 1))
    noisy = np.arange(len(bits), len(copies))
    for _ in range(min(n_flips, bits.shape[1])):
        copies[noisy, generator.integers(bits.shape[1], size=len(noisy))] ^= 1
    return copies


def with_jitter(X: NDArray[Any], classes: Classes, is_bit: NDArray[np.bool_], generator: Generator) -> NDArray[Any]:
    """`X`, then copies with Gaussian noise on the columns that are not bits."""
    n_noisy = _room_for_copies(len(X) * (1 + X.shape[1] // 100), True)
    if not n_noisy:
        return X
    size = np.abs(X, dtype=float).max(axis=0).clip(min=1e-300)  # Squares of huge readings would overflow.
    spread = np.mean([(X[classes == label] / size).std(axis=0) for label in np.unique(classes)], axis=0) * size
    spread *= ~is_bit * np.interp((~is_bit).sum(), COLUMNS_FOR_JITTER, JITTERS)
    return np.vstack([X, *(X + generator.normal(size=X.shape) * spread for _ in range(n_noisy))])


def _room_for_copies(n_rows: int, for_committee: bool) -> int:
    return int(np.clip(MOST_ROWS[for_committee] // n_rows - 1, 0, MOST_NOISY_COPIES))


def _class_margin(bits: NDArray[np.uint8], classes: Classes, generator: Generator) -> float:
    """How many bits farther a typical row is from another class than from another row of its own."""
    probes = generator.permutation(len(bits))[:PROBE_ROWS]
    signs = 2 * bits.astype(np.float32) - 1
    agreement = signs[probes] @ signs.T  # Whole numbers, so the same on any number of threads.
    agreement[np.arange(len(probes)), probes] = floor = -bits.shape[1]
    same_class = classes[probes, None] == classes
    friend = agreement.max(axis=1, where=same_class, initial=floor)
    stranger = agreement.max(axis=1, where=~same_class, initial=floor)
    return float(np.median(friend - stranger)) / 2
