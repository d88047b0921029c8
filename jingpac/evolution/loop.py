"""The one generation loop."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random
from statistics import fmean
from typing import Any

from deap.base import Toolbox

from jingpac.core.parallel import Workers, workers
from jingpac.core.parameters import check_function
from jingpac.core.progress import Update, progress_bar
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.stopping import INTERRUPTED, Interrupted
from jingpac.evolution.checkpoint import Checkpoint
from jingpac.evolution.generation import Island, Search, advance
from jingpac.evolution.run import Generation, Run, best_start
from jingpac.evolution.settings import Settings
from jingpac.evolution.snapshot import Codec
from jingpac.evolution.toolbox import batch_evaluator

Callback = Callable[[Generation], Any]

# Workers get more generations at a time until a round lasts this long. Shipping a population to a process
# costs as much as several generations; threads must finish their round before Ctrl-C takes effect.
ROUND_SECONDS = {"serial": 0.0, "threads": 0.1, "processes": 1.5}


def evolve(
    toolbox: Toolbox,
    *,
    callback: Callback | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    **settings: Any,
) -> Run:
    """Evolve a population with any DEAP toolbox, and return the `Run`.

    Parameters
    ----------
    toolbox : has `population(n=...)`, `evaluate`, `select`, `mate` and `mutate`, as for DEAP's `eaSimple`.
        An operator with an `rng` argument is given the run's own `random.Random`. An optional
        `improve(individual)` is a local search that returns the individual with its new fitness.
    population_size : int, default=200. Individuals on each island.
    generations : int, default=50. Generations after the random start.
    crossover_rate, mutation_rate : float, default=0.9 and 0.1. A child that meets neither is a reproduction.
    n_elites : int, default=1. The best individuals, carried over unchanged.
    n_improved : int, default=1. The best children of each generation, which go through `improve`.
    n_islands, migration_interval, n_migrants : int, default=1, 10 and 2.
    diversify_after : int, default=0 (never). Mutate a whole island after every so many generations without gain.
    n_restarts : int, default=0. Further independent runs; the best is returned. They share `max_evaluations`
        and `max_time`.
    patience : int, optional. Stop after this many generations without a new best.
    fitness_goal : float, optional. Stop when the first objective is at least this good.
    max_evaluations : int, optional. Never call `evaluate` more often.
    max_time : float, optional. Stop after the generation in which this many seconds have passed.
    callback : called with a `Generation` after each one; a true result stops the run.
    random_state : one seed gives one run, whatever `n_jobs` is.
    n_jobs : islands and restarts that advance at once.
    verbose : show a progress bar.

    Raises
    ------
    Interrupted
        On Ctrl-C. It is a `KeyboardInterrupt` whose `result` is the run so far.
    """
    (run,) = evolve_together(
        [toolbox], Settings(**settings), own_rng(random_state), callback=callback, n_jobs=n_jobs, verbose=verbose
    )
    if run.stop_reason == INTERRUPTED:
        raise Interrupted(run)
    return run


def evolve_together(
    toolboxes: Sequence[Toolbox],
    settings: Settings,
    rng: Random,
    *,
    labels: Sequence[Any] | None = None,
    callback: Callback | None = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    checkpoint: Checkpoint | None = None,
    codec: Codec | None = None,
) -> list[Run]:
    """Run a search per toolbox in step, so that a stop at any moment finds them all equally far on.

    They share `max_evaluations` and `max_time`. Ctrl-C is returned as a stop reason, for the caller to
    pass on; before there is anything to keep it is raised. `codec` stores the individuals in `checkpoint`.
    """
    check_function("callback", callback)
    for toolbox in toolboxes:
        for name in ("population", "evaluate", "select", "mate", "mutate"):
            if not hasattr(toolbox, name):
                raise ValueError(f"the toolbox has no {name!r}; register one")
    n_starts = 1 + settings.n_restarts
    settings = settings.shared_among(len(toolboxes) * n_starts)
    labels = [None] * len(toolboxes) if labels is None else labels
    runs = [
        Run(Search(box, settings), rng, label)
        for box, label in zip(toolboxes, labels, strict=True)
        for _ in range(n_starts)
    ]
    # Local search is compiled and releases the GIL; breeding alone is Python.
    prefer = "threads" if hasattr(toolboxes[0], "improve") else "processes"
    advance_run = partial(_advance_island, [run.search for run in runs])
    try:
        with (
            checkpoint.following(runs, codec or Codec()) if checkpoint else nullcontext(lambda: None) as note_round,
            workers(advance_run, n_jobs, len(runs) * settings.n_islands, prefer) as pool,
            progress_bar("evolving", settings.generations, verbose) as update,
        ):
            _advance_to_the_end(runs, pool, note_round, callback, update)
    except KeyboardInterrupt:
        if any(run.best is None for run in runs):
            raise
        for run in runs:
            run.watch.reason = INTERRUPTED
    return [best_start(runs[first : first + n_starts]) for first in range(0, len(runs), n_starts)]


def _advance_to_the_end(
    runs: list[Run], pool: Workers, note_round: Callable[[], None], callback: Callback | None, update: Update
) -> None:
    stride, round_seconds = 1, 0 if callback else ROUND_SECONDS[pool.kind]
    if (resumed_at := max(run.generation for run in runs)) >= 0:  # The callback may have ended the run just here.
        _ask(callback, [run for run in runs if run.generation == resumed_at])
    while active := [run for run in runs if run.stop_reason is None]:
        started = time.perf_counter()
        with _collector_paused() if batch_evaluator(active[0].search.toolbox.evaluate) else nullcontext():
            _advance_one_round(runs, pool, stride)
            if time.perf_counter() - started < round_seconds:
                stride *= 2
            note_round()  # It lets go of the last populations, which would else wake the collector.
        generation = max(run.generation for run in runs)
        fitness = fmean(run.best.fitness.values[0] for run in runs)
        update(generation, f"generation {generation}, best fitness {fitness:.4g}")
        _ask(callback, active)


def _ask(callback: Callback | None, runs: list[Run]) -> None:
    if callback and any(callback(run.latest()) for run in runs):
        for run in runs:
            run.watch.stop("callback")


def _advance_one_round(runs: list[Run], pool: Workers, stride: int) -> None:
    active = {index: run for index, run in enumerate(runs) if run.stop_reason is None}
    tasks = [
        (index, replace(island, censuses=()), min(stride, run.safe_stride()))
        for index, run in active.items()
        for island in run.islands
    ]
    advanced = iter(pool.starmap(tasks))
    for run in active.values():
        run.absorb(list(islice(advanced, len(run.islands))))


def _advance_island(searches: list[Search], index: int, island: Island, n_generations: int) -> Island:
    """A task names its search by number, because a search holds the data."""
    return advance(searches[index], island, n_generations)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Our individuals form no cycles, yet looking for some among them took a third of a classic run."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
