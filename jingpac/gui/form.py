"""The parameters of a model as a form. Each valid entry is set on the model at once."""

from types import NoneType
from typing import Any

from nicegui import ui
from sklearn.base import is_classifier

from jingpac.io.parameters import toml_value
from jingpac.io.registry import MODELS, model_class, model_name
from jingpac.io.settings import part_of, set_parameter, value_from_text
from jingpac.io.specs import Parameter, parameters_of

FIELD = "dense outlined hide-bottom-space"
OWN_TAB = "general"


class Field:
    def __init__(self, model: Any, key: str, parameter: Parameter, value: Any) -> None:
        self.model, self.key, self.parameter, self.is_valid = model, key, parameter, True
        with ui.element().classes("parameter") as self.row:
            with ui.element():
                ui.label(parameter.name).classes("name")
                ui.label(parameter.help.replace("`", "")).classes("help")
            self._control(value).on_value_change(lambda event: self._set(event.value)).props(f'aria-label="{key}"')
            self.problem = ui.label().classes("problem")
        self._mark(value)

    def _control(self, value: Any) -> Any:
        parameter = self.parameter
        text = str(value or "") if parameter.kinds == [str] else _as_text(value)
        if parameter.kinds == [bool] and parameter.default is not None:
            return ui.switch(value=value)
        if parameter.choices and parameter.kinds == [str] and parameter.default is not None:
            return ui.select(list(dict.fromkeys([*parameter.choices, text])), value=text).props(FIELD)
        empty = "" if NoneType in parameter.types else _as_text(parameter.default)
        box = ui.input(value=text, placeholder=empty or parameter.form, autocomplete=parameter.choices)
        return box.props(f"{FIELD} spellcheck=false").tooltip(parameter.form)

    def _set(self, entry: Any) -> None:
        try:
            value = self.parameter.checked(self._value(entry.strip()) if isinstance(entry, str) else entry)
            set_parameter(self.model, self.key, value)
        except ValueError as error:
            self.is_valid, self.problem.text = False, str(error)
        else:
            self.is_valid, self.problem.text = True, ""
            self._mark(value)

    def _value(self, text: str) -> Any:
        if not text:
            return None if NoneType in self.parameter.types else self.parameter.default
        return text if self.parameter.kinds == [str] else value_from_text(text)

    def _mark(self, value: Any) -> None:
        self.row.classes(**{"remove" if value == self.parameter.default else "add": "changed"})


class Form:
    def __init__(self) -> None:
        self.fields: dict[str, Field] = {}
        self.search = ui.input(placeholder="Find a parameter", on_change=self._filter).props(f"{FIELD} clearable")
        self.body = ui.element().classes("form")

    def show(self, model: Any) -> None:
        self.fields = {}
        self.body.clear()
        parts = [name for name, parameter in parameters_of(model.__class__).items() if parameter.is_part]
        with self.body:
            if not parts:
                self._rows(model, "")
                return
            with ui.tabs().props("dense no-caps align=left active-color=primary") as tabs:
                for name in (OWN_TAB, *parts):
                    ui.tab(name)
            with ui.tab_panels(tabs, value=OWN_TAB, animated=False):
                with ui.tab_panel(OWN_TAB):
                    self._rows(model, "")
                for part in parts:
                    with ui.tab_panel(part):
                        self._part(model, part)

    def check(self) -> None:
        for field in self.fields.values():
            if not field.is_valid:
                raise ValueError(f"correct {field.key} first: {field.problem.text}")

    def blame(self, message: str) -> None:
        """Show a fit's complaint beside the changed parameter that it opens with."""
        for field in self.fields.values():
            if message.startswith(f"{field.parameter.name} ") and "changed" in field.row.classes:
                field.problem.text = message

    def _part(self, model: Any, part: str) -> None:
        def choose(name: str) -> None:
            set_parameter(model, part, name)
            self.fields = {key: field for key, field in self.fields.items() if not key.startswith(f"{part}.")}
            rows.clear()
            with rows:
                self._rows(model, part)

        allowed = tuple(member for member in parameters_of(model.__class__)[part].types if isinstance(member, type))
        own = str(model_name(part_of(model, part)))
        names = [n for n in MODELS if issubclass(model_class(n), allowed) and _can_be_part(model_class(n), model)]
        if len(names := list(dict.fromkeys([*names, own]))) > 1:
            box = ui.select(names, label=f"{part} model", value=own, on_change=lambda event: choose(event.value))
            box.props(FIELD).classes("part")
        with ui.element() as rows:
            self._rows(model, part)

    def _rows(self, model: Any, part: str) -> None:
        owner = part_of(model, part) if part else model
        for name, parameter in parameters_of(owner.__class__).items():
            if not (parameter.runs_code or parameter.is_part):
                key = f"{part}.{name}".lstrip(".")
                self.fields[key] = Field(model, key, parameter, getattr(owner, name))
        self._filter()

    def _filter(self) -> None:
        wanted = (self.search.value or "").lower()
        for field in self.fields.values():
            field.row.visible = wanted in f"{field.key} {field.parameter.help}".lower()


def _can_be_part(estimator: Any, model: Any) -> bool:
    return estimator is not type(model) and is_classifier(estimator())


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) and value_from_text(value) == value else toml_value(value)
