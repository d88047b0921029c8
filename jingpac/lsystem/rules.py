"""One production of an L-system, and its text."""

import re
from dataclasses import dataclass
from typing import Self

ARROW = re.compile(r"->|→")
HEAD = re.compile(r"(?:([^<>]+)<)?([^<>])(?:>([^<>]+))?")
# Brackets after the arrow hold a probability if they look like a number; `S -> (S)` has none.
PROBABILITY = re.compile(r"\(([-+.,/]*\d[-+.,/%\de]*)\)")


@dataclass(frozen=True, slots=True)
class Rule:
    """`left < symbol > right ->(probability) successor`. A symbol is one character; a context may be several.

    Examples
    --------
    >>> Rule.from_text("b < a →(.5) ab")
    Rule(symbol='a', successor='ab', probability=0.5, left='b', right='')
    >>> print(Rule("a", "x", left="l", right="r"))
    l < a > r -> x
    """

    symbol: str
    successor: str
    probability: float = 1.0
    left: str = ""
    right: str = ""

    def __post_init__(self) -> None:
        if len(self.symbol) != 1:
            raise ValueError(f"a rule rewrites one symbol, not {self.symbol!r}")
        if re.search(r"[\s<>→]", self.left + self.symbol + self.right) or re.search(r"\s|->|→", self.successor):
            raise ValueError(f"'{self}': spaces and arrows are not symbols, and neither are < and > before the arrow")
        if not 0 < self.probability <= 1:
            raise ValueError(f"'{self}': a probability must be above 0 and at most 1")

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Spaces are ignored, and `→` is read as `->`."""
        sides = ["".join(side.split()) for side in ARROW.split(text)]
        if len(sides) != 2:
            raise ValueError(f"{text!r} must have one arrow, as in 'a -> ab'")
        head, successor, probability = HEAD.fullmatch(sides[0]), sides[1], 1.0
        if not head:
            raise ValueError(f"{text!r} must have one symbol before the arrow, alone or in context, as in 'l < a > r'")
        if stated := PROBABILITY.match(successor):
            try:
                probability, successor = float(stated[1]), successor[stated.end() :]
            except ValueError:
                raise ValueError(f"{text!r}: write the probability like 0.33, not {stated[1]}") from None
        left, symbol, right = head.groups("")
        return cls(symbol, successor, probability, left, right)

    @property
    def head(self) -> str:
        """What stands before the arrow."""
        return (self.left and f"{self.left} < ") + self.symbol + (self.right and f" > {self.right}")

    def __str__(self) -> str:
        stated = self.probability != 1 or PROBABILITY.match(self.successor)
        return f"{self.head} ->{f'({self.probability})' if stated else ''} {self.successor}".rstrip()
