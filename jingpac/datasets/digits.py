"""The handwritten digits that ship with scikit-learn, as bits."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits

HALF_INK = 8  # A cell counts the inked pixels of a 4x4 block.


def load_digit_bits() -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """1,797 digits of 8x8 bits, from Alpaydin and Kaynak's UCI set."""
    X, y = load_digits(return_X_y=True)
    return (X >= HALF_INK).astype(np.uint8), y
