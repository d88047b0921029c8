"""Study files: TOML. Unlike a parameter file, a study file may name code to run."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.pipeline import make_pipeline

from jingpac import datasets
from jingpac.core.files import PathLike
from jingpac.core.text import decoded, did_you_mean
from jingpac.io import Data, read_data
from jingpac.io.fitting import targets_for
from jingpac.io.parameters import Values, apply_parameters
from jingpac.io.registry import MODELS
from jingpac.io.settings import find_parameter
from jingpac.study.design import Dataset, Study, grid
from jingpac.study.naming import Importer, Operators, member

CODE_PARAMETERS = ("configure", "callback")


def read_study(path: PathLike) -> Study:
    """The `Study` in a file, with its data read and its code imported. Paths count from the file's folder."""
    path = Path(path)
    importer, content = Importer(path.parent), path.read_bytes()
    with _at(str(path)):
        values = tomllib.loads(decoded(content))
        _check_keys(values, signature(Study).parameters)
        settings: dict[str, Any] = {}
        for name, table in _entries(values, "settings").items():
            with _at(f"settings.{name}"):
                own = _settings(name, dict(table), importer)
                if twice := own.keys() & settings.keys():
                    raise ValueError(f"there is already a setting called {min(twice)!r}")
                settings |= own
        data = {}
        for name, table in _entries(values, "data").items():
            with _at(f"data.{name}"):
                data[name] = _dataset(dict(table), importer, next(iter(settings.values())))
        with _at("folds"):
            values["folds"] = _folds(values.get("folds", Study.folds), importer)
        with _at("scoring"):
            scoring = values.get("scoring", [])
            listed = scoring if isinstance(scoring, list) else [scoring]
            values["scoring"] = [importer.named(name) if ":" in str(name) else name for name in listed]
        with _at("folder"):
            values["folder"] = _path(values.get("folder", f"{path.stem}_results"), importer)
        values |= {"data": data, "settings": settings}
        study = Study(**values)
        study.trials()
    return study


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, RecursionError) as error:  # TypeError: a wrong argument in the file.
        raise ValueError(f"{place}: {error}") from None


def _check_keys(values: Values, known: Collection[str]) -> None:
    for key in values:
        if key not in known:
            raise ValueError(f"unknown key {key!r}{did_you_mean(key, known) or '; the keys are ' + ', '.join(known)}")


def _entries(values: Values, key: str) -> dict[str, Values]:
    tables = values.get(key)
    if not (isinstance(tables, dict) and tables and all(isinstance(table, dict) for table in tables.values())):
        raise ValueError(f"a study needs one or more tables written [{key}.NAME], and nothing else under {key}")
    return tables


def _table(values: Values, key: str) -> Values:
    if not isinstance(table := values.pop(key, {}), dict):
        raise ValueError(f"{key} must be a table, not {table!r}")
    return table


def _path(text: Any, importer: Importer) -> Path:
    if not isinstance(text, str):
        raise ValueError(f"a path is written in quotes, not as {text!r}")
    return importer.folder / Path(text).expanduser()


def _settings(name: str, values: Values, importer: Importer) -> dict[str, Any]:
    choices, operators = dict(_dotted(_table(values, "grid"))), _table(values, "operators")
    model = _estimator(values, importer)
    if operators:
        key, _ = find_parameter(model, "configure")
        functions = {alias: _operator(given, importer) for alias, given in operators.items()}
        model.set_params(**{key: Operators(functions, model.get_params()[key])})
    return grid(name, model, **{key: _resolved(key, listed, importer) for key, listed in choices.items()})


def _estimator(values: Values, importer: Importer) -> Any:
    """A list of models is a pipeline."""
    if (named := values.pop("model", None)) is None:
        raise ValueError('name a model, as in model = "gp"')
    steps = [importer.estimator_class(name)() for name in (named if isinstance(named, list) and named else [named])]
    model = make_pipeline(*steps) if len(steps) > 1 else steps[0]
    if not hasattr(model, "get_params"):
        raise ValueError(f"{named} is not an estimator")
    apply_parameters(model, {key: _resolved(key, value, importer) for key, value in values.items()})
    return model


def _resolved(key: str, value: Any, importer: Importer) -> Any:
    """The value, with what it names in place of each name of code."""
    name = key.replace("__", ".").rpartition(".")[2]
    if isinstance(value, list):
        return [_resolved(key, item, importer) for item in value]
    if name in CODE_PARAMETERS:
        return None if value == "none" else importer.named(value)
    if name == "start" and isinstance(value, str) and value != "none":
        return str(_path(value, importer))
    if name == "fallback" and isinstance(value, str) and value not in ("none", *MODELS):
        return importer.estimator_class(value)()
    if not isinstance(value, dict) or name == "class_weight":
        return value
    if "model" in value and str(value["model"]) not in MODELS:
        return _estimator(dict(value), importer)
    return {inner: _resolved(inner, item, importer) for inner, item in value.items()}


def _dotted(table: Values, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _operator(given: Any, importer: Importer) -> Any:
    arguments = dict(given) if isinstance(given, dict) else {"function": given}
    function = importer.named(arguments.pop("function", None))
    return partial(function, **arguments) if arguments else function


def _folds(given: Any, importer: Importer) -> Any:
    if not isinstance(given, dict):
        return given
    name = str(given.pop("splitter", ""))
    if not name:
        raise ValueError('name a splitter, as in splitter = "StratifiedKFold"')
    return (importer.named(name) if ":" in name else member(model_selection, name))(**given)


def _dataset(values: Values, importer: Importer, model: Any) -> Dataset:
    if "load" in values:
        name = str(values.pop("load"))
        load = importer.named(name) if ":" in name else member(datasets, name)
        if "random_state" in signature(load).parameters:
            values.setdefault("random_state", 0)  # Else a resumed study would meet other rows.
        loaded = load(**values)
        if isinstance(loaded, tuple) and len(loaded) == 2:
            return Dataset(*loaded)
        if not isinstance(loaded, Dataset):
            raise ValueError(f"{name} must return (X, y) or a Dataset")
        return loaded
    _check_keys(values, ("path", "target", "groups", "test", "load"))
    if "path" not in values:
        raise ValueError("give a file as path, or a function as load")
    paths = [_path(values[key], importer) for key in ("path", "test") if key in values]
    if "groups" in values and "test" in values:
        raise ValueError("groups decide the folds, and a test file takes the place of folds; give one of the two")
    first, groups = _read(paths[0], values.get("target"), values.get("groups"))
    parts = [first, *(read_data(path, schema=first.schema) for path in paths[1:])]
    X = pd.DataFrame(np.concatenate([part.X for part in parts]), columns=first.feature_names, copy=False)
    y = np.concatenate([targets_for(model, part) for part in parts])
    return Dataset(X, y, groups, np.arange(len(first.X), len(y)) if "test" in values else None)


def _read(path: Path, target: Any, groups: Any) -> tuple[Data, Any]:
    """The data without the column of groups, and that column."""
    if groups is None:
        return read_data(path, target), None
    grouping = read_data(path, groups)
    schema = grouping.schema
    if target not in schema.file_columns:
        target = read_data(path, target).schema.target
    if target == schema.target:
        raise ValueError(f"column {target!r} cannot be both the target and the groups")
    columns = tuple(name for name in schema.columns if name != target)
    categories = {name: values for name, values in schema.categories.items() if name != target}
    return read_data(path, schema=replace(schema, columns=columns, categories=categories, target=target)), grouping.y
