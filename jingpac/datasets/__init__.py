"""Bundled and generated data. Each function returns `X, y`, and none downloads anything."""

from jingpac.datasets.digits import load_digit_bits

__all__ = ["load_digit_bits"]
