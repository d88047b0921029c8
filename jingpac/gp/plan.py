"""From a training table and the classifier's settings to the toolboxes that are run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Self

import numpy as np
from deap.base import Toolbox
from numpy.typing import NDArray

from jingpac.gp.committee import Boosting, committee_toolbox
from jingpac.gp.copies import with_flips, with_jitter, with_shifts
from jingpac.gp.limits import Limits
from jingpac.gp.parity import parity_seeds
from jingpac.gp.planes import Code
from jingpac.gp.primitives import Program, decode, primitive_set
from jingpac.gp.table import BitTable
from jingpac.gp.terminals import Terminals
from jingpac.gp.thresholds import Tests
from jingpac.gp.toolbox import (
    GUIDED_MISS_WEIGHT,
    GUIDED_STEPS,
    Recipe,
    configure_within_limits,
    start_from,
    toolbox_for,
)
from jingpac.gp.voting import Ballot

# Without `max_gates`, one committee's programs get this many gates, and several somewhat more in all.
COMMITTEE_GATES, MEMBER_GATES = 2000, (12, 150)
# Factors on the price of a gate, from validation rows. Shifted copies are new evidence, which pays for more gates.
PRICE_WITH_SHIFTS, COMMITTEE_PRICE_ON_BITS, COMMITTEE_PRICE_ON_READINGS = 0.4, 2.0, 0.5
COMMITTEE_STEPS = 120
# On readings, also from validation rows. A small table pays for few gates, which are soon found. Among many classes
# that overlap, a program that prices a miss low does best never to fire.
FEWEST_STEPS, ROWS_PER_STEP, CLASSES_PER_MISS_WEIGHT = 500, 4, 5


@dataclass(frozen=True, eq=False)
class Plan:
    """`recipe.max_gates` is one program's share of `spare_gates`; `seeds` has any starting codes for each class."""

    terminals: Terminals
    table: BitTable
    recipe: Recipe
    ballot: Ballot
    spare_gates: int | None
    seeds: list[list[Code]]

    @classmethod
    def of(
        cls,
        X: NDArray[Any],
        classes: NDArray[np.intp],
        recipe: Recipe,
        ballot: Ballot,
        image_shape: tuple[int, int] | None,
        n_flips: int | None,
        rng: Random,
    ) -> Self:
        generator, in_committee = np.random.default_rng(rng.getrandbits(64)), ballot.n_programs > 1
        terminals = Terminals(Tests.learn(X, classes, rng), X.shape[1])
        is_bit = terminals.tests.is_bit[np.searchsorted(terminals.tests.column, np.arange(X.shape[1]))]
        rows = with_shifts(X, image_shape) if image_shape else X
        spare_gates, seeds = _spare_gates(recipe.max_gates, ballot), [list[Code]()] * ballot.n_classes
        if recipe.search == "guided" and is_bit.all():
            rows = with_flips(rows, classes, n_flips, in_committee, generator)
            seeds = [parity_seeds(X, classes == label, generator) for label in range(ballot.n_classes)]
            counting = terminals if any(seeds) else terminals.with_count(X, classes, generator)
            if spare_gates is None:
                terminals = counting
            elif 2 * counting.most_gates() <= spare_gates:
                terminals, spare_gates = counting, spare_gates - counting.most_gates()
        elif in_committee and not image_shape:
            rows = with_jitter(X, classes, is_bit, generator)
        if in_committee:
            recipe = replace(recipe, n_steps=recipe.n_steps or COMMITTEE_STEPS)
        elif recipe.search == "guided" and not is_bit.all():
            recipe = _for_readings(recipe, len(rows), np.bincount(classes) / len(classes))
        if spare_gates is None and in_committee:
            each = COMMITTEE_GATES * ballot.n_groups**0.25 / ballot.n_members
            spare_gates = ballot.n_members * int(np.clip(each, *MEMBER_GATES))
        price = PRICE_WITH_SHIFTS if image_shape else 1.0
        if in_committee:
            price = COMMITTEE_PRICE_ON_BITS if is_bit.all() or image_shape else COMMITTEE_PRICE_ON_READINGS
        recipe = replace(recipe, gate_cost=min(100, price * recipe.gate_cost))
        if spare_gates is not None:
            recipe = replace(recipe, max_gates=spare_gates // ballot.n_members)
        n_copies = len(rows) // len(X)
        table = BitTable(rows, np.tile(classes, n_copies), terminals, n_copies)
        return cls(terminals, table, recipe, ballot, spare_gates, seeds)

    def toolboxes(
        self, class_weights: NDArray[np.float64], configure: Callable[[Toolbox], Any] | None
    ) -> list[Toolbox]:
        """One per class, or one for a whole committee."""
        recipe, in_committee = self.recipe, self.ballot.n_programs > 1
        pset = primitive_set(len(self.terminals), recipe.functions)
        seeds = [
            [
                program
                for program in (Program(decode(code, pset.terminals[object])) for code in codes)
                if recipe.limits.allow(program) and all(node.name in pset.mapping for node in program)
            ]
            for codes in self.seeds
        ]
        toolboxes = []
        for label in [1] if in_committee else range(self.ballot.n_classes):
            toolboxes.append(toolbox_for(self.table, pset, label, recipe, class_weights))
            if seeds[label] and not in_committee:
                start_from(toolboxes[-1], seeds[label])
            configure_within_limits(toolboxes[-1], configure, recipe)
        if not in_committee:
            return toolboxes
        all_gates = min(self.spare_gates or 0, (recipe.limits.max_gates + 1) * self.ballot.n_members - 1)
        limits, (programs,) = Limits(recipe.limits.max_depth, all_gates), toolboxes
        boosting = Boosting(
            programs.problem, class_weights, self.ballot.n_programs, limits, recipe.gate_cost, recipe.steps
        )
        return [committee_toolbox(programs, boosting, seeds)]


def _for_readings(recipe: Recipe, n_rows: int, class_shares: NDArray[np.float64]) -> Recipe:
    n_steps = recipe.n_steps or min(max(n_rows // ROWS_PER_STEP, FEWEST_STEPS), GUIDED_STEPS)
    if recipe.miss_weight is not None or recipe.fitness == "accuracy":
        return replace(recipe, n_steps=n_steps)
    n_classes = 1 / float(class_shares @ class_shares)  # Rare ones count for little.
    return replace(recipe, n_steps=n_steps, miss_weight=max(GUIDED_MISS_WEIGHT, n_classes / CLASSES_PER_MISS_WEIGHT))


def _spare_gates(max_gates: int | None, ballot: Ballot) -> int | None:
    if max_gates is None:
        return None
    if max_gates < (reserved := ballot.most_gates()):
        raise ValueError(
            f"max_gates={max_gates} is too few: with {ballot.n_classes} classes and n_programs={ballot.n_programs}, "
            f"the vote logic alone takes {reserved} gates"
        )
    return int(max_gates) - reserved
