"""Image files: one, a folder of them, or a folder with a subfolder per class."""

import unicodedata
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image, ImageOps

from jingpac.io.cropping import MOST_SIDE, bright_pixels, corners, ink_bits
from jingpac.io.table import Table, pixel_names

FORMATS = {
    "PNG": (".png",),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "PPM": (".pbm", ".pgm", ".ppm"),
}
SUFFIXES = {suffix for suffixes in FORMATS.values() for suffix in suffixes}
SUFFIXES |= {".heic", ".heif", ".avif"}  # These cannot be read, but must not be passed over in silence.
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
DEFAULT_GRID = 13, 8
IMAGES_FOR_POLARITY = 500


def holds_images(path: str) -> bool:
    return Path(path).is_dir() or Path(path).suffix.lower() in SUFFIXES


def read_images(path: str, grid: tuple[int, int], polarity: str | None, may_turn: bool, with_labels: bool) -> Table:
    """Rows come in the order of the files' paths. Without a `polarity`, the corners are taken for background."""
    root = Path(path)
    files = _image_files(root) if root.is_dir() else [root]
    if not files:
        raise ValueError(f"{path}: no images in this folder")
    labels = _class_folders(root, files) if with_labels else []
    if polarity is None:
        sample = (bright_pixels(_grey(file)) for file in files[:: 1 + len(files) // IMAGES_FOR_POLARITY])
        shares = [corners(bright).mean() - 0.5 for bright in sample if bright is not None]
        polarity = "dark" if sum(shares) > 0 else "light"
    cells = pd.DataFrame(np.array([ink_bits(bright_pixels(_grey(file)), grid, polarity, may_turn) for file in files]))
    names = pixel_names(grid)
    if labels:
        cells[len(names)] = labels
        names.append("folder")
    return Table(
        path,
        names,
        read=lambda *_: [cells],
        place=lambda row: str(files[row]),
        has_labels=bool(labels),
        image_shape=grid,
        polarity=polarity,
        polarity_guessed=may_turn,
    )


def _class_folders(root: Path, files: list[Path]) -> list[str]:
    """Each file's class, if the files lie in subfolders. macOS stores an accented name in decomposed form."""
    folders = [file.relative_to(root).parts[:-1] for file in files]
    if not any(folders):
        return []
    if not all(folders):
        raise ValueError(f"{files[folders.index(())]}: not in the subfolder of a class, as the other images are")
    tops = sorted({parts[0] for parts in folders})
    if all(len(parts) > 1 for parts in folders) and (len(tops) == 1 or {top.lower() for top in tops} <= SPLITS):
        inner = root / next((top for top in tops if top.lower().startswith("train")), tops[0])
        raise ValueError(f"{root}: its subfolders are not classes; name the folder that holds those, such as {inner}")
    return [unicodedata.normalize("NFC", parts[0]) for parts in folders]


def _image_files(root: Path) -> list[Path]:
    # A glob does not follow links, and the classes' folders may well be links.
    found = [file for entry in root.iterdir() for file in (entry.rglob("*") if entry.is_dir() else [entry])]
    visible = [file for file in found if not any(part.startswith(".") for part in file.relative_to(root).parts)]
    return sorted(file for file in visible if file.suffix.lower() in SUFFIXES)


def _grey(file: Path) -> NDArray[np.uint8]:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(file, formats=list(FORMATS)) as stored,
        ):
            if max(stored.size) > MOST_SIDE:
                raise ValueError(f"{stored.width} x {stored.height} pixels, but the limit is {MOST_SIDE} a side")
            image = ImageOps.exif_transpose(stored)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"{file}: cannot be read as an image: {error}") from None
    if image.mode.startswith(("I", "F")):  # More than eight bits, which Pillow would clip.
        levels = np.asarray(image, float)
        return (levels * 255 / max(levels.max(), 1e-9)).clip(0).round().astype(np.uint8)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    grey, alpha = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA"), np.int64), -1, 0)
    background = 255 * (2 * (grey * alpha).sum() < 255 * alpha.sum())  # The opposite of what is drawn.
    return ((grey * alpha + background * (255 - alpha)) // 255).astype(np.uint8)
