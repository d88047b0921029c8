import os
import signal
import socket
import sys
from functools import partial

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from jingpac import GPClassifier, LSystemClassifier, ThresholdGrader
from jingpac.core import cluster
from jingpac.core.cluster import on_cluster
from jingpac.core.parallel import workers
from jingpac.evolution import select_best

_rng = np.random.default_rng(0)
X = _rng.integers(0, 50, (120, 4))
y = np.digitize(X[:, :2].max(axis=1) + _rng.normal(0, 6, len(X)), [28, 40])
SHORT = {"generations": 5, "random_state": 0}
MODELS = {
    "classes": GPClassifier(n_steps=100, **SHORT),
    "committee": GPClassifier(n_programs=3, n_steps=20, n_islands=2, migration_interval=2, **SHORT),
    "restarts": ThresholdGrader(search="classic", n_restarts=2, **SHORT),
    "islands": LSystemClassifier(population_size=5, max_epochs=5, n_islands=2, migration_interval=2, **SHORT),
}


@pytest.fixture(scope="module")
def address():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    status_page = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=status_page, **loopback) as local:
        yield local.scheduler_address


@pytest.fixture(params=["processes", "dask"])
def two_workers(request):
    if request.param == "processes":
        return partial(joblib.parallel_config, backend="loky", n_jobs=2)
    return partial(on_cluster, request.getfixturevalue("address"))


@pytest.mark.parametrize("name", MODELS)
def test_workers_find_the_model_of_one_process_and_get_the_data_once(name, two_workers, tmp_path):
    class Tracer:
        """Notes each process in which it is unpickled."""

        def __reduce__(self):
            return arrive, ()

    def arrive():
        with open(tmp_path / "arrivals", "a") as file:
            print(os.getpid(), file=file)

    tracer = Tracer()
    # With a callback, each generation is a round of tasks.
    model = clone(MODELS[name]).set_params(
        configure=lambda toolbox: setattr(toolbox.problem, "tracer", tracer), callback=lambda latest: None
    )
    alone = model.fit(X, y)._to_document()
    with two_workers():
        assert model.fit(X, y)._to_document() == alone
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert 1 <= len(arrivals) == len(set(arrivals)) <= 2
    assert str(os.getpid()) not in arrivals


def test_a_run_begun_here_resumes_on_the_cluster(address, tmp_path, caplog):
    model = clone(MODELS["classes"]).set_params(checkpoint=tmp_path)
    clone(model).set_params(callback=lambda latest: latest.generation == 2).fit(X, y)
    with on_cluster(address):
        assert model.fit(X, y)._to_document() == clone(MODELS["classes"]).set_params(n_jobs=1).fit(X, y)._to_document()
    assert "at generation 2." in caplog.text


def test_folds_and_their_fits_can_both_use_the_cluster(address):
    expected = cross_val_score(MODELS["restarts"], X, y, cv=3).tolist()
    with on_cluster(address):
        for n_jobs in (None, 2):
            model = clone(MODELS["restarts"]).set_params(n_jobs=n_jobs)
            assert cross_val_score(model, X, y, cv=3, error_score="raise").tolist() == expected


def test_an_error_in_a_worker_reaches_the_caller(two_workers):
    model = clone(MODELS["restarts"]).set_params(configure=lambda toolbox: toolbox.register("evaluate", len))
    with two_workers(), pytest.raises(ValueError, match="evaluate must return a tuple"):
        model.fit(X, y)


def test_n_jobs_of_one_stays_at_home_and_the_scheduler_keeps_no_data(address):
    with on_cluster(address):
        client = joblib.parallel.get_active_backend()[0].client
        for n_jobs, at_home in [(1, True), (None, False), (2, False)]:
            with workers(lambda _: os.getpid(), n_jobs, 3, "threads") as pool:
                assert [pid == os.getpid() for pid in pool.starmap([(0,)] * 3)] == [at_home] * 3
        client.submit(int).result()  # It follows the deletion down the same stream.
        assert not client.run_on_scheduler(
            lambda dask_scheduler: list(dask_scheduler.extensions["variables"].variables)
        )


def test_no_address_changes_nothing():
    with on_cluster(None):
        assert joblib.effective_n_jobs(None) == 1


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ValueError, match=r"jingpac\[dask\]"), on_cluster("tcp://127.0.0.1:0"):
        pass


def test_a_bad_address_is_a_value_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in ("", "nonsense://", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"):
            with pytest.raises(ValueError, match="scheduler"), on_cluster(address):
                pass


# Last, because Dask does not always replace a killed worker.
@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_worker_killed_in_the_middle_of_a_task_changes_nothing(two_workers, tmp_path):
    fuse, home = tmp_path / "fuse", os.getpid()

    def select_or_die(individuals, k):
        try:
            fuse.unlink()
        except FileNotFoundError:
            return select_best(individuals, k)
        assert os.getpid() != home
        os.kill(os.getpid(), signal.SIGKILL)

    model = clone(MODELS["restarts"]).set_params(configure=lambda toolbox: toolbox.register("select", select_or_die))
    alone = model.fit(X, y)._to_document()
    model.set_params(callback=lambda latest: fuse.touch() if latest.generation == 2 else None)
    with two_workers():
        assert model.fit(X, y)._to_document() == alone
    assert not fuse.exists()
