"""How the grader's time and memory grow with the table."""

import tracemalloc

import pandas as pd
from threadpoolctl import threadpool_limits

from experiments.benchmarks.grading_peers import n_right, worst_camera
from experiments.common import QUICK, timed, write_tables
from jingpac import ThresholdGrader
from jingpac.datasets import make_corks

SIZES = (1000, 10_000) if QUICK else (50_000, 500_000)


def row_for(n, noise):
    X, y, hidden = make_corks(n, noise, 0, return_limits=True)
    model = ThresholdGrader(n_cameras=4, random_state=0)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "noise": noise,
        "rows": n,
        "fit, s": timed(model.fit, X, y, repeats=3)[0],
        "table, MB": X.nbytes / 1e6,
        "further memory, MB": peak / 1e6,
        "right": round(n * model.score(X, y)),
        "hidden limits, right": n_right(hidden, worst_camera(X), y),
    }


if __name__ == "__main__":
    row_for(200, 0.15)  # Loads the kernels.
    with threadpool_limits(1):
        table = pd.DataFrame(row_for(n, noise) for noise in (0, 0.15) for n in SIZES)
    table["times as long"] = table["fit, s"] / table.groupby("noise")["fit, s"].transform("first")
    write_tables("benchmark_grading_scale", "Grading large tables", ("Synthetic corks, defaults, one thread.", table))
