"""Random numbers inside kernels: SplitMix64, with its state in the caller's array."""

import numpy as np
from numpy.typing import NDArray

from jingpac.core.kernel import kernel

Stream = NDArray[np.uint64]


def new_stream(seed: int) -> Stream:
    return np.array([seed], dtype=np.uint64)


@kernel
def draw_word(stream: Stream) -> np.uint64:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    word = stream[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def draw_below(stream: Stream, bound: int) -> int:
    """A whole number in [0, bound), for a bound below 2**32."""
    return int(np.int64(((draw_word(stream) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))
