"""The parts that every toolbox of ours shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any

from deap.base import Toolbox

from jingpac.core.parameters import check_function
from jingpac.core.randomness import GLOBAL_RNG, drawing_from
from jingpac.evolution.selection import Individual

FitnessValues = tuple[float, ...]


class BatchEvaluator(ABC):
    """An `evaluate` that can score a whole generation in one call, and draws from no global stream."""

    @abstractmethod
    def many(self, individuals: Sequence[Individual]) -> list[FitnessValues]: ...

    def __call__(self, individual: Individual) -> FitnessValues:
        return self.many([individual])[0]


def batch_evaluator(function: Callable[..., Any]) -> BatchEvaluator | None:
    """The evaluator behind a toolbox's entry, or None for a foreign function."""
    while isinstance(function, partial) and not function.args and not function.keywords:
        function = function.func
    return function if isinstance(function, BatchEvaluator) else None


def batch_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> Iterable[Any]:
    """`map`, except that a `BatchEvaluator` gets all the individuals at once."""
    evaluator = batch_evaluator(function)
    return map(function, *iterables) if evaluator is None else evaluator.many(list(*iterables))


def new_population(toolbox: Toolbox, n: int, *, rng: Random = GLOBAL_RNG) -> list[Individual]:
    # `individual` is looked up now, so that one registered after `population` is really used.
    with drawing_from(rng, toolbox.individual) as (individual,):
        return [individual() for _ in range(n)]


def base_toolbox(problem: Any, evaluate: BatchEvaluator) -> Toolbox:
    """A toolbox with `problem`, `evaluate`, `map` and `population`; the method adds its operators."""
    toolbox = Toolbox()
    toolbox.problem = problem
    toolbox.register("evaluate", evaluate)
    toolbox.register("map", batch_map)
    toolbox.register("population", new_population, toolbox)
    return toolbox


def configured(toolbox: Toolbox, configure: Callable[[Toolbox], Any] | None) -> set[str]:
    """Let the user change the toolbox, and return the names that they registered."""
    check_function("configure", configure)
    before = dict(vars(toolbox))
    if configure:
        configure(toolbox)
    changed = {name for name, entry in vars(toolbox).items() if entry is not before.get(name)}
    if "evaluate" in changed and "improve" in before:
        raise ValueError('guided search has its own objective; to register `evaluate`, use search="classic"')
    if changed & {"individual", "population"} and "clone" not in changed:
        toolbox.register("clone", deepcopy)  # Their individuals may carry more than a fitness.
    return changed
