"""One island's generations: the unit of parallel work.

    select parents -> cross -> mutate -> evaluate -> improve the best children -> add the elite

Nothing here changes an individual that is already in a population, and each generation has a stream of its
own. So an interrupted step spoils nothing, and 5 + 5 generations equal 10.
"""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import NamedTuple

from deap.base import Toolbox

from jingpac.core.randomness import drawing_from, seeded_globals
from jingpac.evolution.selection import Individual, merit, ranked
from jingpac.evolution.settings import Settings
from jingpac.evolution.toolbox import batch_evaluator


class Search(NamedTuple):
    toolbox: Toolbox
    settings: Settings


class Census(NamedTuple):
    """One island after one generation."""

    best: Individual
    n_evaluations: int
    n_improvements: int
    mean_fitness: float
    mean_size: float
    diversity: float
    diversified: bool = False


@dataclass(frozen=True)
class Island:
    """All that a population needs to go on. `censuses` covers the generations of the latest `advance`.

    `record` is the best merit that the island has had, and `idle` the number of generations since.
    """

    seed: int
    generation: int = -1
    population: Sequence[Individual] = ()
    censuses: Sequence[Census] = ()
    record: tuple[float, ...] = ()
    idle: int = 0


def advance(search: Search, island: Island, n_generations: int) -> Island:
    """The island `n_generations` later. Generation 0 is the random start."""
    toolbox, settings = search
    population, censuses = island.population, []
    record, idle = island.record, island.idle
    for generation in range(island.generation + 1, island.generation + 1 + n_generations):
        rng = Random(island.seed << 32 | generation)
        stuck = bool(idle and settings.diversify_after and idle % settings.diversify_after == 0)
        elite: list[Individual] = []
        if stuck:
            children = _diversify(toolbox, population, rng)
        elif population:
            elite = ranked(population)[: settings.elite_size]
            children = _breed(search, population, len(population) - len(elite), rng)
        else:
            with drawing_from(rng, toolbox.population) as (new_population,):
                children = list(new_population(n=settings.population_size))
        n_evaluations = _evaluate(toolbox, children, rng)
        n_improvements = _improve(search, children, rng)
        population = elite + children
        censuses.append(_census(population, n_evaluations, n_improvements)._replace(diversified=stuck))
        best = merit(censuses[-1].best)
        record, idle = (best, 0) if best > record else (record, idle + 1)
    return Island(island.seed, island.generation + n_generations, population, censuses, record, idle)


def _diversify(toolbox: Toolbox, population: Sequence[Individual], rng: Random) -> list[Individual]:
    """Mutate everyone, the elite too: the run keeps its best apart."""
    with drawing_from(rng, toolbox.mutate) as (mutate,):
        mutants = [mutate(toolbox.clone(member))[0] for member in population]
    for mutant in mutants:
        del mutant.fitness.values
    return mutants


def _breed(search: Search, population: Sequence[Individual], n_children: int, rng: Random) -> list[Individual]:
    toolbox, settings = search
    clone, draw = toolbox.clone, rng.random
    with drawing_from(rng, toolbox.select, toolbox.mate, toolbox.mutate) as (select, mate, mutate):
        children = list(select(population, n_children))
        if len(children) != n_children:
            raise ValueError(f"select returned {len(children)} individuals when asked for {n_children}")
        rng.shuffle(children)  # A ranked selection would otherwise always pair the same neighbours.
        changed: set[int] = set()
        for i in range(1, n_children, 2):
            if draw() < settings.crossover_rate:
                children[i - 1], children[i] = mate(clone(children[i - 1]), clone(children[i]))
                changed.update((i - 1, i))
        for i in range(n_children):
            if draw() < settings.mutation_rate:
                (children[i],) = mutate(children[i] if i in changed else clone(children[i]))
                changed.add(i)
    for i in changed:
        del children[i].fitness.values
    return children


def _evaluate(toolbox: Toolbox, individuals: list[Individual], rng: Random) -> int:
    unscored = [individual for individual in individuals if not individual.fitness.wvalues]
    with nullcontext() if batch_evaluator(toolbox.evaluate) else seeded_globals(rng):
        scores = list(toolbox.map(toolbox.evaluate, unscored))
    try:
        has_nan = any(map(math.isnan, chain.from_iterable(scores)))
    except TypeError:
        raise ValueError(f"evaluate must return a tuple of numbers, such as (0.5,), not {scores[0]!r}") from None
    if has_nan:
        raise ValueError("evaluate returned NaN, which cannot be ranked; return a very bad fitness instead")
    for individual, score in zip(unscored, scores, strict=True):
        individual.fitness.values = score
    return len(unscored)


def _improve(search: Search, children: list[Individual], rng: Random) -> int:
    """Local search, for a toolbox that has one: `improve(individual)` returns it with its new fitness."""
    toolbox, settings = search
    if not hasattr(toolbox, "improve"):
        return 0
    children[:] = ranked(children)
    count = min(settings.n_improved, len(children))
    with drawing_from(rng, toolbox.improve) as (improve,):
        children[:count] = [improve(toolbox.clone(child)) for child in children[:count]]
    return count


def _census(population: Sequence[Individual], n_evaluations: int, n_improvements: int) -> Census:
    merits = list(map(merit, population))
    best = population[merits.index(max(merits))]
    count = len(population)
    return Census(
        best,
        n_evaluations,
        n_improvements,
        mean_fitness=sum(values[0] for values in merits) / count / best.fitness.weights[0],
        mean_size=sum(map(len, population)) / count if hasattr(best, "__len__") else math.nan,
        diversity=len(set(merits)) / count,
    )
