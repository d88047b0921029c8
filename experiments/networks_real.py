"""Default networks on outside data: Proben1 beside its published errors, characters, and the ELENA sets."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

from experiments.common import QUICK, data_folder, parma, spread, write_figure, write_tables
from jingpac import BackpropClassifier, BackpropRegressor, CascadeClassifier, CascadeRegressor

SEEDS, FEW_SEEDS = (range(1), range(1)) if QUICK else (range(10), range(3))
PROBEN = ["cancer", "card", "diabetes", "gene", "glass", "heart", "heartc", "horse", "soybean", "thyroid"]
CLASSIFIERS = {"backprop": BackpropClassifier, "cascade": CascadeClassifier}


def proben(name):
    data = np.load(data_folder() / "proben1" / f"{name}1.npz")
    X, y, test = data["X"], data["y"], data["split"] == "test"
    return X[~test], X[test], y[~test], y[test]


def proben_classes():
    rows = []
    for name in PROBEN[: 2 if QUICK else None]:
        X, X_test, y, y_test = proben(name)
        for seed in SEEDS:
            scores = {key: kind(random_state=seed).fit(X, y).score(X_test, y_test) for key, kind in CLASSIFIERS.items()}
            rows.append({"set": f"{name}1", "seed": seed} | {key: 100 * (1 - score) for key, score in scores.items()})
    published = pd.read_csv(data_folder() / "proben1" / "published_test_error.csv").set_index("problem")
    pivot = published.loc[published["network"].str.startswith("pivot"), "test_error_pct_mean"]
    errors = pd.DataFrame(rows).assign(**{"published": lambda table: table["set"].map(pivot)})
    means = errors.drop(columns="set").groupby("seed").mean().assign(set="mean")
    errors = pd.concat([errors.drop(columns="seed"), means])
    figure = Figure(figsize=(9, 4), layout="constrained")
    errors.groupby("set", sort=False).mean().plot.bar(ax=figure.subplots(), ylabel="test error, %", xlabel="", rot=0)
    write_figure("networks_proben1", figure)
    caption = f"Proben1, fitted on train and valid: test error, %, {len(SEEDS)} seeds."
    return f"{caption} The published errors are those of the report's pivot architectures.", spread(errors, "set")


def proben_regression():
    X, X_test, y, y_test = proben("building")
    rows = [
        {"model": kind.__name__, "100 x MSE": 100 * mean_squared_error(y_test, model.predict(X_test))}
        for kind in (BackpropRegressor, CascadeRegressor)
        for model in (kind(random_state=seed).fit(X, y) for seed in FEW_SEEDS)
    ]
    return f"Proben1's building1: test error, {len(FEW_SEEDS)} seeds.", spread(rows, "model")


def characters_and_elena():
    train, test = parma()
    yield "Parma digits", (train.X, test.X, train.y, test.y)
    train, test = (
        np.loadtxt(data_folder() / "optdigits" / f"optdigits.{end}", delimiter=",") for end in ("tra", "tes")
    )
    yield "optdigits", (train[:, :-1], test[:, :-1], train[:, -1], test[:, -1])
    for name, delimiter in (("phoneme.csv", ","), ("concentric.dat", None)):
        table = np.loadtxt(data_folder() / "elena" / name, delimiter=delimiter)
        yield name.split(".")[0], train_test_split(table[:, :-1], table[:, -1], test_size=0.5, random_state=0)


def cascades():
    figure, rows = Figure(figsize=(13, 3.2), layout="constrained"), []
    for ax, (name, (X, X_test, y, y_test)) in zip(figure.subplots(1, 4), characters_and_elena(), strict=True):
        for solver in ("quickprop", "auto"):
            for seed in FEW_SEEDS:
                model = CascadeClassifier(solver=solver, max_hidden=2 if QUICK else 50, random_state=seed).fit(X, y)
                scores = {"accuracy, %": 100 * model.score(X_test, y_test), "hidden units": model.network_.n_hidden}
                rows.append({"set": name, "solver": solver} | scores)
        model.history_.plot(x="n_hidden", y=["error", "validation_error"], ax=ax, title=name, xlabel="hidden units")
    write_figure("networks_cascades", figure)
    caption = (
        f"Cascades on test rows, {len(FEW_SEEDS)} seeds. The ELENA sets are split in half; concentric is synthetic."
    )
    return caption, spread(rows, ["set", "solver"])


if __name__ == "__main__":
    write_tables("networks_real", "Networks on outside data", proben_classes(), proben_regression(), cascades())
