"""The plate reader on the Parma digits: searches, selections, formats, and the parts of the hybrid."""

import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from experiments.common import QUICK, parma, spread, write_figure, write_tables
from jingpac import GPClassifier, HybridClassifier
from jingpac.plots import plot_confusion

SEEDS, BUDGET = (range(1), {"generations": 2}) if QUICK else (range(5), {})
SELECTIONS = ("tournament", "overselection", "proportionate", "best", "worst")
SEARCHES = {"guided": {}} | {f"classic, {name}": {"search": "classic", "selection": name} for name in SELECTIONS}


def scores(model, test):
    right = model.predict(test.X) == test.y
    row = {"accuracy, %": 100 * right.mean()}
    if hasattr(model, "resolved"):
        resolved = model.resolved(test.X)
        row |= {"settled, %": 100 * resolved.mean(), "settled and right, %": 100 * (resolved & right).mean()}
        row["gates"] = model.n_gates_
    return row


def one_search(name, seed):
    train, test = parma()
    model = GPClassifier(random_state=seed, **SEARCHES[name], **BUDGET).fit(train.X, train.y)
    return {"search": name} | scores(model, test), model.history_.assign(search=name)


def one_hybrid(kind, seed):
    train, test = parma(kind)
    hybrid = HybridClassifier(gp=GPClassifier(**BUDGET), random_state=seed).fit(train.X, train.y)
    parts = {"circuits alone": hybrid.gp_, "network alone": hybrid.fallback_, "hybrid": hybrid}
    name = {"ext": "extended", "red": "reduced"}[kind]
    return hybrid, [{"format": name, "model": part} | scores(model, test) for part, model in parts.items()]


def draw_searches(rows, histories):
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    curves, sizes = figure.subplots(1, 2)
    for index, (name, runs) in enumerate(pd.DataFrame(rows).groupby("search", sort=False)):
        sizes.scatter(runs["gates"], runs["settled and right, %"], color=f"C{index}", label=name)
        if name != "guided":  # Its fitness is on another scale.
            curve = histories[histories["search"] == name].groupby("generation")["best_fitness"].mean()
            curves.semilogy(curve, color=f"C{index}")
    curves.set(xlabel="generation", ylabel="best weighted error on training rows", title="classic search, by selection")
    sizes.set(xlabel="gates", ylabel="test rows settled and right, %", title="each run's circuit")
    curves.yaxis.set_minor_formatter(NullFormatter())
    sizes.legend(loc="lower right")
    write_figure("plates_searches", figure)


if __name__ == "__main__":
    _, test = parma()
    rows, histories = zip(*Parallel(-1)(delayed(one_search)(n, seed) for n in SEARCHES for seed in SEEDS), strict=True)
    hybrids = Parallel(-1)(delayed(one_hybrid)(kind, seed) for kind in ("ext", "red") for seed in SEEDS)
    write_tables(
        "plates",
        "Reading the Parma plate digits",
        (f"Searches on the extended format, with defaults. Test rows, {len(SEEDS)} seeds.", spread(rows, "search")),
        ("The hybrid and its parts.", spread([row for _, parts in hybrids for row in parts], ["format", "model"])),
    )
    draw_searches(rows, pd.concat(histories))
    figure = Figure(figsize=(5.5, 5), layout="constrained")
    plot_confusion(hybrids[0][0], test.X, test.y, figure.subplots())
    figure.suptitle("The default hybrid on the Parma test digits, one seed")
    write_figure("plates_confusion", figure)
