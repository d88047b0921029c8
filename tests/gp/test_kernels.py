from copy import deepcopy
from random import Random

import numpy as np
import pytest
from deap import gp
from hypothesis import given
from hypothesis import strategies as st

from jingpac.gp import Program, make_toolbox, primitive_set
from jingpac.gp.care import find_care_set
from jingpac.gp.planes import aligned_words, new_trace, run_code
from jingpac.gp.primitives import encode
from jingpac.gp.reader import Reader
from jingpac.gp.terminals import Terminals
from jingpac.gp.thresholds import Tests
from jingpac.gp.voting import Ballot
from tests.references import ALL_GATES, interpret, programs, random_bits, truth_table

PSET = primitive_set(7, ALL_GATES)
X = random_bits(150, 7)
y = (X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3] & X[:, 4]).astype(bool)


def circuit_of(*trees):
    return Reader.compiled(
        [encode([tree]) for tree in trees], Terminals(Tests.of_bits(7), 7), Ballot(len(trees), 1, 1), None
    ).circuit


@given(programs(PSET))
def test_both_fitness_functions_equal_their_formulas(program):
    fired = np.array([interpret(program, row) for row in X])
    misses, false_alarms, coeff = (y & ~fired).sum(), (~y & fired).sum(), (~y).sum() / y.sum()
    toolbox = make_toolbox(X, y)
    assert toolbox.evaluate(program)[0] == pytest.approx((coeff * misses + false_alarms) / (2 * (~y).sum()))
    assert make_toolbox(X, y, fitness="accuracy").evaluate(program)[0] == pytest.approx((fired != y).mean())
    assert toolbox.problem.errors(program).tolist() == (fired != y).tolist()


@given(programs(PSET))
def test_deap_can_compile_a_program(program):
    assert gp.compile(program, PSET)(*X.T).tolist() == [interpret(program, row) for row in X]


@given(programs(PSET), st.data())
def test_the_care_set_is_where_flipping_a_node_flips_the_root(program, data):
    node = data.draw(st.integers(0, len(program) - 1))
    flipped = [*program[:node], PSET.mapping["NOT"], *program[node:]]
    problem, code = make_toolbox(X, y).problem, encode([program])
    trace, care = new_trace(len(code), len(problem.rows.real)), aligned_words(len(problem.rows.real))
    run_code(code, problem.rows.planes, trace)
    find_care_set(code, node, problem.rows, trace, care)
    assert problem.table.unpack(care).tolist() == [interpret(program, row) != interpret(flipped, row) for row in X]


@pytest.mark.parametrize("functions", [ALL_GATES, ("and", "or"), ("nand",), ("xor", "not"), ("nor", "or", "not")])
@pytest.mark.parametrize(("max_depth", "max_gates"), [(17, None), (2, None), (17, 2)])
def test_a_burst_keeps_to_its_rules_and_reports_its_true_fitness(functions, max_depth, max_gates):
    toolbox = make_toolbox(X, y, search="guided", functions=functions, max_depth=max_depth, max_gates=max_gates)
    rng = Random(0)
    for start in toolbox.population(10, rng=rng):
        improved = toolbox.improve(deepcopy(start), rng=rng)
        assert improved.fitness.values == pytest.approx(toolbox.evaluate(improved))
        assert improved.fitness.values[0] <= toolbox.evaluate(start)[0] + 1e-12
        assert improved.height <= max_depth
        assert sum(node.arity == 2 for node in improved) <= (max_gates or 250)
        assert {node.name.lower() for node in improved if node.arity} <= set(functions)


def test_one_burst_finds_a_small_formula():
    toolbox = make_toolbox(X, y, search="guided")
    improved = toolbox.improve(Program([PSET.mapping["x6"]]), rng=Random(0))
    assert not toolbox.problem.errors(improved).any()
    assert sum(node.arity == 2 for node in improved) == 4


@pytest.mark.parametrize("nodes", [["AND", "x0"], ["x0", "x1"], [], ["x8"]], ids=str)
def test_a_broken_tree_never_reaches_a_kernel(nodes):
    with pytest.raises(ValueError, match="not a whole tree"):
        make_toolbox(X, y).evaluate(Program([primitive_set(9).mapping[name] for name in nodes]))


@given(
    st.lists(programs(PSET), min_size=2, max_size=5),
    st.sampled_from([1, 7, 8, 9, 2047, 2049, 5000]),
    st.sampled_from([np.uint8, bool, float, np.int64]),
    st.sampled_from("CF"),
)
def test_a_circuit_equals_its_programs_row_by_row(trees, n_rows, dtype, order):
    picks = np.random.default_rng(0).integers(128, size=n_rows)
    fired = np.array([[interpret(tree, row) for tree in trees] for row in truth_table(7)])[picks]
    circuit, rows = circuit_of(*trees), np.array(truth_table(7)[picks], dtype, order=order)
    np.testing.assert_array_equal(circuit.count_votes(rows), fired)
    np.testing.assert_array_equal(circuit.winners(rows), np.where(fired.sum(axis=1) == 1, fired.argmax(axis=1), -1))


def test_shared_gates_count_once_and_inverters_are_free():
    both, either = (
        Program(map(PSET.mapping.get, text.split())) for text in ("AND x0 NOT x1", "OR x2 NAND NOT x1 NOT NOT x0")
    )
    circuit = circuit_of(both, either)
    assert circuit.gates_by_class() == [1, 2]
    assert circuit.n_gates == 3  # One more tells whether they disagree.
