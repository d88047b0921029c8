"""The DEAP toolbox that evolves grammars."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from deap.base import Toolbox
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets

from jingpac.core.blas import one_blas_thread
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.validation import check_finite
from jingpac.evolution.selection import Individual, select_tournament
from jingpac.evolution.toolbox import BatchEvaluator, FitnessValues, base_toolbox
from jingpac.lsystem.front import Trial, pareto_front
from jingpac.lsystem.genome import mutate_codons, random_genome, swap_genes
from jingpac.lsystem.problem import NetworkProblem, Recipe

TOURNAMENT_SIZE = 3


class NetworkCost(BatchEvaluator):
    """Grow, train and price each genome's network.

    The run's front is handed down in the genomes, not kept here, so it comes back whole from other processes.
    """

    def __init__(self, problem: NetworkProblem) -> None:
        self.problem = problem

    def many(self, individuals: Sequence[Individual]) -> list[FitnessValues]:
        with one_blas_thread():
            trials = list(map(self.problem.trial, individuals))
        front = pareto_front(chain(inherited_trials(individuals), trials))
        for individual in individuals:
            if hasattr(individual, "fitness"):
                individual.front = front
        return [(self.problem.cost(trial),) for trial in trials]


def inherited_trials(individuals: Iterable[Individual]) -> Iterable[Trial]:
    return chain.from_iterable(getattr(individual, "front", ()) for individual in individuals)


def make_toolbox(X: ArrayLike, y: ArrayLike, *, random_state: Seed = 0, **settings: Any) -> Toolbox:
    """A toolbox for grammars whose networks tell the classes `y` from the table `X`.

    It runs under `jingpac.evolve` and under DEAP's own algorithms. An individual is a list of whole numbers, so DEAP's
    operators for lists apply. `settings` are those of `LSystemClassifier` from `unit_cost` to `weight_decay`;
    `random_state` fixes the folds and the starting weights. `toolbox.problem` has `grammar(genome)`,
    `network(genome)`, `trial(genome)` (error and size) and `errors(genome)` (row by row).
    """
    table, labels = np.asarray(X, np.float64), np.asarray(y)
    if table.ndim != 2 or not table.size or labels.shape != table.shape[:1]:
        raise ValueError(f"X must be a table with a row per value of y, not {table.shape} beside {labels.shape}")
    check_finite(table)
    check_classification_targets(labels)
    names, classes = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        raise ValueError("y has only one class; at least two are needed")
    return toolbox_for(NetworkProblem(table, classes, np.ones(len(names)), Recipe(**settings), own_rng(random_state)))


def toolbox_for(problem: NetworkProblem) -> Toolbox:
    toolbox = base_toolbox(problem, NetworkCost(problem))
    toolbox.register("individual", random_genome)
    toolbox.register("select", select_tournament, size=TOURNAMENT_SIZE)
    toolbox.register("mate", swap_genes)
    toolbox.register("mutate", mutate_codons)
    return toolbox
