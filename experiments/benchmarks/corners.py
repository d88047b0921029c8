"""Every estimator on small, usual and tenfold synthetic tables, with each kind of input, beside its nearest peer."""

import tempfile
import tracemalloc
import warnings
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import jingpac
from experiments.common import QUICK, spread, timed, write_tables

SEEDS = range(1 if QUICK else 3)
USUAL = (200, 8, 3) if QUICK else (2000, 20, 3)
SIZES = {"usual": USUAL, "small": (100, 4, 2)}
if not QUICK:
    SIZES |= {"rows x10": (20_000, 20, 3), "columns x10": (2000, 200, 3), "classes x10": (2000, 20, 30)}
PAIRS = {
    "gp": (jingpac.GPClassifier(), DecisionTreeClassifier()),
    "committee": (jingpac.GPClassifier(n_programs=15), RandomForestClassifier()),
    "hybrid": (jingpac.HybridClassifier(), MLPClassifier()),
    "grader": (jingpac.ThresholdGrader(), DecisionTreeClassifier()),
    "perceptron": (jingpac.PerceptronClassifier(), Perceptron()),
    "backprop": (jingpac.BackpropClassifier(), MLPClassifier()),
    "cascade": (jingpac.CascadeClassifier(), MLPClassifier()),
    "lsystem": (jingpac.LSystemClassifier(), MLPClassifier()),
    "backprop-regressor": (jingpac.BackpropRegressor(), MLPRegressor()),
    "cascade-regressor": (jingpac.CascadeRegressor(), MLPRegressor()),
}


def table(n_rows, n_columns, n_classes):
    """Bytes around a random centre for each class."""
    rng, y = np.random.default_rng(0), np.arange(n_rows) % n_classes
    readings = rng.normal(128, 14, (n_classes, n_columns))[y] + rng.normal(0, 20, (n_rows, n_columns))
    return readings.clip(0, 255).astype(np.uint8), y


def milliseconds(function, *arguments, repeats=1):
    return 1000 * timed(function, *arguments, repeats=repeats)[0]


def as_each_input(X):
    return {"uint8": X, "float64": X.astype(float), "DataFrame": pd.DataFrame(X, dtype=float).add_prefix("c")}


def brief(name):
    model = clone(PAIRS[name][0])
    return model.set_params(**{key: 1 for key in model.get_params() if key.endswith("generations")})


@cache
def peer_times(kind, size, seed):
    (X, y), peer = table(*SIZES[size]), kind(random_state=seed)
    scaled = (X - 128.0) / 25
    return milliseconds(peer.fit, scaled, y), milliseconds(peer.predict, scaled, repeats=5)


def timings(name, size, seed, folder):
    """A row for each of the tables of fitting, of predicting, and of files."""
    (X, y), model = table(*SIZES[size]), clone(PAIRS[name][0]).set_params(random_state=seed)
    fit, predict, files = ({"model": name, "table": size} for _ in range(3))
    for kind, rows in as_each_input(X).items():
        fit[kind], predict[kind] = milliseconds(model.fit, rows, y), milliseconds(model.predict, rows, repeats=5)
    fit["peer"], predict["peer"] = peer_times(type(PAIRS[name][1]), size, seed)
    files["save"] = milliseconds(jingpac.save, model, folder / "model.json")
    files["load"] = milliseconds(jingpac.load, folder / "model.json")
    files["export"] = milliseconds(jingpac.export.export_model, model, folder / "model.h")
    return fit, predict, files


def peak_memory(name, n_rows):
    X, y = table(n_rows, *USUAL[1:])
    tracemalloc.start()
    brief(name).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return peak


def growth(name, fits, predictions):
    row = {"model": name}
    for job, rows in (("fit", fits), ("predict", predictions)):
        means = pd.DataFrame(rows).query("model == @name").groupby("table", sort=False)["float64"].mean()
        row |= {f"{job}, {size}": round(means[size] / means["usual"], 1) for size in list(SIZES)[2:]}
    usual, tenfold = (peak_memory(name, times * USUAL[0]) for times in (1, 10))
    return row | {"memory, rows x10": round(tenfold / usual, 1), "MiB, rows x10": round(tenfold, 1)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        X, y = table(*USUAL)
        for name, rows in product(PAIRS, (X, X.astype(float), X[:100])):  # Loads the kernels.
            brief(name).fit(rows, y[: len(rows)]).predict(rows)
        measured = [timings(*case, Path(folder)) for case in product(PAIRS, SIZES, SEEDS)]
        fits, predictions, files = zip(*measured, strict=True)
        growths = pd.DataFrame(growth(name, fits, predictions) for name in PAIRS)
    peers = "; ".join(f"{name}: {type(peer).__name__}" for name, (_, peer) in PAIRS.items())
    shapes = ", ".join(f"{size} {' x '.join(map(str, shape))}" for size, shape in SIZES.items())
    setting = f"Defaults, one thread, {len(SEEDS)} seeds. Synthetic rows x columns x classes: {shapes}."
    write_tables(
        "benchmark_corners",
        "Every estimator, small and large",
        (f"{setting} How many times the usual table's time on float64, and a fit's memory, each takes.", growths),
        (f"Fitting, ms. Peers get scaled float64. They are {peers}.", spread(fits, ["model", "table"])),
        ("Predicting the same rows, ms.", spread(predictions, ["model", "table"])),
        ("Model files and the C export, ms.", spread(files, ["model", "table"])),
    )
