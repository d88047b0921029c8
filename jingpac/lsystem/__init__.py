"""L-systems, the string code of a network, and the POE model that evolves one to grow the other."""

from jingpac.lsystem.classifier import LSystemClassifier
from jingpac.lsystem.code import CodeError, Graph, to_code, to_graph, to_network
from jingpac.lsystem.genome import Genome
from jingpac.lsystem.grammar import Grammar, fixed_grammar
from jingpac.lsystem.rules import Rule
from jingpac.lsystem.system import LSystem
from jingpac.lsystem.toolbox import make_toolbox

__all__ = [
    "CodeError",
    "Genome",
    "Grammar",
    "Graph",
    "LSystem",
    "LSystemClassifier",
    "Rule",
    "fixed_grammar",
    "make_toolbox",
    "to_code",
    "to_graph",
    "to_network",
]
