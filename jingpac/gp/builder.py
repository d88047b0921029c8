"""Building a gate graph in which nothing is made twice.

A *signal* is twice a node's number, plus one if it is inverted. Node 0 is the constant false.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from jingpac.gp.planes import AND, NAND, NOR, NOT, OR, XOR

FALSE, TRUE = 0, 1
TEST = 0  # Beside AND and XOR, the kind of an input.

Node = tuple[Any, ...]  # (AND or XOR, signal, signal), or (TEST, column, threshold, is_bit).


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = [(None,)]
        self._signals: dict[Node, int] = {}

    def behind(self, signals: Iterable[int]) -> list[int]:
        """The nodes that `signals` depend on, their own included, in order."""
        found, waiting = set(), list(signals)
        while waiting:
            node = waiting.pop() >> 1
            if node not in found:
                found.add(node)
                waiting += self.nodes[node][1:] if self.is_gate(node) else ()
        return sorted(found)

    def is_gate(self, node: int) -> bool:
        return self.nodes[node][0] in (AND, XOR)

    def gates_behind(self, signals: Iterable[int]) -> int:
        return sum(map(self.is_gate, self.behind(signals)))

    def _node(self, *node: Any) -> int:
        if node not in self._signals:
            self._signals[node] = 2 * len(self.nodes)
            self.nodes.append(node)
        return self._signals[node]

    def test(self, column: int, threshold: float = 0.5, is_bit: bool = True) -> int:
        return self._node(TEST, int(column), float(threshold), bool(is_bit))

    def and_(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        if a in (FALSE, b ^ 1):
            return FALSE
        if a in (TRUE, b):
            return b
        kind, *operands = self.nodes[b >> 1]  # Only the later node can be made of the earlier.
        if kind == AND and a ^ 1 in operands:
            return a if b & 1 else FALSE
        if kind == AND and a in operands and not b & 1:
            return b
        return self._node(AND, a, b)

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        inverted = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a in (FALSE, b):
            return inverted ^ a ^ b
        kind, *operands = self.nodes[b >> 1]
        return inverted ^ (sum(operands) - a if kind == XOR and a in operands else self._node(XOR, a, b))

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        return self.or_(self.and_(condition, then), self.and_(condition ^ 1, otherwise))

    def all_of(self, signals: Sequence[int]) -> int:
        return _balanced(self.and_, signals, TRUE)

    def any_of(self, signals: Sequence[int]) -> int:
        return _balanced(self.or_, signals, FALSE)

    def exactly_one(self, signals: Sequence[int]) -> int:
        some, several = FALSE, FALSE
        for signal in signals[:-1]:
            some, several = self.or_(some, signal), self.or_(several, self.and_(some, signal))
        return self.and_(self.xor(some, signals[-1]), several ^ 1)

    def program(self, code: Sequence[int], terminal: Callable[[int], int]) -> int:
        gates = {AND: self.and_, OR: self.or_, XOR: self.xor, NAND: self.and_, NOR: self.or_}
        stack = []
        for kind in reversed(code):
            if kind >= 0:
                stack.append(terminal(kind))
            elif kind == NOT:
                stack[-1] ^= 1
            else:
                stack.append(gates[kind](stack.pop(), stack.pop()) ^ (kind in (NAND, NOR)))
        return stack[0]


def _balanced(gate: Callable[[int, int], int], signals: Sequence[int], empty: int) -> int:
    """A shallow tree, whose halves are shared between lists that differ little."""
    if len(signals) < 2:
        return signals[0] if signals else empty
    half = len(signals) // 2
    return gate(_balanced(gate, signals[:half], empty), _balanced(gate, signals[half:], empty))
