"""Default BackpropClassifier beside default MLPClassifier."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from experiments.common import QUICK, data_folder, parma, spread, timed, write_tables
from jingpac import BackpropClassifier


def tasks():
    """Each set's name, number of seeds, and rows."""
    yield "8x8 digits", 5, train_test_split(*load_digits(return_X_y=True), random_state=0)
    train, test = parma()
    yield "Parma", 5, (train.X, test.X, train.y, test.y)
    mnist = np.load(data_folder() / "mnist" / "mnist.npz")
    X, y, test = mnist["X"].reshape(-1, 784), mnist["y"], mnist["split"] == "test"
    yield "MNIST", 2, (X[~test], X[test], y[~test], y[test])


def rows_for(name, seed, X, X_test, y, y_test):
    if QUICK:
        X, y = X[:: len(X) // 300], y[:: len(X) // 300]
    # The peer's best case, given to both: float32, between 0 and 1.
    X, X_test = (np.float32(table / X.max()) for table in (X, X_test))
    BackpropClassifier(max_epochs=1).fit(X[::20], y[::20])  # Loads the kernels.
    peer_seconds = None
    for model in (MLPClassifier(random_state=seed), BackpropClassifier(random_state=seed)):
        seconds, _ = timed(model.fit, X, y)
        peer_seconds = peer_seconds or seconds
        row = {"set": name, "model": type(model).__name__, "fit, s": seconds, "times faster": peer_seconds / seconds}
        yield row | {"accuracy, %": 100 * model.score(X_test, y_test)}


if __name__ == "__main__":
    with threadpool_limits(1):
        runs = [(name, seed, data) for name, n_seeds, data in tasks() for seed in range(1 if QUICK else n_seeds)]
        rows = [row for name, seed, data in runs for row in rows_for(name, seed, *data)]
    caption = "Defaults, test rows, one thread; 5 seeds, and 2 on MNIST."
    write_tables("benchmark_backprop_fit", "Fitting layered networks", (caption, spread(rows, ["set", "model"])))
