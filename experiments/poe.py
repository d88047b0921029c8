"""The POE model: networks from the fixed grammars, and evolved grammars beside random ones."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy.stats import wilcoxon
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.model_selection import StratifiedKFold

from experiments.common import QUICK, spread, write_figure, write_tables
from jingpac import LSystemClassifier
from jingpac.datasets import make_parity, make_two_spirals
from jingpac.lsystem import fixed_grammar, to_network
from jingpac.nn.fullbatch import train_from_random_starts
from jingpac.plots import plot_grown_network, plot_pareto_front

N_SEEDS, N_DRAWS, BUDGET = (2, 10, {"generations": 1}) if QUICK else (20, 200, {})
PARITIES = {"XOR": 2, "4-parity": 4, "6-parity": 6}
TABLES = {"iris": load_iris, "wine": load_wine, "breast cancer": load_breast_cancer}
SPIRALS = "two spirals"
SEEDS = {name: range(min(N_SEEDS, 10) if name == SPIRALS else N_SEEDS) for name in [*PARITIES, SPIRALS, *TABLES]}
SIGNIFICANT = 0.05


def first_phase(name):
    X, y = make_parity(PARITIES[name])
    networks = [to_network(fixed_grammar(X.shape[1], 1, random_state=seed).code) for seed in range(N_DRAWS)]
    sizes = [
        network.n_hidden
        for seed, network in enumerate(networks)
        if train_from_random_starts(network, 2.0 * X - 1, y, seed=seed, n_starts=16, patience=50).error_rate == 0
    ]
    row = {"problem": name, "solved": f"{len(sizes)} of {N_DRAWS}"}
    return row | {"hidden units, median": np.median(sizes or np.nan), "fewest": min(sizes, default=np.nan)}


def split(name, seed):
    """Training rows and test rows. A synthetic problem is judged on all its rows, a table on one fold of five."""
    if name not in TABLES:
        return [make_two_spirals() if name == SPIRALS else make_parity(PARITIES[name])] * 2
    X, y = TABLES[name](return_X_y=True)
    folds = list(StratifiedKFold(5, shuffle=True, random_state=seed // 5).split(X, y))
    return [(X[rows], y[rows]) for rows in folds[seed % 5]]


def random_grammars(n_trainings, toolboxes, **settings):
    """The control: every child is a new random genome, until as many graphs have been trained."""

    def configure(toolbox):
        toolboxes.append(toolbox)
        toolbox.register("mutate", lambda genome: (toolbox.individual(),))

    def spent(generation):
        return toolboxes[-1].problem.n_trainings >= n_trainings

    # Small generations, so that it overshoots by one training at most.
    endless = {"population_size": 3, "n_elites": 1, "generations": 10**6, "patience": None, "mutation_rate": 1}
    return LSystemClassifier(configure=configure, callback=spent, **settings | endless)


def one_pair(name, seed):
    (train, test), toolboxes = split(name, seed), []
    settings = {"random_state": seed, "n_folds": 1 if name == SPIRALS else None} | BUDGET
    evolved = LSystemClassifier(configure=toolboxes.append, **settings).fit(*train)
    control = random_grammars(toolboxes[0].problem.n_trainings, toolboxes, **settings).fit(*train)
    rows = [
        {
            "problem": name,
            "search": search,
            "trainings": toolbox.problem.n_trainings,
            "fitness": model.history_["best_fitness"].iloc[-1],
            "right, %": 100 * model.score(*test),
            "hidden units": model.network_.n_hidden,
            "links": model.network_.n_links,
        }
        for search, model, toolbox in zip(("evolved", "random"), (evolved, control), toolboxes, strict=True)
    ]
    return rows, evolved.set_params(configure=None)


def verdicts(runs):
    for name, group in runs.groupby("problem", sort=False):
        evolved, control = (part for _, part in group.groupby("search"))
        row = {"problem": name, "runs": len(evolved)}
        for column, sign in (("fitness", -1), ("right, %", 1)):
            gains = (sign * (evolved[column].to_numpy() - control[column].to_numpy())).round(9)
            clear = gains.any() and wilcoxon(gains).pvalue < SIGNIFICANT
            verdict = "no clear difference" if not clear else "evolution" if np.mean(gains) > 0 else "random"
            row[f"better on {column.removesuffix(', %')}"] = (
                f"{verdict} ({(gains > 0).sum()}-{(gains == 0).sum()}-{(gains < 0).sum()})"
            )
        yield row


def solutions(runs):
    for (name, search), group in runs[runs["problem"].isin(PARITIES)].groupby(["problem", "search"], sort=False):
        units = group["hidden units"]
        row = {"problem": name, "search": search, "solved": f"{(group['right, %'] == 100).sum()} of {len(group)}"}
        yield row | {"hidden units, median": units.median(), "range": f"{units.min()} to {units.max()}"}


def draw(models):
    figure = Figure(figsize=(13, 7), layout="constrained")
    for (above, below), name in zip(figure.subplots(2, 3).T, ("4-parity", "6-parity", SPIRALS), strict=True):
        plot_grown_network(models[name, 0], above)
        plot_pareto_front(models[name, 0], below).set_title(f"{name}, seed 0")
    write_figure("poe_networks", figure)


if __name__ == "__main__":
    jobs = [(name, seed) for name, seeds in SEEDS.items() for seed in seeds]
    pairs, models = zip(*Parallel(-1)(delayed(one_pair)(*job) for job in jobs), strict=True)
    runs = pd.DataFrame([row for pair in pairs for row in pair])
    write_tables(
        "poe",
        "Networks grown by L-systems",
        (
            "First phase: networks drawn from the three fixed L-systems, each trained from 16 starts.",
            pd.DataFrame(map(first_phase, PARITIES)),
        ),
        ("Second phase, with defaults, beside random grammars at as many trainings.", pd.DataFrame(solutions(runs))),
        (
            "Parity and the spirals are synthetic, and scored on their training rows (the spirals with `n_folds=1`). "
            "The tables are scored on test folds: repeated 5-fold, a seed for each fold. Lower fitness is better.",
            spread(runs, ["problem", "search"]),
        ),
        (
            f"Does evolution beat the control? Wilcoxon's paired test at {SIGNIFICANT}, with its wins-ties-losses.",
            pd.DataFrame(verdicts(runs)),
        ),
    )
    draw(dict(zip(jobs, models, strict=True)))
