"""The default price of a limit."""

import numpy as np
from numpy.typing import NDArray

from jingpac.grading.orientation import noise_level
from jingpac.grading.placing import place_limits
from jingpac.grading.problem import GradingProblem, Layout
from jingpac.grading.rule import Floats, Ints

PLACES_PER_MEASURE, MOST_NOISE = 30, 0.3
# Fewer rows cannot judge a price, and more can afford every limit that matters.
JUDGED_SIZES = range(50, 2001)
CLEAR_SAVING = 1.5  # In standard errors.
N_FOLDS, FOLD_PASSES = 5, 20


def price_of_chance(X: NDArray[np.generic], classes: Ints, layout: Layout) -> float:
    """The misgrades that a limit must save: the nats that it takes to name one, over those that a row is worth."""
    noise = min(max(noise_level(X, classes, layout), 1 / len(X)), MOST_NOISE)
    odds = (1 - noise) * (len(layout.class_indices) - 1) / noise
    return float(np.log(PLACES_PER_MEASURE * len(layout.directions)) / np.log(odds))


def price_backfires(priced: GradingProblem, free: GradingProblem, X: NDArray[np.generic]) -> bool:
    """Whether held-out rows fare clearly better with no price. They do if many limits each do little."""
    folds = np.empty(len(X), int)
    folds[priced.grades.argsort(kind="stable")] = np.arange(len(X)) % N_FOLDS
    savings = _held_out_costs(priced, X, folds) - _held_out_costs(free, X, folds)
    return bool(savings.sum() > CLEAR_SAVING * np.sqrt((savings**2).sum()))


def _held_out_costs(problem: GradingProblem, X: NDArray[np.generic], folds: Ints) -> Floats:
    costs = np.empty(len(X))
    for fold in range(N_FOLDS):
        held = folds == fold
        rest = problem.with_objective(stakes=problem.objective.stakes * ~held)
        point = rest.plain_point(np.tile(rest.objective.n_levels, (rest.shape[0], 1)))
        rest.search(point, FOLD_PASSES * rest.shape[1], seed=fold)
        given = place_limits(rest, rest.genes_of(point)).grades(X[held])
        costs[held] = problem.aim.costs[problem.grades[held], given]
    return costs
