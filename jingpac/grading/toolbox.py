"""The DEAP toolbox that evolves a table of limits."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np
from deap.base import Toolbox

from jingpac.core.randomness import GLOBAL_RNG
from jingpac.evolution.selection import select_best
from jingpac.evolution.toolbox import BatchEvaluator, FitnessValues, base_toolbox, configured, new_population
from jingpac.grading.operators import Genome, Repairing, one_gene_mutation, random_genome, repair, uniform_crossover
from jingpac.grading.problem import GradingProblem


class TableFitness(BatchEvaluator):
    def __init__(self, problem: GradingProblem) -> None:
        self.problem = problem

    def many(self, individuals: Sequence[Genome]) -> list[FitnessValues]:
        return [(value,) for value in self.problem.fitness(individuals).tolist()]


def toolbox_for(problem: GradingProblem, n_steps: int | None, evaluate: BatchEvaluator | None = None) -> Toolbox:
    """With `n_steps`, the toolbox of guided search."""
    toolbox = base_toolbox(problem, evaluate or TableFitness(problem))
    toolbox.register("clone", Genome.__deepcopy__)
    toolbox.register("individual", random_genome, problem)
    toolbox.register("select", select_best)
    toolbox.register("mate", uniform_crossover, problem=problem)
    toolbox.register("mutate", one_gene_mutation, problem=problem)
    seeds = [] if problem.start is None else [_start_genes(problem, problem.start.limits)]
    if n_steps is not None:
        seeds.append(problem.genes_of(problem.tightest()))
        toolbox.register("improve", improve, problem=problem, n_steps=n_steps)
    toolbox.register("population", seeded_population, toolbox, seeds)
    return toolbox


def _start_genes(problem: GradingProblem, limits: Any) -> list[float]:
    genes = problem.genes_of(problem.plain_point(problem.objective.start))
    for index, limit in enumerate(limits.ravel().tolist()):
        if np.isfinite(limit):
            genes[index] = int(limit) if limit.is_integer() else limit
    return genes


def seeded_population(toolbox: Toolbox, seeds: list[list[float]], n: int, *, rng: Random = GLOBAL_RNG) -> list[Genome]:
    population = new_population(toolbox, n, rng=rng)
    for genome, genes in zip(population, seeds, strict=False):
        genome[:] = genes
    return [repair(genome, toolbox.problem) for genome in population]


def improve(genome: Genome, *, problem: GradingProblem, n_steps: int, rng: Random = GLOBAL_RNG) -> Genome:
    point = problem.point_of(genome)
    # Rounded, so that the order of a sum cannot pass for a gain.
    genome.fitness.values = (round(problem.search(point, n_steps, rng.getrandbits(64)), 9),)
    genome[:] = problem.genes_of(point)
    return repair(genome, problem)


def configure_with_repair(toolbox: Toolbox, configure: Callable[[Toolbox], Any] | None) -> None:
    """Let the user change the toolbox, and hold what they register to the order of the limits."""
    for name in configured(toolbox, configure) & {"mate", "mutate", "population"}:
        toolbox.register(name, Repairing(getattr(toolbox, name), toolbox.problem))
