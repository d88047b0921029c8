"""The one network type: a feed-forward graph with any skip links."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from jingpac.core.stored import Document, stored_array, stored_count, stored_floats, stored_texts
from jingpac.core.validation import kernel_table
from jingpac.core.vectors import Floats
from jingpac.nn.activations import ACTIVATIONS, activation_code
from jingpac.nn.layout import MOST_PARAMETERS, lay_out
from jingpac.nn.passes import Scaling, forward, load_inputs, new_batch

VALUES_PER_BATCH = 1 << 16  # A batch's tables stay in the cache.


class Network:
    """Units are numbered from 0, inputs first.

    Parameters
    ----------
    n_inputs : the number of input units.
    activations : a name for each further unit: "linear", "relu", "tansig", "logsig", "gaussian" or "hardlim".
    links : (n_links, 2), each a source and a target.
    outputs : the units that give the result, in order.

    Attributes
    ----------
    weights : one per link, zero to begin with.
    biases : one per unit after the inputs.
    scaling : the input units hold `(X - scaling.offset) * scaling.scale`.

    Examples
    --------
    >>> xor = Network(2, ["hardlim", "hardlim"], [(0, 2), (1, 2), (0, 3), (1, 3), (2, 3)], outputs=[3])
    >>> xor.weights[:], xor.biases[:] = [1, 1, 1, 1, -2], [-1.5, -0.5]
    >>> xor([[0, 0], [0, 1], [1, 0], [1, 1]]).ravel().tolist()
    [0.0, 1.0, 1.0, 0.0]
    """

    def __init__(self, n_inputs: int, activations: Sequence[str], links: ArrayLike, outputs: ArrayLike) -> None:
        self.n_inputs = int(n_inputs)
        self.kinds = np.array([activation_code(name) for name in activations], np.int64)
        self.links = _unit_numbers(links).reshape(-1, 2)
        self.outputs = _unit_numbers(outputs).ravel()
        self._lay_out()
        self.weights, self.biases = np.zeros(len(self.links)), np.zeros(len(self.kinds))
        self.scaling = Scaling(np.zeros(self.n_inputs), np.ones(self.n_inputs))

    @classmethod
    def layered(cls, sizes: Sequence[int], activations: Sequence[str]) -> Self:
        """Fully linked layers. `sizes` starts with the inputs; `activations` has a name for each later layer."""
        if len(activations) != len(sizes) - 1 or min(sizes) < 1:
            raise ValueError(f"layers of sizes {list(sizes)} need {len(sizes) - 1} activations, and a unit each")
        if sum(int(below) * int(above) for below, above in pairwise(sizes)) > MOST_PARAMETERS:
            raise ValueError(f"layers of sizes {list(sizes)} pass the limit of {MOST_PARAMETERS:,} weights")
        layers = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        links = [np.stack(np.meshgrid(below, above), axis=-1).reshape(-1, 2) for below, above in pairwise(layers)]
        names = [name for name, size in zip(activations, sizes[1:], strict=True) for _ in range(size)]
        return cls(sizes[0], names, np.concatenate(links), layers[-1])

    def _lay_out(self) -> None:
        if self.n_inputs < 1 or len(self.outputs) < 1:
            raise ValueError("a network needs at least one input and one output")
        for role, named, least in (
            ("a link's source", self.links[:, 0], 0),
            ("a link's target", self.links[:, 1], self.n_inputs),
            ("an output", self.outputs, 0),
        ):
            if len(strays := named[(named < least) | (named >= self.n_units)]):
                raise ValueError(f"{role} must be a unit from {least} to {self.n_units - 1}, not {strays[0]}")
        self.layout, self._slots = lay_out(self.n_inputs, self.kinds, self.links, self.outputs)

    @property
    def activations(self) -> list[str]:
        return [ACTIVATIONS[kind] for kind in self.kinds]

    @property
    def n_units(self) -> int:
        return self.n_inputs + len(self.kinds)

    @property
    def n_hidden(self) -> int:
        return len(self.kinds) - len({unit for unit in self.outputs.tolist() if unit >= self.n_inputs})

    @property
    def n_links(self) -> int:
        return len(self.links)

    def __repr__(self) -> str:
        counts = f"{self.n_inputs} inputs, {self.n_hidden} hidden, {len(self.outputs)} outputs, {self.n_links} links"
        return f"<Network: {counts}>"

    def add_unit(
        self, activation: str, sources: Iterable[int] = (), targets: Iterable[int] = (), bias: float = 0.0
    ) -> int:
        """Add a unit, with links of weight zero from `sources` and to `targets`. Returns its number."""
        unit = self.n_units
        links = _unit_numbers([*((source, unit) for source in sources), *((unit, target) for target in targets)])
        self._change(
            kinds=np.append(self.kinds, activation_code(activation)),
            biases=np.append(self.biases, float(bias)),
            links=np.vstack([self.links, links.reshape(-1, 2)]),
            weights=np.append(self.weights, np.zeros(len(links))),
        )
        return unit

    def remove_unit(self, unit: int) -> None:
        """Remove a hidden unit and its links. The units after it move down by one."""
        index, kept = self._index_of(unit), (self.links != unit).all(axis=1)
        if unit in self.outputs:
            raise ValueError(f"unit {unit} is an output; name others with set_outputs before removing it")
        self._change(
            kinds=np.delete(self.kinds, index),
            biases=np.delete(self.biases, index),
            links=(self.links - (self.links > unit))[kept],
            weights=self.weights[kept],
            outputs=self.outputs - (self.outputs > unit),
        )

    def add_link(self, source: int, target: int, weight: float = 0.0) -> None:
        links = np.vstack([self.links, _unit_numbers([source, target])])
        self._change(links=links, weights=np.append(self.weights, float(weight)))

    def remove_link(self, source: int, target: int) -> None:
        link = self.link_index(source, target)
        self._change(links=np.delete(self.links, link, axis=0), weights=np.delete(self.weights, link))

    def link_index(self, source: int, target: int) -> int:
        """The link's place in `links` and `weights`."""
        found = np.flatnonzero((self.links == (source, target)).all(axis=1))
        if not len(found):
            raise ValueError(f"there is no link {source} -> {target}")
        return int(found[0])

    def set_activation(self, unit: int, activation: str) -> None:
        kinds = self.kinds.copy()
        kinds[self._index_of(unit)] = activation_code(activation)
        self._change(kinds=kinds)

    def set_outputs(self, units: ArrayLike) -> None:
        self._change(outputs=_unit_numbers(units).ravel())

    def _index_of(self, unit: int) -> int:
        if not isinstance(unit, Integral) or not self.n_inputs <= unit < self.n_units:
            raise ValueError(f"unit must be one after the inputs, {self.n_inputs} to {self.n_units - 1}, not {unit!r}")
        return unit - self.n_inputs

    def _change(self, **parts: NDArray[Any]) -> None:
        """An edit that is refused leaves the network as it was."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **parts)
        changed._lay_out()
        vars(self).update(vars(changed))

    def get_parameters(self, dtype: DTypeLike = np.float64) -> Floats:
        """Weights and biases as the one vector that the passes and the trainers use."""
        parameters = np.zeros(self.layout.n_parameters, dtype)
        parameters[self._slots] = np.concatenate([self.weights, self.biases], dtype=dtype)
        return parameters

    def set_parameters(self, parameters: Floats) -> None:
        values = parameters[self._slots].astype(np.float64)
        self.weights, self.biases = values[: self.n_links], values[self.n_links :]

    def __call__(self, X: ArrayLike) -> Floats:
        """(n_rows, n_outputs). Bytes and float32 are worked in float32, anything else in float64."""
        table = kernel_table(X)
        if table.shape[1:] != self.scaling.offset.shape or table.shape[1:] != (self.n_inputs,):
            raise ValueError(f"X must have shape (n_rows, {self.n_inputs}), not {table.shape}")
        dtype = np.float64 if table.dtype == np.float64 else np.float32
        step = rows_per_batch(self)
        parameters, batch = self.get_parameters(dtype), new_batch(self.layout, min(step, len(table)), dtype)
        results = np.empty((len(table), len(self.outputs)), dtype)
        for start in range(0, len(table), step):
            rows = np.arange(start, min(start + step, len(table)))
            load_inputs(table, rows, self.scaling, batch.values)
            forward(self.layout, parameters, batch)
            results[start : start + step] = batch.values[self.layout.outputs, : len(rows)].T
        return results

    def __getstate__(self) -> Document:
        """The layout is left out, and links take the smallest type that holds them."""
        state = {name: value for name, value in vars(self).items() if name not in ("layout", "_slots")}
        return state | {"links": self.links.astype(np.min_scalar_type(self.n_units))}

    def __setstate__(self, state: Document) -> None:
        vars(self).update(state, links=state["links"].astype(np.int64))
        self._lay_out()

    def to_document(self) -> Document:
        return {
            "n_inputs": self.n_inputs,
            "activations": self.activations,
            "sources": self.links[:, 0].tolist(),
            "targets": self.links[:, 1].tolist(),
            "weights": self.weights.tolist(),
            "biases": self.biases.tolist(),
            "outputs": self.outputs.tolist(),
            "input_offset": self.scaling.offset.tolist(),
            "input_scale": self.scaling.scale.tolist(),
        }

    @classmethod
    def from_document(cls, document: Document, n_inputs: int, n_outputs: int) -> Self:
        stored_count(document, "n_inputs", least=n_inputs, below=n_inputs + 1)
        sources = stored_array(document, "sources", (None,))
        links = np.column_stack([sources, stored_array(document, "targets", sources.shape)])
        outputs = stored_array(document, "outputs", (n_outputs,))
        network = cls(n_inputs, stored_texts(document, "activations"), links, outputs)
        network.weights = stored_floats(document, "weights", sources.shape)
        network.biases = stored_floats(document, "biases", network.biases.shape)
        network.scaling = Scaling(*(stored_floats(document, f"input_{name}", (n_inputs,)) for name in Scaling._fields))
        return network


def rows_per_batch(network: Network) -> int:
    return VALUES_PER_BATCH // network.n_units // 32 * 32 + 16  # Never a stride that thrashes.


def _unit_numbers(units: ArrayLike) -> NDArray[np.int64]:
    given = np.array(units)
    if given.dtype.kind not in "iuf" or (given.dtype.kind == "f" and (given % 1 != 0).any()):
        raise ValueError(f"units are named by whole numbers, not {units!r}")
    return given.astype(np.int64, copy=False)
