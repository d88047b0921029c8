"""Learning the order of the grades, which end is best, and which way each measure runs."""

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.grading.problem import Aim, GradingProblem, Layout
from jingpac.grading.rule import ABOVE, BELOW, Floats, Ints, worst_readings

SAMPLE_ROWS, PROBE_ROWS = 4000, 1500
CLEAR_TREND = 3.0  # In standard errors.
PROBE_PASSES = 8
MOST_PERMUTED_GRADES = 4


class Orientation(NamedTuple):
    layout: Layout
    perfect: bool  # Whether limits can grade every training row as the expert did.


def orient(
    X: NDArray[Any], classes: Ints, labels: NDArray[Any], n_cameras: int, order: Ints | None, known: Ints, vote: bool
) -> Orientation:
    """Complete what the user gave: `order` (class indices, best first) and `known` directions, 0 where open.

    A reading that worsens towards one end improves towards the other, so only the shape of the rule can tell
    which end is best: a good item passes every limit, and a bad one need fail only one. The custom stands
    unless the other end fits clearly better.
    """
    rows = _sample(classes, SAMPLE_ROWS)
    sample, sampled = X[rows], classes[rows]
    sides = _both_sides(sample, n_cameras)
    scores = _standardised(sides[0] / 2 - sides[1] / 2)
    orders = [order] if order is not None else _likely_orders(scores, sampled, labels, known)
    layouts = [Layout(n_cameras, _directions(sides, scores, o.argsort()[sampled], known), o) for o in orders]
    rivals = list(layouts)
    if order is None and _is_text(labels) and len(labels) <= MOST_PERMUTED_GRADES:
        rivals += [Layout(n_cameras, layouts[0].directions, np.array(o)) for o in permutations(range(len(labels)))]
    for layout in rivals:
        grades = layout.class_indices.argsort()[classes]
        directions = _perfect_directions(sides, grades[rows], layout.directions, known)
        if directions is not None and len(sample) < len(X):
            directions = _perfect_directions(_both_sides(X, n_cameras), grades, directions, known)
        if directions is not None:
            return Orientation(Layout(n_cameras, directions, layout.class_indices), True)
    if len(layouts) == 1 or (vote and n_cameras == 1):  # A vote on one camera reads the same from either end.
        return Orientation(layouts[0], False)
    rows = _sample(sampled, PROBE_ROWS)
    usual, other = (_probe(sample[rows], sampled[rows], layout, vote) for layout in layouts)
    doubt = (1 if _is_text(labels) else CLEAR_TREND) * np.sqrt(usual + other)  # Text has the weaker custom.
    return Orientation(layouts[bool(other < usual - doubt)], False)


def noise_level(X: NDArray[Any], classes: Ints, layout: Layout) -> float:
    """A quick estimate of the share of rows that limits will misgrade."""
    rows = _sample(classes, PROBE_ROWS)
    return _probe(X[rows], classes[rows], layout, vote=False) / len(classes[rows])


def _is_text(labels: NDArray[Any]) -> bool:
    return isinstance(labels[0], str | bytes)


def _sample(classes: Ints, size: int) -> Any:
    if len(classes) <= size:
        return slice(None)
    one_of_each = np.empty(classes.max() + 1, np.intp)
    one_of_each[classes] = np.arange(len(classes))
    return np.union1d(np.random.default_rng(0).choice(len(classes), size, replace=False), one_of_each)


def _both_sides(X: NDArray[Any], n_cameras: int) -> list[Floats]:
    """The worst readings if every measure passes below its limit, and if every one passes above."""
    return [worst_readings(X, n_cameras, np.full(X.shape[1] // n_cameras, way)) for way in (BELOW, ABOVE)]


def _standardised(readings: Floats) -> Floats:
    """Each measure with mean 0 and deviation 1, once its wildest readings have been drawn in."""
    edge = readings.shape[1] // 50
    ordered = np.sort(readings)
    low, high = ordered[:, [edge]], ordered[:, [-1 - edge]]
    scaled = (readings.clip(low, high) - low) / np.where(high > low, high - low, 1)
    scaled -= scaled.mean(axis=1, keepdims=True)
    return scaled / np.maximum(scaled.std(axis=1, keepdims=True), 1e-12)


def _likely_orders(scores: Floats, classes: Ints, labels: NDArray[Any], known: Ints) -> list[Ints]:
    """The customary order and its reverse; only one of them if known directions settle it."""
    counts = np.bincount(classes)
    means = np.array([np.bincount(classes, row) for row in scores]) / counts
    if _is_text(labels):
        # Along the line on which the grades differ most, with low readings (few defects) first.
        axis = np.linalg.svd(means * np.sqrt(counts), full_matrices=False)[0][:, 0]
        order = np.argsort(np.copysign(1, axis.sum()) * axis @ means, kind="stable")
    else:  # Marks count up from 0, and places count down from 1.
        order = np.arange(len(labels))[:: -1 if labels[0] <= 0 else 1]
    if known.any():
        return [order if known @ means @ (counts * order.argsort()) >= 0 else order[::-1]]
    return [order, order[::-1]]


def _directions(sides: list[Floats], scores: Floats, grades: Ints, known: Ints) -> Ints:
    badness = (grades - grades.mean()) / grades.std()
    trends = (scores * badness).sum(axis=1) / np.sqrt(len(grades))
    # A measure that rejects only a few rows has little trend; the tail with the worse grades shows its way.
    for measure in np.flatnonzero((np.abs(trends) < CLEAR_TREND) & (known == 0)):
        trends[measure] += _worst_tail(sides[0][measure], badness) - _worst_tail(sides[1][measure], badness)
    return np.where(known != 0, known, np.where(trends >= 0, BELOW, ABOVE))


def _worst_tail(readings: Floats, badness: Floats) -> float:
    """In standard errors, how much worse than the rest the rows above the best single limit are."""
    order = np.argsort(-readings, kind="stable")
    sizes = np.flatnonzero(np.diff(readings[order])) + 1
    excess = badness[order].cumsum()[sizes - 1] / np.sqrt(sizes * (1 - sizes / len(readings)))
    return float(excess.max(initial=0))


def _perfect_directions(sides: list[Floats], grades: Ints, guess: Ints, known: Ints) -> Ints | None:
    """Directions under which the tightest limits stop every row that should be stopped, if some are found."""
    parts = []
    for grade in range(grades.max()):
        good = grades <= grade
        parts.append(np.array([side[:, ~good] > side[:, good].max(axis=1, keepdims=True) for side in sides]))
        if not parts[-1].any(axis=(0, 1)).all():
            return None
    both: Any = np.concatenate(parts, axis=2)

    busier = np.where(both[0].sum(axis=1) >= both[1].sum(axis=1), BELOW, ABOVE)
    for first in (guess, BELOW, ABOVE, busier):
        directions = np.where(known != 0, known, first)
        while True:
            passes_below = directions[:, None] == BELOW
            stops, flipped = np.where(passes_below, both, both[::-1])
            n_stops = stops.sum(axis=0)
            if n_stops.all():
                return directions
            gains = flipped[:, n_stops == 0].sum(axis=1) - (stops & ~flipped)[:, n_stops == 1].sum(axis=1)
            gains[known != 0] = 0
            if gains.max() <= 0:
                break
            directions[gains.argmax()] *= -1
    return None


def _probe(X: NDArray[Any], classes: Ints, layout: Layout, vote: bool) -> float:
    """Misgrades after a short search, with one more for each limit used."""
    aim = Aim(1 - np.eye(len(layout.class_indices)), vote=vote, limit_price=1)
    worst = worst_readings(X, layout.n_cameras, layout.directions)
    problem = GradingProblem(worst, layout.class_indices.argsort()[classes], layout, aim)
    return max(len(X) - problem.search(problem.tightest(), PROBE_PASSES * len(worst), seed=0), 0)
