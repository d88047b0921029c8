"""Committees on plate characters and MNIST, beside the usual classifiers given the same shifted rows."""

import tracemalloc

import numpy as np
from lightgbm import LGBMClassifier
from pyTsetlinMachine.tm import MultiClassTsetlinMachine
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from experiments.circuit_data import image_set
from experiments.common import QUICK, spread, timed, write_tables
from jingpac import GPClassifier, HybridClassifier
from jingpac.gp import with_shifts

SEEDS = range(1 if QUICK else 3)


class Tsetlin(BaseEstimator):
    def __init__(self, random_state=None):
        self.random_state = random_state  # The library has no seed, so this orders the rows.

    def fit(self, X, y):
        self.classes_, classes = np.unique(y, return_inverse=True)
        order = np.random.default_rng(self.random_state).permutation(len(X))
        self.machine_ = MultiClassTsetlinMachine(200, 400, 5.0, weighted_clauses=True)
        self.machine_.fit(X[order].astype(np.uint32), classes[order], epochs=10)
        return self

    def predict(self, X):
        return self.classes_[self.machine_.predict(X.astype(np.uint32))]


PEERS = {
    "MLPClassifier": MLPClassifier(),
    "SVC(C=10)": SVC(C=10, cache_size=1000),
    "random forest": RandomForestClassifier(),
    "LightGBM": LGBMClassifier(n_jobs=1, reg_lambda=1, verbose=-1),
    "Tsetlin machine, 200 clauses a class": Tsetlin(),
}
OURS = {
    "Parma": [{"n_programs": 15, "max_gates": 3000}, {"n_programs": 63, "max_gates": 12000}],
    "EasyPR": [{"n_programs": 63}],
    "MNIST": [
        {"n_programs": 31, "max_gates": 8000, "generations": 20},
        {"n_programs": 63, "max_gates": 20000, "generations": 5},
    ],
}


def measured(name, model, seed, X, y, X_test, y_test):
    model = clone(model).set_params(random_state=seed)
    seconds, _ = timed(model.fit, X, y)
    predict_seconds, predicted = timed(model.predict, X_test)
    if predict_seconds < 0.02:
        predict_seconds = timed(model.predict, np.tile(X_test, (10, 1)), repeats=3)[0] / 10
    row = {"model": name, "accuracy, %": 100 * np.mean(predicted == y_test), "fit, s": seconds}
    return row | {
        "thousand rows a second": len(X_test) / predict_seconds / 1000,
        "gates": getattr(model, "n_gates_", None),
    }


def section(data_name):
    X, y, X_test, y_test, shape = image_set(data_name)
    rows, quick = [], {"generations": 0} if QUICK else {}
    for settings in OURS[data_name]:
        name = ", ".join(f"{key}={value}" for key, value in settings.items())
        model = GPClassifier(image_shape=shape, **settings | quick)
        rows += [measured(name, model, seed, X, y, X_test, y_test) for seed in SEEDS]
    if data_name == "Parma":
        for model in (GPClassifier(**quick), HybridClassifier(gp=GPClassifier(**quick))):
            name, model = f"default {type(model).__name__}", model.set_params(image_shape=shape)
            rows += [measured(name, model, seed, X, y, X_test, y_test) for seed in SEEDS]
    if data_name == "MNIST":
        tracemalloc.start()
        model.set_params(generations=1).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1] >> 20
        caption = f"MNIST, pixel > 75; the peer gets unshifted rows. Our last fit allocates at most {peak} MiB."
        tracemalloc.stop()
        peers = {"MLPClassifier": PEERS["MLPClassifier"]}
    else:
        caption, peers, X = (
            f"{data_name}; every model trains on the one-pixel shifts too.",
            PEERS,
            with_shifts(X, shape),
        )
    for name, peer in peers.items():
        seeds = SEEDS[:1] if isinstance(peer, SVC) else SEEDS  # It draws nothing at random.
        data = X.astype(np.float32), np.resize(y, len(X)), X_test.astype(np.float32), y_test
        rows += [measured(name, peer, seed, *data) for seed in seeds]
    return f"{caption} Test rows, one thread, {len(SEEDS)} seeds.", spread(rows, "model")


if __name__ == "__main__":
    X, y, *_ = image_set("Parma")
    for n_programs in (1, 3):  # Loads the kernels.
        HybridClassifier(gp=GPClassifier(n_programs=n_programs, generations=0)).fit(X, y).predict(X)
    with threadpool_limits(1):
        write_tables("benchmark_committees", "Committees beside other classifiers", *map(section, OURS))
