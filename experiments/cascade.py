"""Cascade-correlation on the two spirals and on parity, beside the published figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.common import QUICK, write_figure, write_tables
from jingpac import CascadeClassifier
from jingpac.datasets import make_parity, make_two_spirals
from jingpac.plots import plot_network, plot_plane

SPIRALS, BETWEEN = make_two_spirals(), make_two_spirals(between=True)
ANNIL = {"solver": "quickprop", "max_hidden": 20, "n_candidates": 5, "max_epochs": 100, "error_goal": 0}
SETTINGS = {
    "quickprop, ANNIL's settings": (ANNIL, 20),
    "quickprop, the paper's settings": ({"solver": "quickprop"}, 100),
    "default": ({}, 20),
    "n_networks=15": ({"n_networks": 15}, 20),
    "polish_epochs=150, n_starts=15": ({"polish_epochs": 150, "n_starts": 15}, 5),
}
PAPER_PARITY = {2: "1", 3: "1", 4: "2", 5: "2-3", 6: "3", 7: "4-5", 8: "4-5"}


def grown(data, settings, n_seeds):
    seeds = range(1 if QUICK else n_seeds)
    return [CascadeClassifier(early_stopping=False, random_state=seed, **settings).fit(*data) for seed in seeds]


def extent(values, form="g"):
    return f"{np.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def spiral_row(name, models):
    units, last = [model.network_.n_hidden for model in models], [model.history_.iloc[-1] for model in models]
    between, alone = [100 * model.score(*BETWEEN) for model in models], models[0].n_networks == 1
    return {
        "settings": name,
        "runs with all 194 right": f"{sum(model.score(*SPIRALS) == 1 for model in models)} of {len(models)}",
        "units": extent(units),
        "mean units": np.mean(units),
        "squared error": extent([row["error"] for row in last], ".2g") if alone else "",
        "mean epochs": np.mean([row["epochs"] for row in last]) if alone else "",
        "right in between, %": f"{np.mean(between):.1f} ± {np.std(between):.1f}",
    }


def parity_row(n_bits):
    row = {"bits": n_bits, "the paper": PAPER_PARITY[n_bits]}
    for solver in ("quickprop", "auto"):
        models = grown(make_parity(n_bits), {"solver": solver, "activation": "gaussian"}, 10)
        row[solver] = extent([model.network_.n_hidden for model in models])
        row[f"{solver}, solved"] = sum(model.stop_reason_ == "all_right" for model in models)
    return row


def draw_growth():
    figure = Figure(figsize=(12, 8), layout="constrained")
    panels = dict(zip((1, 4, 8, 12, 16, 20), figure.subplots(2, 3).flat, strict=True))

    def draw(row):
        if ax := panels.get(row["n_hidden"]):
            plot_plane(row["model"], *SPIRALS, ax, legend=row["n_hidden"] == 1)
            ax.set(title=f"hidden units: {row['n_hidden']}; {ax.get_title()}", xticks=[], yticks=[])

    grown(SPIRALS, ANNIL | {"callback": draw}, 1)
    write_figure("cascade_spirals", figure)


def draw_smallest_and_parity(model):
    figure = Figure(figsize=(14, 4.4), layout="constrained")
    graph, plane, parity = figure.subplots(1, 3)
    plot_network(model.network_, graph, ["x", "y"], ["arm"]).set_title(model.summary())
    plot_plane(model, *SPIRALS, plane)
    for n_bits in (4, 6, 8):
        history = grown(make_parity(n_bits), {"solver": "quickprop", "activation": "gaussian"}, 1)[0].history_
        parity.plot(history["n_hidden"], history["n_wrong"] / 2**n_bits, "o-", label=f"{n_bits} bits")
    parity.set(xlabel="hidden units", ylabel="share wrong or unsure", title="parity, one run each")
    parity.legend()
    write_figure("cascade_smallest", figure)


if __name__ == "__main__":
    runs = {name: grown(SPIRALS, *settings) for name, settings in SETTINGS.items()}
    write_tables(
        "cascade",
        "Cascade-correlation on synthetic problems",
        (
            "Two spirals, `early_stopping=False`; median (range). ANNIL's one run ended at a squared error of 0.0435. "
            "Fahlman and Lebiere report 15.2 units (12 to 19) and 1,700 epochs. The default's settings were tuned on "
            "this problem, with other seeds.",
            pd.DataFrame([spiral_row(name, models) for name, models in runs.items()]),
        ),
        ("Parity with Gaussian units: hidden units over 10 seeds.", pd.DataFrame(map(parity_row, PAPER_PARITY))),
    )
    draw_growth()
    draw_smallest_and_parity(min(runs["polish_epochs=150, n_starts=15"], key=lambda model: model.network_.n_hidden))
