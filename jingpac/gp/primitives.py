"""The DEAP primitive set of bitwise programs, and the program type."""

import operator
import struct
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from deap import base, gp

from jingpac.core.parameters import check_count
from jingpac.gp.planes import AND, NAND, NOR, NOT, OR, XOR, Code

DEFAULT_FUNCTIONS = ("and", "or", "xor", "not")


# These serve `deap.gp.compile`, on 0/1 numbers, booleans or arrays of either.
def not_(a: Any) -> Any:
    return a ^ True


def nand(a: Any, b: Any) -> Any:
    return not_(a & b)


def nor(a: Any, b: Any) -> Any:
    return not_(a | b)


GATES = {
    "and": (AND, operator.and_),
    "or": (OR, operator.or_),
    "xor": (XOR, operator.xor),
    "not": (NOT, not_),
    "nand": (NAND, nand),
    "nor": (NOR, nor),
}


class Gate(gp.Primitive):
    __slots__ = ("code",)

    def __init__(self, name: str) -> None:
        self.code = GATES[name][0]
        super().__init__(name.upper(), [object] * (1 if self.code == NOT else 2), object)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name.lower(),)


class Bit(gp.Terminal):
    """An input. `label` is how it reads in a formula, and `negated_label` how its complement does."""

    __slots__ = ("arity", "code", "label", "negated_label")

    def __init__(self, index: int, label: str | None = None, negated_label: str | None = None) -> None:
        super().__init__(f"x{index}", True, object)
        self.code, self.arity = index, 0  # A slot is read three times as fast as DEAP's property.
        self.label = label or self.name
        self.negated_label = negated_label or f"not {self.label}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.label, self.negated_label)


GATE_OF_CODE = {code: Gate(name) for name, (code, _) in GATES.items()}


def primitive_set(n_bits: int, functions: Sequence[str] = DEFAULT_FUNCTIONS) -> gp.PrimitiveSet:
    """Inputs `x0`, `x1`, ... and the chosen gates: any of "and", "or", "xor", "not", "nand" and "nor"."""
    check_count("n_bits", n_bits)
    names = [str(name).lower() for name in functions] if isinstance(functions, Iterable) else []
    if isinstance(functions, str) or not set(names) <= set(GATES) or not set(names) - {"not"}:
        raise ValueError(
            f"functions must be a list of gates from {', '.join(GATES)}, at least one of them "
            f"with two inputs, not {functions!r}"
        )
    pset = gp.PrimitiveSet("bits", n_bits, prefix="x")
    # DEAP registers plain nodes; swap in ours, which carry their code.
    pset.terminals[object] = [Bit(index) for index in range(n_bits)]
    for name in dict.fromkeys(names):
        code, function = GATES[name]
        pset.addPrimitive(function, GATE_OF_CODE[code].arity, name=name.upper())
        pset.primitives[object][-1] = GATE_OF_CODE[code]
    pset.mapping.update({node.name: node for node in pset.terminals[object] + pset.primitives[object]})
    return pset


class ErrorFitness(base.Fitness):
    weights = (-1.0,)


class Program(gp.PrimitiveTree):
    """A tree with a fitness to minimise."""

    __slots__ = ("fitness",)  # No dictionary for the garbage collector to visit.

    def __init__(self, content: Iterable[Any] = ()) -> None:
        list.__init__(self, content)
        self.fitness = ErrorFitness()

    def __deepcopy__(self, memo: Any = None) -> Self:
        twin = list.__new__(type(self))
        twin += self
        twin.fitness = fitness = object.__new__(type(self.fitness))
        fitness.wvalues = self.fitness.wvalues
        return twin


def encode(programs: Iterable[Iterable[Any]]) -> Code:
    """The programs' codes, end to end."""
    try:
        codes = [node.code for program in programs for node in program]
    except AttributeError:
        raise ValueError("a program has a node that does not come from jingpac.gp.primitive_set") from None
    return np.frombuffer(bytearray(struct.Struct(f"{len(codes)}i").pack(*codes)), np.int32)  # Twice as fast as numpy.


def decode(code: Code, bits: Sequence[Bit]) -> list[Any]:
    return [bits[kind] if kind >= 0 else GATE_OF_CODE[kind] for kind in code.tolist()]
