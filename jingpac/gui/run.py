"""One run in a thread: the fit, its curves as they grow, and the files that it leaves."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jingpac
from jingpac.core.stopping import INTERRUPTED
from jingpac.core.text import USER_ERRORS
from jingpac.evolution.run import Generation
from jingpac.export import export_model
from jingpac.io import Data, read_data, save
from jingpac.io.fitting import draw_seed, fit_to_data, targets_for, use_image_shape
from jingpac.io.settings import set_parameter

MODEL_FILE, REPORT_FILE = "model.json", "report.html"
EXPORTS = {"model.h": "C", "model.v": "Verilog", "model.aig": "AIGER", "model.py": "Python", "model.csv": "Limits"}
ERRORS = {"error": "training", "validation_error": "validation"}


@dataclass(frozen=True)
class Job:
    model: Any
    data: Path
    target: str | None = None
    test: Path | None = None


@dataclass
class Curves:
    """The progress of one estimator: a line for each class, or for each kind of error."""

    measure: str = ""
    step: str = ""
    lines: dict[str, list[tuple[int, float]]] = field(default_factory=dict)

    def add(self, news: Generation | dict[str, Any]) -> None:
        if isinstance(news, Generation):
            self.measure, self.step = "Best fitness", "generation"
            step, values = news.generation, {"best" if news.label is None else str(news.label): news.best_fitness}
        else:
            self.measure, self.step = "Error", "hidden units" if "n_hidden" in news else "epoch"
            step = news["n_hidden" if "n_hidden" in news else "epoch"]
            values = {name: news[key] for key, name in ERRORS.items() if news.get(key) is not None}
        for name, value in values.items():
            line = self.lines.setdefault(name, [])
            if line and step < line[-1][0]:  # A trial fit or an earlier start has ended.
                line.clear()
            line.append((int(step), float(value)))


class Run:
    """The thread writes the attributes, and raises `version`; pages only read them."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.folder, self.token = job, folder, secrets.token_urlsafe(12)
        self.curves: dict[str, Curves] = {}
        self.files: dict[str, str] = {}  # A file's name, and what the page calls it.
        self.notes: list[str] = []
        self.status, self.summary, self.version = "Starting. A first run also compiles, which takes a while.", "", 0
        self.error: Exception | None = None
        self.is_active, self.is_stopping = True, False
        self.thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self.thread.start()

    def stop(self) -> None:
        if self.is_active:
            self.is_stopping = True
            self._tell("Stopping after this step")

    def _tell(self, status: str) -> None:
        self.status, self.version = status, self.version + 1

    def _work(self) -> None:
        try:
            ending = self._train()
        except KeyboardInterrupt:
            ending = "Stopped before there was a model"
        except Exception as error:
            if not isinstance(error, USER_ERRORS):
                logging.getLogger(__name__).exception("The run failed")
            self.error, ending = error, "Failed"
        self.is_active = False
        self._tell(ending)

    def _train(self) -> str:
        job, model = self.job, self.job.model
        data = read_data(job.data, job.target)
        scored = read_data(job.test, schema=data.schema) if job.test else data
        labels = targets_for(model, scored)
        _complete_parameters(model, data)
        watched = [key for key in model.get_params() if key.split("__")[-1] == "callback"]
        model.set_params(**{key: self._callback(key.rpartition("__")[0]) for key in watched})
        fit_to_data(model, data)
        _forget_callbacks(model)
        save(model, self.folder / MODEL_FILE)
        seed = "" if model.random_state is None else f" Seed {model.random_state}."
        self.files, self.summary = {MODEL_FILE: "Model"}, f"{model.summary()}.{seed}"
        self._tell("Writing the report and the exports")
        self._export(model)
        title = f"Model on {job.test.name}" if job.test else f"Model on its own training rows, {job.data.name}"
        jingpac.plots.write_report(model, self.folder / REPORT_FILE, scored.X, labels, title=title)
        self.files = self.files | {REPORT_FILE: "Report"}
        return "Stopped; this is the best model so far" if model.stop_reason_ == INTERRUPTED else "Finished"

    def _callback(self, part: str) -> Callable[[Any], None]:
        curves = Curves()

        def watch(news: Any) -> None:  # A function, because `clone` would copy a method's object.
            curves.add(news)
            self.curves = self.curves | {part: curves}
            self._tell("Stopping after this step" if self.is_stopping else "Training")
            if self.is_stopping:
                raise KeyboardInterrupt  # The estimators wind up as after Ctrl-C.

        return watch

    def _export(self, model: Any) -> None:
        for name, label in EXPORTS.items():
            with suppress(ValueError):  # No model has every format.
                notes = export_model(model, self.folder / name).notes
                self.notes = self.notes + [f"{label}: {note}" for note in notes]
                self.files = self.files | {name: label}


def _complete_parameters(model: Any, data: Data) -> None:
    if getattr(model, "image_shape", None) is None:
        use_image_shape(model, data)
    draw_seed(model)
    for key, value in model.get_params().items():
        if key.endswith("class_weight"):
            set_parameter(model, key, value, data.y)


def _forget_callbacks(model: Any) -> None:
    for part in (model, *vars(model).values()):
        if getattr(part, "callback", None):
            part.callback = None
