"""The page: data, model and parameters on the left, and the run on the right."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nicegui import events, ui

import jingpac
from jingpac.core.text import USER_ERRORS, counted
from jingpac.gui.bench import Bench
from jingpac.gui.form import FIELD, Form
from jingpac.gui.progress import COLOURS, Progress
from jingpac.io import Data, read_data
from jingpac.io.parameters import apply_parameters, parameters_as_toml, parse_parameters
from jingpac.io.registry import MODELS, model_class, model_name
from jingpac.io.specs import summary_of

STYLE = Path(__file__).with_name("page.css")
REFRESH_SECONDS = 0.3
MOST_NAMES = 6


class Page:
    """Users' text goes only into labels and values, never into markup or props."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.choices = bench, bench.choices_for_new_tab()
        self.shown: tuple[str, int] | None = None
        ui.add_css(STYLE.read_text("utf-8"))
        ui.colors(primary=COLOURS[0])
        with ui.element("header").classes("masthead"):
            ui.label("jingpac").classes("brand")
            ui.label("Small classifiers that people can read and cheap chips can run").classes("motto")
            ui.label(jingpac.__version__)
        with ui.element().classes("bench"):
            with ui.element().classes("stack"):
                self._data_card()
                self._model_card()
            with ui.element().classes("stack"):
                self.progress = Progress(self._start, self._stop)
        ui.timer(REFRESH_SECONDS, self._follow_run)
        ui.timer(0, self._describe_data, once=True)

    def _data_card(self) -> None:
        with ui.element("section").classes("card"):
            ui.label("Data").classes("heading")
            self._file_line("data", "Training data")
            self._file_line("test", "Test data (optional)")
            target = ui.input("Target column (optional)", value=self.choices.target).props(f"{FIELD} debounce=400")
            target.on_value_change(lambda event: self._choose("target", event.value.strip()))
            self.about_data = ui.label().classes("help about-data")
            self.data_problem = ui.label().classes("problem banner").props("role=alert")

    def _file_line(self, role: str, label: str) -> None:
        chosen = getattr(self.choices, role)
        is_upload = chosen and self.bench.folder in chosen.parents
        uploads: dict[str, Path] = {chosen.name: chosen} if is_upload else {}

        async def typed() -> None:
            text = box.value.strip()
            await self._choose(role, uploads.get(text, Path(os.path.expanduser(text))) if text else None)

        async def uploaded(event: events.UploadEventArguments) -> None:
            path = self.bench.place_for(event.file.name)
            await event.file.save(path)
            uploads[path.name], is_new_name = path, box.value != path.name
            box.value = path.name
            if not is_new_name:
                await typed()

        with ui.element().classes("line"):
            shown = chosen.name if is_upload else str(chosen or "")
            box = ui.input(label, placeholder="The path of a file, or of a folder of images", value=shown)
            box.props(f"{FIELD} debounce=400 spellcheck=false").classes("wide").on_value_change(typed)
            _upload_button("Browse", role, uploaded)

    def _model_card(self) -> None:
        with ui.element("section").classes("card"):
            ui.label("Model and parameters").classes("heading")
            with ui.element().classes("line"):
                self.name = ui.select(list(MODELS), label="Model", value=model_name(self.choices.model))
                self.name.props(FIELD).classes("wide").on_value_change(self._choose_model)
                _upload_button("Load", "parameters", self._load_parameters)
                ui.button("Save", icon="download", on_click=self._save_parameters).props("outline no-caps")
            self.about_model = ui.label().classes("help")
            self.file_problem = ui.label().classes("problem banner").props("role=alert")
            self.form = Form()
            self._show_model()

    async def _choose(self, role: str, value: Path | str | None) -> None:
        setattr(self.choices, role, value)
        await self._describe_data()

    async def _describe_data(self) -> None:
        asked = path, target = self.choices.data, self.choices.target
        about = problem = ""
        try:
            about = _description(await asyncio.to_thread(read_data, path, target or None)) if path else ""
        except USER_ERRORS as error:
            problem = self.bench.explain(error)
        if asked == (self.choices.data, self.choices.target):  # A later choice may have been read sooner.
            self.about_data.text, self.data_problem.text = about, problem

    def _choose_model(self) -> None:
        if self.name.value != model_name(self.choices.model):
            self.choices.model = model_class(self.name.value)()
            self._show_model()

    def _show_model(self) -> None:
        self.about_model.text, self.file_problem.text = summary_of(type(self.choices.model)), ""
        self.form.show(self.choices.model)

    async def _load_parameters(self, event: events.UploadEventArguments) -> None:
        content = await event.file.read()
        with self._problems_in(self.file_problem):
            name, values = parse_parameters(content, event.file.name, default=self.name.value)
            self.choices.model = model_class(name)()
            apply_parameters(self.choices.model, values)
            self.name.value = name
            self._show_model()

    def _save_parameters(self) -> None:
        with self._problems_in(self.file_problem):
            self.form.check()
            ui.download.content(parameters_as_toml(self.choices.model), f"{self.name.value}.toml")

    def _start(self) -> None:
        with self._problems_in(self.progress.problem):
            self.form.check()
            self.bench.start(self.choices)
        self._follow_run()

    def _stop(self) -> None:
        if self.bench.run:
            self.bench.run.stop()

    def _follow_run(self) -> None:
        run = self.bench.run
        if run and self.shown != (run.token, run.version):
            self.shown = run.token, run.version
            self.progress.show(run)
            if run.error:
                self.progress.problem.text = self.bench.explain(run.error)
                self.form.blame(self.progress.problem.text)

    @contextmanager
    def _problems_in(self, label: ui.label) -> Iterator[None]:
        label.text = ""
        try:
            yield
        except USER_ERRORS as error:
            label.text = self.bench.explain(error)


def _upload_button(text: str, role: str, receive: Callable[[events.UploadEventArguments], Awaitable[None]]) -> None:
    async def received(event: events.UploadEventArguments) -> None:
        upload.reset()  # Or the same file could not be picked again.
        await receive(event)

    upload = ui.upload(auto_upload=True, on_upload=received).classes(f"upload {role}")
    button = ui.button(text, icon="folder_open").props("outline no-caps")
    # A browser opens its file dialog only from within the click itself.
    button.on("click", js_handler=f"() => document.querySelector('.upload.{role} input').click()")


def _description(data: Data) -> str:
    sentences = [f"{counted(len(data.X), 'row')} of {counted(len(data.feature_names), 'column')}"]
    if data.y is not None:
        labels = sorted(set(data.y.tolist()))
        listed = ", ".join(map(str, labels[:MOST_NAMES])) + ", …" * (len(labels) > MOST_NAMES)
        sentences.append(f"{counted(len(labels), 'label')} ({listed})")
    return "; ".join([*sentences, *data.notes]) + "."
