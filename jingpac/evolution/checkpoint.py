"""Checkpoint files: one for each fit, as versioned JSON that holds no code."""

import hashlib
import json
import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import jingpac
from jingpac.core.files import PathLike, write_text
from jingpac.core.fingerprint import fingerprint, telling_parameters
from jingpac.core.randomness import own_rng
from jingpac.core.stored import Document, stored_count
from jingpac.evolution.run import Run
from jingpac.evolution.snapshot import Codec, Snapshot, restore

FORMAT, VERSION = "jingpac checkpoint", 1
# The search gets this many times as long as the last write took, and at least so many seconds, before the next.
WORK_PER_WRITE, LEAST_SECONDS = 50, 0.1

logger = logging.getLogger("jingpac")


def open_checkpoint(estimator: Any, folder: PathLike | None, *inputs: Any) -> tuple["Checkpoint | None", Random]:
    """The checkpoint of the fit that is starting, if there is a folder, and the random stream for that fit.

    The estimator's training data have been checked. `inputs` is whatever else it has read, such as a file.
    """
    rng = own_rng(estimator.random_state)
    if folder is None:
        return None, rng
    seeded = estimator.random_state is not None
    # A numpy generator is known by the stream that it gave.
    parameters = telling_parameters(estimator) | {"random_state": repr(rng.getstate()) if seeded else None}
    name = type(estimator).__name__
    fit = fingerprint([name, estimator.data_hash_, estimator.schema_.feature_names, parameters, inputs])
    path = _writable_folder(folder) / f"{name}-{fit[:20]}.json"
    checkpoint = Checkpoint(path, fit, None if seeded else rng.getrandbits(60))
    return checkpoint, rng if seeded else Random(checkpoint.seed)


def _writable_folder(folder: PathLike) -> Path:
    if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
        raise ValueError(f"checkpoint must be the name of a folder or None, not {folder!r}")
    path = Path(os.path.expanduser(folder)).absolute()
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise ValueError(f"cannot write checkpoints to {folder}: {cause}") from None
    return path


class Checkpoint:
    """One fit's file. `seed` is the one drawn for a fit that was given none; a stored one takes its place."""

    def __init__(self, path: Path, fit: str, seed: int | None) -> None:
        self.path, self.fit, self.seed = path, fit, seed
        self._write_failed = False
        self._stored = self._read() if path.exists() else None
        if self._stored is not None and seed is not None:
            with self._blamed():
                self.seed = stored_count(self._stored, "seed")

    def keep_seed(self) -> None:
        """For a model whose parts search: they find their own files again only if they get the same seeds."""
        if self.seed is not None and self._stored is None:
            self._write([])

    @contextmanager
    def following(self, runs: list[Run], codec: Codec) -> Iterator[Callable[[], None]]:
        """Resume `runs`, and yield a function to call after each round. The last round is stored on any exit."""
        self._resume(runs, codec)
        unsaved: list[Snapshot] = []
        due = time.perf_counter() + LEAST_SECONDS

        def save() -> None:
            nonlocal due
            started = time.perf_counter()
            self._write([snapshot.to_document(codec) for snapshot in unsaved])
            unsaved.clear()
            ended = time.perf_counter()
            due = ended + max(LEAST_SECONDS, WORK_PER_WRITE * (ended - started))

        def note_round() -> None:
            unsaved[:] = [Snapshot.of(run) for run in runs]  # Ctrl-C may leave the runs themselves half updated.
            if time.perf_counter() >= due:
                save()

        try:
            yield note_round
        finally:
            if unsaved:
                save()

    def _resume(self, runs: list[Run], codec: Codec) -> None:
        if self._stored is None:
            return
        with self._blamed():
            if len(self._stored["runs"]) != len(runs):
                raise ValueError(f"it must hold {len(runs)} runs")
            for run, document in zip(runs, self._stored["runs"], strict=True):
                restore(run, document, codec)
            same_version = self._stored["jingpac"] == jingpac.__version__
        generation, self._stored = max(run.generation for run in runs), None
        ended = ", where the search had ended; delete the file to search again" * all(run.stop_reason for run in runs)
        logger.warning("Resuming from %s at generation %d%s.", self.path, generation, ended)
        if not same_version:
            logger.warning("Another version of jingpac wrote it, so the model may differ from an unbroken run's.")

    def _write(self, runs: list[Document]) -> None:
        state = _compact({"fit": self.fit, "jingpac": jingpac.__version__, "seed": self.seed, "runs": runs})
        head = f'"format":"{FORMAT}","version":{VERSION},"sha256":"{_checksum(state)}"'
        try:
            write_text(self.path, f'{{{head},"state":{state}}}\n')
        except (OSError, ValueError) as error:  # A full disk must not end the run that it was to protect.
            if not self._write_failed:
                logger.warning("The checkpoint %s could not be written, but the run goes on: %s", self.path, error)
            self._write_failed = True

    def _read(self) -> Document:
        with self._blamed():
            document = json.loads(self.path.read_bytes())
            if not isinstance(document, dict) or document.get("format") != FORMAT:
                raise ValueError("it is not a jingpac checkpoint")
            if document["version"] != VERSION:
                raise ValueError(f"format version {document['version']!r} needs a newer jingpac")
            if document["sha256"] != _checksum(_compact(document["state"])):
                raise ValueError("its checksum is wrong, so it is damaged")
            if document["state"]["fit"] != self.fit:
                raise ValueError("it belongs to other data or settings")
            return document["state"]

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            if isinstance(error, json.JSONDecodeError | UnicodeError):
                cause = f"it is not whole JSON ({cause})"
            raise ValueError(f"cannot resume from {self.path}: {cause}; delete the file to start again") from None


def _compact(state: Document) -> str:
    # Another's operator may leave numpy's numbers in an individual.
    return json.dumps(state, allow_nan=False, separators=(",", ":"), default=lambda number: number.item())


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
