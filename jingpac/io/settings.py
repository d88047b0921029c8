"""Parameters given as text, such as `max_gates=300`."""

import ast
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from jingpac.io.registry import MODELS, model_class

PARTS = ("gp", "fallback")  # Parameters whose value is a model, given by its short name.


def apply_settings(model: Any, assignments: Iterable[str]) -> None:
    """A nested parameter is `gp.max_gates`, `gp__max_gates` or, if only one part has it, `max_gates`."""
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ValueError(f"a setting is written KEY=VALUE, not {assignment!r}")
        key = _full_key(key.replace(".", "__"), list(model.get_params()))
        model.set_params(**{key: model_class(text)() if key in PARTS and text in MODELS else _value(text)})


def _full_key(key: str, known: list[str]) -> str:
    matches = [key] if key in known else [name for name in known if name.endswith(f"__{key}")]
    if len(matches) > 1:
        raise ValueError(f"{key!r} could be {' or '.join(name.replace('__', '.') for name in matches)}; say which")
    if not matches:
        near = get_close_matches(key, known + [name.split("__")[-1] for name in known], 1)
        hint = f"; did you mean {near[0].replace('__', '.')!r}?" if near else ""
        raise ValueError(f"the model has no parameter {key.replace('__', '.')!r}{hint}")
    return matches[0]


def _value(text: str) -> Any:
    """TOML or a Python literal; else a list of bare words, or a bare word."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    if "," in text:
        return [word.strip() for word in text.strip("[]()").split(",") if word.strip()]
    return None if text.lower() == "none" else text
