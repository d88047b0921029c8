"""The grader as a quality engineer uses it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

import jingpac
from jingpac import ThresholdGrader
from jingpac.datasets import make_corks
from jingpac.plots import plot_limits

X, y = make_corks(600, 0.1, random_state=0)
NAMES = np.array(["", "extra", "superior", "standard"])


def grader(**settings):
    return ThresholdGrader(**{"n_cameras": 4, "random_state": 0} | settings)


@pytest.mark.parametrize("n", [20, 50, 200, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_a_clean_table_is_graded_perfectly_whichever_way_its_measures_run(n, seed):
    readings, grades = make_corks(n, random_state=seed)
    readings *= np.tile(np.random.default_rng(seed).choice([1, -1], 15), 4)
    for labels in (grades, 10 - grades, NAMES[grades]):
        model = grader().fit(readings, labels)
        assert model.score(readings, labels) == 1
        assert (model.thresholds_ == model.thresholds_.round()).all()


@pytest.mark.parametrize("seed", range(10))
def test_measures_that_rarely_matter_do_not_spoil_a_clean_table(seed):
    readings = np.random.default_rng(seed).random((150, 24))
    grades = 1 + (readings > 0.95).any(axis=1) + (readings > 0.985).any(axis=1)
    assert grader(n_cameras=2).fit(readings, grades).score(readings, grades) == 1


def test_five_thousand_clean_rows_grade_fresh_ones():
    readings, grades = make_corks(10_000, random_state=1)
    assert grader().fit(readings[:5000], grades[:5000]).score(readings[5000:], grades[5000:]) >= 0.99


def test_noisy_rows_are_graded_at_least_as_well_as_by_the_hidden_limits():
    readings, grades, hidden = make_corks(5000, 0.15, random_state=2, return_limits=True)
    theirs = grader(start=hidden, locked="all").fit(readings, grades).score(readings, grades)
    assert grader(limit_cost=0).fit(readings, grades).score(readings, grades) >= theirs > 0.83


@pytest.mark.parametrize(("labels", "order"), [(NAMES[y], list(NAMES[1:])), (y - 1, [0, 1, 2]), (4 - y, [3, 2, 1])])
def test_the_order_of_the_grades_and_the_directions_are_learned(labels, order):
    signs = np.resize([1, -1, -1], 15)
    model = grader().fit(X * np.tile(signs, 4), labels)
    assert model.grade_order_.tolist() == order
    assert model.directions_.tolist() == signs.tolist()
    assert f"best first: {', '.join(map(str, order))}" in model.describe()


def test_a_given_order_and_directions_are_obeyed():
    model = grader(grade_order=[3, 9, 2, 1], directions={"x2": "below"}).fit(X, y)
    assert model.grade_order_.tolist() == [3, 2, 1]
    assert model.directions_.tolist() == [-1, -1, 1] + [-1] * 12


def test_measures_of_pure_noise_are_seldom_used():
    n_needless = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        readings = rng.random((200, 8))
        model = grader(n_cameras=1).fit(readings, 1 + ((readings[:, 3] > 0.5) ^ (rng.random(200) < 0.1)))
        assert model.thresholds_[0, 3] == pytest.approx(0.5, abs=0.04)
        n_needless += 7 - model.describe().count("unused")
    assert n_needless <= 3  # Of 70.


def test_the_price_is_waived_where_many_limits_each_do_a_little():
    readings, grades = make_corks(3200, 0.02, random_state=0)
    models = [grader(limit_cost=price).fit(readings[:200], grades[:200]) for price in (None, 2)]
    default, priced = (model.score(readings[200:], grades[200:]) for model in models)
    assert default > priced + 0.03


def test_a_costly_misgrade_becomes_rare():
    plain, wary = (grader(cost=cost).fit(X, y).predict(X) for cost in (None, [[0, 1, 1], [1, 0, 1], [30, 1, 0]]))
    assert np.sum((y == 3) & (wary == 1)) < np.sum((y == 3) & (plain == 1)) / 2
    cost = pd.DataFrame([[0, 1, 1], [1, 0, 1], [30, 1, 0]], NAMES[1:], NAMES[1:])
    for settings in ({"cost": cost}, {"cost": cost.to_numpy(), "grade_order": NAMES[1:]}):
        assert grader(**settings).fit(X, NAMES[y]).predict(X).tolist() == NAMES[wary].tolist()


def test_a_vote_finds_a_majority_that_plain_limits_cannot():
    readings = np.random.default_rng(0).random((400, 5))
    grades = ((readings > 0.5).sum(axis=1) >= 3).astype(int)
    model = ThresholdGrader(rule="vote", random_state=0).fit(readings, grades)
    assert model.score(readings, grades) == 1
    assert ThresholdGrader(random_state=0).fit(readings, grades).score(readings, grades) < 0.85
    passed = (readings > model.thresholds_[0]) @ model.limits_["weight"].to_numpy()
    assert (passed >= model.rule_.quota).tolist() == grades.tolist()


def test_explain_names_the_measure_camera_reading_and_limit():
    columns = ["top holes", "top density", "end holes", "end density"]
    items = pd.DataFrame([[1, 9, 1, 9], [1, 9, 5, 9], [11, 9, 1, 1]], list("abc"), columns)
    model = grader(n_cameras=2, start=[[5, 7], [10, 4]], locked="all", grade_order=[1, 2, 3]).fit(items, [1, 2, 3])
    why = model.explain(items)
    assert why.loc["a"].isna().tolist() == [False] + [True] * 6
    assert why.loc["b"].tolist() == [2, 1, "holes", 2, 5, 5, 1]
    assert why.loc["c"].tolist() == [3, 2, "density", 2, 1, 4, 2]
    assert len(model.explain(items[:1])) == 1


def test_the_plot_has_a_line_for_each_limit():
    model = grader().fit(X, y)
    assert len(plot_limits(model, X, y).lines) == model.rule_.n_limits


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_cameras": 7}, "60 columns, which n_cameras=7 does not divide"),
        ({"grade_order": [1, 2]}, "the grade 3, which is not in grade_order"),
        ({"directions": ["below"] * 3}, "each of the 15 measures"),
        ({"cost": [[0, 1], [1, 0]]}, "3 rows of 3"),
        ({"locked": ["x1"]}, "locked needs start"),
        ({"start": np.ones((3, 15))}, "limits for 4 grades, but y has 3"),
        ({"start": np.ones((2, 15)), "locked": ["holes"]}, "locked names 'holes'"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        grader(**settings).fit(X, y)


def test_real_corks(real_data):
    corks = jingpac.read_data(real_data / "cork" / "cork_stoppers.csv")
    folds = RepeatedStratifiedKFold(n_repeats=10, random_state=0)
    assert cross_val_score(ThresholdGrader(random_state=0), corks.X, corks.y, cv=folds).mean() >= 0.855
    assert ThresholdGrader().fit(corks.X, corks.y).grade_order_.tolist() == [1, 2, 3]
