"""XOR-heavy and counting functions, and simplification."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jingpac
from jingpac import GPClassifier
from jingpac.gp import parse_formula, primitive_set, simplify, to_formula
from tests.references import ALL_GATES, interpret, programs, random_bits, truth_table

X = random_bits(4000, 24)
TARGETS = {
    "parity of a subset": X[:, 3:20].sum(axis=1) % 2,
    "xor under a product": X[:, 0] ^ X[:, 5] ^ X[:, 9] ^ X[:, 11] & X[:, 20],
    "majority with negations": X[:, :7].sum(axis=1) + (1 - X[:, 7:13]).sum(axis=1) > 6,
    "a count within a band": abs(X[:, :18].sum(axis=1) - 9.0) <= 1,
}


@pytest.mark.parametrize("name", TARGETS)
def test_the_function_is_found(name, tmp_path):
    y = TARGETS[name]
    model = GPClassifier(generations=5, max_gates=400, random_state=0).fit(X[:3000], y[:3000])
    jingpac.save(model, tmp_path / "m.json")
    assert jingpac.load(tmp_path / "m.json").score(X[3000:], y[3000:]) > 0.99
    assert model.n_gates_ <= 400
    assert all(str(model.parse(str(program))) == str(program) for program in model.programs_)


def test_parity_is_found_through_a_little_label_noise():
    y = TARGETS["parity of a subset"]
    noisy = y ^ (np.random.default_rng(1).random(len(y)) < 0.02)
    assert GPClassifier(generations=1, random_state=0).fit(X[:3000], noisy[:3000]).score(X[3000:], y[3000:]) > 0.99


@given(
    st.sampled_from([ALL_GATES, ("nand", "xor"), ("and", "or")]).flatmap(
        lambda gates: programs(primitive_set(4, gates))
    )
)
def test_simplifying_never_changes_the_function(program):
    smaller = simplify(program)
    assert all(interpret(smaller, row) == interpret(program, row) for row in truth_table(4))
    assert len(smaller) <= len(program)
    assert {node.name for node in smaller} <= {node.name for node in program}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("x0 and (x1 or x0)", "x0"), ("x0 or (x1 and not x0)", "x0 or x1"), ("x2 xor (x1 xor x1)", "x2")],
)
def test_simplifying_removes_what_cannot_matter(text, expected):
    assert to_formula(simplify(parse_formula(text, primitive_set(3)))) == expected
