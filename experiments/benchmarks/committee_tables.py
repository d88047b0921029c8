"""Committees on real-valued tables, beside a random forest; and the hybrid over a committee beside its parts."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

from experiments.circuit_data import image_set
from experiments.common import QUICK, data_folder, spread, write_tables
from jingpac import GPClassifier, HybridClassifier, read_data

SEEDS, N_FOLDS, BUDGET = (range(1), 2, {"generations": 0}) if QUICK else (range(3), 5, {})


def splits(seed):
    """Each set's (X, y, X_test, y_test): its own split if it has one, and shuffled folds if not."""
    phoneme = read_data(data_folder() / "elena/phoneme.csv")
    whole = {"breast cancer": load_breast_cancer(return_X_y=True), "wine": load_wine(return_X_y=True)}
    for name, (X, y) in (whole | {"phoneme": (phoneme.X, phoneme.y)}).items():
        for train, test in StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed).split(X, y):
            yield name, X[train], y[train], X[test], y[test]
    train, test = (read_data(data_folder() / f"optdigits/optdigits.{part}") for part in ("tra", "tes"))
    yield "optdigits", train.X, train.y, test.X, test.y


def against_forest(seed):
    rows = []
    for name, X, y, *test in splits(seed):
        ours = GPClassifier(n_programs=15, random_state=seed, **BUDGET).fit(X, y)
        forest = RandomForestClassifier(random_state=seed).fit(X, y)
        row = {"data": name, "committee, %": 100 * ours.score(*test), "forest, %": 100 * forest.score(*test)}
        n_splits = sum(tree.tree_.node_count // 2 for tree in forest.estimators_)
        rows.append(row | {"gates": ours.n_gates_, "comparisons": ours.n_comparisons_, "splits": n_splits})
    table = pd.DataFrame(rows).groupby("data", sort=False).mean()
    table.loc["mean accuracy, summed size"] = np.where(table.columns.str.endswith("%"), table.mean(), table.sum())
    return table.reset_index()


def hybrid_row(name, X, y, X_test, y_test, shape, seed):
    gp = GPClassifier(n_programs=15, **BUDGET)
    hybrid = HybridClassifier(gp=gp, image_shape=shape, random_state=seed).fit(X, y)
    ours, fallback, both = (100 * model.score(X_test, y_test) for model in (hybrid.gp_, hybrid.fallback_, hybrid))
    row = {"data": name, "committee, %": ours, "fallback, %": fallback, "hybrid, %": both}
    return row | {
        "over the better part": both - max(ours, fallback),
        "settled, %": 100 * hybrid.resolved(X_test).mean(),
    }


if __name__ == "__main__":
    sets = {name: image_set(name) for name in ("Parma", "EasyPR")} | {"optdigits": (*list(splits(0))[-1][1:], None)}
    hybrids = [hybrid_row(name, *data, seed) for name, data in sets.items() for seed in SEEDS]
    write_tables(
        "benchmark_committee_tables",
        "Committees on tables, and in the hybrid",
        (
            f"`n_programs=15` against 100 trees. {N_FOLDS} folds, or the given split of optdigits; {len(SEEDS)} seeds.",
            spread(pd.concat(map(against_forest, SEEDS)), "data"),
        ),
        (
            "The hybrid over `n_programs=15`, with its margin chosen on held-back rows. Test rows.",
            spread(hybrids, "data"),
        ),
    )
