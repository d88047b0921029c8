from random import Random

import numpy as np
import pytest
from deap import base

from jingpac.evolution import select_best, select_overselection, select_proportionate, select_tournament, select_worst


def population(values, weight):
    fitness_type = type("Fitness", (base.Fitness,), {"weights": (weight,)})
    member_type = type("Member", (int,), {})
    members = [member_type(index) for index in range(len(values))]
    for member, value in zip(members, values, strict=True):
        member.fitness = fitness_type((value,))
    return members


def shares(select, members, **settings):
    return np.bincount(select(members, 40_000, rng=Random(0), **settings), minlength=len(members)) / 40_000


def test_best_and_worst_follow_the_direction_of_the_fitness():
    errors = population([3, 1, 4, 2], -1)
    assert select_best(errors, 2) == [1, 3]
    assert select_worst(errors, 1) == [2]
    assert select_best(errors, 4) == [1, 3, 1, 3]


@pytest.mark.parametrize(
    ("values", "weight", "expected"),
    [
        ([1, 3, 0], 1, [1, 3, 0]),
        ([0, 1, 3], -1, [1, 1 / 2, 1 / 4]),
        ([0, 0], 1, [1, 1]),
        ([-2, -1, 1], 1, [0, 1, 3]),
        ([0, np.inf, 1], -1, [1, 0, 1 / 2]),
        ([-np.inf, 1, 1], 1, [0, 1, 1]),
    ],
)
def test_the_wheel_gives_each_its_share(values, weight, expected):
    found = shares(select_proportionate, population(values, weight))
    np.testing.assert_allclose(found, np.divide(expected, sum(expected)), atol=0.01)


def test_overselection_splits_at_the_cutoff_and_spins_inside_each_group():
    found = shares(select_overselection, population([6, 3, 2, 1, 1], 1), cutoff=0.4, proportion=0.9)
    np.testing.assert_allclose(found, [0.6, 0.3, 0.05, 0.025, 0.025], atol=0.01)


def test_a_tournament_matches_drawing_with_replacement():
    found = shares(select_tournament, population([1, 2, 3, 4], 1), size=3)
    np.testing.assert_allclose(found, np.diff((np.arange(5) / 4) ** 3), atol=0.01)
