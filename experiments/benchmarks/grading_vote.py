"""The vote rule on the real corks and the monotone sets, beside MR-Sort in `lincs`."""

import os

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from experiments.benchmarks.grading_peers import Lincs
from experiments.common import QUICK, timed, write_tables
from experiments.grading_data import folds, real_sets
from jingpac import ThresholdGrader

ITERATIONS = 1 if QUICK else 20


def rows_for(name, X, y):
    merit = 3 - y if name == "corks" else y  # lincs wants 0 for the worst grade.
    for seed, (fit, test) in enumerate(folds(X, y, 0)):
        seconds, model = timed(ThresholdGrader(rule="vote", random_state=seed).fit, X[fit], y[fit])
        rising = [np.corrcoef(column, merit[fit])[0, 1] >= 0 for column in X[fit].T]
        peer = Lincs(rising, X.min(axis=0), X.max(axis=0), merit.max() + 1, seed, ITERATIONS)
        peer_seconds, _ = timed(peer.fit, peer.alternatives(X[fit], merit[fit]))
        yield {
            "set": name,
            "ours, %": 100 * model.score(X[test], y[test]),
            "lincs, %": 100 * np.mean(peer.predict(X[test]) == merit[test]),
            "ours, s": seconds,
            "lincs, s": peer_seconds,
        }


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # Before lincs is loaded.
    sets = real_sets()
    ThresholdGrader(rule="vote").fit(*sets["corks"])  # Loads the kernels.
    with threadpool_limits(1):
        rows = pd.DataFrame(row for name, (X, y) in sets.items() for row in rows_for(name, X, y))
    table = rows.groupby("set", sort=False).mean()
    table.loc["mean"] = table.mean()
    table["times sooner"] = table["lincs, s"] / table["ours, s"]
    caption = (
        f"Five folds of one shuffle, one thread, seconds a fit. lincs has nine models and {ITERATIONS} iterations, "
        "and is told the order of the grades and the directions. [More shuffles](corks.md)."
    )
    write_tables("benchmark_grading_vote", "Grading by vote", (caption, table.reset_index()))
