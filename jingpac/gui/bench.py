"""What outlives a browser tab: the choices made, and the latest run."""

import os
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sklearn.base import clone

from jingpac.core.text import error_line
from jingpac.gui.run import Job, Run
from jingpac.io.parameters import DEFAULT_MODEL
from jingpac.io.registry import model_class


@dataclass
class Choices:
    model: Any = field(default_factory=lambda: model_class(DEFAULT_MODEL)())
    data: Path | None = None
    test: Path | None = None
    target: str = ""


@dataclass
class Bench:
    folder: Path  # Temporary: holds uploads and the latest run's files.
    choices: Choices = field(default_factory=Choices)
    run: Run | None = None

    def choices_for_new_tab(self) -> Choices:
        """A copy, so that a run uses what its own tab shows."""
        self.choices = replace(self.choices, model=clone(self.choices.model))
        return self.choices

    def place_for(self, upload: str) -> Path:
        """The name is kept, since its suffix tells the format."""
        name = Path(upload.replace("\\", "/")).name
        return Path(mkdtemp(dir=self.folder), name if name.strip(".") else "data")

    def start(self, choices: Choices) -> None:
        if self.run and self.run.is_active:
            raise ValueError("a run is under way; stop it first")
        if choices.data is None:
            raise ValueError("choose a data file first")
        job = Job(clone(choices.model), choices.data, choices.target or None, choices.test)
        if self.run:
            shutil.rmtree(self.run.folder, ignore_errors=True)
        self.choices, self.run = choices, Run(job, Path(mkdtemp(dir=self.folder)))
        self.run.start()

    def explain(self, error: BaseException) -> str:
        """An error's message, with uploads called by their own names."""
        message = error_line(error)
        for folder in self.folder.iterdir():
            message = message.replace(f"{folder}{os.sep}", "")
        return message
