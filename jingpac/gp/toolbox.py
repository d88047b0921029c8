"""The DEAP toolbox that evolves one yes/no program."""

from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

import numpy as np
from deap import gp
from deap.base import Toolbox
from numpy.typing import ArrayLike, NDArray

from jingpac.core.parameters import check_choice, check_count, check_number, check_positive
from jingpac.core.randomness import GLOBAL_RNG, drawing_from
from jingpac.core.validation import check_bits
from jingpac.evolution.selection import selection
from jingpac.evolution.toolbox import base_toolbox, configured
from jingpac.gp.limits import UNLIMITED, Limits, limited
from jingpac.gp.operators import NODE_CHOICES, ramped_half_and_half, subtree_crossover, subtree_mutation
from jingpac.gp.primitives import DEFAULT_FUNCTIONS, Program, primitive_set
from jingpac.gp.problem import BitProblem, ErrorRate, GuidedSearch
from jingpac.gp.table import BitTable
from jingpac.gp.terminals import Terminals
from jingpac.gp.thresholds import Tests

MOST_DEPTH = 90  # Python's parser, and so `deap.gp.compile`, gives up not far beyond.
START_HEIGHTS = {"classic": (2, 6), "guided": (1, 3)}
GUIDED_MISS_WEIGHT, GUIDED_STEPS = 1.5, 3000
GUIDED_MAX_GATES = 250  # Per program, unless the user sets a limit.
GUIDED_GATE_CEILING = 10_000  # Bounds a burst's scratch space under a limit that is only nominal.


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How one program is searched for. `GPClassifier` documents each setting."""

    search: str = "classic"
    functions: tuple[str, ...] = DEFAULT_FUNCTIONS
    fitness: str = "weighted"
    miss_weight: float | None = None
    selection: str = "tournament"
    tournament_size: int = 7
    cutoff: float | None = None
    proportion: float = 0.8
    node_choice: str = "koza"
    max_depth: int = 17
    max_gates: int | None = None
    gate_cost: float = 1.0
    n_steps: int | None = None

    def __post_init__(self) -> None:
        check_choice("search", self.search, START_HEIGHTS)
        check_choice("fitness", self.fitness, ("weighted", "accuracy"))
        check_choice("node_choice", self.node_choice, NODE_CHOICES)
        check_positive("miss_weight", self.miss_weight, optional=True)
        if self.fitness == "accuracy" and self.miss_weight not in (None, 1):
            raise ValueError('fitness="accuracy" prices every error alike; miss_weight needs fitness="weighted"')
        check_count("max_depth", self.max_depth, 0)
        check_number("max_depth", self.max_depth, 0, MOST_DEPTH)
        check_count("max_gates", self.max_gates, 0, optional=True)
        check_number("gate_cost", self.gate_cost, 0, 100)
        check_count("n_steps", self.n_steps, optional=True)

    @property
    def limits(self) -> Limits:
        default, ceiling = (GUIDED_MAX_GATES, GUIDED_GATE_CEILING) if self.search == "guided" else (UNLIMITED,) * 2
        return Limits(int(self.max_depth), default if self.max_gates is None else min(int(self.max_gates), ceiling))

    @property
    def steps(self) -> int:
        return int(self.n_steps or GUIDED_STEPS)

    @property
    def price_of_a_miss(self) -> float | None:
        if self.fitness == "accuracy":
            return 1.0
        return self.miss_weight or (GUIDED_MISS_WEIGHT if self.search == "guided" else None)


def make_toolbox(X: ArrayLike, y: ArrayLike, **settings: Any) -> Toolbox:
    """A toolbox for the program that answers `y` (yes or no) from the bits `X`.

    It runs under `jingpac.evolve` and under DEAP's own algorithms. `settings` are those of `GPClassifier` that
    concern one program, with `search="classic"` as the default; `"guided"` adds `improve`, which `evolve`
    calls. `toolbox.pset` is the primitive set, and `toolbox.problem.errors(program)` gives errors by row.
    """
    bits, target = np.asarray(X), np.asarray(y)
    if bits.ndim != 2 or target.shape != bits.shape[:1]:
        raise ValueError(f"X must be a table with a row per value of y, not {bits.shape} beside {target.shape}")
    check_bits(bits)
    if set(np.unique(target).tolist()) != {0, 1}:
        raise ValueError("y must hold both yes and no, as booleans or as 1 and 0, and nothing else")
    recipe = Recipe(**settings)
    table = BitTable(bits, target.astype(np.intp), Terminals(Tests.of_bits(bits.shape[1]), bits.shape[1]))
    return toolbox_for(table, primitive_set(bits.shape[1], recipe.functions), 1, recipe)


def toolbox_for(
    table: BitTable,
    pset: gp.PrimitiveSet,
    positive_class: int,
    recipe: Recipe,
    class_weights: NDArray[np.float64] | None = None,
) -> Toolbox:
    problem = BitProblem(table, pset, positive_class, recipe.price_of_a_miss, class_weights)
    if recipe.search == "guided":
        guided = GuidedSearch(problem, recipe.limits, recipe.gate_cost, recipe.steps)
        toolbox = base_toolbox(problem, guided)
        toolbox.register("improve", guided.improve)
    else:
        toolbox = base_toolbox(problem, ErrorRate(problem))
    select = selection(
        recipe.selection,
        tournament_size=recipe.tournament_size,
        cutoff=recipe.cutoff,
        proportion=recipe.proportion,
        scale=problem.total_error,
    )
    toolbox.pset = pset
    toolbox.register("clone", Program.__deepcopy__)
    toolbox.register("individual", new_program, pset, START_HEIGHTS[recipe.search], recipe.limits)
    toolbox.register("select", select)
    toolbox.register("mate", limited(partial(subtree_crossover, node_choice=recipe.node_choice), *recipe.limits))
    mutation = partial(subtree_mutation, pset=pset, node_choice=recipe.node_choice)
    toolbox.register("mutate", limited(mutation, *recipe.limits))
    return toolbox


def new_program(
    pset: gp.PrimitiveSet, heights: tuple[int, int], limits: Limits, *, rng: Random = GLOBAL_RNG
) -> Program:
    lowest, highest = heights[0], min(heights[1], limits.max_depth)
    while not limits.allow(nodes := ramped_half_and_half(pset, min(lowest, highest), highest, rng=rng)):
        highest -= 1
    return Program(nodes)


def start_from(toolbox: Toolbox, seeds: list[Program]) -> None:
    """Make `seeds` the first programs of each new population."""
    toolbox.register("population", _seeded_population, toolbox.population, seeds)


def _seeded_population(population: Any, seeds: list[Program], n: int, *, rng: Random = GLOBAL_RNG) -> list[Program]:
    return [*map(deepcopy, seeds[:n]), *population(n=max(0, n - len(seeds)), rng=rng)]


def configure_within_limits(toolbox: Toolbox, configure: Any, recipe: Recipe) -> None:
    """Let the user change the toolbox, and hold what they register to the same limits."""
    changed = configured(toolbox, configure)
    for name in changed & {"mate", "mutate"}:
        toolbox.register(name, limited(getattr(toolbox, name), *recipe.limits))
    if changed & {"individual", "population"}:
        toolbox.register("population", _checked_population, toolbox.population, recipe.limits)


def _checked_population(population: Any, limits: Limits, n: int, *, rng: Random = GLOBAL_RNG) -> list[Program]:
    with drawing_from(rng, population) as (new_population,):
        programs = new_population(n=n)
    if not all(map(limits.allow, programs)):
        raise ValueError("the registered `individual` or `population` makes trees past max_depth or max_gates")
    return programs
