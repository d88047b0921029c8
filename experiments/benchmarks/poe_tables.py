"""Accuracy and links on three real tables, beside a scaled MLPClassifier. Nothing here is timed."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from experiments.common import QUICK, spread, write_tables
from experiments.poe import TABLES
from jingpac import LSystemClassifier

SEEDS, BUDGET = (range(1), {"generations": 1}) if QUICK else (range(20), {})


def n_links(model):
    if isinstance(model, LSystemClassifier):
        return model.network_.n_links
    return sum(weights.size for weights in model[-1].coefs_)


def rows_for(name, seed):
    warnings.simplefilter("ignore", ConvergenceWarning)
    X, y = TABLES[name](return_X_y=True)
    models = {
        "LSystemClassifier": LSystemClassifier(random_state=seed, **BUDGET),
        "MLPClassifier": make_pipeline(StandardScaler(), MLPClassifier(max_iter=1000, random_state=seed)),
    }
    folds, rows = StratifiedKFold(5, shuffle=True, random_state=seed), []
    for label, model in models.items():
        result = cross_validate(model, X, y, cv=folds, return_estimator=True)
        links = np.mean(list(map(n_links, result["estimator"])))
        rows.append({"table": name, "model": label, "accuracy, %": 100 * result["test_score"].mean(), "links": links})
    return rows


if __name__ == "__main__":
    results = Parallel(-1)(delayed(rows_for)(name, seed) for name in TABLES for seed in SEEDS)
    caption = f"5-fold means, over {len(SEEDS)} seeds and shuffles. The MLP is scaled, and may take 1,000 epochs."
    table = spread([row for rows in results for row in rows], ["table", "model"])
    write_tables("benchmark_poe_tables", "Grown networks on real tables", (caption, table))
