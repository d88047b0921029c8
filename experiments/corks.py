"""Cork grading: the published protocol on synthetic corks, the real stoppers, and cross-validation."""

import pandas as pd
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.tree import DecisionTreeClassifier

from experiments.common import QUICK, spread, write_figure, write_tables
from experiments.grading_data import cross_validated, real_corks, real_sets
from jingpac import ThresholdGrader
from jingpac.datasets import make_corks
from jingpac.plots import plot_confusion, plot_limits

SIZES, N_RUNS, N_REAL_RUNS, N_SHUFFLES = (
    ((50, 200), 1, 2, 1) if QUICK else ((50, 100, 200, 500, 1000, 5000), 10, 20, 20)
)
N_FRESH = 10_000


def synthetic_rows():
    for n in SIZES:
        for search in ("classic", "guided"):
            for seed in range(N_RUNS):
                X, y = make_corks(n + N_FRESH, random_state=seed)
                model = ThresholdGrader(search=search, n_cameras=4, random_state=seed).fit(X[:n], y[:n])
                yield {
                    "corks": n,
                    "search": search,
                    "graded right": round(n * model.score(X[:n], y[:n])),
                    "fresh corks right, %": 100 * model.score(X[n:], y[n:]),
                    "generations": len(model.history_) - 1,
                }


def best_of_runs(X, y):
    """Each search's best run by training score, as published, and a row on all its runs."""
    for search in ("classic", "guided"):
        runs = [ThresholdGrader(search=search, limit_cost=0, random_state=s).fit(X, y) for s in range(N_REAL_RUNS)]
        right = pd.Series([round(len(y) * model.score(X, y)) for model in runs])
        row = {"search": search, "best run": right.max(), "mean": right.mean(), "worst run": right.min()}
        yield runs[right.idxmax()], row


def draw_best_run(model, X, y):
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    curve, confusion = figure.subplots(1, 2, width_ratios=(3, 2))
    history = model.history_.set_index("generation")
    curve.plot(history["best_fitness"], label="best so far")
    curve.plot(history["mean_fitness"], label="population mean")
    marked = history.loc[history["diversified"], "mean_fitness"]
    curve.plot(marked, "v", color="black", label="diversification")
    curve.set(xlabel="generation", ylabel=f"stoppers graded right, of {len(y)}", title="the best classic run")
    curve.legend(loc="lower right")
    plot_confusion(model, X, y, confusion)
    write_figure("corks_best_run", figure)


def held_out_rows(sets):
    models = {
        "ThresholdGrader()": ThresholdGrader(),
        "ThresholdGrader(limit_cost=0)": ThresholdGrader(limit_cost=0),
        'ThresholdGrader(rule="vote")': ThresholdGrader(rule="vote"),
        'ThresholdGrader(search="classic")': ThresholdGrader(search="classic"),
        "linear discriminant": LinearDiscriminantAnalysis(),
        "tree of depth 3": DecisionTreeClassifier(max_depth=3),
    }
    for name, model in models.items():
        for shuffle in range(N_SHUFFLES):
            yield {"model": name, "accuracy, %": cross_validated(model, *sets["corks"], shuffle)}


def sorting_rows(sets):
    rows = pd.DataFrame(
        {"set": name, "shuffle": shuffle}
        | {f"{rule}, %": cross_validated(ThresholdGrader(rule=rule), X, y, shuffle) for rule in ("all", "vote")}
        for name, (X, y) in sets.items()
        for shuffle in range(max(N_SHUFFLES // 2, 1))
    )
    means = rows.drop(columns="set").groupby("shuffle").mean().assign(set="mean")
    return pd.concat([rows.drop(columns="shuffle"), means])


if __name__ == "__main__":
    (X, y), sets = real_corks(), real_sets()
    (classic, _), best_rows = zip(*best_of_runs(X, y), strict=True)
    confusion = pd.crosstab(pd.Series(y, name="expert's grade"), classic.predict(X)).add_prefix("graded ")
    write_tables(
        "corks",
        "Grading corks",
        (
            f"Synthetic corks without label noise, {N_RUNS} runs a size. The published figure is 162 of 200, on "
            "corks from another generator.",
            spread(list(synthetic_rows()), ["corks", "search"]),
        ),
        (
            f"The {len(y)} real stoppers: training rows right in {N_REAL_RUNS} runs with `limit_cost=0`. The "
            "published best is 130 of 173, on other corks.",
            pd.DataFrame(best_rows),
        ),
        ("The best classic run.", confusion.reset_index()),
        (f"The real stoppers, five folds, {N_SHUFFLES} shuffles.", spread(list(held_out_rows(sets)), "model")),
        (
            f"Each rule with defaults, five folds, {max(N_SHUFFLES // 2, 1)} shuffles.",
            spread(sorting_rows(sets), "set"),
        ),
    )
    draw_best_run(classic, X, y)
    figure = Figure(figsize=(8, 4), layout="constrained")
    plot_limits(ThresholdGrader(random_state=0).fit(X, y), X, y, figure.subplots())
    write_figure("corks_limits", figure)
