"""The five selections. Each is a DEAP selection: `select(individuals, k)` returns `k` references."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from random import Random
from typing import Any

import numpy as np

from jingpac.core.parameters import check_choice, check_count, check_number
from jingpac.core.randomness import GLOBAL_RNG

Individual = Any

# Larger is better, whichever way the fitness's weights point.
merit = attrgetter("fitness.wvalues")

# Koza's overselection favours the best 32% of a population of 1,000, and the best 320 of a larger one.
KOZA_SHARE, KOZA_GROUP = 0.32, 320


def ranked(individuals: Sequence[Individual]) -> list[Individual]:
    """Best first. Among equals the shorter comes first, which holds back the bloat of trees."""
    if individuals and hasattr(individuals[0], "__len__"):
        individuals = sorted(individuals, key=len)
    return sorted(individuals, key=merit, reverse=True)


def select_best(individuals: Sequence[Individual], k: int, *, rng: Random = GLOBAL_RNG) -> list[Individual]:
    """The `k` best. For more than half of them, the better half takes turns, so that there is pressure."""
    return _take_turns(ranked(individuals), k)


def select_worst(individuals: Sequence[Individual], k: int, *, rng: Random = GLOBAL_RNG) -> list[Individual]:
    """The mirror image of `select_best`."""
    return _take_turns(sorted(individuals, key=merit), k)


def _take_turns(ordered: list[Individual], k: int) -> list[Individual]:
    half = (len(ordered) + 1) // 2
    return [ordered[turn % half] for turn in range(k)]


def select_proportionate(
    individuals: Sequence[Individual], k: int, *, scale: float = 1.0, rng: Random = GLOBAL_RNG
) -> list[Individual]:
    """Spin a wheel on the first objective.

    A maximised value is its own share. A minimised one is an error, and gets Koza's adjusted fitness
    `1 / (1 + scale * error)`. If any value is negative, all are shifted to start from zero.
    """
    values = np.array([individual.fitness.values[0] for individual in individuals], dtype=float)
    values -= values.min(initial=0.0, where=np.isfinite(values))
    shares = values if individuals[0].fitness.weights[0] > 0 else 1 / (1 + scale * values.clip(0))
    shares = np.where(values == -np.inf, individuals[0].fitness.weights[0] < 0, shares)
    if np.isinf(shares).any():
        shares = np.isinf(shares)
    return rng.choices(individuals, shares.tolist() if shares.any() else None, k=k)


def select_overselection(
    individuals: Sequence[Individual],
    k: int,
    *,
    cutoff: float | None = None,
    proportion: float = 0.8,
    scale: float = 1.0,
    rng: Random = GLOBAL_RNG,
) -> list[Individual]:
    """Split off the best share `cutoff`, pick that group with probability `proportion`, and spin inside."""
    if cutoff is None:
        cutoff = min(KOZA_SHARE, KOZA_GROUP / len(individuals))
    ordered = ranked(individuals)
    split = max(1, round(cutoff * len(ordered)))
    upper, lower = ordered[:split], ordered[split:] or ordered
    n_upper = sum(rng.random() < proportion for _ in range(k))
    chosen = select_proportionate(upper, n_upper, scale=scale, rng=rng)
    chosen += select_proportionate(lower, k - n_upper, scale=scale, rng=rng)
    rng.shuffle(chosen)
    return chosen


def select_tournament(
    individuals: Sequence[Individual], k: int, *, size: int = 7, rng: Random = GLOBAL_RNG
) -> list[Individual]:
    """The winners of `k` tournaments among `size` entrants, drawn with replacement."""
    ordered = ranked(individuals)
    # The least of `size` uniform ranks has a closed form, so one draw settles a tournament.
    count, power, draw = len(ordered), 1 / size, rng.random
    return [ordered[-1 - int(count * draw() ** power * (1 - 1e-15))] for _ in range(k)]


def selection(
    name: str, *, tournament_size: int = 7, cutoff: float | None = None, proportion: float = 0.8, scale: float = 1.0
) -> Callable[..., list[Individual]]:
    """The selection called `name`, with those of the settings that concern it."""
    check_count("tournament_size", tournament_size)
    check_number("cutoff", cutoff, 0, 1, optional=True)
    check_number("proportion", proportion, 0, 1)
    selections: dict[str, Callable[..., list[Individual]]] = {
        "tournament": partial(select_tournament, size=tournament_size),
        "proportionate": partial(select_proportionate, scale=scale),
        "overselection": partial(select_overselection, cutoff=cutoff, proportion=proportion, scale=scale),
        "best": select_best,
        "worst": select_worst,
    }
    check_choice("selection", name, selections)
    return selections[name]
