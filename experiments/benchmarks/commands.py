"""Whole commands, start-up included: each one for every model, and `predict` on a million lines beside pandas."""

import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import jingpac
from experiments.benchmarks.corners import PAIRS, SIZES, table
from experiments.common import QUICK, timed, write_tables

ROUNDS, THOUSANDS = (1, 2) if QUICK else (9, 1000)
COMMANDS = (
    "train t.csv -o m.json --seed 0 --model {}",
    "predict m.json t.csv",
    "evaluate m.json t.csv",
    "show m.json",
    "export m.json -o m.h",
)
STUDY = 'seeds = 1\nfolds = 2\ndata.t.path = "t.csv"\nsettings.tree.model = "DecisionTreeClassifier"\n'


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def command(words):
    python("-m", "jingpac", *words.split())


def least_times(jobs, rounds):
    """In turns, so that a drift in the machine's speed meets all alike."""
    return np.min([[timed(job)[0] for job in jobs] for _ in range(rounds)], axis=0).tolist()


def model_row(name, size):
    X, y = table(*SIZES[size])
    pd.DataFrame(X).add_prefix("c").assign(label=y).to_csv("t.csv", index=False)
    model = "gp --set n_programs=15" if name == "committee" else name
    times = least_times([partial(command, words.format(model)) for words in COMMANDS], min(2, ROUNDS))
    return {"model": name, "table": size} | {words.split()[0]: t for words, t in zip(COMMANDS, times, strict=True)}


def other_commands():
    Path("s.toml").write_text(STUDY, encoding="utf-8")
    commands = ["--help", "params"] if QUICK else ["--help", "params", "demo", "study s.toml"]
    return pd.DataFrame({"command": commands, "seconds": [timed(command, words)[0] for words in commands]})


def thousand_lines():
    """Each file's name, with its lines and their separator."""
    bits, symbols = jingpac.datasets.make_plates(1000, symbols="0123456789")
    words = np.insert(np.packbits(bits, axis=1, bitorder="little"), [3, 6, 9], 0, axis=1).view("<u4")
    readings, classes = table(1000, 10, 3)
    files = {
        "bits.csv": (bits, symbols, ","),
        "readings.csv": ((readings / 7).round(3), np.take(["good", "fair", "poor"], classes), ","),
        "plates.ext.txt": (words, symbols, " "),
        "plates.red.txt": (bits.reshape(-1, 13, 8)[:, ::2, ::2].reshape(-1, 28), symbols, " "),
    }
    for name, (X, y, separator) in list(files.items())[2 if QUICK else 0 : 3 if QUICK else None]:
        yield name, pd.DataFrame(X).assign(y=y).to_csv(header=False, index=False, sep=separator), separator


def file_row(name, text, separator):
    for prefix, content in [("train-", text), ("one-", text.partition("\n")[0]), ("", text * THOUSANDS)]:
        Path(prefix + name).write_text(content, encoding="utf-8")
    command(f"train train-{name} -o m.json --seed 0")
    jobs = [
        partial(python, "-c", "import sklearn.neural_network"),
        partial(command, f"predict m.json one-{name}"),
        partial(command, f"predict m.json {name}"),
        partial(pd.read_csv, name, header=None, sep=separator),
    ]
    sklearn, one, whole, pandas = least_times(jobs, ROUNDS)
    return {
        "file": name,
        "import sklearn.neural_network, s": sklearn,
        "predict one line, s": one,
        "start-up, times the import": one / sklearn,
        "predict all lines, s": whole,
        "pandas.read_csv, s": pandas,
        "past start-up, times pandas": (whole - one) / pandas,
    }


if __name__ == "__main__":
    cases = [("hybrid", "usual")] if QUICK else [(name, size) for name in PAIRS for size in SIZES]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        files = pd.DataFrame(file_row(*file) for file in thousand_lines())
        models, others = pd.DataFrame(model_row(*case) for case in cases), other_commands()
    lines = f"The default hybrid on {THOUSANDS * 1000:,} synthetic lines; the least of {ROUNDS} runs."
    write_tables(
        "benchmark_commands",
        "Every command, start-up included",
        (f"{lines} Both sides may use both cores, and pandas {pd.__version__} does.", files),
        ("Seconds, on the tables of [the estimators' benchmark](benchmark_corners.md) as CSV files.", models),
        ("The other commands. The study is two folds of a decision tree.", others),
    )
