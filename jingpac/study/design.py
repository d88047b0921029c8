"""What a study compares, and the runs that this makes."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from inspect import signature
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from jingpac.core.estimator import Estimator
from jingpac.core.files import PathLike
from jingpac.core.fingerprint import file_content, fingerprint
from jingpac.core.parameters import check_count, check_number
from jingpac.core.provenance import library_versions
from jingpac.core.text import did_you_mean
from jingpac.io.settings import set_parameter
from jingpac.study.results import COLUMNS, Results
from jingpac.study.running import outcomes_of
from jingpac.study.trial import Rows, Trial

MOST_SEEDS = 10_000


@dataclass(frozen=True)
class Dataset:
    """Rows of one of the `groups` stay on one side of every split. `test_rows` fixes one split, in place of folds."""

    X: Any
    y: Any
    groups: Any = None
    test_rows: Any = None


def grid(name: str, estimator: Any, /, **choices: Sequence[Any]) -> dict[str, Any]:
    """A setting for each combination of the parameters' `choices`, named like "gp, max_gates=50"."""
    for key, values in choices.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise ValueError(f"the grid needs a list of values for {key}, not {values!r}")
    settings = {}
    for values in product(*choices.values()):
        model, words = clone(estimator), [name]
        for key, value in zip(choices, values, strict=True):
            set_parameter(model, key, value)
            words.append(f"{key.replace('__', '.')}={getattr(value, '__name__', value)}")
        if (label := ", ".join(words)) in settings:
            raise ValueError(f"the grid has {label!r} twice")
        settings[label] = model
    return settings


@dataclass(frozen=True)
class Study:
    """Every setting, on every fold of every data set, with every seed.

    Parameters
    ----------
    data : dict
        A name for each `(X, y)` or `Dataset`.
    settings : dict
        A name for each estimator: jingpac's, or any of scikit-learn's kind. See also `grid`.
    seeds : int or list of int, default=3
        Each run's `random_state`; 3 stands for 0, 1 and 2. The folds are the same for all seeds and settings.
    folds : int or splitter, default=5
        A number gives shuffled folds that keep the classes' shares, and keep groups whole.
    scoring : str, list of str or dict, optional
        scikit-learn's scorers by name, or a name for each `scorer(model, X, y)`. By default "accuracy" or "r2".
    max_evaluations : int, optional
        One budget for every evolutionary search, in place of its default `generations` and `patience`.
    reference : str, optional
        Compare the others with this setting only. Fewer tests need less correction.
    folder : path, optional
        Keeps each finished run, so that a stopped study goes on where it was, and gets the tables and figures.
    """

    data: Mapping[str, Any]
    settings: Mapping[str, Any]
    _: KW_ONLY
    seeds: int | Sequence[int] = 3
    folds: Any = 5
    scoring: Any = None
    max_evaluations: int | None = None
    reference: str | None = None
    folder: PathLike | None = None

    def run(self, n_jobs: int | None = None, verbose: int = 0) -> Results:
        """Do the runs that `folder` does not hold yet, `n_jobs` at once, on joblib's active backend."""
        trials, folder = self.trials(), None if self.folder is None else Path(self.folder)
        outcomes, n_reused = outcomes_of(trials, folder, n_jobs, verbose)
        results = Results.of(trials, outcomes, self.reference, n_reused)
        if folder:
            results.write(folder)
        return results

    def trials(self) -> list[Trial]:
        """All the runs, checked. Those of one fold and seed are neighbours."""
        self._check()
        regression = is_regressor(next(iter(self.settings.values())))
        scorers, seeds = _scorers(self.scoring, regression), _seeds(self.seeds)
        models = {
            (name, seed): _seeded(_budgeted(clone(model), self.max_evaluations), seed)
            for seed in seeds
            for name, model in self.settings.items()
        }
        shared = fingerprint([scorers, library_versions()])
        model_keys, trials = {place: _model_key(model, place[1], shared) for place, model in models.items()}, []
        for data_name, given in self.data.items():
            try:
                data = _checked(given)
                splits = list(_splits(data, self.folds, regression))
            except ValueError as error:
                raise ValueError(f"data {data_name!r}: {error}") from None
            data_key = _data_key(data)
            for fold, (train, test) in enumerate(splits):
                fold_key = fingerprint([data_key, train, test])
                for (name, seed), model in models.items():
                    place = {"data": data_name, "setting": name, "fold": fold, "seed": seed}
                    key = fingerprint([fold_key, model_keys[name, seed]])[:32]
                    trials.append(Trial(key, place, model, data.X, data.y, train, test, scorers))
        return trials

    def _check(self) -> None:
        for name, named in (("data", self.data), ("settings", self.settings)):
            if not isinstance(named, Mapping) or not named or not all(isinstance(key, str) for key in named):
                raise ValueError(f"{name} must have at least one entry, each under a name")
        for name, model in self.settings.items():
            if isinstance(model, type) or not (hasattr(model, "get_params") and hasattr(model, "fit")):
                raise ValueError(f"setting {name!r} must be an estimator, not {model!r}")
        if len({is_regressor(model) for model in self.settings.values()}) > 1:
            raise ValueError("the settings mix classifiers and regressors, whose scores cannot be compared")
        check_count("max_evaluations", self.max_evaluations, optional=True)
        if self.reference not in (None, *self.settings):
            hint = did_you_mean(str(self.reference), self.settings)
            raise ValueError(f"the reference {self.reference!r} is not one of the settings{hint}")


def _seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, list | tuple | range | np.ndarray):
        check_count("seeds", seeds)
        check_number("seeds", seeds, 1, MOST_SEEDS)
        return list(range(seeds))
    for seed in seeds:
        check_count("each seed", seed, 0)
    if not 0 < len(set(seeds)) == len(seeds):
        raise ValueError(f"seeds must be one or more different numbers, not {seeds!r}")
    return list(map(int, seeds))


def _scorers(scoring: Any, regression: bool) -> dict[str, Any]:
    scoring = scoring or ("r2" if regression else "accuracy")
    if not isinstance(scoring, Mapping):
        listed = scoring if isinstance(scoring, list | tuple) else [scoring]
        scoring = {getattr(scorer, "__name__", str(scorer)): scorer for scorer in listed}
    for name, scorer in scoring.items():
        if name in COLUMNS:
            raise ValueError(f"a scorer cannot be called {name!r}, which is a column of the results")
        if not callable(scorer) and scorer not in get_scorer_names():
            raise ValueError(f"there is no scorer {scorer!r}{did_you_mean(str(scorer), get_scorer_names())}")
    return {name: get_scorer(scorer) for name, scorer in scoring.items()}


def _budgeted(model: Any, budget: int | None) -> Any:
    """Limits that were left at their defaults give way, so that the budget is what ends each search."""
    for key in [key for key in model.get_params() if budget and key.rpartition("__")[2] == "max_evaluations"]:
        prefix, values = key.removesuffix("max_evaluations"), model.get_params()
        model.set_params(**{key: budget})
        search = model.get_params()[prefix.removesuffix("__")] if prefix else model
        for name in ("generations", "patience") if isinstance(search, Estimator) else ():
            if values[prefix + name] == signature(type(search)).parameters[name].default:
                search.set_params(**{name: budget})
    return model


def _seeded(model: Any, seed: int) -> Any:
    """An estimator with a `random_state` is left to seed its own unseeded parts."""
    values = model.get_params()
    keys = [key for key in values if key.endswith("__random_state")]
    if "random_state" in values:
        keys = ["random_state", *(key for key in keys if values[key] is not None)]
    return model.set_params(**dict.fromkeys(keys, seed))


def _checked(given: Any) -> Dataset:
    if not isinstance(given, Dataset):
        if not (isinstance(given, tuple | list) and len(given) == 2):
            raise ValueError("must be (X, y) or a Dataset")
        given = Dataset(*given)
    X, y = given.X if isinstance(given.X, pd.DataFrame) else np.asarray(given.X), np.asarray(given.y)
    groups = None if given.groups is None else np.asarray(given.groups)
    if X.ndim != 2 or y.shape != (len(X),) or (groups is not None and groups.shape != y.shape):
        raise ValueError(f"X must be a table, with one label (and group) for each row; its shape is {X.shape}")
    return Dataset(X, y, groups, given.test_rows)


def _model_key(model: Any, *others: Any) -> str:
    """A callback can end a run, and a grader's file of limits can change and keep its name."""
    parameters = [(key.rpartition("__")[2], value) for key, value in model.get_params().items()]
    callbacks = [value for name, value in parameters if name == "callback"]
    return fingerprint(
        [model, callbacks, [file_content(value) for name, value in parameters if name == "start"], others]
    )


def _data_key(data: Dataset) -> str:
    """By value: a frame's pickle also depends on how the frame was put together."""
    frame = pd.DataFrame(data.X)
    rows = [pd.util.hash_pandas_object(part, index=False).to_numpy() for part in (frame, pd.Series(data.y))]
    return fingerprint([rows, list(map(repr, frame.columns)), list(map(str, frame.dtypes)), str(data.y.dtype)])


def _splits(data: Dataset, folds: Any, regression: bool) -> Iterator[tuple[Rows, Rows]]:
    every = np.arange(len(data.y))
    if data.test_rows is not None:
        splits = [(np.delete(every, data.test_rows), every[data.test_rows])]
    else:
        splits = _splitter(folds, regression, data.groups is not None).split(data.X, data.y, data.groups)
    for train, test in splits:
        if not (len(train) and len(test)):
            raise ValueError("a split leaves no rows to train on, or none to test on")
        if data.groups is not None and (shared := set(data.groups[train].tolist()) & set(data.groups[test].tolist())):
            raise ValueError(f"the group {min(shared)!r} is on both sides of a split; use a splitter like GroupKFold")
        yield train, test


def _splitter(folds: Any, regression: bool, grouped: bool) -> Any:
    if isinstance(folds, str) or not hasattr(folds, "split"):
        check_count("folds", folds, 2)
        kinds = (KFold, GroupKFold) if regression else (StratifiedKFold, StratifiedGroupKFold)
        folds = kinds[grouped](folds, shuffle=True)
    splitter = deepcopy(folds)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = 0  # Else a resumed study would meet other folds.
    return splitter
