"""Prediction speed and memory on the Parma digits, and `n_jobs`, beside MLPClassifier."""

import tracemalloc

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from experiments.common import QUICK, parma, spread, timed, write_tables
from jingpac import GPClassifier, HybridClassifier

N_ROWS, SEEDS = (20_000, range(1)) if QUICK else (1_000_000, range(5))


def peak_memory(function, X):
    tracemalloc.start()
    function(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def prediction_rows(train, test, seed):
    bits = test.X[np.random.default_rng(seed).integers(len(test.X), size=N_ROWS)]
    mlp = MLPClassifier(random_state=seed).fit(train.X.astype(np.float32), train.y)
    hybrid = HybridClassifier(random_state=seed).fit(train.X, train.y)
    peer_seconds = None
    for model, X in ((mlp, bits.astype(np.float32)), (hybrid.gp_, bits), (hybrid, bits)):
        seconds, _ = timed(model.predict, X, repeats=5)
        peer_seconds = peer_seconds or seconds
        yield {
            "model": type(model).__name__,
            "million rows a second": N_ROWS / seconds / 1e6,
            "times MLPClassifier": peer_seconds / seconds,
            "extra memory / input": peak_memory(model.predict, X) / X.nbytes,
            "one row, µs": 1e6 * np.mean([timed(model.predict, X[[row]], repeats=3)[0] for row in range(300)]),
        }


def parallel_row(train, seed):
    fits = [timed(GPClassifier(random_state=seed, n_jobs=n_jobs).fit, train.X, train.y) for n_jobs in (1, 2)]
    (alone, first), (together, second) = fits
    same = list(map(str, first.programs_)) == list(map(str, second.programs_))
    return {"same model": same, "n_jobs=1, s": alone, "n_jobs=2, s": together, "times faster": alone / together}


if __name__ == "__main__":
    train, test = parma()
    with threadpool_limits(1):
        predictions = [row for seed in SEEDS for row in prediction_rows(train, test, seed)]
        parallel = [parallel_row(train, seed) for seed in SEEDS]
    write_tables(
        "benchmark_plates_predict",
        "Predicting plate digits",
        (
            f"{N_ROWS:,} Parma test rows: `uint8` for ours, `float32` for the peer. One thread, {len(SEEDS)} seeds.",
            spread(predictions, "model"),
        ),
        ("Fitting the default `GPClassifier` on two cores.", spread(parallel, "same model")),
    )
