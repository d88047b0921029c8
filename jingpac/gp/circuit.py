"""The gate graph that evolved trees compile into. Prediction, gate counts and model files read only this."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jingpac.core.stored import Document, stored_array, stored_count
from jingpac.core.text import counted
from jingpac.core.validation import check_bits, kernel_table
from jingpac.gp.builder import FALSE, TRUE, Builder
from jingpac.gp.planes import AND, XOR, Integers
from jingpac.gp.run_circuit import STRIPE, Job, run_on_bits, run_on_readings
from jingpac.gp.thresholds import Tests
from jingpac.gp.voting import Ballot, Outputs

VALUES_PER_BLOCK = 1 << 18  # Of a table that must be converted first.
BYTES_PER_CALL = 1 << 28  # Between calls Ctrl-C is heard.


@dataclass(frozen=True, eq=False)
class Circuit:
    """Two-input AND and XOR gates with free inverters; node 0 is false, then come the tests, then the gates.

    A signal is twice a node, plus one if it is inverted.

    Attributes
    ----------
    tests : the inputs that the gates read.
    bits_only : the training table was all bits, so any other value is a mistake.
    gates : (n_gates, 3), the kind and the two operands.
    votes : (n_groups, n_digits), each class's votes as a binary number, lowest digit first.
    decision : (ballot.n_classes,), high for the answer on a resolved row.
    resolved : high when the circuit settles the row.
    accepted : low for "don't know".
    """

    tests: Tests
    bits_only: bool
    gates: Integers
    votes: Integers
    decision: Integers
    resolved: int
    accepted: int = TRUE

    @classmethod
    def built(cls, builder: Builder, outputs: Outputs, bits_only: bool, accepted: int = TRUE) -> Self:
        """Keep only the inputs and gates that reach an output."""
        votes, decision, resolved = outputs
        live = builder.behind([FALSE, resolved, accepted, *decision, *chain(*votes)])[1:]
        inputs = sorted((node for node in live if not builder.is_gate(node)), key=builder.nodes.__getitem__)
        gate_nodes = list(filter(builder.is_gate, live))
        renumbered = np.zeros((len(builder.nodes), 2), np.int64)
        renumbered[[0, *inputs, *gate_nodes]] = np.arange(2 + 2 * len(live)).reshape(-1, 2)
        signal = renumbered.ravel()
        gates = np.array([builder.nodes[node] for node in gate_nodes], np.int64).reshape(-1, 3)
        gates[:, 1:] = signal[gates[:, 1:]]
        _, column, threshold, is_bit = np.array([builder.nodes[node] for node in inputs]).reshape(-1, 4).T
        tests = Tests(column.astype(np.int64), threshold.copy(), is_bit.astype(bool))
        vote_signals = signal[np.array(votes, np.int64)]
        return cls(
            tests, bits_only, gates, vote_signals, signal[decision], int(signal[resolved]), int(signal[accepted])
        )

    def reopened(self) -> tuple[Builder, Outputs]:
        """A builder that holds this circuit, to add logic to."""
        builder = Builder()
        signals = [FALSE, *map(builder.test, self.tests.column, self.tests.threshold, self.tests.is_bit)]

        def own(signal: int) -> int:
            return signals[signal >> 1] ^ signal & 1

        for kind, a, b in self.gates.tolist():
            signals.append((builder.xor if kind == XOR else builder.and_)(own(a), own(b)))
        votes = [list(map(own, count)) for count in self.votes.tolist()]
        return builder, Outputs(votes, list(map(own, self.decision.tolist())), own(self.resolved))

    @property
    def n_gates(self) -> int:
        return len(self.gates)

    @property
    def n_comparisons(self) -> int:
        return int((~self.tests.is_bit).sum())

    def gates_by_class(self) -> list[int]:
        """The gates behind each class's votes; a shared gate counts for each class that uses it."""
        builder, outputs = self.reopened()
        return [builder.gates_behind(count) for count in outputs.votes]

    def winners(self, X: NDArray[Any], enable: int | None = None) -> NDArray[np.int32]:
        """Each row's class index, or -1 where the signal `enable`, by default `resolved`, is low."""
        numbers = self._run(X, self._winner_terms, self.resolved if enable is None else enable)[0]
        numbers -= 1
        return numbers

    def count_votes(self, X: NDArray[Any]) -> NDArray[np.int32]:
        """(n_rows, n_groups)."""
        return self._run(X, self._vote_terms, TRUE).T

    @cached_property
    def _winner_terms(self) -> Integers:
        return np.array([(signal, 0, 1 + index) for index, signal in enumerate(self.decision)], np.int64)

    @cached_property
    def _vote_terms(self) -> Integers:
        return np.array([(s, index, 1 << digit) for (index, digit), s in np.ndenumerate(self.votes)], np.int64)

    def _run(self, X: NDArray[Any], terms: Integers, enable: int) -> NDArray[np.int32]:
        """Numbers made of signals; see `Job`."""
        numbers, stripe = np.zeros((terms[-1, 1] + 1, len(X)), np.int32), min(STRIPE, -(-len(X) // 8))
        planes = np.empty((1 + len(self.tests) + len(self.gates), stripe), np.uint8)
        job = Job(self.tests.column, self.gates, terms, enable, planes, numbers)
        as_is = self.bits_only and X.dtype.char in "Bb?" and X.flags.c_contiguous
        step = 8 * STRIPE * max(1, (BYTES_PER_CALL if as_is else VALUES_PER_BLOCK) // X.shape[1] // (8 * STRIPE))
        for start in range(0, len(X), step):
            block = X[start : start + step]
            if self.bits_only:
                bits = kernel_table(block.view(np.uint8) if as_is else _as_bytes(block)).ravel()
                if run_on_bits(bits, len(block), np.empty(stripe * X.shape[1], np.uint8), job, start):
                    check_bits(X, "the model was trained on bits")
            else:
                table = kernel_table(block)
                thresholds = self.tests.thresholds_for(table.dtype)
                run_on_readings(table, thresholds, np.zeros(8 * stripe, thresholds.dtype), job, start)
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
    def from_document(cls, document: Document, n_columns: int, ballot: Ballot) -> Self:
        tests = Tests.from_document(document["tests"], n_columns)
        is_xor = stored_array(document, "gate_is_xor", (None,), below=2)
        n_signals = 2 * (1 + len(tests) + len(is_xor))
        operands = stored_array(document, "operands", (len(is_xor), 2), below=n_signals)
        if (operands >> 1 > len(tests) + np.arange(len(is_xor))[:, None]).any():
            raise ValueError("a gate reads a later gate")
        votes = stored_array(document, "votes", (ballot.n_groups, ballot.n_programs.bit_length()), below=n_signals)
        if not isinstance(document["bits_only"], bool) or (document["bits_only"] and not tests.is_bit.all()):
            raise ValueError("bits_only does not fit the tests")
        return cls(
            tests,
            document["bits_only"],
            np.column_stack([np.where(is_xor, XOR, AND), operands]),
            votes,
            stored_array(document, "decision", (ballot.n_classes,), below=n_signals),
            stored_count(document, "resolved", below=n_signals),
        )


def circuit_size(n_gates: int, n_comparisons: int) -> str:
    return counted(n_gates, "gate") + (f" on {counted(n_comparisons, 'comparison')}" if n_comparisons else "")


def _as_bytes(block: NDArray[Any]) -> NDArray[np.uint8]:
    """0 and 1 as they are, and anything else as 2, for the kernel to report."""
    bits = (block != 0).view(np.uint8)
    bits += bits & (block != 1).view(np.uint8)
    return bits
