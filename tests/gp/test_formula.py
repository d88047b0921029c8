import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac import GPClassifier
from jingpac.gp import parse_formula, primitive_set, to_formula
from tests.references import ALL_GATES, interpret, programs, truth_table

PSET = primitive_set(5, ALL_GATES)


@given(programs(PSET))
def test_a_formula_parses_back_to_the_same_function(program):
    parsed = parse_formula(to_formula(program), PSET)
    assert str(parsed) == to_formula(program)
    assert all(interpret(parsed, row) == interpret(program, row) for row in truth_table(5))


@given(st.text(min_size=1))
def test_any_column_name_parses_back(name):
    frame = pd.DataFrame({name: np.arange(40.0) / 8, name + "'": np.arange(40) % 2})
    model = GPClassifier(generations=0, random_state=0).fit(frame, (frame[name] > 2) & (frame[name + "'"] == 1))
    assert [str(model.parse(str(program))) for program in model.programs_] == list(map(str, model.programs_))


def test_programs_read_in_the_users_names():
    frame = pd.DataFrame({"petal width": [1.0, 1.2, 2.8, 3.0] * 10})
    model = GPClassifier(random_state=0).fit(frame, frame["petal width"] > 2)
    assert list(map(str, model.programs_)) == ['"petal width" <= 2', '"petal width" > 2']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x0 and x1 or x2", "character 11: expected brackets"),
        ("(x0 and x1", r"character 11: expected \)"),
        ("x0 and x9", "character 8: expected one of the inputs"),
        ("__import__('os')", "character 12: cannot read"),
        ("(" * 5000, "nested more than"),
    ],
    ids=range(5),
)
def test_an_error_points_at_the_character(text, message):
    with pytest.raises(ValueError, match=message):
        parse_formula(text, PSET)


@given(st.lists(st.sampled_from(["x0", "x7", "and", "nor", "not", "(", ")", ">", "1e", "2", '"', "\\"])).map(" ".join))
def test_any_text_gives_a_whole_tree_or_our_error(text):
    try:
        program = parse_formula(text, PSET)
    except ValueError as error:
        assert str(error).startswith("formula, character")  # noqa: PT017
    else:
        assert program.searchSubtree(0).stop == len(program)
