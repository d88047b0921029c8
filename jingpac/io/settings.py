"""Setting one parameter by name, and parameters given as text, such as `max_gates=300`."""

import ast
import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from jingpac.core.text import did_you_mean
from jingpac.io.registry import MODELS, model_class
from jingpac.io.specs import Parameter, parameters_of


def apply_settings(model: Any, assignments: Iterable[str], labels: Iterable[Any] | None = None) -> None:
    """A nested parameter is `gp.max_gates`, `gp__max_gates` or, if only one part has it, `max_gates`."""
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ValueError(f"a setting is written KEY=VALUE, not {assignment!r}")
        set_parameter(model, key, value_from_text(text), labels)


def set_parameter(model: Any, key: str, value: Any, labels: Iterable[Any] | None = None) -> None:
    """`labels` are the data's, if known: the keys of `class_weight` are matched to them."""
    key, parameter = find_parameter(model, key)
    try:
        value = parameter.checked(value)
        if parameter.is_part and isinstance(value, str):
            if type(part_of(model, key)) is class_named(value):
                return
            value = class_named(value)()
        elif parameter.name == "class_weight" and isinstance(value, dict):
            value = _weights_by_label(value, labels)
    except ValueError as error:
        owner = key.removesuffix(parameter.name) if str(error).startswith(parameter.name) else ""
        raise ValueError(f"{owner.replace('__', '.')}{error}") from None
    current = model.get_params()[key]
    if not (isinstance(value, str | int | float | tuple | None) and repr(value) == repr(current)):
        model.set_params(**{key: value})


def find_parameter(model: Any, key: str) -> tuple[str, Parameter]:
    """The key as `set_params` knows it, and what its estimator says of it."""
    key = _full_key(key.replace(".", "__"), list(model.get_params()))
    owner, _, name = key.rpartition("__")
    known = parameters_of((part_of(model, owner) if owner else model).__class__)
    return key, known.get(name, Parameter(name, None, (Any,), "", ""))  # A pipeline's steps are in no signature.


def part_of(model: Any, key: str) -> Any:
    """The nested estimator, or the one that stands in for None."""
    owner, _, name = key.rpartition("__")
    model = part_of(model, owner) if owner else model
    return model._part(name) if hasattr(model, "_part") else model.get_params()[name]


def class_named(name: Any) -> Any:
    if isinstance(name, str) and name not in MODELS and (hint := did_you_mean(name, MODELS)):
        raise ValueError(f"there is no model {name!r}{hint}")
    return model_class(name)


def value_from_text(text: str) -> Any:
    """TOML or a Python literal; else a list of bare words, or a bare word."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    if "," in text:
        return [word.strip() for word in text.strip("[]()").split(",") if word.strip()]
    return None if text.lower() == "none" else text


def _full_key(key: str, known: list[str]) -> str:
    matches = [key] if key in known else [name for name in known if name.endswith(f"__{key}")]
    if len(matches) > 1:
        raise ValueError(f"{key!r} could be {' or '.join(name.replace('__', '.') for name in matches)}; say which")
    if not matches:
        owner, _, name = key.rpartition("__")
        inside = [other.split("__")[-1] for other in known if other.startswith(owner)]
        raise ValueError(f"the model has no parameter {key.replace('__', '.')!r}{did_you_mean(name, inside)}")
    return matches[0]


def _weights_by_label(weights: dict[Any, Any], labels: Iterable[Any] | None) -> dict[Any, Any]:
    """TOML's keys are always text. Without `labels`, they stand for numbers if all of them are whole numbers."""
    for key, weight in weights.items():
        if isinstance(weight, bool) or not isinstance(weight, int | float):
            raise ValueError(f"class_weight must give a number for {key!r}, not {weight!r}")
    if labels is None:
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]*", str(key)) for key in weights)
        return {int(key): weight for key, weight in weights.items()} if whole else weights
    by_text = {str(label): label.item() if hasattr(label, "item") else label for label in set(labels)}
    for text in map(str, weights):
        if text not in by_text:
            raise ValueError(f"class_weight names {text!r}, which is no class in the data{did_you_mean(text, by_text)}")
    return {by_text[str(key)]: weight for key, weight in weights.items()}
