"""25 Boolean functions of the IWLS 2020 contest, with one setting for all. Needs ABC (`berkeley-abc`)."""

import re
import subprocess
import tempfile

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from experiments.common import QUICK, data_folder, spread, write_tables
from jingpac import GPClassifier, read_data
from jingpac.export import export_model

SETTING = {"gate_cost": 0.6, "miss_weight": 1, "generations": 10, "n_steps": 30_000}
SEEDS, BUDGET = (range(1), {"generations": 0, "n_steps": 100}) if QUICK else (range(3), {})


def one_run(problem, seed):
    *known, test = (
        read_data(data_folder() / f"iwls2020/{problem}.{part}.pla.gz") for part in ("train", "valid", "test")
    )
    X, y = np.vstack([data.X for data in known]), np.concatenate([data.y for data in known])
    model = GPClassifier(random_state=seed, **SETTING | BUDGET).fit(X, y)
    with tempfile.TemporaryDirectory() as folder:
        export_model(model, f"{folder}/circuit.aig")
        report = subprocess.check_output(["berkeley-abc", "-c", "read circuit.aig; print_stats"], cwd=folder, text=True)
    n_ands = int(re.search(r"and =\s*(\d+)", report)[1])
    return {"problem": problem, "seed": seed, "accuracy, %": 100 * model.score(test.X, test.y), "AND gates": n_ands}


if __name__ == "__main__":
    entry = pd.read_csv(data_folder() / "iwls2020/cgp_team.csv")
    problems = entry["problem"][:: 12 if QUICK else 1]
    runs = pd.DataFrame(Parallel(-1)(delayed(one_run)(problem, seed) for problem in problems for seed in SEEDS))
    means = runs.groupby("seed")[["accuracy, %", "AND gates"]].mean().assign(problem="mean")
    theirs = f"{entry['cgp_team_test_acc_pct'].mean():.1f}% with {entry['cgp_team_and_gates'].mean():,.0f} AND gates"
    caption = (
        f"`GPClassifier({', '.join(f'{key}={value}' for key, value in SETTING.items())})`, "
        f"chosen on the validation files, then fitted on train and valid. Test files, {len(SEEDS)} seeds; "
        "gates as ABC counts them in our AIGER files. "
        f"The contest's evolutionary entry has a mean of {theirs}."
    )
    table = spread(pd.concat([means, runs.drop(columns="seed")]), "problem")
    write_tables("benchmark_iwls", "The IWLS 2020 functions", (caption, table))
