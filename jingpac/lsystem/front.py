"""The front of error against size."""

from collections.abc import Iterable
from typing import NamedTuple

from deap.base import Fitness
from deap.tools import sortNondominated


class ErrorAndSize(Fitness):
    weights = (-1.0, -1.0, -1.0)


class Trial(NamedTuple):
    """A genome's network, scored."""

    error: float
    n_hidden: int
    n_links: int
    codons: tuple[int, ...]

    @property
    def size(self) -> tuple[int, int]:
        return self.n_hidden, self.n_links

    @property
    def fitness(self) -> ErrorAndSize:
        return ErrorAndSize((self.error, *self.size))


def pareto_front(trials: Iterable[Trial]) -> tuple[Trial, ...]:
    """The trials that no other beats on error, units and links at once, smallest first. Of equals, the first stays."""
    best: dict[tuple[int, int], Trial] = {}
    for trial in trials:
        if trial.error < best.setdefault(trial.size, trial).error:
            best[trial.size] = trial
    (front,) = sortNondominated(list(best.values()), len(best), first_front_only=True) or [[]]
    return tuple(sorted(front, key=lambda trial: trial.size))
