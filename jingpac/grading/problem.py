"""A grading problem: the readings as ranks, the costs, and the way between genomes and kernels.

A genome lists the limits of the best grade, then those of the next, and so on, each times its measure's
direction. Under the vote rule the weights and the quota follow.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from jingpac.core.draws import new_stream
from jingpac.grading.rule import Floats, GradingRule, Ints
from jingpac.grading.sweeps import MOST_WEIGHT, SLACK_REACH, Objective, Point, Scratch, score_points, search_burst

Genes = Sequence[float]

LARGEST_WHOLE = 2.0**52
VOTE_SOFTNESS = 2.0  # The weight over which a row's chance of missing a grade goes from 50% to 73%.
WEIGHT_PRICE = 0.15  # In misgrades, for a unit of weight under the smooth loss.


@dataclass(frozen=True)
class Layout:
    """How columns and labels are read: see `GradingRule`."""

    n_cameras: int
    directions: Ints
    class_indices: Ints


@dataclass(frozen=True)
class Start:
    """The limits to re-tune, times their directions. A table's weights and quota stay as they are."""

    limits: Floats
    locked: NDArray[np.bool_]
    votes: Ints | None


@dataclass(frozen=True)
class Aim:
    """`costs[true grade, given grade]` and the prices are in one unit. `smooth` blurs the edge of the quota.

    `perfect` says that limits can grade every row rightly, and `cautious` that fresh rows count for more than these.
    """

    costs: Floats
    vote: bool = False
    smooth: bool = False
    limit_price: float = 0.0
    change_price: float = 0.0
    perfect: bool = False
    cautious: bool = False


def misgrade_cost(costs: Floats) -> float:
    """The mean cost of being one grade out: the unit of the default prices."""
    return float(np.mean([np.diagonal(costs, 1), np.diagonal(costs, -1)])) or 1.0


class GradingProblem:
    """The prepared data of a toolbox.

    Fitness is the number of rows, less the cost of the misgrades and the prices. With plain costs and no
    prices, that is the number of rows graded as the expert did.
    """

    def __init__(self, worst: Floats, grades: Ints, layout: Layout, aim: Aim, start: Start | None = None) -> None:
        self.grades, self.layout, self.aim, self.start = grades, layout, aim, start
        self.shape = len(aim.costs) - 1, len(worst)
        self.n_limits = self.shape[0] * self.shape[1]
        self.n_genes = self.n_limits + (self.shape[1] + 1) * aim.vote
        self.fixed_votes = None if start is None else start.votes
        ranks = np.empty(worst.shape, np.uint32)
        lowest, highest = worst.min(axis=1), worst.max(axis=1)
        whole = (worst == np.rint(worst)).all(axis=1) & (lowest > -LARGEST_WHOLE) & (highest < LARGEST_WHOLE)
        dense = whole & (highest < lowest + 10 * len(grades))
        self.whole: list[bool] = whole.tolist()
        self.levels = [_rank(*column) for column in zip(worst, dense, ranks, strict=True)]
        # Genes that let every training row pass.
        self.tops = np.where(whole, highest + 1, np.nextafter(highest, np.inf)).tolist()
        self.unit = misgrade_cost(aim.costs)
        self.top_fitness = len(grades) - float(aim.costs[grades, 0].sum())
        self.objective = self._objective(ranks)

    def _objective(self, ranks: NDArray[np.uint32]) -> Objective:
        aim, start = self.aim, self.start
        heaviest = MOST_WEIGHT * self.shape[1] if self.fixed_votes is None else int(self.fixed_votes[:-1].sum())
        reach = heaviest + MOST_WEIGHT + SLACK_REACH
        excess = np.arange(-reach, reach + 1) - 0.5
        tunes_weights = aim.vote and self.fixed_votes is None
        return Objective(
            ranks,
            np.array([len(levels) for levels in self.levels], np.int32),
            stakes=np.ascontiguousarray(np.diff(aim.costs).T[:, self.grades]),
            missing=expit(excess / VOTE_SOFTNESS) if aim.smooth else (excess > 0).astype(float),
            start=np.zeros(self.shape, np.int32) if start is None else self.cuts_of(start.limits),
            change_prices=np.zeros(self.shape) if start is None else np.where(start.locked, np.inf, aim.change_price),
            limit_price=float(aim.limit_price),
            weight_price=WEIGHT_PRICE * self.unit if aim.smooth else 0.0,
            tunes_weights=tunes_weights,
        )

    def with_objective(self, **changes: Any) -> Self:
        changed = copy(self)
        changed.objective = self.objective._replace(**changes)
        return changed

    def cuts_of(self, limits: Floats) -> NDArray[np.int32]:
        cuts = np.empty(limits.shape, np.int32)
        for measure, levels in enumerate(self.levels):
            cuts[..., measure] = levels.searchsorted(limits[..., measure])
        return cuts

    def points_of(self, genomes: Sequence[Genes]) -> Point:
        """The kernels' form of several genomes, stacked."""
        n_measures, n_genes = self.shape[1], self.n_genes
        if any(len(genome) != n_genes for genome in genomes):
            raise ValueError(f"a genome must have {n_genes} genes")
        genes = np.array(genomes, float).reshape(len(genomes), n_genes)
        weights = np.ones((len(genes), n_measures + 1), np.int32)
        weights[:, -1] = n_measures
        if self.fixed_votes is not None:
            weights[:] = self.fixed_votes
        elif self.aim.vote:
            weights[:] = np.nan_to_num(genes[:, self.n_limits :]).clip(0, MOST_WEIGHT * n_measures)
            weights[:, :-1] = weights[:, :-1].clip(0, MOST_WEIGHT)
        weights[:, -1] = (weights[:, :-1].sum(axis=1) - weights[:, -1]).clip(0)
        return Point(self.cuts_of(genes[:, : self.n_limits].reshape(-1, *self.shape)), weights)

    def point_of(self, genome: Genes) -> Point:
        cuts, weights = self.points_of([genome])
        return Point(cuts[0], weights[0])

    def genes_of(self, point: Point) -> list[float]:
        genes = [self.gene(measure, cut) for cuts in point.cuts.tolist() for measure, cut in enumerate(cuts)]
        *weights, slack = point.weights.tolist()
        return [*genes, *weights, sum(weights) - slack] if self.aim.vote else genes

    def gene(self, measure: int, cut: int) -> float:
        levels = self.levels[measure]
        value = levels.item(cut) if cut < len(levels) else self.tops[measure]
        return int(value) if self.whole[measure] else value

    def plain_point(self, cuts: NDArray[Any]) -> Point:
        """`cuts`, where every measure must pass."""
        return Point(cuts.astype(np.int32), np.array([1] * self.shape[1] + [0], np.int32))

    def tightest(self) -> Point:
        """The closed form: the tightest limits that let every row reach its grade."""
        ranks = self.objective.ranks
        highest = [ranks[:, self.grades == grade].max(axis=1, initial=0) for grade in range(self.shape[0])]
        return self.plain_point(np.maximum.accumulate(highest) + 1)

    def scratch(self) -> Scratch:
        curves = np.empty((self.shape[0], self.objective.n_levels.max() + 1))
        return Scratch(
            np.empty(self.objective.stakes.shape, np.int32),
            curves,
            np.empty_like(curves),
            np.empty((2, len(self.objective.missing))),
            np.empty(2 * SLACK_REACH + MOST_WEIGHT + 1),
            np.zeros(self.shape[1], np.int32),
        )

    def fitness(self, genomes: Sequence[Genes]) -> Floats:
        losses, deficits = np.empty(len(genomes)), np.empty(self.objective.stakes.shape, np.int32)
        score_points(self.objective, *self.points_of(genomes), deficits, losses)
        return self.top_fitness - losses

    def search(self, point: Point, n_steps: int, seed: int) -> float:
        """Improve `point` in place, and return its fitness."""
        trial = Point(point.cuts.copy(), point.weights.copy())
        return self.top_fitness - search_burst(self.objective, point, trial, self.scratch(), n_steps, new_stream(seed))

    def errors(self, genome: Genes) -> Floats:
        """The cost of each row's grade: with plain costs, 1 if it is wrong and 0 if it is right."""
        cuts, weights = self.point_of(genome)
        made = [weights[:-1] @ (self.objective.ranks >= row[:, None]) <= weights[-1] for row in cuts]
        return self.aim.costs[self.grades, np.argmax([*made, np.ones(len(self.grades), bool)], axis=0)]

    def rule(self, limits: Floats, weights: NDArray[Any]) -> GradingRule:
        """The rule for limits (times their directions) and a `Point`'s weights."""
        layout, slack, weights = self.layout, int(weights[-1]), weights[:-1].astype(np.int64)
        if self.objective.tunes_weights:
            weights *= np.isfinite(limits[0])
        quota = max(int(weights.sum()) - slack, 0)
        limits = limits * layout.directions + 0.0  # Adding 0 turns -0 into 0.
        return GradingRule(layout.n_cameras, layout.directions, limits, weights, quota, layout.class_indices)

    def literal_rule(self, genome: Genes) -> GradingRule:
        """The rule with exactly the genome's limits."""
        return self.rule(np.array(genome[: self.n_limits], float).reshape(self.shape), self.point_of(genome).weights)

    def start_rule(self) -> GradingRule | None:
        if self.start is None:
            return None
        return self.literal_rule(
            [*self.start.limits.ravel(), *self.genes_of(self.plain_point(self.objective.start))[self.n_limits :]]
        )


def _rank(readings: Floats, dense: bool, ranks: NDArray[np.uint32]) -> Floats:
    """Fill `ranks`, and return the distinct readings. Whole numbers that lie `dense` are counted, not sorted."""
    if dense:
        lowest = readings.min()
        offsets = (readings - lowest).astype(np.intp)
        present = np.bincount(offsets) > 0
        ranks[:] = (present.cumsum() - 1)[offsets]
        return np.flatnonzero(present) + lowest
    order = readings.argsort()
    ordered, is_new = readings[order], np.empty(len(readings), bool)
    is_new[0], is_new[1:] = True, ordered[1:] != ordered[:-1]
    ranks[order] = is_new.cumsum() - 1
    return ordered[is_new]
