"""Synthetic problems from the neural-network literature."""

import numpy as np
from numpy.typing import NDArray

from jingpac.core.parameters import check_count, check_number

MOST_PARITY_BITS = 24


def make_two_spirals(*, between: bool = False) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Wieland's 194 points on two interlocked spirals, or the 192 that lie halfway `between` them on each arm."""
    steps = np.arange(96) + 0.5 if between else np.arange(97)
    radius, angle = 6.5 * (104 - steps) / 104, steps * np.pi / 16
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    return np.stack([arm, -arm], axis=1).reshape(-1, 2), np.tile([0, 1], len(arm))


def make_parity(n_bits: int) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Every row of `n_bits` bits, labelled 1 if an odd number are set. Two bits give XOR."""
    check_count("n_bits", n_bits)
    check_number("n_bits", n_bits, 1, MOST_PARITY_BITS)
    X = np.indices((2,) * n_bits, np.uint8).reshape(n_bits, -1).T.copy()
    return X, X.sum(axis=1, dtype=np.int64) % 2


def make_damped_response(n_points: int = 21) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A second-order system's response (damping 0.3, 6 rad/s) at evenly spaced times from -1 to 1."""
    check_count("n_points", n_points, 2)
    time, damping, frequency = np.linspace(-1, 1, n_points), 0.3, 6.0
    root = np.sqrt(1 - damping**2)
    swing = np.exp(-damping * frequency * time) / root * np.sin(frequency * root * time + np.arctan(root / damping))
    return time[:, None], 0.2 * (2 - swing)
