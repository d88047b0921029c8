"""The string code of a network, both ways.

A letter is a unit and `[...]` a module; either is an item. Neighbouring items are linked unless a comma parts
them, and each digit after an item adds a link that skips so many items.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from jingpac.core.parameters import check_count
from jingpac.core.text import printable
from jingpac.nn.layout import levels_of
from jingpac.nn.network import Network

MOST_CHARACTERS, MOST_DEPTH, MOST_LINKS = 200_000, 100, 1_000_000
LONGEST_SKIP = 9
SHOWN_AROUND = 30  # Characters on each side of a mistake.


class CodeError(ValueError):
    """A mistake in a string code. `position` counts from 0; the message counts from 1."""

    def __init__(self, code: str, position: int, problem: str) -> None:
        super().__init__(code, position, problem)
        self.code, self.position, self.problem = code, position, problem

    def __str__(self) -> str:
        before = printable(self.code[max(0, self.position - SHOWN_AROUND) : self.position])
        after = printable(self.code[self.position : self.position + SHOWN_AROUND])
        return f"character {self.position + 1} of the code: {self.problem}\n  {before}{after}\n  {' ' * len(before)}^"


class Graph(NamedTuple):
    """What a code says. Units are numbered as in a `Network`: the inputs, then the rest, in reading order."""

    n_inputs: int
    n_units: int
    links: list[tuple[int, int]]
    outputs: list[int]
    modules: list[list[int]]  # The units of each pair of brackets, inner ones first.

    def network(self, activation: str = "tansig") -> Network:
        outputs = set(self.outputs)
        names = ["linear" if unit in outputs else activation for unit in range(self.n_inputs, self.n_units)]
        return Network(self.n_inputs, names, self.links, self.outputs)


def to_network(code: str, activation: str = "tansig") -> Network:
    """The network that `code` describes, with `activation` in its hidden units, linear outputs and zero weights.

    >>> to_network("[a,a]1aa")
    <Network: 2 inputs, 1 hidden, 1 outputs, 5 links>
    """
    return to_graph(code).network(activation)


def to_graph(code: str) -> Graph:
    """The units, links and modules of `code`."""
    if not isinstance(code, str):
        raise ValueError(f"a code is a string, such as '[a,a]1aa', not {code!r}")
    if len(code) > MOST_CHARACTERS:
        raise ValueError(f"the code has a length of {len(code):,} characters; the limit is {MOST_CHARACTERS:,}")
    return _Reader(code).read()


@dataclass(slots=True)
class _Bracket:
    """An open bracket, or the whole string."""

    position: int
    first_unit: int
    last_outputs: list[int] = field(default_factory=list)  # Of the item just read; none after a comma.
    skips: list[tuple[int, list[int]]] = field(default_factory=list)  # Items still to skip, and the sources.


class _Reader:
    """One pass with a stack. A module's links from outside are made when it closes, after those inside it."""

    def __init__(self, code: str) -> None:
        self.code, self.position, self.n_links = code, 0, 0
        self.feeds: list[set[int]] = []
        self.feeding: set[int] = set()
        self.modules: list[range] = []
        self.brackets = [_Bracket(0, 0)]

    def read(self) -> Graph:
        for position, character in enumerate(self.code):
            self.position, bracket = position, self.brackets[-1]
            if character.isalpha():
                unit = [len(self.feeds)]
                self.feeds.append(set())
                self._add_item(bracket, unit, unit)
            elif character == "[":
                if len(self.brackets) > MOST_DEPTH:
                    raise self._error(f"brackets are nested too deep; the limit is {MOST_DEPTH}")
                self.brackets.append(_Bracket(self.position, len(self.feeds)))
            elif character in "],0123456789":
                if character == "]" and len(self.brackets) == 1:
                    raise self._error("this ']' closes no bracket")
                if not bracket.last_outputs:
                    raise self._error(f"{character!r} must follow a unit or a module")
                if character == "]":
                    self._close_module()
                elif character == ",":
                    bracket.last_outputs = []
                elif (skip := (int(character), bracket.last_outputs)) not in bracket.skips[-LONGEST_SKIP - 1 :]:
                    bracket.skips.append(skip)
            elif not character.isspace():
                raise self._error(f"{character!r} is not a letter, a digit, a comma or a square bracket")
        if len(self.brackets) > 1:
            raise CodeError(self.code, self.brackets[-1].position, "this '[' is never closed")
        if not self.brackets[0].last_outputs:
            raise self._error("the code ends where a unit or a module is due")
        return self._graph()

    def _error(self, problem: str) -> CodeError:
        return CodeError(self.code, self.position, problem)

    def _add_item(self, bracket: _Bracket, inputs: list[int], outputs: list[int]) -> None:
        sources = bracket.last_outputs
        if bracket.skips:
            sources = sources + [unit for left, units in bracket.skips if left == 0 for unit in units]
            bracket.skips = [(left - 1, units) for left, units in bracket.skips if left]
        if sources:
            self.n_links += len(sources) * len(inputs)
            if self.n_links > MOST_LINKS:
                raise self._error(f"the network passes the limit of {MOST_LINKS:,} links")
            self.feeding.update(sources)
            for unit in inputs:
                self.feeds[unit].update(sources)
        bracket.last_outputs = outputs

    def _close_module(self) -> None:
        closed = self.brackets.pop()
        self.modules.append(range(closed.first_unit, len(self.feeds)))
        self._add_item(self.brackets[-1], *self._ends(self.modules[-1]))
        self.brackets[-1].skips += closed.skips

    def _ends(self, units: range) -> tuple[list[int], list[int]]:
        return [unit for unit in units if not self.feeds[unit]], [unit for unit in units if unit not in self.feeding]

    def _graph(self) -> Graph:
        inputs, outputs = self._ends(range(len(self.feeds)))
        others = [unit for unit, sources in enumerate(self.feeds) if sources]
        number = {unit: place for place, unit in enumerate(inputs + others)}
        links = [(number[source], number[unit]) for unit in others for source in sorted(self.feeds[unit])]
        modules = [[number[unit] for unit in module] for module in self.modules]
        return Graph(len(inputs), len(number), links, [number[unit] for unit in outputs], modules)


def layer_code(n_units: int, letter: str = "a") -> str:
    """Units side by side, as one item."""
    return letter if n_units == 1 else f"[{','.join(letter * n_units)}]"


def to_code(network: Network | Sequence[int]) -> str:
    """A code for a `Network`, or for fully linked layers of the given sizes.

    Neighbouring units with the same links become a module. Every fully linked layered network has a code;
    any other has one here if no link must skip more than nine items.

    >>> to_code([2, 2, 1])
    '[a,a][a,a]a'
    """
    if not isinstance(network, Network):
        if np.ndim(network) != 1 or not len(network):
            raise ValueError(f"give a Network or the sizes of its layers, such as [2, 2, 1], not {network!r}")
        for size in network:
            check_count("each layer's size", size)
        return "".join(map(layer_code, network))
    layers, targets = _alike_units(network)
    place = {unit: index for index, layer in enumerate(layers) for unit in layer}
    items = []
    for index, layer in enumerate(layers):
        skips = sorted({place[target] - index - 1 for target in targets[layer[0]]})
        if skips and skips[-1] > LONGEST_SKIP:
            raise ValueError(f"a link from unit {layer[0]} would skip {skips[-1]} items, but a skip is one digit")
        items.append(layer_code(len(layer)) + "".join(str(skip) for skip in skips if skip) + "," * (0 not in skips))
    return "".join(items).rstrip(",")


def _alike_units(network: Network) -> tuple[list[list[int]], list[set[int]]]:
    """Runs of units with the same sources and targets, in an order that a code can have; and each unit's targets."""
    units, outputs = range(network.n_units), network.outputs.tolist()
    sources: list[set[int]] = [set() for _ in units]
    targets: list[set[int]] = [set() for _ in units]
    for source, target in network.links.tolist():
        sources[target].add(source)
        targets[source].add(target)
    for unit in units:
        if bool(sources[unit]) == (unit < network.n_inputs) or bool(targets[unit]) == (unit in outputs):
            raise ValueError(f"unit {unit} has no code: only inputs lack links in, and exactly the outputs links out")
    levels = levels_of(network.n_inputs, network.n_units, network.links)
    inner = sorted((unit for unit in units if targets[unit] or not sources[unit]), key=levels.__getitem__)
    order = inner + [unit for unit in outputs if sources[unit]]
    return [list(run) for _, run in groupby(order, lambda unit: (sources[unit], targets[unit]))], targets
