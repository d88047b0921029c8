"""The table of limits, out and in again."""

import re

import numpy as np
import pandas as pd
import pytest

import jingpac
from jingpac import ThresholdGrader
from jingpac.datasets import make_corks

readings, grades = make_corks(800, 0.1, random_state=0)
X = pd.DataFrame(readings[:, :6] / 7 * [1, -1, 1, 1, 1, 1], columns=["=1+1", "-größe", "a,b;c", "007", "'q", "z"])
y = np.array(["", "extra", "superior", "=standard"])[grades]
OLD, NEW = (X[:400], y[:400]), (X[400:] * [1.3, 1, 1, 1, 1, 1], y[400:])


@pytest.fixture(params=["all", "vote"])
def old(request):
    return ThresholdGrader(rule=request.param, random_state=0).fit(*OLD)


def retuned(old, **settings):
    return ThresholdGrader(**{"rule": old.rule, "start": old.limits_, "random_state": 0} | settings).fit(*NEW)


def test_exported_limits_are_scored_as_they_are(old, write):
    text = old.limits_csv()
    assert not re.search(r'(^|,)"?[=+@]', text, re.MULTILINE)
    resaved = pd.read_csv(write("limits.csv", text), dtype=str)[::-1].replace(r"(\d)\.", r"\1,", regex=True)
    starts = [write("limits.csv", text), old.limits_, pd.read_csv(write("limits.csv", text))]
    starts += [
        write(code, resaved.to_csv(sep=";", index=False).encode(code)) for code in ("utf-8-sig", "cp1252", "utf-16")
    ]
    for start in starts:
        model = retuned(old, start=start, locked="all")
        pd.testing.assert_frame_equal(model.limits_, old.limits_)
        assert model.predict(X).tolist() == old.predict(X).tolist()


def test_a_price_on_change_moves_fewer_limits(old):
    moved = [retuned(old, change_cost=price, limit_cost=0).changes_["changed"].sum() for price in (0, 4, 1000)]
    assert moved[0] > moved[1] > moved[2] == 0


@pytest.mark.parametrize("search", ["guided", "classic"])
def test_locked_limits_stay_and_the_rest_do_no_worse(old, search):
    model = retuned(old, search=search, locked=["z", ("=1+1", "superior")], limit_cost=0)
    assert model.thresholds_[:, 5].tolist() == old.thresholds_[:, 5].tolist()
    assert model.thresholds_[1, 0] == old.thresholds_[1, 0]
    assert model.score(*NEW) > old.score(*NEW)
    assert (np.diff(np.nan_to_num(model.thresholds_ * model.directions_, posinf=1e9), axis=0) >= 0).all()


def test_old_stands_beside_new_after_a_model_file(old, tmp_path):
    jingpac.save(model := retuned(old), tmp_path / "model.json")
    loaded = jingpac.load(tmp_path / "model.json")
    assert loaded.changes_["old"].tolist() == old.thresholds_.T.ravel().tolist()
    assert loaded.changes_["new"].tolist() == model.thresholds_.T.ravel().tolist()
    assert f"changed {(old.thresholds_ != model.thresholds_).sum()} of 12 limits" in loaded.describe()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,below,1,2\nb,below,lots,2", "line 3, column 'limit for 1': 'lots'"),
        ("a,below,1,2\nb,below,1", "line 3, column 'limit for 2': ''"),
        ("a,below,1,2\nb,below,1,5,2,5", "line 3: 6 fields"),
        ('a,below,1,"1,250"\nb,below,1,2', "line 2: '1,250' is ambiguous"),
        ("a,sideways,1,2\nb,below,1,2", "line 2: 'passes' must be"),
        ("a,below,3,2\nb,below,1,2", "'a' has a looser limit for 1"),
        ("a,below,1,2\nc,below,1,2", "no row for the measure 'b'"),
        ("a,below,1,2", "has 1 measures, but X has 2"),
    ],
)
def test_a_bad_table_is_named(write, rows, message):
    path = write("limits.csv", f"measure,passes,limit for 1,limit for 2\n{rows}\n")
    with pytest.raises(ValueError, match=message):
        ThresholdGrader(start=path).fit(pd.DataFrame({"a": [1, 2, 3], "b": [1, 2, 3]}), [1, 2, 3])
