"""Every estimator on small, usual and tenfold synthetic tables, through each interface, beside its nearest peer."""

import subprocess
import sys
import tempfile
import tracemalloc
import warnings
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
from experiments.common import QUICK, timed, write_tables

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


def library_rows(name, folder):
    model, peer = (clone(estimator).set_params(random_state=0) for estimator in PAIRS[name])
    X, y = table(*USUAL)
    brief = clone(model).set_params(**{key: 1 for key in model.get_params() if key.endswith("generations")})
    for rows in (X, X.astype(float), X[:100]):  # Loads the kernels.
        brief.fit(rows, y[: len(rows)]).predict(rows)
    for size, shape in SIZES.items():
        X, y = table(*shape)
        inputs = {"uint8": X, "float64": X.astype(float), "DataFrame": pd.DataFrame(X, dtype=float).add_prefix("c")}
        for kind, rows in list(inputs.items())[: None if size == "usual" else 1]:
            scaled = (X - 128.0) / 25
            row = {"model": name, "table": size, "input": kind, "fit": milliseconds(model.fit, rows, y)}
            row["predict"] = milliseconds(model.predict, rows, repeats=3)
            if kind == "uint8":
                row |= {"peer fit": milliseconds(peer.fit, scaled, y)}
                row |= {"peer predict": milliseconds(peer.predict, scaled, repeats=3)}
                row["save"] = milliseconds(jingpac.save, model, folder / "model.json")
                row["load"] = milliseconds(jingpac.load, folder / "model.json")
                row["export"] = milliseconds(jingpac.export.export_model, model, folder / "model.h")
            yield row


def memory_row(name):
    peaks = []
    for n_rows in (USUAL[0], 10 * USUAL[0]):
        X, y = table(n_rows, *USUAL[1:])
        model = clone(PAIRS[name][0])
        model.set_params(**{key: 1 for key in model.get_params() if key.endswith("generations")})
        tracemalloc.start()
        model.fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
    return {"model": name, "usual, MiB": peaks[0], "rows x10, MiB": peaks[1], "growth": peaks[1] / peaks[0]}


def seconds_of(*arguments, folder):
    def run():
        subprocess.run([sys.executable, *map(str, arguments)], cwd=folder, check=True, capture_output=True)

    return timed(run, repeats=1 if QUICK else 2)[0]


def command_rows(folder):
    X, y = jingpac.datasets.make_plates(1000, symbols="0123456789")
    words = np.packbits(X, axis=1, bitorder="little")
    words = np.insert(words, [3, 6, 9], 0, axis=1).view("<u4")
    texts = {
        "rows.csv": pd.DataFrame(X).assign(y=y).to_csv(header=False, index=False),
        "rows.ext.txt": pd.DataFrame(words).assign(y=y).to_csv(header=False, index=False, sep=" "),
    }
    (folder / "one.csv").write_text(texts["rows.csv"].split("\n")[0])
    (folder / "train.csv").write_text(texts["rows.csv"])
    commands = ["--help", "train train.csv -o m.json", "predict m.json one.csv", "evaluate m.json train.csv"]
    commands += ["show m.json", "export m.json -o m.h", "params"]
    times = {f"jingpac {command}": seconds_of("-m", "jingpac", *command.split(), folder=folder) for command in commands}
    times["import sklearn.neural_network"] = seconds_of("-c", "import sklearn.neural_network", folder=folder)
    n_thousands = 2 if QUICK else 1000
    for name, text in texts.items():
        (folder / name).write_text(text * n_thousands)
        label = f"{name}, {n_thousands * 1000:,} lines"
        times[f"jingpac predict m.json {label}"] = seconds_of("-m", "jingpac", "predict", "m.json", name, folder=folder)
        options = {"header": None, "sep": "," if name.endswith("csv") else " "}
        times[f"pandas.read_csv of {label}"] = timed(lambda: pd.read_csv(folder / name, **options))[0]  # noqa: B023
    return pd.DataFrame({"command": list(times), "seconds": list(times.values())})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        library = pd.DataFrame([row for name in PAIRS for row in library_rows(name, Path(temporary))])
        memory, commands = pd.DataFrame(map(memory_row, PAIRS)), command_rows(Path(temporary))
    peers = "; ".join(f"{name}: {type(peer).__name__}" for name, (_, peer) in PAIRS.items())
    shapes = ", ".join(f"{size} {' x '.join(map(str, shape))}" for size, shape in SIZES.items())
    tables = f"Synthetic rows x columns x classes: {shapes}."
    write_tables(
        "benchmark_corners",
        "Every estimator and command, small and large",
        (f"Milliseconds, defaults, one thread, one seed. {tables} Peers, on scaled rows: {peers}.", library),
        ("The most memory that a fit allocates.", memory),
        ("Whole commands with the default hybrid on synthetic plates, start-up included.", commands),
    )
