"""Synthetic plate characters, drawn with the fonts that ship with matplotlib."""

import string

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from jingpac.core.parameters import check_count, check_number
from jingpac.core.randomness import Seed, own_rng
from jingpac.io.cropping import bright_pixels, ink_bits
from jingpac.io.images import DEFAULT_GRID

# Plates leave out I and O, which look like 1 and 0.
SYMBOLS = string.digits + string.ascii_uppercase.replace("I", "").replace("O", "")
FONTS = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"
SIDE, FONT_SIZE = 44, 32


def make_plates(
    n: int = 3400,
    *,
    symbols: str = SYMBOLS,
    image_shape: tuple[int, int] = DEFAULT_GRID,
    noise: float = 0.1,
    random_state: Seed = 0,
) -> tuple[NDArray[np.uint8], NDArray[np.str_]]:
    """`n` characters, turned, slanted, blurred and speckled, then cropped as an image file would be.

    `noise` is the standard deviation of the speckle, as a share of the contrast. The symbols take turns.
    """
    check_count("n", n)
    check_number("noise", noise, 0, 1)
    if not isinstance(symbols, str) or not symbols:
        raise ValueError(f"symbols must be a text of the characters to draw, not {symbols!r}")
    generator = np.random.default_rng(own_rng(random_state).getrandbits(64))
    fonts = [ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/{name}", FONT_SIZE) for name in FONTS]
    glyphs = {symbol: [_glyph(symbol, font) for font in fonts] for symbol in symbols}
    labels, rows = np.resize(list(symbols), n), []
    for symbol in labels:
        warp = np.eye(2) + generator.normal(0, 0.06, (2, 2))
        shift = (np.eye(2) - warp) @ [SIDE / 2, SIDE / 2] + generator.uniform(-1, 1, 2)
        image = glyphs[symbol][generator.integers(len(fonts))].transform(
            (SIDE, SIDE),
            Image.Transform.AFFINE,
            np.column_stack([warp, shift]).ravel().tolist(),
            Image.Resampling.BILINEAR,
        )
        grey = np.asarray(image.filter(ImageFilter.GaussianBlur(generator.uniform(0, 1.2))))
        speckled = (grey + generator.normal(0, 255 * noise, grey.shape)).clip(0, 255).astype(np.uint8)
        rows.append(ink_bits(bright_pixels(speckled), image_shape, "light", False))
    return np.array(rows), labels


def _glyph(symbol: str, font: ImageFont.FreeTypeFont) -> Image.Image:
    image = Image.new("L", (SIDE, SIDE))
    ImageDraw.Draw(image).text((SIDE / 2, SIDE / 2), symbol, 255, font, "mm")
    return image
