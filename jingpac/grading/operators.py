"""The genome and its operators. Each leaves a better grade's limits no looser than a worse grade's."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any, Self

import numpy as np
from deap import base

from jingpac.core.randomness import GLOBAL_RNG
from jingpac.grading.problem import GradingProblem
from jingpac.grading.sweeps import MOST_WEIGHT


class Agreement(base.Fitness):
    weights = (1.0,)


class Genome(list[float]):
    """`P1[1..15]` then `P2[1..15]`, for three grades and 15 measures; then any weights and the quota."""

    def __init__(self, genes: Iterable[float] = ()) -> None:
        super().__init__(genes)
        self.fitness = Agreement()

    def __deepcopy__(self, memo: Any = None) -> Self:
        copy = type(self)(self)
        copy.fitness.wvalues = self.fitness.wvalues
        return copy


def random_gene(problem: GradingProblem, index: int, rng: Random) -> float:
    """Any whole number that some reading passes; for real readings, a reading."""
    n_measures = problem.shape[1]
    if index >= problem.n_limits:
        return rng.randint(1, MOST_WEIGHT * (1 if index < problem.n_limits + n_measures else n_measures))
    measure = index % n_measures
    levels = problem.levels[measure]
    if problem.whole[measure]:
        return rng.randint(int(levels[0]) + 1, int(levels[-1]) + 1)
    return problem.gene(measure, rng.randint(1, len(levels)))


def random_genome(problem: GradingProblem, *, rng: Random = GLOBAL_RNG) -> Genome:
    return repair(Genome(random_gene(problem, index, rng) for index in range(problem.n_genes)), problem)


def uniform_crossover(
    first: Genome, second: Genome, *, problem: GradingProblem, rng: Random = GLOBAL_RNG
) -> tuple[Genome, Genome]:
    swaps = rng.getrandbits(len(first))
    for index in range(len(first)):
        if swaps >> index & 1:
            first[index], second[index] = second[index], first[index]
    return repair(first, problem), repair(second, problem)


def one_gene_mutation(genome: Genome, *, problem: GradingProblem, rng: Random = GLOBAL_RNG) -> tuple[Genome]:
    index = rng.randrange(len(genome))
    genome[index] = random_gene(problem, index, rng)
    return (repair(genome, problem),)


def repair(genome: Genome, problem: GradingProblem) -> Genome:
    """Sort each measure's limits, put locked ones back, and keep the quota within reach."""
    n_limits, n_measures, start = problem.n_limits, problem.shape[1], problem.start
    for index in range(n_limits - n_measures):
        if genome[index] > genome[index + n_measures]:
            column = slice(index % n_measures, n_limits, n_measures)
            genome[column] = sorted(genome[column])
    if start is not None:
        for grade, measure in np.argwhere(start.locked).tolist():
            column, limit = slice(measure, n_limits, n_measures), start.limits.item(grade, measure)
            genes = genome[column]
            better, worse = genes[:grade], genes[grade + 1 :]
            genome[column] = [*(min(gene, limit) for gene in better), limit, *(max(gene, limit) for gene in worse)]
    if problem.fixed_votes is not None:
        genome[n_limits:] = problem.fixed_votes.tolist()
    elif problem.aim.vote:
        genome[-1] = min(genome[-1], sum(genome[n_limits:-1]))
    return genome


class Repairing:
    """Another's operator, with its results repaired."""

    def __init__(self, func: Callable[..., Any], problem: GradingProblem) -> None:
        self.func, self.problem = func, problem

    def __call__(self, *arguments: Any, **keywords: Any) -> list[Genome]:
        return [repair(genome, self.problem) for genome in self.func(*arguments, **keywords)]
