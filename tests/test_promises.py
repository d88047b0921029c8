"""What every estimator promises."""

import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import jingpac
from tests.estimators import ENDLESS, ESTIMATORS
from tests.references import blobs

X, y = blobs()
NOISY_Y = np.where(np.arange(len(y)) % 7 == 0, (y + 1) % 3, y)


@pytest.fixture(params=ESTIMATORS)
def name(request):
    return request.param


@pytest.fixture
def model(name):
    return clone(ESTIMATORS[name][0]).set_params(random_state=0)


@pytest.fixture
def classifier(model):
    if not is_classifier(model):
        pytest.skip("a promise of classifiers")
    return model


def tuned(name, **settings):
    """The estimator with `settings` on its long run; the test is skipped if it has no such parameter."""
    estimator, prefix = ESTIMATORS[name]
    settings = {prefix + key: value for key, value in settings.items()}
    if missing := set(settings) - set(estimator.get_params()):
        pytest.skip(f"has no {missing.pop()}")
    return clone(estimator).set_params(random_state=0, **settings)


def stored(model, folder):
    """All that was learned, as text."""
    jingpac.save(model, folder / "stored.json")
    return [part.split('"parameters"')[0] for part in (folder / "stored.json").read_text().split('"fitted"')[1:]]


@parametrize_with_checks([estimator for estimator, _ in ESTIMATORS.values()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_works_in_pipelines_searches_and_parallel_cross_validation(model):
    pipeline = make_pipeline(StandardScaler(), model)
    search = GridSearchCV(pipeline, {f"{pipeline.steps[-1][0]}__random_state": [0, 1]}, cv=2, n_jobs=2).fit(X, y)
    assert search.best_score_ > 0.8
    assert cross_validate(model, X, y, cv=2, n_jobs=2)["test_score"].min() > 0.8


def test_probabilities_agree_with_predictions(classifier):
    if not hasattr(classifier, "predict_proba"):
        pytest.skip("gives no probabilities")
    rows = np.random.default_rng(1).uniform(-3, 15, size=(500, 4))
    probabilities = classifier.fit(X, NOISY_Y).predict_proba(rows)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(classifier.classes_[probabilities.argmax(axis=1)], classifier.predict(rows))


@pytest.mark.parametrize("labels", [["007", "NA", "é =1+1"], [-5, 10, 4000], [False, True, True]], ids=str)
def test_labels_keep_their_type_through_a_model_file(classifier, labels, tmp_path):
    target = np.array(labels)[y]
    jingpac.save(classifier.fit(X, target), tmp_path / "model.json")
    for predicted in (classifier.predict(X), jingpac.load(tmp_path / "model.json").predict(X)):
        assert predicted.dtype == target.dtype
        assert (predicted == target).mean() > 0.9


def test_columns_may_be_constant_huge_or_oddly_named(model):
    frame = pd.DataFrame({"a b": X[:, 0] * 1e30, "not": 7.0, 'x"*/': X[:, 1] + 1e12, "0": X[:, 2] * 1e-30})
    assert model.fit(frame, y).score(frame, y) > 0.9


def test_a_column_that_differs_only_by_rounding_is_constant(model):
    model.fit(np.column_stack([X, np.resize([0.3, 0.1 + 0.2, 0.3, 0.3], len(X))]), y)
    assert model.score(np.column_stack([X, np.full(len(X), 0.31)]), y) > 0.9


@pytest.mark.parametrize("dtype", ["string", "category", "Int64", float])
def test_a_missing_label_is_named(model, dtype):
    with pytest.raises(ValueError, match=r"y has no value \(NaN\) in row 5"):
        model.fit(X, pd.Series(y).astype(dtype).mask(np.arange(len(y)) == 5))


def test_whole_numbers_that_measure_something_are_no_labels(classifier):
    with pytest.raises(ValueError, match="y looks continuous"):
        classifier.fit(X, np.arange(len(X)) ** 2)


def test_a_class_may_have_one_row(classifier):
    target = np.append(y, 3)
    assert classifier.fit(np.vstack([X, [20] * 4]), target).score(X, y) > 0.9
    assert classifier.classes_.tolist() == [0, 1, 2, 3]


def test_class_weight_moves_the_answers(classifier):
    rng = np.random.default_rng(0)
    target = np.arange(400) % 2
    overlapping = rng.normal(size=(400, 2)) + target[:, None]
    shares = [
        clone(classifier).set_params(class_weight=weights).fit(overlapping, target).predict(overlapping).mean()
        for weights in ({0: 10, 1: 1}, {0: 1, 1: 10})
    ]
    assert shares[0] + 0.15 < shares[1]


def test_one_seed_gives_one_model_in_a_new_process_with_another_hash_seed(model, tmp_path):
    (tmp_path / "job.pickle").write_bytes(pickle.dumps((model, clone(model).fit(X, NOISY_Y), X, NOISY_Y)))
    script = (
        "import pickle, jingpac; model, fitted, X, y = pickle.load(open('job.pickle', 'rb'));"
        "jingpac.save(model.fit(X, y), 'theirs.json'); jingpac.save(fitted, 'unpickled.json')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "123"}, check=True)
    expected = stored(model.fit(X, NOISY_Y), tmp_path)
    assert stored(jingpac.load(tmp_path / "theirs.json"), tmp_path) == expected
    assert stored(jingpac.load(tmp_path / "unpickled.json"), tmp_path) == expected


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_do_not_change_the_model(name, backend, tmp_path):
    alone = tuned(name, n_islands=2, n_jobs=1).fit(X, NOISY_Y)
    with joblib.parallel_config(backend=backend):
        together = tuned(name, n_islands=2, n_jobs=2).fit(X, NOISY_Y)
    assert stored(together, tmp_path) == stored(alone, tmp_path)


@pytest.mark.parametrize("seed", [0, None])
def test_global_random_streams_are_left_alone(model, seed):
    before = random.getstate(), pickle.dumps(np.random.get_state())
    model.set_params(random_state=seed).fit(X, y).predict(X)
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before


def test_memory_does_not_grow_with_the_generations(name):
    peaks = []
    for generations in (1, 20, 100):  # The first loads the kernels.
        model = tuned(name, generations=generations, patience=None)
        tracemalloc.start()
        model.fit(X, NOISY_Y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1] + 1500 * len(model.history_)


@pytest.mark.parametrize("rule", [{"max_time": 0.05}, {"patience": 2}, {"callback": bool}], ids=lambda rule: min(rule))
def test_a_stopping_rule_leaves_a_usable_model(name, rule):
    model = tuned(name, **ENDLESS[name] | rule).fit(X, NOISY_Y)
    assert model.stop_reason_ == min(rule)
    assert len(model.predict(X)) == len(X)
    assert isinstance(model.history_, pd.DataFrame)
    assert len(model.history_)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_reaches_the_caller_and_leaves_a_usable_model_and_no_threads(name, n_jobs):
    timer = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT))

    def start_timer(progress):
        if timer.ident is None:
            timer.start()

    model = tuned(name, **ENDLESS[name], callback=start_timer, **({"n_jobs": n_jobs} if n_jobs > 1 else {}))
    threads = set(threading.enumerate())
    with joblib.parallel_config(backend="threading"), pytest.raises(KeyboardInterrupt):
        model.fit(X, NOISY_Y)
    timer.join()
    assert model.stop_reason_ == "interrupted"
    assert len(model.predict(X)) == len(X)
    assert set(threading.enumerate()) <= threads


def test_a_pickle_holds_no_training_data(model):
    assert len(pickle.dumps(model.fit(*blobs(6000)))) < 30_000


def test_a_model_file_keeps_predictions_parameters_and_history(model, tmp_path):
    frame = pd.DataFrame(X, columns=list("abcd"))
    jingpac.save(model.fit(frame, NOISY_Y), tmp_path / "model.json")
    loaded = jingpac.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict(frame + 1.5), model.predict(frame + 1.5))
    assert repr(loaded) == repr(model)
    pd.testing.assert_frame_equal(loaded.history_, model.history_, check_dtype=False)
    with pytest.raises(ValueError, match="same order"):
        loaded.predict(frame[list("dcba")])


def test_bad_input_names_the_cause_and_the_place(model):
    frame = pd.DataFrame(X.copy(), columns=list("abcd"))
    frame.loc[5, "c"] = np.nan
    with pytest.raises(ValueError, match="NaN in row 5, column 'c'"):
        model.fit(frame, y)
    with pytest.raises(ValueError, match="'red' in column 'c'"):
        model.fit(frame.assign(c="red"), y)
    with pytest.raises(ValueError, match="has 3 features"):
        model.fit(X, y).predict(X[:, :3])


def test_one_class_is_refused(classifier):
    with pytest.raises(ValueError, match="only one class"):
        classifier.fit(X, np.zeros(len(X), int))


def test_every_parameter_refuses_nonsense_by_name(model):
    for key in set(model.get_params(deep=False)) - {"verbose", "checkpoint"}:
        with pytest.raises(ValueError, match=key):
            clone(model).set_params(**{key: "nonsense"}).fit(X, y)
