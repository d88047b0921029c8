"""Runs that are killed and resumed, and runs on workers. It reports no times, and needs Dask and `os.fork`."""

import json
import logging
import multiprocessing
import os
import pickle
import random
import signal
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import cloudpickle
import joblib
import pandas as pd
from distributed import Client, LocalCluster
from sklearn.base import clone

import jingpac
from experiments.common import QUICK, timed, write_tables
from jingpac import GPClassifier, HybridClassifier, LSystemClassifier, ThresholdGrader
from jingpac.datasets import load_digit_bits, make_corks

N_KILLS = 2 if QUICK else 20
DIGITS, CORKS = load_digit_bits(), make_corks(5000, noise=0.05, random_state=0)
FEW_DIGITS = DIGITS[0][DIGITS[1] < 3], DIGITS[1][DIGITS[1] < 3]
FITS = {
    "programs, guided": (GPClassifier(generations=12), DIGITS),
    "programs, classic": (GPClassifier(search="classic", population_size=100, generations=60), DIGITS),
    "committee": (GPClassifier(n_programs=7, n_islands=2, migration_interval=3, generations=12), DIGITS),
    "limits, classic": (
        ThresholdGrader(search="classic", n_cameras=4, n_islands=2, generations=300, patience=300),
        CORKS,
    ),
    "limits, guided": (ThresholdGrader(n_cameras=4, n_restarts=1, generations=40, patience=40), CORKS),
    "L-systems": (LSystemClassifier(population_size=20, n_islands=2, generations=12), FEW_DIGITS),
}
HYBRID = HybridClassifier(gp=GPClassifier(generations=12)), DIGITS


def fitted(model, data, **settings):
    """All that a model file holds but the parameters: the model, its history and the work done."""
    model = clone(model).set_params(random_state=0, **settings).fit(*data)
    with tempfile.TemporaryDirectory() as folder:
        jingpac.save(model, path := Path(folder, "model.json"))
        document = json.loads(path.read_text())
    return [part["fitted"] for part in (document, *document.get("parts", {}).values())]


def killed_after(seconds, model, data, folder):
    """Whether the fit was still running when SIGKILL came."""
    fit = clone(model).set_params(random_state=0, checkpoint=folder).fit
    process = multiprocessing.get_context("fork").Process(target=fit, args=data)
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode == -signal.SIGKILL


def kill_trials(model, data, rng):
    seconds, unbroken = timed(fitted, model, data, repeats=2)
    trials = []
    while len(trials) < N_KILLS:
        with tempfile.TemporaryDirectory() as folder:
            if killed_after(rng.uniform(0, seconds), model, data, folder):
                states = [json.loads(path.read_text())["state"] for path in Path(folder).glob("[!.]*.json")]
                midway = any(run["stop_reason"] is None for state in states for run in state["runs"])
                trials.append((midway, fitted(model, data, checkpoint=folder) == unbroken))
    midway, same = map(sum, zip(*trials, strict=True))
    return {"kills": len(trials), "resumed in mid-search": midway, "same model": same}


class CountingClient(Client):
    """Notes the pickled size of every task that joblib hands it."""

    def submit(self, function, *arguments, **options):
        self.task_bytes.append(len(cloudpickle.dumps((function, arguments, options))))
        return super().submit(function, *arguments, **options)


@contextmanager
def two_dask_workers():
    status_page = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": status_page}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=logging.CRITICAL, **loopback)
    with cluster, CountingClient(cluster) as client:
        client.task_bytes = []
        yield client


class Tracer:
    """Rides with the data, and adds a line to a file each time that they are unpickled."""

    def __init__(self, path):
        self.path = path

    def __setstate__(self, state):
        with open(state["path"], "a") as file:
            print(os.getpid(), file=file)


def traffic(model, data, client):
    """With a callback, each generation is a round of tasks: the most traffic that a fit can make."""
    toolboxes, client.task_bytes = [], []
    with tempfile.NamedTemporaryFile("r") as arrivals, joblib.parallel_config(backend="dask"):

        def configure(toolbox):
            toolbox.problem.tracer = tracer
            toolboxes.append(toolbox)

        tracer = Tracer(arrivals.name)
        clone(model).set_params(random_state=0, configure=configure, callback=lambda latest: None).fit(*data)
        return {
            "data, bytes": f"{len(pickle.dumps(toolboxes)):,}",
            "times sent, to 2 workers": len(arrivals.readlines()),
            "tasks": len(client.task_bytes),
            "bytes in a task, mean": f"{sum(client.task_bytes) // len(client.task_bytes):,}",
        }


def with_a_worker_killed(model, data, client):
    victim, timers = min(client.run(os.getpid).values()), []

    def kill_during_the_next_round(latest):
        if latest.generation == 2 and not timers:
            timers.append(threading.Timer(0.005, os.kill, (victim, signal.SIGKILL)))
            timers[0].start()

    with joblib.parallel_config(backend="dask"):
        result = fitted(model, data, callback=kill_during_the_next_round)
    timers[0].join()
    return result


def same_everywhere(model, data):
    alone, results = fitted(model, data), {}
    with two_dask_workers() as client:  # A new cluster each time: Dask does not always replace a killed worker.
        for place, backend in {"two processes": "loky", "Dask": "dask"}.items():
            with joblib.parallel_config(backend=backend, n_jobs=2):
                results[place] = fitted(model, data)
        results["Dask, a worker killed"] = with_a_worker_killed(model, data, client)
    return {place: "same" if result == alone else "DIFFERENT" for place, result in results.items()}


if __name__ == "__main__":
    logging.getLogger("jingpac").setLevel(logging.ERROR)
    rng, fits = random.Random(0), dict(list(FITS.items())[:1]) if QUICK else FITS
    kills = [{"search": name} | kill_trials(*fit, rng) for name, fit in (fits | {"hybrid": HYBRID}).items()]
    with two_dask_workers() as client:
        sent = [{"search": name} | traffic(*fit, client) for name, fit in fits.items()]
    places = [{"search": name} | same_everywhere(*fit) for name, fit in fits.items()]
    write_tables(
        "long_runs",
        "Killed runs and clusters",
        (
            "`kill -9` at a random moment of the fit, and then the same fit again. The limits are fitted to synthetic "
            "corks, the rest to scikit-learn's digits. The other kills came before the first write or after the last.",
            pd.DataFrame(kills),
        ),
        ("The model and its history, beside those from one process.", pd.DataFrame(places)),
        ("What goes to two Dask workers, with a round of tasks for every generation.", pd.DataFrame(sent)),
    )
