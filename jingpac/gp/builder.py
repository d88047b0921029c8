"""Building a gate graph in which nothing is made twice.

A *signal* is twice a node's number, plus one if it is inverted. Node 0 is the constant false, the inputs come
next, and then the gates, each after its operands.
"""

from collections.abc import Sequence

from jingpac.gp.planes import AND, NAND, NOR, NOT, OR, XOR

FALSE, TRUE = 0, 1


class Builder:
    def __init__(self, n_inputs: int) -> None:
        self.n_inputs = n_inputs
        self.gates: dict[tuple[int, int, int], int] = {}  # (AND or XOR, signal, signal) -> signal

    def input(self, index: int) -> int:
        return 2 * (1 + index)

    def _gate(self, kind: int, a: int, b: int) -> int:
        return self.gates.setdefault((kind, a, b), 2 * (1 + self.n_inputs + len(self.gates)))

    def and_(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        if a == FALSE or a == b ^ 1:
            return FALSE
        return b if a in (TRUE, b) else self._gate(AND, a, b)

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        inverted = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        return inverted ^ (a ^ b if a in (FALSE, b) else self._gate(XOR, a, b))

    def program(self, code: Sequence[int]) -> int:
        gates = {AND: self.and_, OR: self.or_, XOR: self.xor, NAND: self.and_, NOR: self.or_}
        stack = []
        for kind in reversed(code):
            if kind >= 0:
                stack.append(self.input(kind))
            elif kind == NOT:
                stack[-1] ^= 1
            else:
                stack.append(gates[kind](stack.pop(), stack.pop()) ^ (kind in (NAND, NOR)))
        return stack[0]

    def exactly_one(self, signals: Sequence[int]) -> int:
        if len(signals) == 2:
            return self.xor(*signals)
        some, several = FALSE, FALSE
        for signal in signals[:-1]:
            some, several = self.or_(some, signal), self.or_(several, self.and_(some, signal))
        return self.and_(self.xor(some, signals[-1]), several ^ 1)


def gates_for_exactly_one(n_signals: int) -> int:
    builder = Builder(n_signals)
    builder.exactly_one([builder.input(index) for index in range(n_signals)])
    return len(builder.gates)
