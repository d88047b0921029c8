import base64
import re
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import jingpac
from jingpac.plots import write_report
from tests.estimators import ESTIMATORS
from tests.estimators.circuits import quick_gp

NAMES = ["<script>alert(1)</script>", r"$\oops$", "=1+1"]
X = pd.DataFrame(np.random.default_rng(0).random((90, 3)), columns=NAMES)
y = np.array(NAMES)[np.digitize(X.iloc[:, 0], [0.3, 0.6])]


def picture_texts(page):
    sources = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)
    pictures = [ElementTree.fromstring(base64.b64decode(source)) for source in sources]
    return [[node.text for node in picture.findall(".//{*}text")] for picture in pictures]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_model_has_a_whole_page_on_which_names_stay_text(name, tmp_path):
    model = clone(ESTIMATORS[name][0]).set_params(random_state=7)
    target = X.sum(axis=1) if is_regressor(model) else y
    jingpac.save(model.fit(X, target), tmp_path / "model.json")
    write_report(jingpac.load(tmp_path / "model.json"), tmp_path / "report.html", X, target, title=NAMES[0])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    score = model.score(X, target)
    assert f"<dd>{score:.4f}</dd>" in page if is_regressor(model) else f"<dd>{score:.2%}</dd>" in page
    assert model.data_hash_ in page
    assert "<td>random_state</td><td>7</td>" in page
    assert "<script" not in page
    assert NAMES[0] in unescape(page)
    assert not re.search(r'(src|href)="(?!data:)|url\(', page)
    pictures = picture_texts(page)
    assert len(pictures) >= 3
    assert any(NAMES[1] in texts for texts in pictures)


def test_a_foreign_fallback_and_labels_that_the_model_never_saw(tmp_path):
    model = jingpac.HybridClassifier(gp=quick_gp(), fallback=make_pipeline(DecisionTreeClassifier(max_depth=3)))
    page = write_report(model.fit(X, y), tmp_path / "r.html", X, ["new\0", *y[1:]]).read_text(encoding="utf-8")
    assert "<td>decisiontreeclassifier__max_depth</td><td>3</td>" in page
    assert len(picture_texts(page)) >= 3


def test_a_failure_leaves_the_earlier_report(tmp_path):
    (tmp_path / "r.html").write_text("earlier")
    with pytest.raises(ValueError, match="90 rows and y 5"):
        write_report(quick_gp().fit(X, y), tmp_path / "r.html", X, y[:5])
    assert (tmp_path / "r.html").read_text() == "earlier"
