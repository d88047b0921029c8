"""Programs as text that a person can read, and back.

    (r3c4 and not r5c2) or "petal width" > 1.75

`and`, `or` and `xor` never mix without brackets, so there is no precedence to remember.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from deap import gp

from jingpac.gp.planes import AND, NAND, NOR, NOT, OR, XOR
from jingpac.gp.primitives import GATE_OF_CODE, Bit, Program
from jingpac.gp.terminals import Terminals

WORD_OF_GATE = {AND: "and", OR: "or", XOR: "xor", NAND: "nand", NOR: "nor"}
GATE_OF_WORD = {word: code for code, word in WORD_OF_GATE.items()}
MOST_NESTING = 200

_NAME = r'[^\W\d][\w.]*|"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"\s*(?:([()])|({_NAME})(?:\s*(>|<=)\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?))?)")


class Formula(Program):
    """A program that prints as a formula."""

    def __str__(self) -> str:
        return to_formula(self)

    __repr__ = __str__


def named_bits(terminals: Terminals, names: Sequence[str]) -> list[Bit]:
    tests, names = terminals.tests, [*names, count_name(names)]
    bits = []
    for index, (column, threshold, is_bit) in enumerate(zip(tests.column, tests.threshold, tests.is_bit, strict=True)):
        name, limit = _quoted(names[column]), _number(float(threshold))
        bits.append(Bit(index, name) if is_bit else Bit(index, f"{name} > {limit}", f"{name} <= {limit}"))
    return bits


def count_name(names: Sequence[str]) -> str:
    name = "ones"
    while name in names:
        name += "_"
    return name


def _quoted(name: str) -> str:
    plain = re.fullmatch(r"[^\W\d][\w.]*", name) and name not in (*GATE_OF_WORD, "not")
    return name if plain else json.dumps(name, ensure_ascii=not name.isprintable())


def _number(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


class _Subtree(NamedTuple):
    text: str
    root: Any
    inside: Any  # What an inverter at the root inverts, so that a second one can cancel it.


def to_formula(program: Iterable[Any]) -> str:
    stack: list[_Subtree] = []
    for node in reversed(list(program)):
        inside = None
        if node.code >= 0:
            text = node.label
        elif node.code == NOT:
            if stack[-1].root.code == NOT:
                stack[-1] = stack[-1].inside
                continue
            inside = stack.pop()
            text = inside.root.negated_label if inside.root.code >= 0 else f"not ({inside.text})"
        else:
            chains = node.code if node.code in (AND, OR, XOR) else NOT
            parts = [stack.pop(), stack.pop()]
            texts = [text if child.code >= NOT or child.code == chains else f"({text})" for text, child, _ in parts]
            text = f" {WORD_OF_GATE[node.code]} ".join(texts)
        stack.append(_Subtree(text, node, inside))
    return stack[0][0]


def parse_formula(text: str, inputs: gp.PrimitiveSet | Sequence[Bit]) -> Formula:
    """The program that `text` describes, over a primitive set's inputs. Nothing in the text is run."""
    parser = _Parser(text, inputs.terminals[object] if isinstance(inputs, gp.PrimitiveSet) else inputs)
    nodes = parser.chain(0)
    if parser.tokens:
        raise parser.error("expected the end")
    return Formula(nodes)


class _Parser:
    def __init__(self, text: str, bits: Sequence[Bit]) -> None:
        self.bits = {bit.label: bit for bit in bits}
        self.tokens: list[re.Match[str]] = []
        at, self.end = 0, len(text.rstrip())
        while at < self.end:
            token = _TOKEN.match(text, at)
            if token is None:
                raise ValueError(f"formula, character {at + 1}: cannot read {text[at : at + 20]!r}")
            self.tokens.append(token)
            at = token.end()
        self.tokens.reverse()

    def peek(self) -> str:
        return self.tokens[-1][0].strip() if self.tokens else ""

    def error(self, problem: str) -> ValueError:
        place = self.tokens[-1].end() - len(self.peek()) if self.tokens else self.end
        return ValueError(f"formula, character {place + 1}: {problem}, found {self.peek() or 'nothing'}")

    def chain(self, depth: int) -> list[Any]:
        operands, word, n_gates = self.operand(depth), self.peek(), 0
        while self.peek() in GATE_OF_WORD:
            if self.peek() != word or (n_gates and word in ("nand", "nor")):
                raise self.error(f"expected brackets to end the {word}")
            self.tokens.pop()
            operands += self.operand(depth)
            n_gates += 1
        return [GATE_OF_CODE[GATE_OF_WORD[word]] for _ in range(n_gates)] + operands

    def operand(self, depth: int) -> list[Any]:
        if depth > MOST_NESTING:
            raise self.error(f"nested more than {MOST_NESTING} deep")
        if self.peek() == "not":
            self.tokens.pop()
            return [GATE_OF_CODE[NOT], *self.operand(depth + 1)]
        if self.peek() != "(":
            return self.literal()
        self.tokens.pop()
        nodes = self.chain(depth + 1)
        if self.peek() != ")":
            raise self.error("expected )")
        self.tokens.pop()
        return nodes

    def literal(self) -> list[Any]:
        _, name, comparison, limit = self.tokens[-1].groups() if self.tokens else (None,) * 4
        try:
            label = _quoted(json.loads(name) if name.startswith('"') else name) if name else ""
            bit = self.bits[f"{label} > {_number(float(limit or ''))}" if comparison else label]
        except (KeyError, ValueError):
            raise self.error("expected one of the inputs") from None
        self.tokens.pop()
        return [GATE_OF_CODE[NOT], bit] if comparison == "<=" else [bit]
