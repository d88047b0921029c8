"""The backpropagation lab: the perceptron, the damped response, and 26 letters under noise. All data are synthetic."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances_argmin

from experiments.common import QUICK, spread, write_figure, write_tables
from jingpac import BackpropClassifier, BackpropRegressor, PerceptronClassifier
from jingpac import matlab as nnt
from jingpac.datasets import load_alphabet, make_damped_response, make_parity
from jingpac.plots import plot_plane

SEEDS, LETTER_SEEDS = (range(1), range(1)) if QUICK else (range(20), range(5))
PROBLEMS = {"separable": make_blobs(60, centers=[(0, 0), (4, 3)], random_state=1), "XOR": make_parity(2)}
DAMPED, FINE = make_damped_response(), make_damped_response(201)
UNSEEN = np.arange(201) % 10 > 0
ALPHABET, TARGETS, LEVELS = load_alphabet()[0].T.astype(float), np.eye(26), np.arange(11) / 20


def perceptron():
    figure, rows = Figure(figsize=(12, 3.8), layout="constrained"), []
    *planes, curves = figure.subplots(1, 3)
    for ax, (name, data) in zip(planes, PROBLEMS.items(), strict=True):
        for solver in ("averaged", "batch"):
            for seed in SEEDS:
                model = PerceptronClassifier(solver=solver, random_state=seed).fit(*data)
                scores = {"epochs": len(model.history_), "right, %": 100 * model.score(*data)}
                rows.append({"problem": name, "solver": solver} | scores)
        plot_plane(model, *data, ax, legend=False).set_title(f"{name}: {ax.get_title()}")
        curves.plot(model.history_["epoch"], model.history_["error"], ".-", label=name)
    curves.set(xlabel="epoch", ylabel="share of rows wrong")
    curves.legend()
    write_figure("lab_perceptron", figure)
    return "The perceptron, with at most 100 epochs.", spread(rows, ["problem", "solver"])


def damped_row(name, epochs, fits):
    errors = [np.sqrt(np.mean((fit - FINE[1])[UNSEEN] ** 2)) for fit in fits]
    return {
        "trainer": name,
        "epochs": f"{np.median(epochs):,.0f} ({min(epochs):,} to {max(epochs):,})",
        "RMS error at 180 other points": f"{np.median(errors):.2g} ({min(errors):.2g} to {max(errors):.2g})",
    }


def damped_response():
    figure, rows, (P, T) = Figure(figsize=(11, 4), layout="constrained"), [], (DAMPED[0].T, DAMPED[1])
    errors, curves = figure.subplots(1, 2)
    curves.plot(*FINE, "k", label="the response")
    curves.plot(*DAMPED, "k+")
    for trainer in (nnt.trainbp, nnt.trainbpx, nnt.trainlm):
        epochs, fits = [], []
        for seed in SEEDS:
            nnt.rng(seed)
            w1, b1, w2, b2 = nnt.initff(P, 5, "tansig", T, "purelin")
            w1, b1, w2, b2, n_epochs, record = trainer(w1, b1, "tansig", w2, b2, "purelin", P, T, [0, 8000, 0.02])
            epochs.append(n_epochs)
            fits.append(nnt.simuff(FINE[0].T, w1, b1, "tansig", w2, b2, "purelin")[0])
        rows.append(damped_row(trainer.__name__, epochs, fits))
        errors.loglog(np.arange(len(record)) + 1, record, label=trainer.__name__)
        curves.plot(FINE[0], fits[-1], "--", label=trainer.__name__)
    models = [BackpropRegressor(hidden_layer_sizes=5, activation="tansig", random_state=s).fit(*DAMPED) for s in SEEDS]
    epochs, fits = [len(model.history_) for model in models], [model.predict(FINE[0]) for model in models]
    rows.append(damped_row("BackpropRegressor, no goal", epochs, fits))
    errors.axhline(0.02, color="grey", linestyle=":", label="goal")
    errors.set(xlabel="epoch + 1", ylabel="sum of squared errors")
    curves.set(xlabel="time")
    errors.legend(), curves.legend()
    write_figure("lab_damped", figure)
    return f"The damped response, 1-5-1, goal 0.02; median (range) of {len(SEEDS)} seeds.", pd.DataFrame(rows)


def letter_readers(seed, rng):
    def trained(weights, P, T, epochs, goal):
        return nnt.trainbpx(*weights[:2], "logsig", *weights[2:], "logsig", P, T, [0, epochs, goal])[:4]

    def reader(weights):
        return lambda P: nnt.simuff(P, *weights[:2], "logsig", *weights[2:], "logsig").argmax(axis=0)

    nnt.rng(seed)
    w1, b1, w2, b2 = nnt.initff(ALPHABET, 10, "logsig", TARGETS, "logsig")
    clean = hardened = trained((w1, b1, 0.01 * w2, 0.01 * b2), ALPHABET, TARGETS, 5000, 0.1)
    for _ in range(10):
        noisy = np.hstack([rng.normal(ALPHABET, level) for level in (0, 0, 0.1, 0.2)])
        hardened = trained(hardened, noisy, np.tile(TARGETS, 4), 300, 0.6)
    default = BackpropClassifier(random_state=seed).fit(np.tile(ALPHABET, 2).T, np.tile(np.arange(26), 2))
    return {
        "trained clean": reader(clean),
        "trained with noise": reader(trained(hardened, ALPHABET, TARGETS, 500, 0.1)),
        "BackpropClassifier()": lambda P: default.predict(P.T),
        "nearest template (the limit)": lambda P: pairwise_distances_argmin(P.T, ALPHABET.T),
    }


def letters():
    rows, truth = [], np.tile(np.arange(26), 100)
    for seed in LETTER_SEEDS:
        readers = letter_readers(seed, rng := np.random.default_rng(seed))
        for level in LEVELS:
            noisy = rng.normal(np.tile(ALPHABET, 100), level)
            rows.append(
                {"noise": level} | {name: 100 * np.mean(read(noisy) != truth) for name, read in readers.items()}
            )
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    pd.DataFrame(rows).groupby("noise").mean().plot(ax=figure.subplots(), ylabel="letters misread, %", marker=".")
    write_figure("lab_letters", figure)
    caption = f"Letters misread, %; 35-10-26 logsig, 100 alphabets a level, {len(LETTER_SEEDS)} seeds."
    return caption, spread(rows, "noise")


if __name__ == "__main__":
    write_tables("lab", "The backpropagation lab", perceptron(), damped_response(), letters())
