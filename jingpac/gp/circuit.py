"""The gate graph that evolved trees compile into. Prediction, gate counts and model files read only this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jingpac.core.stored import Document, stored_array, stored_count
from jingpac.core.text import counted
from jingpac.core.validation import check_bits
from jingpac.gp.builder import FALSE, TRUE, Builder
from jingpac.gp.planes import AND, XOR, Integers
from jingpac.gp.run_circuit import STRIPE, run_circuit
from jingpac.gp.thresholds import Tests

VALUES_PER_BLOCK = 1 << 18  # Of a table that must be converted first.
BYTES_PER_CALL = 1 << 28  # Between calls Ctrl-C is heard.


@dataclass(frozen=True, eq=False)
class Circuit:
    """Two-input AND and XOR gates with free inverters; see `builder` for how signals are numbered.

    Attributes
    ----------
    tests : the inputs that the gates read.
    bits_only : the training table was all bits, so any other value is a mistake.
    gates : (n_gates, 3), the kind and the two operands.
    votes : (n_classes, n_digits), each class's votes as a binary number, lowest digit first.
    decision : (n_classes,), high for the answer on a resolved row.
    resolved : high when the circuit settles the row.
    """

    tests: Tests
    bits_only: bool
    gates: Integers
    votes: Integers
    decision: Integers
    resolved: int

    @classmethod
    def of_programs(cls, codes: Sequence[Sequence[int]], tests: Tests, bits_only: bool) -> Self:
        """One program a class; a row is resolved when exactly one fires."""
        builder = Builder(len(tests))
        fired = [builder.program(code) for code in codes]
        return cls.of_outputs(builder, tests, bits_only, np.array(fired)[:, None], fired, builder.exactly_one(fired))

    @classmethod
    def of_outputs(
        cls, builder: Builder, tests: Tests, bits_only: bool, votes: Integers, decision: list[int], resolved: int
    ) -> Self:
        """Keep only the inputs and gates that reach an output."""
        gates, first_gate = np.array(list(builder.gates), np.int64).reshape(-1, 3), 1 + len(tests)
        live = np.zeros(first_gate + len(gates), bool)
        live[list(_feeding([FALSE, resolved, *decision, *votes.flat], list(builder.gates), first_gate))] = True
        renumbered = (2 * (np.cumsum(live) - 1)[:, None] + [0, 1]).ravel()
        gates = gates[live[first_gate:]]
        gates[:, 1:] = renumbered[gates[:, 1:]]
        outputs = renumbered[votes], renumbered[decision], int(renumbered[resolved])
        return cls(tests[live[1:first_gate]], bits_only, gates, *outputs)

    @property
    def n_gates(self) -> int:
        return len(self.gates)

    @property
    def n_comparisons(self) -> int:
        return int((~self.tests.is_bit).sum())

    def gates_by_class(self) -> list[int]:
        """The gates behind each class's votes; a shared gate counts for each class that uses it."""
        gates, first_gate = self.gates.tolist(), 1 + len(self.tests)
        return [sum(node >= first_gate for node in _feeding(votes, gates, first_gate)) for votes in self.votes.tolist()]

    def winners(self, X: NDArray[Any]) -> NDArray[np.int32]:
        """Each row's class index, or -1 where it is not resolved."""
        numbers = self._run(X, self._winner_terms, self.resolved)[0]
        numbers -= 1
        return numbers

    def count_votes(self, X: NDArray[Any]) -> NDArray[np.int32]:
        """(n_rows, n_classes)."""
        return self._run(X, self._vote_terms, TRUE).T

    @cached_property
    def _winner_terms(self) -> Integers:
        return np.array([(signal, 0, 1 + index) for index, signal in enumerate(self.decision)], np.int64)

    @cached_property
    def _vote_terms(self) -> Integers:
        return np.array([(s, index, 1 << digit) for (index, digit), s in np.ndenumerate(self.votes)], np.int64)

    def _run(self, X: NDArray[Any], terms: Integers, enable: int) -> NDArray[np.int32]:
        """Numbers made of signals: each term is (signal, which number, what it adds where `enable` is high)."""
        numbers = np.zeros((terms[-1, 1] + 1, len(X)), np.int32)
        as_is = self.bits_only and X.dtype.char in "Bb?" and X.flags.c_contiguous
        columns = self.tests.column if self.bits_only else np.arange(len(self.tests))
        width = X.shape[1] if self.bits_only else len(columns)
        step = max(8 * STRIPE, (BYTES_PER_CALL if as_is else VALUES_PER_BLOCK) // X.shape[1])
        stripe = min(STRIPE, -(-len(X) // 8))
        folded = np.empty(stripe * width, np.uint8)
        planes = np.empty((1 + len(columns) + len(self.gates), stripe), np.uint8)
        for start in range(0, len(X), step):
            block = X[start : start + step]
            bits = block.view(np.uint8) if as_is else _as_bytes(block) if self.bits_only else self.tests(block)
            if run_circuit(bits.ravel(), len(bits), columns, self.gates, terms, enable, folded, planes, numbers, start):
                check_bits(X, "the model was trained on bits")
        return numbers

    def to_document(self) -> Document:
        return {
            "tests": self.tests.to_document(),
            "bits_only": self.bits_only,
            "gate_is_xor": (self.gates[:, 0] == XOR).astype(int).tolist(),
            "operands": self.gates[:, 1:].tolist(),
            "votes": self.votes.tolist(),
            "decision": self.decision.tolist(),
            "resolved": self.resolved,
        }

    @classmethod
    def from_document(cls, document: Document, n_columns: int, n_classes: int) -> Self:
        tests = Tests.from_document(document["tests"], n_columns)
        is_xor = stored_array(document, "gate_is_xor", (None,), below=2)
        n_signals = 2 * (1 + len(tests) + len(is_xor))
        operands = stored_array(document, "operands", (len(is_xor), 2), below=n_signals)
        if (operands >> 1 > len(tests) + np.arange(len(is_xor))[:, None]).any():
            raise ValueError("a gate reads a later gate")
        votes = stored_array(document, "votes", (n_classes, None), below=n_signals)
        if not 1 <= votes.shape[1] <= 16:
            raise ValueError("votes must have 1 to 16 digits")
        if not isinstance(document["bits_only"], bool) or (document["bits_only"] and not tests.is_bit.all()):
            raise ValueError("bits_only does not fit the tests")
        return cls(
            tests,
            document["bits_only"],
            np.column_stack([np.where(is_xor, XOR, AND), operands]),
            votes,
            stored_array(document, "decision", (n_classes,), below=n_signals),
            stored_count(document, "resolved", below=n_signals),
        )


def circuit_size(n_gates: int, n_comparisons: int) -> str:
    return counted(n_gates, "gate") + (f" on {counted(n_comparisons, 'comparison')}" if n_comparisons else "")


def _feeding(signals: list[int], gates: Sequence[Sequence[int]], first_gate: int) -> set[int]:
    """The nodes that `signals` depend on, their own included."""
    nodes, waiting = set(), list(signals)
    while waiting:
        node = waiting.pop() >> 1
        if node not in nodes:
            nodes.add(node)
            waiting += gates[node - first_gate][1:] if node >= first_gate else ()
    return nodes


def _as_bytes(block: NDArray[Any]) -> NDArray[np.uint8]:
    """0 and 1 as they are, and anything else as 2, for the kernel to report."""
    bits = (block != 0).view(np.uint8)
    bits += bits & (block != 1).view(np.uint8)
    return bits
