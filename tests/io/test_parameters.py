import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac import BackpropClassifier, CascadeClassifier, GPClassifier, HybridClassifier, ThresholdGrader
from jingpac.io.parameters import apply_parameters, parameter_file, parameters_as_toml, read_parameters, toml_value
from jingpac.io.registry import MODELS, model_class
from jingpac.io.settings import apply_settings
from jingpac.io.specs import parameters_of


@pytest.fixture
def read(tmp_path):
    def read(text, name=None, encoding="utf-8"):
        (tmp_path / "run.toml").write_text(text, encoding=encoding)
        return read_parameters(tmp_path / "run.toml", name)

    return read


@pytest.mark.parametrize("name", MODELS)
def test_every_parameter_has_help(name):
    parameters = parameters_of(model_class(name))
    assert set(parameters) == set(model_class(name)().get_params(deep=False))
    assert [key for key, parameter in parameters.items() if not parameter.help] == []


@pytest.mark.parametrize("name", MODELS)
def test_a_printed_file_changes_nothing(name, read):
    model = model_class(name)(verbose=1)
    if "image_shape" in model.get_params():
        model.set_params(image_shape=(13, 8))
    before = model.get_params()
    own, values = read(parameter_file(name))
    apply_parameters(model, values)
    assert (own, model.get_params()) == (name, before)


def test_nested_tables_lists_and_none(read):
    text = (
        'image_shape = [3, 4]\n[gp]\nmax_gates = 30\n[fallback]\nmax_hidden = 2\nmodel = "lsystem"\npatience = "none"'
    )
    first, second = HybridClassifier(), HybridClassifier()
    apply_parameters(first, read(text)[1])
    apply_parameters(second, read(parameters_as_toml(first))[1])
    for model in (first, second):
        assert (model.image_shape, model.gp.max_gates) == ((3, 4), 30)
        assert type(model.fallback) is model_class("lsystem")
        assert (model.fallback.max_hidden, model.fallback.patience) == (2, None)


def test_the_model_comes_from_the_file_then_the_caller(read):
    assert [read("")[0], read("", "gp")[0], read('model = "cascade"')[0]] == ["hybrid", "gp", "cascade"]
    with pytest.raises(ValueError, match=r"run\.toml: .*'cascade', not 'gp'"):
        read('model = "cascade"', "gp")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(read, encoding):
    assert read("margin = 2\r\n", encoding=encoding) == ("hybrid", {"margin": 2})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[gp]\nmax_gate = 3", "'gp.max_gate'; did you mean 'max_gates'"),
        ("[fallbak]\nsolver = 'lm'", "did you mean 'fallback'"),
        ("model = 'cascad'", "did you mean 'cascade'"),
        ("model = 3", "model must be one of"),
        ("fallback = 3", "model must be one of"),
        ("[fallback]\nmodel = 'os:system'", "no model 'os:system'"),
        ("[gp]\nmax_gates = 'many'", "gp.max_gates must be a whole number, not 'many'"),
        ("[gp]\nmax_depth = true", "whole number, not True"),
        ("[gp]\nmax_depth = 'none'", "whole number, not None"),
        ("margin = 2020-01-01", "whole number"),
        ("class_weight = { a = 'x' }", "a number for 'a'"),
        ("\nmargin = ", "not a TOML parameter file"),
        ("[gp]\nconfigure = 'os:system'", "would run code"),
        ("gp__callback = 'print'", "would run code"),
        ("model = 'grader'\ncommand = ['true']", "would run code"),
        ("[fallback]\nmodel = 'grader'\ncommand = ['true']", "would run code"),
        ("fallback = 'grader'\ncommand = ['true']", "would run code"),
    ],
)
def test_errors_name_the_file_and_the_cause(read, text, message):
    with pytest.raises(ValueError, match=rf"run\.toml: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("labels", "expected"), [(None, {1: 5}), (np.array([0, 1]), {1: 5}), (np.array(["1", "A"]), {"1": 5})]
)
def test_class_weights_match_the_labels(labels, expected):
    model = BackpropClassifier()
    apply_parameters(model, {"class_weight": {"1": 5}}, labels)
    assert model.class_weight == expected


def test_a_weight_for_an_absent_class_is_refused():
    with pytest.raises(ValueError, match="did you mean 'setosa'"):
        apply_parameters(GPClassifier(), {"class_weight": {"setose": 2}}, ["setosa", "other"])


def test_settings_are_checked_like_files_but_may_name_a_command():
    hybrid, grader = HybridClassifier(), ThresholdGrader()
    apply_settings(hybrid, ["fallback=cascade", "max_hidden=3", "functions=and,not"])
    apply_settings(grader, ["command=./grade,--fast"])
    assert isinstance(hybrid.fallback, CascadeClassifier)
    assert (hybrid.fallback.max_hidden, hybrid.gp.functions) == (3, ("and", "not"))
    assert grader.command == ["./grade", "--fast"]
    with pytest.raises(ValueError, match="max_gates must be a whole number"):
        apply_settings(hybrid, ["max_gates=1.5"])


@given(
    st.recursive(
        st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
        max_leaves=5,
    )
)
def test_written_values_read_back(value):
    assert tomllib.loads(f"value = {toml_value(value)}")["value"] == value
