"""Fitness from a small real program."""

import sys

import numpy as np
import pytest

from jingpac import ThresholdGrader

X, y = np.arange(12).reshape(-1, 1), np.repeat([1, 2, 3], 4)
MACHINE = """
import sys
first, second = map(int, sys.stdin.read().split())
print(first, second, file=open(sys.argv[1], "a"))
grades = [1 if reading < first else 2 if reading < second else 3 for reading in range(12)]
right = sum(grade == 1 + row // 4 for row, grade in enumerate(grades))
print(right if sys.argv[2] == "score" else "\\n".join(map(str, grades)))
"""


def fit(script, *arguments, **settings):
    command = [sys.executable, "-S", "-c", script, *arguments]
    settings |= {"search": "classic", "population_size": 10, "generations": 6, "random_state": 0}
    return ThresholdGrader(command=command, **settings).fit(X, y)


def test_scores_and_grades_give_one_model_with_no_repeated_call(tmp_path):
    models = []
    for answer, n_jobs in (("score", 1), ("grades", 2)):
        log = tmp_path / f"{answer}; $HOME"
        models.append(fit(MACHINE, log, answer, n_jobs=n_jobs, n_restarts=1))
        calls = log.read_text().splitlines()
        assert 10 < len(calls) == len(set(calls)) < models[-1].n_evaluations_
    assert models[0].thresholds_.tolist() == models[1].thresholds_.tolist()
    assert models[0].history_["best_fitness"].iloc[-1] == 12 * models[0].score(X, y)


def test_calls_run_side_by_side(tmp_path):
    wait_for_another = """
import os, sys, time
open(os.path.join(sys.argv[1], str(os.getpid())), "w").close()
while len(os.listdir(sys.argv[1])) < 2:
    time.sleep(0.01)
print(7)
"""
    assert fit(wait_for_another, tmp_path, n_jobs=2, fitness_goal=7).stop_reason_ == "fitness_goal"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("raise SystemExit('lamp is off')", "exit status 1: lamp is off"),
        ("import time; time.sleep(60)", "no answer within command_timeout=1"),
        ("print('nan')", "must print one finite score, or 12 grades"),
        ("pass", "printed nothing"),
        ("print('4 ' * 12)", "the grade '4'"),
    ],
)
def test_a_failure_is_explained(script, message):
    with pytest.raises(ValueError, match=message):
        fit(script, command_timeout=1 if "sleep" in script else 30)


@pytest.mark.parametrize(("command", "message"), [(["./absent"], "could not be started"), ("a b", "must be a list")])
def test_a_bad_command_is_named(command, message):
    with pytest.raises(ValueError, match=message):
        ThresholdGrader(search="classic", command=command).fit(X, y)
