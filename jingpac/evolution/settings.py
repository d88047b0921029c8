"""The settings of a run, checked once."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from jingpac.core.parameters import check_count, check_number, check_positive
from jingpac.core.stopping import StopRules


@dataclass(frozen=True, kw_only=True)
class Settings:
    """See `evolve` for what each one means."""

    population_size: int = 200
    generations: int = 50
    crossover_rate: float = 0.9
    mutation_rate: float = 0.1
    n_elites: int = 1
    n_improved: int = 1
    n_islands: int = 1
    migration_interval: int = 10
    n_migrants: int = 2
    diversify_after: int = 0
    n_restarts: int = 0
    patience: int | None = None
    fitness_goal: float | None = None
    max_evaluations: int | None = None
    max_time: float | None = None

    def __post_init__(self) -> None:
        for name in ("population_size", "n_islands", "migration_interval"):
            check_count(name, getattr(self, name))
        for name in ("generations", "n_elites", "n_improved", "n_migrants", "diversify_after", "n_restarts"):
            check_count(name, getattr(self, name), 0)
        check_number("crossover_rate", self.crossover_rate, 0, 1)
        check_number("mutation_rate", self.mutation_rate, 0, 1)
        check_count("patience", self.patience, optional=True)
        check_number("fitness_goal", self.fitness_goal, optional=True)
        check_count("max_evaluations", self.max_evaluations, optional=True)
        check_positive("max_time", self.max_time, optional=True)

    @classmethod
    def of(cls, estimator: Any, **defaults: Any) -> Self:
        """The estimator's parameters of the same names; `defaults` stand in for those that are None."""
        given = {field.name: getattr(estimator, field.name, None) for field in fields(cls)}
        return cls(**defaults | {name: value for name, value in given.items() if value is not None})

    @property
    def elite_size(self) -> int:
        """At least one place is left for a child."""
        return min(self.n_elites, self.population_size - 1)

    @property
    def evaluations_per_generation(self) -> int:
        """The most that a generation after the first can cost."""
        return (self.population_size - (0 if self.diversify_after else self.elite_size)) * self.n_islands

    @property
    def stop_rules(self) -> StopRules:
        return StopRules(self.generations, self.patience, self.fitness_goal, self.max_time)

    def shared_among(self, n_searches: int) -> Self:
        """An equal share of `max_evaluations`, with a first generation that fits into it."""
        if self.max_evaluations is None:
            return self
        check_count("max_evaluations", self.max_evaluations, n_searches * self.n_islands)
        share = self.max_evaluations // n_searches
        size = min(self.population_size, share // self.n_islands)
        return replace(self, max_evaluations=share, population_size=size)
