"""The compiled objective, and the local search that sets one measure's limits exactly.

A limit is held as a *cut*: a row passes it if the rank of its reading is lower. A row's *deficit* for a grade
is the weight of the measures that it fails, and it misses the grade if that exceeds the *slack*. Since limits
are nested, the cost of a row's grade is a sum over the grades that it misses.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.draws import Stream, draw_below
from jingpac.core.kernel import kernel

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

index: Any = np.int64  # One type for every count, or numba compiles a kernel once for each.

MOST_WEIGHT = 12
SLACK_REACH = 6  # How far one step may move the slack.
TOLERANCE, LEAST_GAIN = 1e-9, 1e-7
MOST_TRIES = 50  # Draws in search of a misgraded row.


class Objective(NamedTuple):
    ranks: NDArray[np.uint32]  # (measures, rows)
    n_levels: Ints  # (measures,): distinct readings, and so the cut of an unused limit
    stakes: Floats  # (limits, rows): what it costs that the row misses the grade; below 0 if it should
    missing: Floats  # How surely a row misses a grade, by deficit - slack; the middle entry is for 0.
    start: Ints  # (limits, measures): the cuts before re-tuning
    change_prices: Floats  # (limits, measures); infinite for a locked limit
    limit_price: float
    weight_price: float
    tunes_weights: bool


class Point(NamedTuple):
    cuts: Ints  # (limits, measures)
    weights: Ints  # (measures + 1,): the last entry is the slack


class Scratch(NamedTuple):
    deficits: Ints  # (limits, rows), for the point being worked on
    curves: Floats  # (limits, most levels + 1)
    totals: Floats  # As `curves`.
    tallies: Floats  # (2, greatest deficit + 1)
    shifted: Floats  # (2 * SLACK_REACH + MOST_WEIGHT + 1,)
    order: Ints  # (measures,)


@kernel
def count_deficits(task: Objective, point: Point, deficits: Ints) -> None:
    for grade in range(len(deficits)):
        row = deficits[grade]
        row[:] = 0
        for measure in range(len(task.ranks)):
            if point.cuts[grade, measure] < task.n_levels[measure]:
                add_failures(task.ranks[measure], point.cuts[grade, measure], point.weights[measure], row)


@kernel
def add_failures(ranks: NDArray[np.uint32], cut: Any, weight: Any, deficits: Ints) -> None:
    for i in range(len(ranks)):
        deficits[i] += weight if np.int32(ranks[i]) >= cut else np.int32(0)


@kernel
def move_limit(task: Objective, point: Point, deficits: Ints, grade: int, measure: int, cut: int) -> None:
    old, new, weight = point.cuts[grade, measure], np.int32(cut), point.weights[measure]
    if old != new:
        ranks, row = task.ranks[measure], deficits[grade]
        low, high, step = min(old, new), max(old, new), np.int32(weight if new < old else -weight)
        for i in range(len(ranks)):
            row[i] += step if (np.int32(ranks[i]) >= low) & (np.int32(ranks[i]) < high) else np.int32(0)
        point.cuts[grade, measure] = new


@kernel
def move_weight(task: Objective, point: Point, deficits: Ints, measure: int, weight: int) -> None:
    if weight != point.weights[measure]:
        step = np.int32(weight - point.weights[measure])
        for grade in range(len(deficits)):
            add_failures(task.ranks[measure], point.cuts[grade, measure], step, deficits[grade])
        point.weights[measure] = weight


@kernel
def price_of_measure(task: Objective, point: Point, measure: int) -> float:
    price, following = 0.0, task.n_levels[measure]
    for grade in range(len(point.cuts) - 1, -1, -1):
        cut = point.cuts[grade, measure]
        price += task.limit_price if cut < following else 0.0
        price += task.change_prices[grade, measure] if cut != task.start[grade, measure] else 0.0
        following = cut
    return price + (task.weight_price * point.weights[measure] if following < task.n_levels[measure] else 0.0)


@kernel
def total_loss(task: Objective, point: Point, deficits: Ints) -> float:
    """The cost beyond that of giving every row the best grade, prices included."""
    missing, loss = task.missing[len(task.missing) // 2 - point.weights[-1] :], 0.0
    for i in range(deficits.shape[1]):
        missed = 1.0
        for grade in range(len(deficits)):
            missed = min(missed, missing[np.uint32(deficits[grade, i])])  # A row stops at the first grade it makes.
            loss += missed * task.stakes[grade, i]
    for measure in range(len(task.ranks)):
        loss += price_of_measure(task, point, measure)
    return loss


@kernel
def score_points(task: Objective, cuts: Ints, weights: Ints, deficits: Ints, losses: Floats) -> None:
    for at in range(len(losses)):
        point = Point(cuts[at], weights[at])
        count_deficits(task, point, deficits)
        losses[at] = total_loss(task, point, deficits)


@kernel
def trace_curves(task: Objective, point: Point, scratch: Scratch, measure: int) -> None:
    """Set `curves[grade, cut]` to the cost of each cut, up to a constant, with the other measures as they are."""
    ranks, weight, n_levels = task.ranks[measure], point.weights[measure], task.n_levels[measure]
    missing = task.missing[len(task.missing) // 2 - point.weights[-1] :]
    effects = scratch.tallies[0]
    for deficit in range(point.weights[:-1].sum() - weight + 1):
        effects[deficit] = missing[deficit] - missing[deficit + weight]
    for grade in range(len(point.cuts)):
        curve, cut = scratch.curves[grade], point.cuts[grade, measure]
        stakes, deficits, steps = task.stakes[grade], scratch.deficits[grade], curve[1 : n_levels + 1]
        curve[: n_levels + 1] = 0.0
        for i in range(len(ranks)):
            others = np.uint32(deficits[i] - weight * (ranks[i] >= cut))
            steps[ranks[i]] += stakes[i] * effects[others]
        total = 0.0
        for level in range(len(steps)):
            total += steps[level]
            steps[level] = total


@kernel
def sweep_limits(task: Objective, point: Point, scratch: Scratch, measure: int, stream: Stream) -> bool:
    """Give one measure its best nested limits, by dynamic programming over the grades. True if that gained."""
    trace_curves(task, point, scratch, measure)
    n_cuts, last = task.n_levels[measure] + 1, len(point.cuts) - 1
    before = price_of_measure(task, point, measure)
    for grade in range(last + 1):
        curve, totals = scratch.curves[grade, :n_cuts], scratch.totals[grade, :n_cuts]
        before += curve[point.cuts[grade, measure]]
        if grade == 0:
            for cut in range(n_cuts):
                totals[cut] = curve[cut] + (task.weight_price * point.weights[measure] if cut < n_cuts - 1 else 0.0)
        else:
            earlier, least = scratch.totals[grade - 1], np.inf
            for cut in range(n_cuts):
                least = min(least, earlier[cut])
                totals[cut] = curve[cut] + min(earlier[cut], least + task.limit_price)
        if task.change_prices[grade, measure] > 0:
            for cut in range(n_cuts):
                totals[cut] += task.change_prices[grade, measure] if cut != task.start[grade, measure] else 0.0
    chosen, after = index(n_cuts - 1), 0.0
    for grade in range(last, -1, -1):
        totals = scratch.totals[grade]
        least = totals[chosen] - task.limit_price
        margin = TOLERANCE if draw_below(stream, 2) else -TOLERANCE  # The loosest or the tightest of equals.
        for cut in range(chosen - 1, -1, -1):
            if totals[cut] < least + margin:
                least, chosen = totals[cut], cut
        after = least + task.limit_price if grade == last else after
        move_limit(task, point, scratch.deficits, grade, measure, chosen)
    return after < before - LEAST_GAIN


@kernel
def sweep_weight(task: Objective, point: Point, scratch: Scratch, measure: int) -> bool:
    """Give one measure its best weight, together with the best slack nearby. True if that gained."""
    ranks, weight, slack = task.ranks[measure], index(point.weights[measure]), index(point.weights[-1])
    n_deficits, middle = point.weights[:-1].sum() - weight + 1, len(task.missing) // 2
    tallies, shifted = scratch.tallies, scratch.shifted
    tallies[:, :n_deficits] = 0.0
    for grade in range(len(point.cuts)):
        stakes, deficits, cut = task.stakes[grade], scratch.deficits[grade], point.cuts[grade, measure]
        for i in range(len(ranks)):
            fails = np.uint32(ranks[i] >= cut)
            tallies[fails, np.uint32(deficits[i] - weight * fails)] += stakes[i]
    # The rows that fail this measure care only for slack - weight.
    lowest, highest = max(slack - SLACK_REACH, 0), slack + SLACK_REACH
    for shift in range(lowest - MOST_WEIGHT, highest + 1):
        shifted[shift - lowest + MOST_WEIGHT] = weighted_sum(tallies[1, :n_deficits], task.missing[middle - shift :])
    price = task.weight_price if point.cuts[0, measure] < task.n_levels[measure] else 0.0
    least = weighted_sum(tallies[0, :n_deficits], task.missing[middle - slack :])
    least += shifted[slack - weight - lowest + MOST_WEIGHT] + price * weight
    best_weight, best_slack = weight, slack
    for new_slack in range(lowest, highest + 1):
        passing = weighted_sum(tallies[0, :n_deficits], task.missing[middle - new_slack :])
        for new_weight in range(max(1, new_slack - n_deficits + 1), MOST_WEIGHT + 1):
            loss = passing + shifted[new_slack - new_weight - lowest + MOST_WEIGHT] + price * new_weight
            if loss < least - LEAST_GAIN:
                least, best_weight, best_slack = loss, new_weight, new_slack
    move_weight(task, point, scratch.deficits, measure, best_weight)
    point.weights[-1] = best_slack
    return best_weight != weight or best_slack != slack


@kernel
def weighted_sum(values: Floats, weights: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i] * weights[i]
    return total


@kernel
def push_limit(task: Objective, point: Point, deficits: Ints, grade: int, measure: int, cut: int) -> None:
    """Move a limit, and those of the other grades that are in its way."""
    for other in range(len(point.cuts)):
        old = point.cuts[other, measure]
        if other == grade or (old > cut if other < grade else old < cut):
            move_limit(task, point, deficits, other, measure, cut)


@kernel
def kick(task: Objective, point: Point, deficits: Ints, stream: Stream) -> None:
    """Leave a local optimum: put one misgraded row right, or disturb one measure."""
    n_measures, n_rows = task.ranks.shape
    grade, measure = draw_below(stream, len(deficits)), draw_below(stream, n_measures)
    row = draw_below(stream, n_rows)
    if task.tunes_weights and draw_below(stream, 3):
        push_limit(task, point, deficits, grade, measure, index(task.ranks[measure, row]))
        weight = 1 + draw_below(stream, MOST_WEIGHT)
        slack = point.weights[-1] + (weight - point.weights[measure]) // 2
        move_weight(task, point, deficits, measure, weight)
        point.weights[-1] = min(max(slack, 0), point.weights[:-1].sum())
        return
    if draw_below(stream, 4) == 0:
        push_limit(task, point, deficits, grade, measure, index(task.n_levels[measure]))
        return
    for _ in range(MOST_TRIES):
        misses = deficits[grade, row] > point.weights[-1]
        if misses and task.stakes[grade, row] > 0:
            for other in range(n_measures):
                if task.ranks[other, row] >= point.cuts[grade, other]:
                    push_limit(task, point, deficits, grade, other, index(task.ranks[other, row]) + 1)
            return
        if not misses and task.stakes[grade, row] < 0:
            for _ in range(n_measures // 2):  # Prefer a measure on which the row is nearly the worst.
                other = draw_below(stream, n_measures)
                if task.ranks[other, row] / task.n_levels[other] > task.ranks[measure, row] / task.n_levels[measure]:
                    measure = other
            break
        row = draw_below(stream, n_rows)
    push_limit(task, point, deficits, grade, measure, index(task.ranks[measure, row]))


@kernel
def descend(task: Objective, point: Point, kept: Point, scratch: Scratch, most_steps: int, stream: Stream) -> int:
    """Sweep the measures in random order until none gains, and return the number of sweeps.

    Those that differ from `kept` come last, or their sweeps would only undo the kick.
    """
    order, n_measures = scratch.order, len(scratch.order)
    for measure in range(n_measures):
        place = draw_below(stream, measure + 1)
        order[measure] = order[place]
        order[place] = measure
    front = 0
    for place in range(n_measures):
        same = True
        for grade in range(len(point.cuts)):
            same &= point.cuts[grade, order[place]] == kept.cuts[grade, order[place]]
        if same:
            order[front], order[place] = order[place], order[front]
            front += 1
    n_steps = n_idle = 0
    while n_idle < n_measures and n_steps < most_steps:
        measure = index(order[n_steps % n_measures])
        gained = sweep_limits(task, point, scratch, measure, stream)
        if task.tunes_weights:
            gained |= sweep_weight(task, point, scratch, measure)
        n_steps, n_idle = n_steps + 1, 1 if gained else n_idle + 1
    return n_steps


@kernel
def copy_point(source: Point, target: Point) -> None:
    for at in range(len(source.weights)):
        target.weights[at] = source.weights[at]
    for grade in range(len(source.cuts)):
        for measure in range(source.cuts.shape[1]):
            target.cuts[grade, measure] = source.cuts[grade, measure]


@kernel
def search_burst(task: Objective, best: Point, point: Point, scratch: Scratch, n_steps: int, stream: Stream) -> float:
    """Improve `best` by `n_steps` sweeps of iterated local search, and return its loss."""
    copy_point(best, point)
    count_deficits(task, point, scratch.deficits)
    least, promising = total_loss(task, point, scratch.deficits), True
    while n_steps > 0:
        # One pass shows whether a kick is worth following up.
        n_steps -= descend(task, point, best, scratch, index(n_steps if promising else len(scratch.order)), stream)
        loss = total_loss(task, point, scratch.deficits)
        promising = not promising and loss < least - LEAST_GAIN
        if loss <= least + TOLERANCE:
            least = loss
            copy_point(point, best)
        else:
            copy_point(best, point)
            count_deficits(task, point, scratch.deficits)
        if not promising:
            kick(task, point, scratch.deficits, stream)
    return least
