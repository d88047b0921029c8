"""From the best genome to limits that a person would set: none that is idle, each well inside its gap."""

import math
from typing import Any

import numpy as np

from jingpac.grading.problem import Genes, GradingProblem
from jingpac.grading.rule import Floats, GradingRule
from jingpac.grading.sweeps import Point, Scratch, count_deficits, move_limit, trace_curves

SOFTNESS, VOTE_SOFTNESS = 3.0, 1.0  # In misgrades, for 100 rows. Larger tables pin their limits down, and get less.
TIE = 1e-7  # Costs closer than this share of a misgrade are equal.


def place_limits(problem: GradingProblem, genome: Genes) -> GradingRule:
    """The cost on the training rows stays as it is, unless the aim is cautious and some rows are misgraded.

    Then a limit moves to the mean of its possible places, weighted by `exp(-cost / softness)`: on noisy
    rows that is steadier than the single best place. Limits that re-tuning left alone keep their values.
    """
    task, point, scratch = problem.objective, problem.point_of(genome), problem.scratch()
    size, soft = len(problem.grades) / 100, problem.aim.cautious and problem.errors(genome).any()
    softness = (VOTE_SOFTNESS if problem.aim.vote else SOFTNESS) * min(size, size**-0.5) if soft else 0.0
    count_deficits(task, point, scratch.deficits)
    limits = np.full(problem.shape, np.inf)
    kept = np.zeros(problem.shape, bool)
    if problem.start is not None:
        kept = point.cuts == task.start
        limits[kept] = problem.start.limits[kept]
    measures = np.flatnonzero(((point.cuts < task.n_levels) & ~kept).any(axis=0)).tolist()
    for measure in measures:
        _drop_idle_limits(problem, point, scratch, measure, kept[:, measure])
    for measure in measures:
        _centre(problem, point, scratch, measure, kept[:, measure], limits[:, measure], softness)
    # A new limit in the same gap as a kept one must not cross it.
    floor = np.maximum.accumulate(np.where(kept, limits, -np.inf))
    return problem.rule(np.minimum.accumulate(np.maximum(limits, floor)[::-1])[::-1], point.weights)


def _drop_idle_limits(problem: GradingProblem, point: Point, scratch: Scratch, measure: int, kept: Any) -> None:
    trace_curves(problem.objective, point, scratch, measure)
    following = len(problem.levels[measure])
    for grade in reversed(range(len(kept))):
        curve = scratch.curves[grade]
        if not kept[grade] and abs(curve[following] - curve[point.cuts[grade, measure]]) <= TIE * problem.unit:
            move_limit(problem.objective, point, scratch.deficits, grade, measure, following)
        following = int(point.cuts[grade, measure])


def _centre(
    problem: GradingProblem, point: Point, scratch: Scratch, measure: int, kept: Any, limits: Floats, softness: float
) -> None:
    levels, cuts = problem.levels[measure], point.cuts[:, measure]
    trace_curves(problem.objective, point, scratch, measure)
    for cut in sorted(set(cuts.tolist()) - {len(levels)}):
        grades = np.flatnonzero(cuts == cut)  # Grades that share a limit go on sharing it.
        if kept[grades].any() or cut == 0:
            shared = limits[grades[kept[grades]]]
            limits[grades[~kept[grades]]] = shared[0] if len(shared) else levels[0]
            continue
        first, last = int(cuts[cuts < cut].max(initial=0)) + 1, int(cuts[cuts > cut].min(initial=len(levels))) - 1
        costs = scratch.curves[grades, first : last + 1].sum(axis=0) / problem.unit
        costs -= costs[cut - first]
        if softness:
            shares = np.exp((costs.min() - costs) / softness)
            low = high = first + round(float(shares @ np.arange(len(costs)) / shares.sum()))
        else:
            walls = first + np.flatnonzero(np.abs(costs) > TIE)
            low, high = walls[walls < cut].max(initial=first - 1) + 1, walls[walls > cut].min(initial=last + 1) - 1
        limits[grades] = limit = _middle(levels.item(low - 1), levels.item(high), problem.whole[measure])
        for grade in grades.tolist():
            move_limit(problem.objective, point, scratch.deficits, grade, measure, int(levels.searchsorted(limit)))


def _middle(passing: float, failing: float, whole: bool) -> float:
    """A short number above `passing` and at most `failing`, near the middle."""
    middle, gap = passing / 2 + failing / 2, failing / 2 - passing / 2
    if whole:
        return math.floor(middle) + 1
    short = round(middle, -math.floor(math.log10(gap / 2))) if gap > 1e-300 else middle
    return short if passing < short <= failing else failing
