"""L-systems: deterministic, stochastic and context-sensitive, rewritten in parallel."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from random import Random
from typing import Self

from jingpac.core.parameters import check_count
from jingpac.core.randomness import Seed, own_rng
from jingpac.lsystem.rules import ARROW, Rule

MAX_LENGTH = 100_000
# A word that gains a symbol a step would take minutes to reach `max_length`, so all words together have a limit too.
WORDS_OF_WORK = 20
# Probabilities may be rounded to two places, as in 0.33 three times.
ROUNDING, MOST_ROUNDING = 0.00501, 0.0201
AXIOM_LABEL, RULE_LABEL = re.compile(r"^(axiom|ω)\s*:"), re.compile(r"^p\d+\s*:")


class LSystem:
    """An axiom and its rules. Each step rewrites every symbol at once.

    A symbol with no rule stays. Of the rules that match, those with the most context win, then the first listed.
    Rules with the same symbol and context are alternatives, whose probabilities must sum to 1.

    Parameters
    ----------
    axiom : the first word.
    rules : each a `Rule` or its text; or one text with a rule on each line.

    Examples
    --------
    >>> LSystem("a", ["a -> ab", "b -> a"]).derivation(4)
    ['a', 'ab', 'aba', 'abaab', 'abaababa']
    """

    def __init__(self, axiom: str, rules: Iterable[Rule | str] | str = ()) -> None:
        if not isinstance(axiom, str) or ARROW.search("".join(axiom.split())):
            raise ValueError(f"the axiom must be a word, such as 'ab', not {axiom!r}")
        self.axiom = "".join(axiom.split())
        listed = [line for line in rules.splitlines() if line.strip()] if isinstance(rules, str) else rules
        self.rules = tuple(rule if isinstance(rule, Rule) else Rule.from_text(str(rule)) for rule in listed)
        self._choices = _choices_by_symbol(self.rules)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read what `str` prints: a line `axiom: a` (or `ω: a`), and a rule on each other line."""
        axioms, rules = [], []
        for number, line in enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), 1):
            if AXIOM_LABEL.match(line):
                axioms.append(AXIOM_LABEL.sub("", line))
            elif line:
                try:
                    rules.append(Rule.from_text(RULE_LABEL.sub("", line)))
                except ValueError as error:
                    raise ValueError(f"line {number}: {error}") from None
        if len(axioms) != 1:
            raise ValueError(f"an L-system has one line such as 'axiom: a', but this text has {len(axioms)}")
        return cls(axioms[0], rules)

    def __str__(self) -> str:
        return "\n".join([f"axiom: {self.axiom}".rstrip(), *map(str, self.rules)])

    def __repr__(self) -> str:
        return f"LSystem({self.axiom!r}, {list(map(str, self.rules))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LSystem) and (self.axiom, self.rules) == (other.axiom, other.rules)

    def __hash__(self) -> int:
        return hash((self.axiom, self.rules))

    def derive(self, n_steps: int, random_state: Seed = None, *, max_length: int = MAX_LENGTH) -> str:
        """The word after `n_steps` steps. Growth past `max_length` symbols is a ValueError."""
        return deque(self._words(n_steps, own_rng(random_state), max_length), maxlen=1)[0]

    def derivation(self, n_steps: int, random_state: Seed = None, *, max_length: int = MAX_LENGTH) -> list[str]:
        """The axiom, and the word after each step."""
        return list(self._words(n_steps, own_rng(random_state), max_length))

    def rewrite(self, word: str, rng: Random, max_length: int = MAX_LENGTH) -> str:
        """One step from any word."""
        if self._choices.keys().isdisjoint(word):
            return word
        pieces = list(word)
        for place, symbol in enumerate(word):
            for rules in self._choices.get(symbol, ()):
                if word.endswith(rules[0].left, 0, place) and word.startswith(rules[0].right, place + 1):
                    pieces[place] = _draw(rules, rng).successor
                    break
        if (length := sum(map(len, pieces))) > max_length:
            raise ValueError(
                f"the word would grow to a length of {length:,} symbols, past the limit max_length={max_length:,}; "
                "take fewer steps or raise the limit"
            )
        return "".join(pieces)

    def _words(self, n_steps: int, rng: Random, max_length: int) -> Iterator[str]:
        check_count("n_steps", n_steps, 0)
        check_count("max_length", max_length)
        word, work, most_work = self.axiom, 0, WORDS_OF_WORK * max(max_length, MAX_LENGTH)
        yield word
        for step in range(1, n_steps + 1):
            if (work := work + len(word) + 1) > most_work:
                raise ValueError(
                    f"by step {step:,} the words' total length is past the limit of {most_work:,} symbols; "
                    f"take fewer steps or raise max_length above {most_work // WORDS_OF_WORK:,}"
                )
            yield (word := self.rewrite(word, rng, max_length))


def _choices_by_symbol(rules: Iterable[Rule]) -> dict[str, list[list[Rule]]]:
    """Each symbol's groups of alternatives, in the order in which they are tried."""
    groups: dict[tuple[str, str, str], list[Rule]] = {}
    for rule in rules:
        groups.setdefault((rule.left, rule.symbol, rule.right), []).append(rule)
    choices: dict[str, list[list[Rule]]] = {}
    for group in sorted(groups.values(), key=lambda group: -len(group[0].left + group[0].right)):
        total = sum(rule.probability for rule in group)
        if abs(total - 1) > min(ROUNDING * len(group), MOST_ROUNDING):
            raise ValueError(f"the probabilities of the rules for {group[0].head!r} sum to {total:g}, not 1")
        choices.setdefault(group[0].symbol, []).append(group)
    return choices


def _draw(rules: list[Rule], rng: Random) -> Rule:
    return rules[0] if len(rules) == 1 else rng.choices(rules, [rule.probability for rule in rules])[0]
