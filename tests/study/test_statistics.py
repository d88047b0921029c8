import numpy as np
import pandas as pd
import pytest
from scipy import stats

from jingpac.study.statistics import compare, holm, summarise


def runs_of(scores):
    """`scores[data, setting, fold, seed]`, from folds that test on a fifth of the rows."""
    places = pd.MultiIndex.from_product(map(range, scores.shape), names=["data", "setting", "fold", "seed"])
    runs = pd.DataFrame({"score": scores.ravel(), "train_rows": 80, "test_rows": 20}, places).reset_index()
    return runs.astype({"data": str, "setting": str})


def test_the_corrected_t_test_worked_by_hand():
    scores = np.zeros((1, 2, 5, 1))
    scores[0, 0, :, 0] = 1, 2, 3, 4, 5  # The variance is 2.5, and 2.5 * (1/5 + 1/4) = 1.125.
    test = compare(runs_of(scores), ["score"]).iloc[0]
    assert test["p"] == pytest.approx(2 * stats.t.sf(3 / 1.125**0.5, 4))
    assert (test["low"], test["high"]) == pytest.approx((0.0551, 5.9449), abs=1e-4)
    assert summarise(runs_of(scores), ["score"]).loc[0, "high"] == pytest.approx(test["high"])


def test_repeating_runs_under_more_seeds_adds_no_evidence():
    scores = np.random.default_rng(0).random((1, 2, 5, 1))
    once, often = (compare(runs_of(scores.repeat(n, axis=3)), ["score"])["p"][0] for n in (1, 20))
    assert once == pytest.approx(often)


def test_one_split_is_tested_over_seeds_and_says_so():
    scores = np.random.default_rng(0).random((1, 2, 1, 6))
    test = compare(runs_of(scores), ["score"]).iloc[0]
    assert (test["test"], test["p"]) == ("t over seeds", pytest.approx(stats.ttest_rel(*scores[0, :, 0]).pvalue))


def test_a_difference_with_no_spread_gets_no_p_value():
    scores = np.array([0.9, 0.8, 0.8]).reshape(1, 3, 1, 1).repeat(5, axis=3)
    assert compare(runs_of(scores), ["score"])["p"].tolist() == pytest.approx([np.nan, np.nan, 1], nan_ok=True)


def test_six_wins_of_six_data_sets_is_one_chance_in_32():
    scores = np.random.default_rng(0).random((6, 2, 3, 2)) + np.array([1, 0]).reshape(2, 1, 1)
    tests = compare(runs_of(scores), ["score"])
    assert tests.iloc[-1][["test", "n", "p_holm"]].tolist() == ["Wilcoxon", 6, 1 / 32]
    assert tests["p_holm"][:6].min() == pytest.approx(6 * tests["p"][:6].min())


def test_holm_steps_down():
    assert holm([0.01, 0.04, np.nan, 0.03, 0.005]) == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
