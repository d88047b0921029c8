import pytest
from sklearn.datasets import load_iris

from jingpac.gui.run import Job, Run
from jingpac.io import load
from jingpac.io.registry import MODELS, model_class


@pytest.fixture
def iris(tmp_path):
    load_iris(as_frame=True).frame.to_csv(tmp_path / "iris.csv", index=False)
    return tmp_path / "iris.csv"


@pytest.mark.parametrize("name", MODELS)
def test_every_model_draws_a_curve_and_survives_a_stop(name, iris, tmp_path):
    run = Run(Job(model_class(name)(random_state=0), iris, test=iris), tmp_path)
    run.stop()
    run.start()
    run.thread.join()
    assert (run.error, run.status) == (None, "Stopped; this is the best model so far")
    assert all(curves.lines for curves in run.curves.values())
    assert {"model.json", "model.h", "report.html"} <= set(run.files)
    assert load(tmp_path / "model.json").n_features_in_ == 4


def test_a_run_on_two_processes_with_class_weights(iris, tmp_path):
    model = model_class("gp")(generations=1, n_jobs=2, class_weight={"1": 2})
    run = Run(Job(model, iris), tmp_path)
    run.start()
    run.thread.join()
    assert (run.error, list(run.curves[""].lines)) == (None, ["0", "1", "2"])
    assert load(tmp_path / "model.json").class_weight == {1: 2}
