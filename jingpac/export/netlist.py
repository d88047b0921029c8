"""A circuit as named wires, in the expression syntax that C, Verilog and Python share."""

from dataclasses import dataclass

from jingpac.export.parts import Parts
from jingpac.gp import Circuit
from jingpac.gp.planes import XOR
from jingpac.gp.thresholds import Tests


@dataclass(frozen=True)
class Netlist:
    """The ports are every column of a table of bits, or else the circuit's comparisons."""

    circuit: Circuit
    ports: Tests
    port_of_test: list[int]
    port_names: list[str]

    @classmethod
    def of(cls, parts: Parts) -> "Netlist":
        circuit, names = parts.circuit, parts.schema.feature_names
        assert circuit is not None
        tests = circuit.tests
        if circuit.bits_only:
            return cls(circuit, Tests.of_bits(len(names)), tests.column.tolist(), names)
        limits = zip(tests.column, tests.threshold.tolist(), strict=True)
        return cls(circuit, tests, list(range(len(tests))), [f"{names[at]} > {limit!r}" for at, limit in limits])

    def wire(self, signal: int) -> str:
        return f"{'~' * (signal & 1)}n{signal >> 1}"

    def wires(self, inputs: list[str], outputs: list[int], zero: str = "0") -> list[tuple[str, str]]:
        """Each wire behind `outputs` and its expression, given an expression for each test."""
        expressions, needed = [zero, *inputs], {signal >> 1 for signal in outputs}
        gates = list(enumerate(self.circuit.gates.tolist(), len(expressions)))
        for node, (_, a, b) in reversed(gates):
            needed |= {a >> 1, b >> 1} if node in needed else set()
        expressions += [f"{self.wire(a)} {'^' if kind == XOR else '&'} {self.wire(b)}" for _, (kind, a, b) in gates]
        return [(f"n{node}", expressions[node]) for node in sorted(needed)]

    @property
    def outputs(self) -> list[int]:
        """A signal per class, then resolved, then accepted."""
        return [*self.circuit.decision.tolist(), self.circuit.resolved, self.circuit.accepted]

    def comparisons(self, constant: str = "{!r}") -> list[str]:
        tests = self.circuit.tests
        limits = zip(tests.column.tolist(), tests.threshold.tolist(), strict=True)
        return [f"x[{column}] > {constant.format(limit)}" for column, limit in limits]
