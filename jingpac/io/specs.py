"""What an estimator says of its parameters, read from its signature and its docstring."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from sklearn.base import BaseEstimator

COMMANDS = ("command",)  # Parameters that name a program to run.

# What text can express: the annotations that mean it, the values that are it, and its name in a message.
KINDS: dict[type, tuple[tuple[Any, ...], tuple[type, ...], str]] = {
    bool: ((bool,), (bool,), "true or false"),
    int: ((int,), (Integral,), "a whole number"),
    float: ((float,), (Real,), "a number"),
    str: ((str,), (str,), "text"),
    list: ((list, tuple, Sequence), (list, tuple), "a list"),
    dict: ((dict, Mapping), (dict,), "a table"),
}
ENTRY = re.compile(r"^(\w+(?:, \w+)*) : (.*)\n((?: +.*\n?)*)", re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    types: tuple[Any, ...]  # The members of its annotation, such as (int, NoneType).
    form: str  # The docstring's words for the type, such as "list of int".
    help: str

    @property
    def choices(self) -> list[str]:
        return re.findall(r'"([^"]+)"', self.form) if self.form.startswith("{") else []

    @property
    def runs_code(self) -> bool:
        return Callable in self.types or self.name in COMMANDS

    @property
    def is_part(self) -> bool:
        return any(isinstance(member, type) and issubclass(member, BaseEstimator) for member in self.types)

    @property
    def kinds(self) -> list[type]:
        """Empty if the annotation does not narrow them down."""
        if Any in self.types or "array" in self.form or "path" in self.form:
            return []
        return [kind for kind, (annotations, _, _) in KINDS.items() if any(a in self.types for a in annotations)]

    def checked(self, value: Any) -> Any:
        """The value as the estimator wants it. Ranges are left to `fit`, which knows the data."""
        if isinstance(value, str) and value.lower() == "none" and value not in self.choices:
            value = None
        if not self.kinds or (value is None and NoneType in self.types):
            return value
        if isinstance(value, str) and list in self.kinds and str not in self.kinds and "of str" in self.form:
            value = [value]
        accepted = tuple(member for kind in self.kinds for member in KINDS[kind][1])
        plain = isinstance(value, bool | int | float | str | list | tuple | dict | None)
        fits = isinstance(value, accepted) and (bool in self.kinds or not isinstance(value, bool))
        if not fits and (plain or not isinstance(value, self._classes)):
            raise ValueError(f"{self.name} must be {' or '.join(KINDS[kind][2] for kind in self.kinds)}, not {value!r}")
        wants_tuple = tuple in self.types or isinstance(self.default, tuple)
        return tuple(value) if wants_tuple and isinstance(value, list) else value

    @property
    def _classes(self) -> tuple[type, ...]:
        return tuple(member for member in self.types if isinstance(member, type))


@cache
def parameters_of(estimator: Any) -> dict[str, Parameter]:
    constructor = inspect.getattr_static(estimator, "__init__")
    hints, entries = get_type_hints(constructor), _documented(estimator)
    return {
        name: Parameter(name, argument.default, _members(hints.get(name, Any)), *entries.get(name, ("", "")))
        for name, argument in inspect.signature(estimator).parameters.items()
    }


def summary_of(estimator: type) -> str:
    return (inspect.getdoc(estimator) or "").partition("\n")[0]


def _documented(estimator: type) -> dict[str, tuple[str, str]]:
    """Each parameter's type in words, and its help, from the numpydoc section."""
    section = re.split(r"\n\w[\w ]*\n-{3,}\n", (inspect.getdoc(estimator) or "").partition("Parameters\n---")[2])[0]
    return {
        name: (re.sub(r", (optional|default=.*)$", "", form), " ".join(text.split()))
        for names, form, text in ENTRY.findall(section)
        for name in names.split(", ")
    }


def _members(annotation: Any) -> tuple[Any, ...]:
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return tuple(get_origin(member) or member for member in members)
