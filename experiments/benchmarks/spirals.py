"""Fitting the two spirals, beside FANN's cascade training and MLPClassifier."""

import json
import os
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from experiments.common import QUICK, timed, write_tables
from jingpac import CascadeClassifier
from jingpac.datasets import make_two_spirals

N_RUNS = 2 if QUICK else 20
(X, y), (X_BETWEEN, Y_BETWEEN) = make_two_spirals(), make_two_spirals(between=True)
X, X_BETWEEN = X / X.std(), X_BETWEEN / X.std()  # The peers need it.
FANN_PYTHON = os.environ.get("FANN_PYTHON", "/usr/bin/python3")
# FANN halves the error of a symmetric output, so a limit of 0.4 is our unsure band of 0.2.
FANN_SETTINGS = list(product((4, 8), (0.15, 0.4)))
MODELS = {
    "CascadeClassifier": CascadeClassifier(early_stopping=False),
    "CascadeClassifier, n_networks=15": CascadeClassifier(early_stopping=False, n_networks=15),
    "MLPClassifier, L-BFGS, 20-20-20": MLPClassifier((20, 20, 20), "tanh", solver="lbfgs", alpha=0.01, max_iter=2000),
}


def summary(name, runs):
    right = [[np.mean(run["answers"][part] == truth) for run in runs] for part, truth in enumerate((y, Y_BETWEEN))]
    milliseconds = [1000 * run["seconds"] for run in runs]
    return {
        "model": name,
        "median fit, ms": np.median(milliseconds),
        "range, ms": f"{min(milliseconds):.3g} to {max(milliseconds):.4g}",
        "median units": np.median([run["units"] for run in runs]),
        "runs with all 194 right": f"{right[0].count(1)} of {len(runs)}",
        "right in between, %": 100 * np.mean(right[1]),
    }


def python_runs(model):
    for seed in range(N_RUNS):
        seconds, _ = timed(model.set_params(random_state=seed).fit, X, y)
        units = model.network_.n_hidden if hasattr(model, "network_") else sum(model.hidden_layer_sizes)
        yield {"seconds": seconds, "units": units, "answers": [model.predict(X), model.predict(X_BETWEEN)]}


def fann_rows():
    for n_candidates, limit in FANN_SETTINGS:
        job = {"X": X.tolist(), "y": y.tolist(), "between": X_BETWEEN.tolist(), "n_runs": N_RUNS}
        job |= {"n_candidates": n_candidates, "bit_fail_limit": limit}
        command = [FANN_PYTHON, Path(__file__).with_name("fann_cascade.py")]
        done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
        if done.returncode:
            print(f"FANN is left out; install Debian's python3-fann2.\n{done.stderr}")
            return
        yield summary(f"FANN, {n_candidates} candidates, bit-fail limit {limit}", json.loads(done.stdout))


if __name__ == "__main__":
    CascadeClassifier(early_stopping=False).fit(X, y)  # Loads the kernels.
    with threadpool_limits(1):
        table = pd.DataFrame(
            [*(summary(name, list(python_runs(model))) for name, model in MODELS.items()), *fann_rows()]
        )
    table.insert(2, "times ours", table["median fit, ms"] / table["median fit, ms"][0])
    caption = f"Synthetic; one thread, {N_RUNS} runs. FANN seeds itself."
    write_tables("benchmark_spirals", "Fitting the two spirals", (caption, table))
