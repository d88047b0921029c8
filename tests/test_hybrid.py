import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import jingpac
from jingpac import HybridClassifier
from jingpac.datasets import load_digit_bits
from tests.estimators.circuits import quick_gp

X, y = load_digit_bits()


class RecordingMLP(MLPClassifier):
    def predict(self, X):
        self.asked_ = X
        return super().predict(X)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_only_unresolved_rows_reach_the_fallback(tmp_path):
    model = HybridClassifier(gp=quick_gp(), fallback=RecordingMLP(max_iter=30), random_state=0).fit(X[:900], y[:900])
    predicted, resolved = model.predict(X), model.resolved(X)
    np.testing.assert_array_equal(model.fallback_.asked_, X[~resolved])
    np.testing.assert_array_equal(predicted, np.where(resolved, model.gp_.predict(X), model.fallback_.predict(X)))
    assert model.score(X[900:], y[900:]) > model.gp_.score(X[900:], y[900:])
    assert model.fallback.random_state is None
    assert model.fallback_.random_state is not None
    with pytest.raises(ValueError, match=r"RecordingMLP.*joblib"):
        jingpac.save(model, tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_fallback_pipeline_can_pick_columns_by_name():
    frame = pd.DataFrame(X).add_prefix("pixel ")
    fallback = make_pipeline(make_column_transformer(("passthrough", list(frame.columns[8:]))), LinearSVC())
    model = HybridClassifier(gp=quick_gp(), fallback=fallback, class_weight="balanced", random_state=0).fit(frame, y)
    assert model.score(frame, y) > 0.9
    assert model.fallback_[-1].class_weight == "balanced"
    assert not hasattr(model, "predict_proba")


def test_a_fallback_that_cannot_weigh_rows_is_named():
    with pytest.raises(ValueError, match="KNeighborsClassifier cannot weigh"):
        HybridClassifier(fallback=KNeighborsClassifier(), class_weight="balanced").fit(X, y)


def test_the_default_parts_can_be_tuned():
    model = HybridClassifier().set_params(gp__generations=0, fallback__max_epochs=2)
    search = GridSearchCV(clone(model), {"gp__max_gates": [30, 40]}, cv=2).fit(X, y)
    assert search.best_estimator_.n_gates_ <= search.best_params_["gp__max_gates"]
    assert HybridClassifier().get_params()["gp__search"] == "guided"
