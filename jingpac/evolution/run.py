"""One search as its caller sees it: islands, migration, the best so far and the history."""

from dataclasses import dataclass, replace
from random import Random
from statistics import fmean
from typing import Any

import pandas as pd

from jingpac.core.stopping import Watch
from jingpac.evolution.generation import Census, Island, Search
from jingpac.evolution.selection import Individual, merit, ranked

SHARED_STOPS = ("callback", "max_time")  # These cut across all the searches that run together.


@dataclass(frozen=True)
class Generation:
    """What a callback is told. `label` is the class being learned, where there is a search per class."""

    generation: int
    best: Individual
    best_fitness: float
    n_evaluations: int
    seconds: float
    label: Any = None


class Run:
    """The result of `evolve`.

    Attributes
    ----------
    best : the best individual of the whole run.
    population : the last generation, over all islands.
    history : DataFrame with a row per generation.
    stop_reason : the parameter that ended the run, "callback" or "interrupted".
    n_evaluations, n_improvements : calls of the toolbox's `evaluate` and `improve`, restarts included.
    restart_fitness : the best fitness of each start. The other attributes describe the start that won.
    """

    def __init__(self, search: Search, rng: Random, label: Any = None) -> None:
        self.search, self.label = search, label
        self.islands = [Island(rng.getrandbits(64)) for _ in range(search.settings.n_islands)]
        self.watch = Watch(search.settings.stop_rules)
        self.best: Individual = None
        self.generation = -1
        self.n_evaluations = self.n_improvements = 0
        self.restart_fitness: list[float] = []

    @property
    def population(self) -> list[Individual]:
        return [self.search.toolbox.clone(member) for island in self.islands for member in island.population]

    @property
    def history(self) -> pd.DataFrame:
        return self.watch.history()

    @property
    def stop_reason(self) -> str | None:
        return self.watch.reason

    def latest(self) -> Generation:
        best = self.search.toolbox.clone(self.best)
        seconds = self.watch.seconds
        return Generation(self.generation, best, best.fitness.values[0], self.n_evaluations, seconds, self.label)

    def safe_stride(self) -> int:
        """How many generations can pass before a stopping rule or a migration could be due."""
        settings = self.search.settings
        if self.best is None or settings.fitness_goal is not None or settings.max_time is not None:
            return 1
        strides = [settings.generations - self.generation]
        if settings.patience is not None:
            strides.append(settings.patience - self.watch.idle_steps)
        if settings.max_evaluations is not None:
            strides.append((settings.max_evaluations - self.n_evaluations) // settings.evaluations_per_generation)
        if settings.n_islands > 1:
            strides.append(settings.migration_interval - self.generation % settings.migration_interval)
        return min(strides)

    def absorb(self, islands: list[Island]) -> None:
        """Take in what `advance` returned for each island."""
        self.islands = islands
        for censuses in zip(*(island.censuses for island in islands), strict=True):
            self._record(censuses)
        if len(islands) > 1 and self.generation and self.generation % self.search.settings.migration_interval == 0:
            self.islands = migrate(self.search, islands)

    def _record(self, censuses: tuple[Census, ...]) -> None:
        settings = self.search.settings
        champion = max((census.best for census in censuses), key=merit)
        improved = self.best is None or merit(champion) > merit(self.best)
        if improved:
            self.best = champion
        self.generation += 1
        self.n_evaluations += sum(census.n_evaluations for census in censuses)
        self.n_improvements += sum(census.n_improvements for census in censuses)
        row = {
            "generation": self.generation,
            "evaluations": self.n_evaluations,
            "best_fitness": self.best.fitness.values[0],
            "mean_fitness": fmean(census.mean_fitness for census in censuses),
            "mean_size": fmean(census.mean_size for census in censuses),
            "diversity": fmean(census.diversity for census in censuses),
        }
        if settings.diversify_after:
            row["diversified"] = any(census.diversified for census in censuses)
        goal, budget = settings.fitness_goal, settings.max_evaluations
        self.watch.record(
            row,
            step=self.generation,
            improved=improved,
            at_goal=goal is not None and merit(self.best)[0] >= goal * self.best.fitness.weights[0],
            affordable=budget is None or self.n_evaluations + settings.evaluations_per_generation <= budget,
        )


def migrate(search: Search, islands: list[Island]) -> list[Island]:
    """Round a ring, clones of each island's best replace the next island's worst, and never its best."""
    populations = [ranked(island.population) for island in islands]
    count = min(search.settings.n_migrants, len(populations[0]) // 2)
    return [
        replace(island, population=own[: len(own) - count] + list(map(search.toolbox.clone, sender[:count])))
        for island, own, sender in zip(islands, populations, populations[-1:] + populations[:-1], strict=True)
    ]


def best_start(runs: list[Run]) -> Run:
    """The best of one search's independent starts, charged with the work of them all."""
    winner = max(runs, key=lambda run: merit(run.best))
    winner.restart_fitness = [run.best.fitness.values[0] for run in runs]
    winner.n_evaluations = sum(run.n_evaluations for run in runs)
    winner.n_improvements = sum(run.n_improvements for run in runs)
    if (reason := last_stop_reason(runs)) in SHARED_STOPS:
        winner.watch.reason = reason
    return winner


def combined_history(runs: list[Run]) -> pd.DataFrame:
    return pd.DataFrame([{"class": run.label, **row} for run in runs for row in run.watch.rows])


def last_stop_reason(runs: list[Run]) -> str:
    """What ended the longest search; but a stop that cut across all of them comes first."""
    longest = max(runs, key=lambda run: (run.stop_reason in SHARED_STOPS, run.generation))
    return str(longest.stop_reason)
