import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from deap import base, tools
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import jingpac
from jingpac import GPClassifier, HybridClassifier, LSystemClassifier, ThresholdGrader
from jingpac.core.fingerprint import fingerprint
from jingpac.evolution import Interrupted, checkpoint, select_tournament
from jingpac.evolution.run import Run

_rng = np.random.default_rng(0)
X = _rng.integers(0, 50, (120, 4))
y = np.digitize(X[:, :2].max(axis=1) + _rng.normal(0, 6, len(X)), [28, 40])
SHORT = {"generations": 6, "random_state": 0}
MODELS = {
    "classic": GPClassifier(search="classic", population_size=20, n_islands=2, migration_interval=2, **SHORT),
    "guided": GPClassifier(n_steps=100, max_depth=3, patience=4, **SHORT),
    "committee": GPClassifier(n_programs=3, n_steps=20, population_size=2, max_gates=90, **SHORT),
    "grader": ThresholdGrader(search="classic", n_restarts=1, diversify_after=2, **SHORT),
    "vote": ThresholdGrader(rule="vote", patience=9, n_steps=4, **SHORT),
    "lsystem": LSystemClassifier(population_size=5, max_epochs=5, **SHORT),
    "hybrid": HybridClassifier(gp=GPClassifier(n_programs=3, n_steps=20, generations=6), random_state=0),
}
each_model = pytest.mark.parametrize("name", MODELS)


def made(name, folder=None, **settings):
    model = clone(MODELS[name]).set_params(checkpoint=folder)
    if "callback" in settings and name == "hybrid":
        settings["gp__callback"] = settings.pop("callback")
    return model.set_params(**settings)


def fitted_state(model):
    parts = [model.gp_, model.fallback_] if isinstance(model, HybridClassifier) else [model]
    return [part._to_document() for part in parts]


def ctrl_c_at(generation):
    def callback(latest):
        if latest.generation == generation:
            raise KeyboardInterrupt

    return callback


def break_off(model):
    with pytest.raises(Interrupted):
        model.fit(X, y)


@each_model
def test_a_broken_run_goes_on_to_the_model_of_an_unbroken_one(name, tmp_path, caplog):
    break_off(made(name, tmp_path, callback=ctrl_c_at(3)))
    assert "Resuming" not in caplog.text
    seen = []
    resumed = made(name, tmp_path, callback=lambda latest: seen.append(latest.generation)).fit(X, y)
    assert fitted_state(resumed) == fitted_state(made(name).fit(X, y))
    assert min(seen) == 3
    assert "at generation 3." in caplog.text


@each_model
def test_a_finished_run_is_not_searched_again(name, tmp_path, caplog, monkeypatch):
    first = made(name, tmp_path, random_state=None).fit(X, y)
    monkeypatch.delattr(Run, "absorb")
    assert fitted_state(made(name, tmp_path, random_state=None).fit(X, y)) == fitted_state(first)
    assert "the search had ended" in caplog.text


@pytest.mark.parametrize("name", ["guided", "lsystem", "hybrid"])
def test_a_run_without_a_seed_resumes_with_the_seed_that_it_drew(name, tmp_path):
    break_off(made(name, tmp_path, random_state=None, callback=ctrl_c_at(2)))
    (seed,) = {json.loads(path.read_text())["state"]["seed"] for path in tmp_path.iterdir()} - {None}
    resumed = made(name, tmp_path, random_state=None).fit(X, y)
    assert fitted_state(resumed) == fitted_state(made(name, random_state=seed).fit(X, y))


KILLED = """
import os, signal, sys
from random import randrange
import numpy as np
from jingpac import ThresholdGrader
from jingpac.evolution import checkpoint

def nudge(genome):
    genome[randrange(len(genome))] += 1 if "up" in {"up", "down"} else -1
    return (genome,)

def configure(toolbox):
    toolbox.register("mutate", nudge)

def die(latest):
    if sys.argv[1] == "die" and latest.generation == 5:
        os.kill(os.getpid(), signal.SIGKILL)

checkpoint.LEAST_SECONDS = checkpoint.WORK_PER_WRITE = 0
X = np.random.default_rng(0).integers(0, 50, (90, 4))
model = ThresholdGrader(search="classic", generations=12, configure=configure, callback=die, random_state=0)
for folder in ("folder", None):
    print(model.set_params(checkpoint=folder).fit(X, X[:, :2].sum(axis=1) // 34)._to_document())
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_another_process_resumes_after_kill_9_and_says_so(tmp_path):
    (tmp_path / "fit.py").write_text(KILLED)
    run = partial(subprocess.run, cwd=tmp_path, capture_output=True, text=True)
    environment = os.environ | {"PYTHONPATH": str(Path(jingpac.__file__).parent.parent)}
    assert run([sys.executable, "fit.py", "die"], env=environment | {"PYTHONHASHSEED": "1"}).returncode == -9
    second = run([sys.executable, "fit.py", "live"], env=environment | {"PYTHONHASHSEED": "2"})
    resumed, unbroken = second.stdout.splitlines()
    assert resumed == unbroken
    assert "at generation 5." in second.stderr


def test_ctrl_c_in_the_middle_of_a_round_stores_the_round_before(tmp_path, monkeypatch):
    absorb = Run.absorb

    def absorb_then_stop(run, islands):
        absorb(run, islands)
        if run.generation == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Run, "absorb", absorb_then_stop)
        break_off(made("classic", tmp_path))
    (path,) = tmp_path.iterdir()
    assert [run["generation"] for run in json.loads(path.read_text())["state"]["runs"]] == [2, 2, 2]
    assert fitted_state(made("classic", tmp_path).fit(X, y)) == fitted_state(made("classic").fit(X, y))


def test_a_callback_that_ended_the_run_ends_it_at_the_same_place(tmp_path):
    model = made("grader", tmp_path, callback=lambda latest: latest.generation >= 2)
    assert fitted_state(clone(model).fit(X, y)) == fitted_state(model.fit(X, y))
    assert model.stop_reason_ == "callback"
    assert model.set_params(callback=None).fit(X, y).stop_reason_ == "generations"


def test_max_time_counts_the_earlier_sittings(tmp_path):
    break_off(made("grader", tmp_path, max_time=1000, callback=ctrl_c_at(2)))
    rewrite(tmp_path, lambda state: [run.update(seconds=1000.0) for run in state["runs"]])
    for _ in range(2):
        model = made("grader", tmp_path, max_time=1000).fit(X, y)
        assert (model.stop_reason_, len(model.history_)) == ("max_time", 4)


def tournament_of(size):
    return lambda toolbox: toolbox.register("select", select_tournament, size=size)


def test_other_data_or_settings_never_share_a_file(tmp_path, caplog):
    changes = [{}, {"random_state": 1}, {"random_state": None}, {"generations": 5}, {"class_weight": {0: 2}}]
    changes += [{"configure": tournament_of(size)} for size in (2, 3)]
    changes += [{"random_state": np.random.RandomState(seed)} for seed in (0, 1)]
    for change in changes:
        made("grader", tmp_path, **change).fit(X, y)
    cross_val_score(made("grader", tmp_path), X, y, cv=3)
    made("grader", tmp_path).fit(pd.DataFrame(X, columns=list("abcd")), y)
    assert len(list(tmp_path.iterdir())) == len(changes) + 4
    assert "Resuming" not in caplog.text


def test_workers_progress_and_the_folders_name_do_not_count(tmp_path, caplog):
    made("guided", tmp_path / "a" / "b", configure=tournament_of(2)).fit(X, y)
    (tmp_path / "a").rename(tmp_path / "moved")
    made("guided", str(tmp_path / "moved" / "b"), configure=tournament_of(2), n_jobs=2, verbose=1).fit(X, y)
    assert "Resuming" in caplog.text


def test_a_start_file_counts_by_its_contents(tmp_path, caplog):
    for seed in (0, 1):
        (tmp_path / "limits.csv").write_text(made("grader", random_state=seed).fit(X, y).limits_csv())
        made("grader", tmp_path / "folder", start=tmp_path / "limits.csv").fit(X, y)
    assert "Resuming" not in caplog.text


def defined(source):
    scope = {}
    exec(source, scope)
    return scope["configure"]


@pytest.mark.parametrize(
    "source",
    [
        "configure = lambda toolbox: %d",
        "RATE = %d\ndef configure(toolbox): return [RATE for _ in toolbox]",
        "def helper(size=%d): pass\ndef configure(toolbox): helper()",
        "from functools import partial\nconfigure = partial(print, end=%d)",
        "class Own:\n def __call__(self, toolbox): return %d\nconfigure = Own()",
        "class Own:\n _rate = %d\n def __call__(self, toolbox): return self._rate\nconfigure = Own()",
        "def configure(toolbox): return configure.rate\nconfigure.rate = %d",
        "class Own:\n def fit(self): return %d\n def get_params(self, deep): return {}\nconfigure = Own()",
        "import functools\nconfigure = functools.cache(lambda toolbox: %d)",
        "import numba\nconfigure = numba.njit(lambda toolbox: %d)",
        "import numpy\nweights = numpy.full(5000, 1.0)\nweights[2500] = %d\nconfigure = lambda toolbox: weights",
        "from random import random, gauss\nfrom numpy.random import rand\nconfigure = [random, gauss, rand, %d]",
        "import jingpac\nconfigure = lambda toolbox: (model, %d)\nmodel = jingpac.GPClassifier(configure=configure)",
    ],
)
def test_a_function_is_known_by_what_it_does(source):
    first = fingerprint(defined(source % 1))
    random.random(), np.random.rand()
    assert first == fingerprint(defined(source % 1)) != fingerprint(defined(source % 2))


class TwoAims(base.Fitness):
    weights = (1.0, -1.0)


class Own(list):
    def __init__(self, genes):
        super().__init__(genes)
        self.fitness = TwoAims()


def own_individuals(toolbox, **extras):
    def individual():
        genome = Own(np.random.randint(1, 50, 8))
        vars(genome).update(extras)
        return genome

    toolbox.register("individual", individual)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("evaluate", lambda genome: (sum(genome), np.inf if genome[0] % 2 else genome[1]))


def test_the_users_own_individuals_come_back_as_they_were(tmp_path):
    break_off(made("grader", tmp_path, configure=own_individuals, callback=ctrl_c_at(3)))
    kinds = set()
    resumed = made("grader", tmp_path, configure=own_individuals, callback=lambda latest: kinds.add(type(latest.best)))
    assert fitted_state(resumed.fit(X, y)) == fitted_state(made("grader", configure=own_individuals).fit(X, y))
    assert kinds == {Own}
    with pytest.raises(ValueError, match="cannot store the attribute 'strategy'"):
        made("grader", tmp_path, configure=partial(own_individuals, strategy=0.5)).fit(X, y)


@each_model
def test_a_folder_that_cannot_be_written_fails_before_any_work(name, write, monkeypatch):
    monkeypatch.delattr(Run, "absorb")
    file = write("file", "")
    for folder, message in [
        (file, "it is a file"),
        (file / "below", "cannot write"),
        (True, "must be"),
        ("", "must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            made(name, folder).fit(X, y)


def test_losing_the_folder_does_not_lose_the_run(tmp_path, caplog):
    folder = tmp_path / "folder"
    model = made("grader", folder, callback=lambda latest: shutil.rmtree(folder, ignore_errors=True))
    assert model.fit(X, y).stop_reason_ == "generations"
    assert caplog.text.count("could not be written") == 1


def test_a_hybrid_with_a_foreign_fallback_uses_the_folder_of_its_circuits(tmp_path, caplog):
    model = HybridClassifier(gp=made("guided", tmp_path, random_state=None), fallback=LogisticRegression(max_iter=999))
    assert clone(model).fit(X, y).describe() == model.fit(X, y).describe()
    assert "Resuming" in caplog.text


def test_writes_take_a_fiftieth_of_the_time(tmp_path, monkeypatch):
    class Clock:
        now = writing = 0.0

        def perf_counter(self):
            return self.now

        def write(self, path, text):
            self.now, self.writing = self.now + 1, self.writing + 1

        def generation(self, latest):
            self.now += 1

    monkeypatch.setattr(checkpoint, "time", clock := Clock())
    monkeypatch.setattr(checkpoint, "write_text", clock.write)
    made("grader", tmp_path, n_restarts=0, generations=300, patience=300, callback=clock.generation).fit(X, y)
    assert 0.015 < clock.writing / clock.now < 0.03


def rewrite(folder, change):
    """Change the state, and give it a true checksum."""
    (path,) = folder.iterdir()
    document = json.loads(path.read_text())
    change(document["state"])
    document["sha256"] = hashlib.sha256(json.dumps(document["state"], separators=(",", ":")).encode()).hexdigest()
    path.write_text(json.dumps(document, indent=1))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "not whole JSON"),
        (lambda text: "", "not whole JSON"),
        (lambda text: "[1]", "not a jingpac checkpoint"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer jingpac"),
        (lambda text: text.replace('"n_evaluations":', '"n_evaluations":1'), "checksum"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(damage, message, tmp_path):
    made("grader", tmp_path).fit(X, y)
    (path,) = tmp_path.iterdir()
    path.write_text(damaged := damage(path.read_text()))
    with pytest.raises(ValueError, match=f"{path.name}.*{message}.*delete the file"):
        made("grader", tmp_path).fit(X, y)
    assert path.read_text() == damaged


def member(**changes):
    return lambda state: state["runs"][0]["islands"][0]["population"][0].update(changes)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("guided", member(code=[10**6])),
        ("guided", member(code=[-7, 0, 0])),
        ("guided", member(code=[-2, 0])),
        ("guided", member(code=[])),
        ("guided", member(code=[-1] * 9 + [0])),
        ("guided", member(merit=[])),
        ("committee", member(programs=[{"code": [0]}])),
        ("committee", member(programs=[{"code": [-2] * 15 + [0] * 16}] * 9)),
        ("grader", member(genes=[1])),
        ("grader", member(genes=[None] * 8)),
        ("lsystem", member(codons=["inf"])),
        ("lsystem", member(front=[{}])),
        ("grader", lambda state: state.update(fit="0")),
        ("grader", lambda state: state["runs"].pop()),
        ("grader", lambda state: state["runs"][0].update(generation=6)),
        ("grader", lambda state: state["runs"][0].update(idle_steps=99)),
        ("grader", lambda state: state["runs"][0].update(islands=[])),
    ],
)
def test_nothing_unchecked_reaches_the_search(name, change, tmp_path):
    break_off(made(name, tmp_path, callback=ctrl_c_at(1)))
    rewrite(tmp_path, change)
    with pytest.raises(ValueError, match="cannot resume from"):
        made(name, tmp_path).fit(X, y)


OLD_FILES = Path(__file__).parent / "evolution" / "checkpoints_v1"
OLD_X, OLD_Y = np.arange(48.0).reshape(24, 2) * [7, 5] % 13, np.arange(24, dtype="<i8") % 2
OLD_FITS = [
    GPClassifier(population_size=2, n_steps=5, generations=2, random_state=0),
    GPClassifier(n_programs=2, n_steps=5, generations=2, random_state=0),
    ThresholdGrader(population_size=2, generations=2),
    LSystemClassifier(population_size=2, max_epochs=5, generations=2, random_state=0),
]


@pytest.mark.parametrize("model", OLD_FITS)
def test_files_of_format_1_are_still_found_and_resumed(model, tmp_path, caplog):
    folder = shutil.copytree(OLD_FILES, tmp_path / "folder")
    assert clone(model).set_params(checkpoint=folder).fit(OLD_X, OLD_Y).history_["generation"].max() == 2
    assert "at generation 1." in caplog.text
