"""A cascade's weights, the values of its units on a table, and its form as a `Network`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.vectors import Floats
from jingpac.nn.activations import ACTIVATIONS, activate
from jingpac.nn.network import Network
from jingpac.nn.passes import Scaling, load_inputs

SPARE_UNITS = 32


class Cascade(NamedTuple):
    """Each unit's weights are its bias, then one for each input and each earlier hidden unit."""

    scaling: Scaling
    hidden_kind: int
    output_kind: int
    hidden: tuple[Floats, ...]
    outputs: Floats  # (n_outputs, 1 + n_inputs + n_hidden)

    def to_network(self) -> Network:
        n_inputs, units = len(self.scaling.offset), [*self.hidden, *self.outputs]
        fans = np.array([len(weights) - 1 for weights in units])
        sources = np.arange(fans.sum()) - np.repeat(fans.cumsum() - fans, fans)
        numbers = n_inputs + np.arange(len(units))
        names = [ACTIVATIONS[self.hidden_kind]] * len(self.hidden) + [ACTIVATIONS[self.output_kind]] * len(self.outputs)
        links = np.column_stack([sources, np.repeat(numbers, fans)])
        network = Network(n_inputs, names, links, numbers[len(self.hidden) :])
        network.weights = np.concatenate([weights[1:] for weights in units], dtype=float)
        network.biases, network.scaling = np.array([weights[0] for weights in units], float), self.scaling
        return network

    def with_weights_of(self, network: Network) -> "Cascade":
        """The inverse of `to_network`."""
        ends = np.cumsum(np.bincount(network.links[:, 1])[network.n_inputs : -1])
        units = [np.append(*pair) for pair in zip(network.biases, np.split(network.weights, ends), strict=True)]
        hidden, outputs = tuple(units[: network.n_hidden]), units[network.n_hidden :]
        if [len(unit) for unit in units] == [1 + network.n_inputs + min(i, len(hidden)) for i in range(len(units))]:
            cascade = self._replace(scaling=network.scaling, hidden=hidden, outputs=np.array(outputs))
            rebuilt = cascade.to_network()
            if (
                np.array_equal(rebuilt.links, network.links)
                and (network.kinds[: len(hidden)] == self.hidden_kind).all()
            ):
                return cascade
        raise ValueError("warm_start needs the fitted cascade unedited, and the same activation")


class Features:
    """A row of ones, the scaled inputs and the hidden units' values: a row for each, and a column for each row of X."""

    def __init__(self, X: NDArray[Any], cascade: Cascade) -> None:
        self.kind, self.n_fixed = cascade.hidden_kind, 1 + X.shape[1]
        self._table = np.ones((self.n_fixed + SPARE_UNITS, len(X)), np.float32)
        load_inputs(X, np.arange(len(X)), cascade.scaling, self._table[1:])
        self.reset(cascade.hidden)

    def reset(self, hidden: Sequence[Floats]) -> None:
        self.values = self._table[: self.n_fixed]
        for weights in hidden:
            self.add(weights)

    def add(self, weights: Floats) -> None:
        width = len(self.values)
        if width == len(self._table):
            self._table = np.vstack([self._table, self._table[-SPARE_UNITS:]])
        activate(self.kind, weights.astype(np.float32) @ self.values, self._table[width])
        self.values = self._table[: width + 1]

    def scores(self, weights: Floats, kind: int) -> Floats:
        sums = weights.astype(np.float32) @ self.values
        activate(kind, sums.ravel(), sums.ravel())
        return sums


def mean_of(networks: Sequence[Network]) -> Network:
    """One network that gives the mean of several, which read the same scaled inputs."""
    first = networks[0]
    if len(networks) == 1:
        return first
    n_inputs, n_outputs = first.n_inputs, len(first.outputs)
    # Linear outputs fold into the mean; any others stay, as hidden units that feed it.
    folding = all(first.activations[unit - n_inputs] == "linear" for unit in first.outputs)
    counts = [len(network.kinds) - folding * n_outputs for network in networks]
    means = n_inputs + sum(counts) + np.arange(n_outputs)
    names: list[str] = []
    links, weights, biases, mean_biases = [], [], [], np.zeros(n_outputs)
    for network, count in zip(networks, counts, strict=True):
        numbers = np.concatenate([np.arange(n_inputs), n_inputs + len(names) + np.arange(count), means])
        names += network.activations[:count]
        biases.append(network.biases[:count])
        links.append(numbers[network.links])
        weights.append(network.weights / np.where(links[-1][:, 1] >= means[0], len(networks), 1))
        if folding:
            mean_biases += network.biases[count:] / len(networks)
        else:
            links.append(np.column_stack([numbers[network.outputs], means]))
            weights.append(np.full(n_outputs, 1 / len(networks)))
    distinct, places = np.unique(np.concatenate(links) @ [1, means[-1] + 1], return_inverse=True)
    targets, sources = np.divmod(distinct, means[-1] + 1)
    merged = Network(n_inputs, names + ["linear"] * n_outputs, np.column_stack([sources, targets]), means)
    merged.weights = np.bincount(places, np.concatenate(weights)).astype(float)
    merged.biases = np.concatenate([*biases, mean_biases])
    merged.scaling = first.scaling
    return merged
