"""Parameter files: TOML, with defaults for whatever is left out. They hold values, and never name code."""

import json
import textwrap
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from jingpac.core.files import PathLike
from jingpac.core.text import decoded
from jingpac.io.registry import model_name
from jingpac.io.settings import class_named, find_parameter, part_of, set_parameter
from jingpac.io.specs import Parameter, parameters_of, summary_of

Values = dict[str, Any]

DEFAULT_MODEL = "hybrid"
LINE_WIDTH = 100
OPENING = (
    "Parameters for `jingpac train --params FILE`. Whatever is left out keeps its default. "
    'To set a parameter that is commented out, remove the # and give a value. "none" stands for no value.'
)
LEFT_TO_THE_CALLER = ("verbose",)  # The command line sets it by whether there is a terminal.


def read_parameters(path: PathLike, name: str | None = None) -> tuple[str, Values]:
    """The model's short name, and the checked values for `apply_parameters`.

    The name is the file's `model`, else `name`, else "hybrid". The two must agree if both are given.
    """
    return parse_parameters(Path(path).read_bytes(), str(path), name)


def parse_parameters(
    content: bytes, source: str, name: str | None = None, default: str = DEFAULT_MODEL
) -> tuple[str, Values]:
    """As `read_parameters`, for a file's content. Errors begin with `source`."""
    try:
        values = tomllib.loads(decoded(content))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source}: not a TOML parameter file: {error}") from None
    own = values.pop("model", name or default)
    try:
        model = class_named(own)()
        if name not in (None, own):
            raise ValueError(f"these parameters are for the model {own!r}, not {name!r}")
        apply_parameters(model, values)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
    return own, values


def apply_parameters(model: Any, values: Mapping[str, Any], labels: Iterable[Any] | None = None) -> None:
    """Set nested values, as a parameter file holds them. "none" stands for None.

    `labels` are the data's, if known: the keys of `class_weight` are matched to them.
    """
    for key, value in flattened(model, values):
        if find_parameter(model, key)[1].runs_code and not (value is None or callable(value)):
            raise ValueError(f"{key} would run code, so a parameter file cannot set it")
        set_parameter(model, key, value, labels)


def flattened(model: Any, values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values. A part's own keys are looked up only after its `model` has been yielded."""
    for key, value in sorted(values.items(), key=lambda item: "." in item[0] or "__" in item[0]):
        full, parameter = find_parameter(model, prefix + key)
        full = full.replace("__", ".")
        if parameter.is_part and isinstance(value, Mapping):
            if "model" in value:
                class_named(value["model"])
                yield full, value["model"]
            yield from flattened(model, {name: value[name] for name in value if name != "model"}, f"{full}.")
        else:
            if parameter.is_part and not (value in (None, "none") or hasattr(value, "get_params")):
                class_named(value)
            yield full, value


def parameter_file(name: str = DEFAULT_MODEL) -> str:
    """Every parameter of a model with its help, at its default."""
    return parameters_as_toml(class_named(name)())


def parameters_as_toml(model: Any) -> str:
    return "\n\n".join([_comment(OPENING), *_blocks(model, "")]) + "\n"


def toml_value(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{toml_value(str(key))} = {toml_value(item)}" for key, item in value.items()) + " }"
    return json.dumps("none" if value is None else str(value), ensure_ascii=False).replace("\x7f", "\\u007f")


def _blocks(model: Any, table: str) -> Iterator[str]:
    header = f"[{table}]\n" if table else ""
    yield f"{header}{_comment(summary_of(type(model)))}\nmodel = {toml_value(model_name(model))}"
    parameters = [parameter for parameter in parameters_of(model.__class__).values() if not parameter.runs_code]
    for parameter in parameters:
        if not parameter.is_part:
            yield _entry(parameter, getattr(model, parameter.name))
    for parameter in parameters:
        if parameter.is_part:
            yield from _blocks(part_of(model, parameter.name), f"{table}.{parameter.name}".lstrip("."))


def _entry(parameter: Parameter, value: Any) -> str:
    unset = (value is None or parameter.name in LEFT_TO_THE_CALLER) and value == parameter.default
    form = parameter.form.strip("{}()")
    return f"{_comment(f'{parameter.help} ({form})')}\n{'# ' * unset}{parameter.name} = {toml_value(value)}"


def _comment(text: str) -> str:
    return textwrap.fill(text, LINE_WIDTH, initial_indent="# ", subsequent_indent="# ")
