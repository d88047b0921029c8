"""A run between two generations, and its form in a checkpoint."""

import math
import time
from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple, Self

from jingpac.core.randomness import drawing_from
from jingpac.core.stored import Document, stored_count, stored_floats
from jingpac.evolution.generation import Island
from jingpac.evolution.run import Run
from jingpac.evolution.selection import Individual

# What may end a run for good. Ctrl-C and a callback only pause it.
FINAL_REASONS = ("fitness_goal", "generations", "patience", "max_evaluations", "max_time")


def plain_numbers(numbers: Iterable[Any]) -> list[Any]:
    """JSON has no infinity or NaN, so those become text."""
    return [number if math.isfinite(number) else repr(float(number)) for number in numbers]


def read_numbers(stored: Any, length: int | None = None) -> list[Any]:
    if not isinstance(stored, list) or length not in (None, len(stored)):
        raise ValueError("a list of numbers has the wrong size")
    numbers = [float(item) if item in ("inf", "-inf", "nan") else item for item in stored]
    if not all(isinstance(number, int | float) for number in numbers):
        raise ValueError("a list of numbers holds something else")
    return numbers


class Codec:
    """Stores an individual that is a list of numbers. Other kinds override `pack` and `fill`."""

    attributes = frozenset({"fitness"})  # All that a stored individual may carry.

    def __init__(self, length: int | None = None) -> None:
        self.length = length

    def pack(self, individual: Individual) -> Document:
        return {"genes": plain_numbers(individual)}

    def fill(self, blank: Individual, document: Document) -> None:
        """Make `blank` the stored individual, or raise ValueError. Kernels trust what passes."""
        blank[:] = read_numbers(document["genes"], self.length)

    def stored(self, individual: Individual) -> Document:
        if not issubclass(type(individual), list):
            raise ValueError(f"checkpoint needs individuals that are lists, not {type(individual).__name__}")
        if others := getattr(individual, "__dict__", {}).keys() - self.attributes:
            raise ValueError(f"checkpoint cannot store the attribute {min(others)!r} that the individuals carry")
        return self.pack(individual) | {"merit": plain_numbers(individual.fitness.wvalues)}

    def restored(self, blank: Individual, document: Document) -> Individual:
        self.fill(blank, document)
        blank.fitness.wvalues = tuple(read_numbers(document["merit"], len(blank.fitness.weights)))
        return blank


class Snapshot(NamedTuple):
    """It copies nothing: populations are never changed, and `rows` only grows."""

    islands: list[Island]
    best: Individual
    generation: int
    n_evaluations: int
    n_improvements: int
    idle_steps: int
    seconds: float
    stop_reason: str | None
    rows: list[dict[str, Any]]

    @classmethod
    def of(cls, run: Run) -> Self:
        watch, counts = run.watch, (run.generation, run.n_evaluations, run.n_improvements)
        return cls(run.islands, run.best, *counts, watch.idle_steps, watch.seconds, watch.reason, watch.rows)

    def to_document(self, codec: Codec) -> Document:
        rows = self.rows[: self.generation + 1]
        islands = [
            {
                "population": list(map(codec.stored, island.population)),
                "record": plain_numbers(island.record),
                "idle": island.idle,
            }
            for island in self.islands
        ]
        return {
            "generation": self.generation,
            "stop_reason": self.stop_reason,
            "seconds": self.seconds,
            "idle_steps": self.idle_steps,
            "n_evaluations": self.n_evaluations,
            "n_improvements": self.n_improvements,
            "best": codec.stored(self.best),
            "islands": islands,
            "history": {name: plain_numbers(row[name] for row in rows) for name in rows[0]},
        }


def restore(run: Run, document: Document, codec: Codec) -> None:
    """Put a new run where the stored one stood. It has drawn the same seeds for its islands."""
    toolbox, settings = run.search
    with drawing_from(Random(0), toolbox.population) as (new_population,):
        blank = next(iter(new_population(n=1)))  # Of the user's own type, if they registered one.

    def individual(stored: Document) -> Individual:
        return codec.restored(toolbox.clone(blank), stored)

    watch, reason = run.watch, document["stop_reason"]
    if reason not in (None, *FINAL_REASONS):
        raise ValueError("stop_reason is unknown")
    generation = stored_count(document, "generation", below=settings.generations + (reason is not None))
    if len(document["islands"]) != len(run.islands) or not all(each["population"] for each in document["islands"]):
        raise ValueError("an island is missing or empty")
    run.islands = [
        Island(
            island.seed,
            generation,
            list(map(individual, stored["population"])),
            record=tuple(read_numbers(stored["record"])),
            idle=stored_count(stored, "idle"),
        )
        for island, stored in zip(run.islands, document["islands"], strict=True)
    ]
    run.best, run.generation = individual(document["best"]), generation
    run.n_evaluations = stored_count(document, "n_evaluations")
    run.n_improvements = stored_count(document, "n_improvements")
    history = document["history"]
    columns = [read_numbers(column, generation + 1) for column in history.values()]
    watch.rows = [dict(zip(history, row, strict=True)) for row in zip(*columns, strict=True)]
    watch.idle_steps, watch.reason = stored_count(document, "idle_steps"), reason
    watch.started = time.perf_counter() - float(stored_floats(document, "seconds", ()))
    if not watch.rows or (reason is None and run.safe_stride() < 1):
        raise ValueError("the history or the counts do not fit the settings")
