import operator
from copy import deepcopy
from random import Random

import pytest
from deap import gp
from hypothesis import given
from hypothesis import strategies as st

from jingpac.gp import Program, limited, primitive_set, random_tree, subtree_crossover, subtree_mutation
from jingpac.gp.limits import Limits
from jingpac.gp.operators import choose_node
from tests.references import programs

PSET = primitive_set(5)


@given(programs(PSET), st.integers(0, 8), st.integers(0, 12))
def test_limits_agree_with_deaps_height(program, max_depth, max_gates):
    expected = program.height <= max_depth and sum(node.arity == 2 for node in program) <= max_gates
    assert Limits(max_depth, max_gates).allow(program) == expected


@given(programs(PSET), programs(PSET), st.integers())
def test_crossover_moves_nodes_between_whole_trees(first, second, seed):
    children = subtree_crossover(deepcopy(first), deepcopy(second), rng=Random(seed))
    assert all(child.searchSubtree(0).stop == len(child) for child in children)
    assert sorted(node.name for node in children[0] + children[1]) == sorted(node.name for node in first + second)


def test_a_child_past_the_limit_becomes_its_parent():
    rng, mutate = Random(0), limited(subtree_mutation, max_depth=3)
    parent = Program(random_tree(PSET, 3, full=True, rng=rng))
    children = [mutate(deepcopy(parent), PSET, height=5, rng=rng)[0] for _ in range(200)]
    assert max(child.height for child in children) == 3
    assert 20 < children.count(parent) < 180


@pytest.mark.parametrize(("criterion", "share"), [("functions", 1), ("terminals", 0), ("koza", 0.9), ("any", 7 / 15)])
def test_node_choice(criterion, share):
    rng = Random(0)
    tree = Program(random_tree(primitive_set(5, ["and"]), 3, full=True, rng=rng))
    picks = [tree[choose_node(tree, criterion, rng)].arity > 0 for _ in range(4000)]
    assert sum(picks) / 4000 == pytest.approx(share, abs=0.025 if 0 < share < 1 else 0)


def test_grow_is_not_stunted_by_many_inputs():
    rng, wide = Random(0), primitive_set(1000)
    assert sum(Program(random_tree(wide, 5, full=False, rng=rng)).height == 5 for _ in range(100)) > 30


def test_typed_trees_stay_well_typed():
    pset = gp.PrimitiveSetTyped("typed", [float], bool)
    pset.addPrimitive(operator.lt, [float, float], bool)
    pset.addPrimitive(operator.and_, [bool, bool], bool)
    pset.addPrimitive(operator.neg, [float], float)
    pset.addTerminal(True, bool)
    rng = Random(0)
    for _ in range(100):
        first, second = subtree_crossover(*(Program(random_tree(pset, 3, full=False, rng=rng)) for _ in "ab"), rng=rng)
        for tree in (first, *subtree_mutation(second, pset, rng=rng)):
            wanted = [bool]
            for node in tree:
                assert node.ret is wanted.pop()
                wanted += reversed(node.args) if node.arity else []
