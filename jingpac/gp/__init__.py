"""Bitwise genetic programming: the primitive set, tree operators, toolbox and classifier."""

from jingpac.gp.circuit import Circuit
from jingpac.gp.classifier import GPClassifier
from jingpac.gp.copies import with_shifts
from jingpac.gp.formula import parse_formula, to_formula
from jingpac.gp.limits import limited
from jingpac.gp.operators import ramped_half_and_half, random_tree, subtree_crossover, subtree_mutation
from jingpac.gp.primitives import Program, primitive_set
from jingpac.gp.simplify import simplify
from jingpac.gp.toolbox import make_toolbox

__all__ = [
    "Circuit",
    "GPClassifier",
    "Program",
    "limited",
    "make_toolbox",
    "parse_formula",
    "primitive_set",
    "ramped_half_and_half",
    "random_tree",
    "simplify",
    "subtree_crossover",
    "subtree_mutation",
    "to_formula",
    "with_shifts",
]
