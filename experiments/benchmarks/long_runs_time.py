"""What checkpoints cost, and how long a task takes on Dask."""

import tempfile
from statistics import fmean

import joblib
import pandas as pd
from distributed import get_task_stream
from sklearn.base import clone

from experiments.benchmarks.long_runs import FITS, two_dask_workers
from experiments.common import QUICK, timed, write_tables

REPEATS, LONGER = (1, 1) if QUICK else (3, 3)


def longer(model):
    generations = LONGER * model.generations
    return clone(model).set_params(random_state=0, generations=generations, patience=generations)


def checkpoint_cost(model, data):
    plain, kept = [], []
    for _ in range(REPEATS):  # In turns, so that a drift in the machine's speed meets both alike.
        plain.append(timed(clone(model).fit, *data)[0])
        with tempfile.TemporaryDirectory(dir=".") as folder:  # The temporary folder may be no real disk.
            kept.append(timed(clone(model).set_params(checkpoint=folder).fit, *data)[0])
    return {"fit, s": min(plain), "with checkpoints, s": min(kept), "cost, %": 100 * (1 - min(plain) / min(kept))}


def task_time(model, data):
    with joblib.parallel_config(backend="dask"):
        clone(model).set_params(generations=1).fit(*data)  # The workers load their kernels.
        with get_task_stream() as stream:
            seconds, _ = timed(clone(model).fit, *data)
    spans = [span for task in stream.data for span in task["startstops"] if span["action"] == "compute"]
    busy = [span["stop"] - span["start"] for span in spans]
    return {"fit on Dask, s": seconds, "tasks": len(busy), "time in a task, ms": 1000 * fmean(busy)}


if __name__ == "__main__":
    fits = {name: (longer(model), data) for name, (model, data) in list(FITS.items())[: 1 if QUICK else None]}
    for model, data in fits.values():
        clone(model).set_params(generations=1).fit(*data)  # Loads the kernels.
    costs = [{"search": name} | checkpoint_cost(*fit) for name, fit in fits.items()]
    with two_dask_workers():
        tasks = [{"search": name} | task_time(*fit) for name, fit in fits.items()]
    write_tables(
        "benchmark_long_runs",
        "The time that checkpoints and Dask take",
        (f"One process; the least of {REPEATS} fits each way.", pd.DataFrame(costs)),
        ("The same fits on two Dask workers of one thread each, on this machine.", pd.DataFrame(tasks)),
    )
