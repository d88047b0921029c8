"""The genome: integer codons that spell the productions of a `Grammar`, and the operators on them.

    genome    = growth  input  axiom  rules(A)  rules(B)  rules(C)
    rules(X)  = X -> word  |  X ->(p) word  X ->(1 - p) word
    word      = item ...
    item      = letter skips  |  [letter,letter] skips  |  [letter,letter,letter] skips

Each codon picks one option, by its remainder, and has a fixed place, so a change in one leaves the meaning of the
others alone. No comma stands outside a bracket: every item is linked to the next, and so every unit of every genome
lies on a path from an input to an output.
"""

from collections.abc import MutableSequence, Sequence
from itertools import accumulate, cycle, islice, pairwise
from random import Random
from typing import Any, NamedTuple, Self, TypeVar

from deap.base import Fitness

from jingpac.core.randomness import GLOBAL_RNG
from jingpac.lsystem.code import LONGEST_SKIP, MOST_LINKS, layer_code
from jingpac.lsystem.grammar import Grammar, part_seed
from jingpac.lsystem.rules import Rule
from jingpac.lsystem.system import MAX_LENGTH, LSystem

Option = TypeVar("Option")
Codons = TypeVar("Codons", bound=MutableSequence[int])

VARIABLES = "ABC"
LETTERS = "aaa" + VARIABLES
WIDTHS = (1, 1, 2, 3)
SKIPS = ("", "", "1", "2", "12", "123")
CHANCES = (0, 0, 0, 0, 0, 0.25, 0.5, 0.75)  # Of a symbol's second production.
STEPS = (1, 2, 3, 4)
AXIOM_LENGTHS, SUCCESSOR_LENGTHS = (0, 1, 1, 2, 2, 3, 3, 4), (1, 2)

ITEM = 2 + max(WIDTHS)  # Codons: the width, the skips, the letters.
SUCCESSOR = 1 + max(SUCCESSOR_LENGTHS) * ITEM
GENE_LENGTHS = (3, 4 + LONGEST_SKIP, 1 + max(AXIOM_LENGTHS) * ITEM, *[1 + 2 * SUCCESSOR] * len(VARIABLES))
GENES = [slice(*bounds) for bounds in pairwise(accumulate(GENE_LENGTHS, initial=0))]
N_CODONS, CODON_VALUES = sum(GENE_LENGTHS), 240  # A multiple of every count of options above.
# Most codons are silent, so a tenth is a change or two in the grammar. The leaps free a population that has settled.
MUTATED_SHARES = (0.05, 0.1, 0.1, 0.2, 0.4, 1.0)


class Cost(Fitness):
    weights = (-1.0,)


class Genome(list[int]):
    """Codons with a DEAP fitness. `front` is the error-size front of the run when this genome was scored."""

    front: tuple[Any, ...] = ()

    def __init__(self, codons: Sequence[int] = ()) -> None:
        super().__init__(codons)
        self.fitness = Cost()

    def __deepcopy__(self, memo: Any = None) -> Self:
        twin = type(self)(self)
        vars(twin).update(vars(self), fitness=twin.fitness)
        twin.fitness.wvalues = self.fitness.wvalues
        return twin


class Frame(NamedTuple):
    """What every network of one problem must fit."""

    n_inputs: int
    n_outputs: int
    max_hidden: int

    def check_size(self) -> None:
        """Refuse now what some genome would run into during the search. A code may make a link more than once."""
        n_sources, n_targets = self.n_inputs + self.max_hidden, self.max_hidden + self.n_outputs
        if 2 * n_sources * n_targets > MOST_LINKS or 3 * self.n_inputs > MAX_LENGTH:
            raise ValueError(
                f"{self.n_inputs:,} columns, {self.n_outputs:,} outputs and max_hidden={self.max_hidden:,} allow "
                "networks too large for a string code; select fewer columns or lower max_hidden"
            )


def decode(codons: Sequence[int], frame: Frame) -> Grammar:
    """The grammar that `codons` spell. Any numbers will do: a short genome is read round and round."""
    whole = list(map(int, islice(cycle(codons if len(codons) else [0]), N_CODONS)))
    (seed, steps, output_chance), input_gene, axiom_gene, *rule_genes = (whole[gene] for gene in GENES)
    seed %= 2**32
    hidden = _hidden_system(axiom_gene, dict(zip(VARIABLES, rule_genes, strict=True)), frame.max_hidden)
    word, n_steps = _grow(hidden, _pick(STEPS, steps), Random(part_seed(seed, "hidden")), frame.max_hidden)
    if n_steps == 0:  # The first step is already too much, but the other two systems need it.
        hidden, n_steps = LSystem(word), 1
    has_room = _count_units(word) + frame.n_outputs <= frame.max_hidden
    output_rules = _productions("O", "a", "[aa]", has_room and _pick(CHANCES, output_chance) / 2)
    output = LSystem(layer_code(frame.n_outputs, "O"), output_rules)
    return Grammar(_input_system(input_gene, frame.n_inputs, _count_items(word)), hidden, output, n_steps, seed)


def _pick(options: Sequence[Option], codon: int) -> Option:
    return options[codon % len(options)]


def _items(gene: list[int], lengths: Sequence[int]) -> list[tuple[str, str]]:
    """Each item of a word, and its skips."""
    items = []
    for start in range(1, 1 + ITEM * _pick(lengths, gene[0]), ITEM):
        width, skips, *codons = gene[start : start + ITEM]
        letters = [_pick(LETTERS, codon) for codon in codons[: _pick(WIDTHS, width)]]
        items.append((f"[{','.join(letters)}]" if letters[1:] else letters[0], _pick(SKIPS, skips)))
    return items


def _productions(symbol: str, usual: str, other: str, chance: float) -> list[Rule]:
    if not chance or usual == other:
        return [Rule(symbol, usual)]
    return [Rule(symbol, usual, 1 - chance), Rule(symbol, other, chance)]


def _hidden_system(axiom_gene: list[int], rule_genes: dict[str, list[int]], max_hidden: int) -> LSystem:
    """It has the rules of only those variables that can be reached from the axiom."""
    items, axiom = _items(axiom_gene, AXIOM_LENGTHS), ""
    for index, (item, skips) in enumerate(items):
        if _count_units(axiom + item) <= max_hidden:
            axiom += item + "".join(skip for skip in skips if int(skip) < len(items) - index)
    rules, symbols = [], list(axiom)
    for symbol in symbols:
        if gene := rule_genes.pop(symbol, None):
            usual, other = ("".join(map("".join, _items(gene[at:], SUCCESSOR_LENGTHS))) for at in (1, 1 + SUCCESSOR))
            for rule in _productions(symbol, usual, other, _pick(CHANCES, gene[0])):
                rules.append(rule)
                symbols += rule.successor
    return LSystem(axiom, rules)


def _grow(system: LSystem, most_steps: int, rng: Random, max_hidden: int) -> tuple[str, int]:
    """The last word within `max_hidden` units, and the steps to it."""
    word = system.axiom
    for step in range(most_steps):
        if _count_units(longer := system.rewrite(word, rng)) > max_hidden:
            return word, step
        word = longer
        if not any(variable in word for variable in VARIABLES):
            return word, step + 1
    return word, most_steps


def _input_system(gene: list[int], n_inputs: int, n_items: int) -> LSystem:
    """All inputs share the skips in the axiom. They may part into two groups, one of which can draw a further skip."""
    chance, which, cut, side, *switches = gene
    # Counted down from the longest, so that the link to the outputs keeps its codon as the network grows.
    skips = list(zip(range(min(n_items, LONGEST_SKIP), 0, -1), switches, strict=False))[::-1]
    shared = "".join(str(skip) for skip, switch in skips if switch % 3)
    spare = [skip for skip, switch in skips if not switch % 3 and skip < LONGEST_SKIP]
    if not (spare and n_inputs > 1 and _pick(CHANCES, chance)):
        return LSystem(f"I{shared}", [Rule("I", layer_code(n_inputs))])
    n_first, skip = 1 + cut % CODON_VALUES * (n_inputs - 1) // CODON_VALUES, _pick(spare, which)
    first, second = layer_code(n_first), layer_code(n_inputs - n_first)
    chances = (_pick(CHANCES, chance), 0) if side % 2 else (0, _pick(CHANCES, chance))
    rules = _productions("I", first, f"{first}{skip + 1}", chances[0])  # It must skip J too.
    return LSystem(f"[I,J]{shared}", rules + _productions("J", second, f"{second}{skip}", chances[1]))


def _count_units(word: str) -> int:
    return sum(map(str.isalpha, word))


def _count_items(word: str) -> int:
    depth = count = 0
    for character in word:
        count += depth == 0 and not character.isdigit()
        depth += (character == "[") - (character == "]")
    return count


def random_genome(*, rng: Random = GLOBAL_RNG) -> Genome:
    return Genome(rng.choices(range(CODON_VALUES), k=N_CODONS))


def swap_genes(first: Codons, second: Codons, *, rng: Random = GLOBAL_RNG) -> tuple[Codons, Codons]:
    """Uniform crossover of whole genes, so that a symbol's productions travel together."""
    for gene in GENES:
        if rng.random() < 0.5:
            first[gene], second[gene] = list(second[gene]), list(first[gene])
    return first, second


def mutate_codons(genome: Codons, *, rng: Random = GLOBAL_RNG) -> tuple[Codons]:
    """Redraw a random share of the codons."""
    for place in rng.sample(range(len(genome)), round(rng.choice(MUTATED_SHARES) * len(genome))):
        genome[place] = int(rng.random() * CODON_VALUES)
    return (genome,)
