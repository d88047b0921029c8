"""Bundled and generated data. Each function returns `X, y`, and none downloads anything."""

from jingpac.core.lazy import lazy_exports

_HOMES = {
    "load_alphabet": "alphabet",
    "load_digit_bits": "digits",
    "make_corks": "corks",
    "make_damped_response": "benchmarks",
    "make_parity": "benchmarks",
    "make_plates": "plates",
    "make_two_spirals": "benchmarks",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_exports(__name__, _HOMES)
