"""Fitting the Parma digits, beside stock DEAP and MLPClassifier."""

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from experiments.benchmarks.stock_deap import GENERATIONS, run_stock_deap
from experiments.common import QUICK, parma, spread, timed, write_tables
from jingpac import BackpropClassifier, GPClassifier, HybridClassifier

SEEDS, N_GENERATIONS = (range(1), 2) if QUICK else (range(5), GENERATIONS)
MODELS = {
    "GPClassifier()": GPClassifier(),
    "GPClassifier(generations=1, n_steps=1000)": GPClassifier(generations=1, n_steps=1000),
    'GPClassifier(search="classic")': GPClassifier(search="classic", generations=N_GENERATIONS),
    "HybridClassifier()": HybridClassifier(),
    "BackpropClassifier()": BackpropClassifier(),
    "MLPClassifier()": MLPClassifier(),
}


def rows_for(train, test, seed):
    stock = run_stock_deap(train.X, train.y, test.X, seed, N_GENERATIONS)
    yield {
        "model": "stock DEAP",
        "fit, s": stock.seconds,
        "settled and right, %": 100 * np.mean((stock.fired.sum(axis=1) == 1) & (stock.fired.argmax(axis=1) == test.y)),
        "evaluations a second": stock.n_evaluations / stock.seconds,
    }
    for name, model in MODELS.items():
        X = train.X.astype(np.float32) if isinstance(model, MLPClassifier) else train.X
        seconds, _ = timed(model.set_params(random_state=seed).fit, X, train.y)
        right = model.predict(test.X) == test.y
        row = {"model": name, "fit, s": seconds, "accuracy, %": 100 * right.mean()}
        if isinstance(model, GPClassifier):
            row["times sooner than stock DEAP"] = stock.seconds / seconds
            row["settled and right, %"] = 100 * np.mean(right & model.resolved(test.X))
            row["gates"] = model.n_gates_
        if getattr(model, "search", None) == "classic":
            row["evaluations a second"] = model.n_evaluations_ / seconds
        yield row


if __name__ == "__main__":
    train, test = parma()
    HybridClassifier(gp=GPClassifier(generations=1)).fit(train.X, train.y)  # Loads the kernels.
    with threadpool_limits(1):
        rows = [row for seed in SEEDS for row in rows_for(train, test, seed)]
    caption = f"Parma extended, test rows, one thread, {len(SEEDS)} seeds. Gates include the vote logic."
    write_tables("benchmark_plates_fit", "Fitting plate digits", (caption, spread(rows, "model")))
