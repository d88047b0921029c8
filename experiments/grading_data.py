"""The real tables of the grading experiments, and their folds."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from experiments.common import data_folder


def table(path):
    frame = pd.read_csv(path)
    return frame.drop(columns="grade"), frame["grade"].to_numpy()


def real_corks():
    return table(data_folder() / "cork" / "cork_stoppers.csv")


def real_sets():
    """The corks and the nine monotone sets, as arrays, by name."""
    monotone = {path.stem: table(path) for path in sorted((data_folder() / "monotone").glob("*.csv"))}
    return {name: (X.to_numpy(), y) for name, (X, y) in ({"corks": real_corks()} | monotone).items()}


def folds(X, y, shuffle):
    return StratifiedKFold(5, shuffle=True, random_state=shuffle).split(X, y)


def cross_validated(model, X, y, shuffle):
    """Mean accuracy over five folds, in percent."""
    if "random_state" in model.get_params():
        model.set_params(random_state=shuffle)
    return 100 * np.mean([model.fit(X[fit], y[fit]).score(X[test], y[test]) for fit, test in folds(X, y, shuffle)])
