import csv
import os
import random
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from jingpac import BackpropRegressor, GPClassifier, HybridClassifier
from jingpac.cli.study import run_study_file
from jingpac.study import Dataset, Study, grid, read_study

X = np.random.default_rng(0).integers(0, 2, (80, 6))
y = X[:, 0] ^ X[:, 1] & X[:, 2]
TREES = grid("tree", DecisionTreeClassifier(max_features=2), max_depth=[1, 4])
HEAD = 'seeds = 2\nfolds = 2\n[data.bits]\nload = "make_parity"\nn_bits = 4\n'
OWN = """
[settings.own]
model = "gp"
search = "classic"
population_size = 10
generations = 2
operators.select = { function = "mine:select", extra = 1 }
[settings.tree]
model = ["StandardScaler", "DecisionTreeClassifier"]
grid.max_depth = [1, 2]
"""
SELECT = "import os, time\ndef select(population, k, extra):\n    {}\n    return (population * k)[:k]\n"


def study_file(folder, text=HEAD + OWN, first_line="pass"):
    (folder / "mine.py").write_text(SELECT.format(first_line))
    (folder / "study.toml").write_text(text)
    return folder / "study.toml"


def untimed(runs):
    return runs.drop(columns="seconds").to_csv()


def test_scores_equal_those_of_scikit_learn():
    runs = Study({"bits": (X, y)}, TREES, seeds=[7], folds=KFold(4), scoring="f1").run().runs
    tree = DecisionTreeClassifier(max_features=2, max_depth=4, random_state=7)
    expected = cross_val_score(tree, X, y, cv=KFold(4), scoring="f1")
    assert runs[runs["setting"] == "tree, max_depth=4"]["f1"].tolist() == expected.tolist()


def test_a_run_is_reused_only_if_nothing_about_it_changed(tmp_path):
    study = Study({"bits": (X, y)}, TREES, seeds=2, folds=ShuffleSplit(2), folder=tmp_path)
    first = study.run()
    next((tmp_path / "runs").iterdir()).write_text('{"format": ')
    again = study.run()
    assert (first.n_reused, again.n_reused, untimed(again.runs)) == (0, 7, untimed(first.runs))

    def n_shared(**changes):
        return len({trial.key for trial in study.trials()} & {t.key for t in replace(study, **changes).trials()})

    assert n_shared(data={"renamed": (X.copy(), y)}) == 8
    assert n_shared(seeds=[1, 2]) == 4
    assert n_shared(settings=grid("tree", DecisionTreeClassifier(max_features=2), max_depth=[1, 3])) == 4
    assert n_shared(data={"bits": (X, np.append(y[:-1], 1 - y[-1]))}) == 0
    assert n_shared(data={"bits": (X[:, ::-1], y)}) == 0
    assert n_shared(folds=ShuffleSplit(2, random_state=1)) == n_shared(scoring="f1") == 0


def test_an_edited_operator_is_run_again_and_its_failure_is_recorded(tmp_path):
    assert read_study(study_file(tmp_path)).run().failures.empty
    results = read_study(study_file(tmp_path, first_line="1 / 0")).run()
    assert results.n_reused == results.runs["accuracy"].count() == 8
    assert results.failures.to_numpy().tolist() == [["bits", "own", "ZeroDivisionError: division by zero", 4]]
    with pytest.raises(ValueError, match="4 of 12 runs failed"):
        run_study_file(tmp_path / "study.toml", None, None)


def test_a_run_that_kills_its_worker_fails_alone():
    class Fatal(DecisionTreeClassifier):
        def fit(self, X, y):
            os._exit(1)

    study = Study({"bits": Dataset(X, y, test_rows=range(20))}, {"fatal": Fatal(), **TREES}, seeds=1)
    assert study.run(2).runs["error"].notna().tolist() == [True, False, False]


def test_a_killed_study_ends_like_an_unbroken_one(tmp_path):
    path = study_file(tmp_path, first_line="time.sleep(0.1)")
    with subprocess.Popen([sys.executable, "-m", "jingpac", "study", path]) as process:
        while process.poll() is None and len(list(tmp_path.glob("study_results/runs/[!.]*"))) < 3:
            time.sleep(0.01)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    resumed = read_study(path).run(2)
    assert 3 <= resumed.n_reused < 12
    assert untimed(resumed.runs) == untimed(replace(read_study(path), folder=None).run().runs)


def test_a_cluster_gives_the_same_runs(tmp_path):
    distributed = pytest.importorskip("distributed")
    path = study_file(tmp_path)
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        run_study_file(path, None, cluster.scheduler_address)
        assert sum(prefix.state_counts["memory"] for prefix in cluster.scheduler.task_prefixes.values()) >= 12
    kept = read_study(path).run()
    assert kept.n_reused == 12
    assert untimed(kept.runs) == untimed(replace(read_study(path), folder=None).run().runs)


def test_one_budget_ends_every_search():
    settings = grid("gp", GPClassifier(search="classic"), population_size=[4, 40])
    settings["hybrid"] = HybridClassifier(gp=settings["gp, population_size=40"], fallback=DecisionTreeClassifier())
    results = Study({"bits": (X, y)}, settings, seeds=1, folds=2, max_evaluations=1000).run()
    assert results.runs["evaluations"].between(920, 1000).all()
    assert results.curves.groupby(["fold", "setting"], sort=False)["x"].max().tolist() == [*results.runs["evaluations"]]


def test_groups_stay_whole_and_are_no_feature(tmp_path):
    table = pd.DataFrame({"who": [f"p{row % 8}" for row in range(80)], "a": X[:, 0], "kind": np.array(["u", "v"])[y]})
    table.to_csv(tmp_path / "t.csv", index=False)
    study = read_study(study_file(tmp_path, '[data.t]\npath = "t.csv"\ngroups = "who"\n' + OWN))
    for trial in study.trials():
        assert (list(trial.X), trial.y.tolist()) == (["a"], table["kind"].tolist())
        assert not set(trial.train % 8) & set(trial.test % 8)
    with pytest.raises(ValueError, match="on both sides"), pytest.warns(UserWarning, match="groups"):
        replace(study, folds=KFold(2)).trials()


def test_names_stay_text_in_every_file(tmp_path):
    settings = {name: BackpropRegressor(max_epochs=3) for name in ("=1+1", "<script>", r"$\oops$")}
    Study({"@x": (X, X.sum(axis=1))}, settings, seeds=1, folds=2, folder=tmp_path).run()
    for name in ("runs", "summary", "comparisons"):
        cells = {cell for row in csv.reader((tmp_path / f"{name}.csv").read_text().splitlines()) for cell in row}
        assert {"'=1+1", "'@x"} <= cells
        assert not {"=1+1", "@x"} & cells
    assert "<script" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert {path.name for path in tmp_path.glob("*.png")} == {"boxes.png", "convergence.png"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "sedes", "did you mean 'seeds'"),
        ("seeds = 2", "seeds = [1, 1]", "different numbers"),
        ("seeds = 2", 'scoring = "acuracy"', "did you mean 'accuracy'"),
        ("seeds = 2", 'reference = "owl"', "did you mean 'own'"),
        ("folds = 2", "folds = 99", "data 'bits': .*n_splits=99"),
        ("folds = 2", 'folds.splitter = "KFlod"', "did you mean 'KFold'"),
        ("make_parity", "make_party", "data.bits: .*did you mean 'make_parity'"),
        ("n_bits", "bits", "data.bits: .*'bits'"),
        ("generations", "generatoins", "settings.own: .*did you mean 'generations'"),
        ('model = "gp"', "", "settings.own: name a model"),
        ("mine:select", "mine:selct", "did you mean 'select'"),
        ("mine:select", "absent:select", "cannot import 'absent'"),
        ("StandardScaler", "StandardScalar", "did you mean 'StandardScaler'"),
        ("[1, 2]", "1", "list of values"),
        ("[1, 2]", "[1, 2", "line|end of document"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=f"study.toml: .*({message})"):
        read_study(study_file(tmp_path, (HEAD + OWN).replace(old, new)))


def test_an_operator_that_logs_and_draws_is_known_again(tmp_path):
    path = study_file(tmp_path, first_line="log.info((random(), randint(2)))")
    with (tmp_path / "mine.py").open("a") as module:
        module.write("import logging\nfrom random import random\nfrom numpy.random import randint\n")
        module.write("log = logging.getLogger('mine')\n")
    assert read_study(path).run().failures.empty
    random.random(), np.random.random()
    assert read_study(path).run().n_reused == 12


def test_a_study_in_which_every_run_fails_still_writes_its_tables(tmp_path):
    Study({"text": (np.full((20, 2), "a"), y[:20])}, TREES, folds=2, folder=tmp_path).run()
    assert pd.read_csv(tmp_path / "summary.csv")["missing"].tolist() == [6, 6]
