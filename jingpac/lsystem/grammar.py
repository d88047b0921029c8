"""Three L-systems that together write a network's code, and the fixed ones of the model's first phase."""

from dataclasses import dataclass
from typing import Self

from jingpac.core.parameters import check_count
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.stored import Document, stored_count, stored_texts
from jingpac.lsystem.code import layer_code
from jingpac.lsystem.system import LSystem

PARTS = ("input", "hidden", "output")
MOST_STEPS = 20

# The axioms have an I for each input and an O for each output, and every rule keeps that count. S stands for the
# skips of all inputs together; L is a layer, and U a unit that may split.
INPUT_RULES = ("I ->(0.9) a", "I ->(0.1) [aa]", "S ->(0.4)", "S ->(0.3) 1", "S ->(0.1) 2", "S ->(0.2) 12")
HIDDEN_RULES = (
    *("H ->(0.5) L", "H ->(0.3) LH", "H ->(0.2) L1H"),
    *("L ->(0.2) a", "L ->(0.8) [U,U]"),
    *("U ->(0.6) a", "U ->(0.3) U,U", "U ->(0.1) aa"),
)
OUTPUT_RULES = ("O ->(0.9) a", "O ->(0.1) [aa]")


@dataclass(frozen=True)
class Grammar:
    """An input, a hidden and an output L-system. After `n_steps` steps their words, joined, are a network's code.

    `seed` fixes the stochastic choices, so a grammar is one network.
    """

    input: LSystem
    hidden: LSystem
    output: LSystem
    n_steps: int
    seed: int

    @property
    def systems(self) -> tuple[LSystem, LSystem, LSystem]:
        return self.input, self.hidden, self.output

    def derivation(self) -> list[tuple[str, ...]]:
        """The three axioms, and the three words after each step."""
        parts = zip(PARTS, self.systems, strict=True)
        words = [system.derivation(self.n_steps, part_seed(self.seed, part)) for part, system in parts]
        return list(zip(*words, strict=True))

    @property
    def code(self) -> str:
        return "".join(self.derivation()[-1])

    def __str__(self) -> str:
        return "\n".join(
            f"{part} system\n    " + str(system).replace("\n", "\n    ")
            for part, system in zip(PARTS, self.systems, strict=True)
        )

    def to_document(self) -> Document:
        texts = {part: str(system).splitlines() for part, system in zip(PARTS, self.systems, strict=True)}
        return texts | {"n_steps": self.n_steps, "seed": self.seed}

    @classmethod
    def from_document(cls, document: Document) -> Self:
        first, middle, last = (LSystem.from_text("\n".join(stored_texts(document, part))) for part in PARTS)
        n_steps = stored_count(document, "n_steps", below=MOST_STEPS + 1)
        return cls(first, middle, last, n_steps, stored_count(document, "seed"))


def part_seed(seed: int, part: str) -> int:
    """Each system has a stream of its own, so that a change in one leaves the others' choices alone."""
    return seed * len(PARTS) + PARTS.index(part)


def fixed_grammar(n_inputs: int, n_outputs: int, *, n_steps: int = 5, random_state: Seed = None) -> Grammar:
    """The first phase: three fixed stochastic L-systems. Each `random_state` draws a valid network from them.

    >>> from jingpac.lsystem import to_network
    >>> network = to_network(fixed_grammar(4, 3, random_state=0).code)
    >>> network.n_inputs, len(network.outputs)
    (4, 3)
    """
    for name, count in (("n_inputs", n_inputs), ("n_outputs", n_outputs), ("n_steps", n_steps)):
        check_count(name, count)
    return Grammar(
        LSystem(f"[{','.join('I' * n_inputs)}]S", INPUT_RULES),
        LSystem("H", HIDDEN_RULES),
        LSystem(layer_code(n_outputs, "O"), OUTPUT_RULES),
        int(n_steps),
        own_rng(random_state).getrandbits(32),
    )
