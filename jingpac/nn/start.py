"""Where training starts: the scale of the inputs, and random weights."""

from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jingpac.nn.network import Network
from jingpac.nn.passes import Scaling

VALUES_SAMPLED = 1 << 21
ROUNDINGS = 4  # A column that strays no more than this many from its middle is constant, as 0.3 and 0.1 + 0.2 are.


def input_scaling(X: NDArray[Any]) -> Scaling:
    """Standardise, but stretch no column over more than four units: a pixel that is seldom lit stays small."""
    low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
    reach = np.maximum(high / 2 - low / 2, np.finfo(float).tiny)
    middle = low / 2 + high / 2
    sample = (X[:: 1 + X.size // VALUES_SAMPLED] - middle) / reach  # Within [-1, 1], so nothing overflows.
    spread = np.maximum(sample.std(axis=0), 0.5) * reach
    rounding = ROUNDINGS * np.finfo(X.dtype).eps * np.abs(middle) if X.dtype.kind == "f" else 0
    return Scaling(middle + sample.mean(axis=0) * reach, np.where(high / 2 - low / 2 > rounding, 1 / spread, 0.0))


def randomise(network: Network, rng: Random) -> None:
    """Glorot's uniform range, from the fan-in of each link's target and the fan-out of its source."""
    sources, targets = network.links.T
    fan = np.bincount(targets)[targets] + np.bincount(sources)[sources]
    generator = np.random.default_rng(rng.getrandbits(64))
    network.weights = generator.uniform(-1, 1, network.n_links) * np.sqrt(6 / fan)
    network.biases = generator.uniform(-0.1, 0.1, len(network.biases))
