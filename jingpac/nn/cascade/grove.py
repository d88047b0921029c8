"""Growing several cascades, each perhaps from several starts, under one set of stopping rules."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from jingpac.core.progress import progress_bar
from jingpac.core.stopping import INTERRUPTED, Watch
from jingpac.nn.cascade.growth import Growth, Recipe
from jingpac.nn.cascade.shape import Cascade
from jingpac.nn.holdout import hold_out
from jingpac.nn.stopping import Limits
from jingpac.nn.training import Rows

VALIDATION_PATIENCE = 8
ENDS_ALL = ("callback", "max_time", INTERRUPTED)
AT_GOAL = ("all_right", "error_goal")


@dataclass
class Grove:
    rows: Rows
    validation: Rows | None  # The user's own.
    held_out_share: float
    recipe: Recipe
    limits: Limits
    error_unit: float
    snapshot: Callable[[Cascade], Any]  # The model that a callback sees.
    cascades: list[Cascade] = field(default_factory=list)
    history: list[dict[str, Any]] = field(default_factory=list)
    reason: str = ""
    started: float = field(default_factory=time.perf_counter)

    def grow(self, starts: list[Cascade], rng: Random) -> None:
        """Ctrl-C ends the run, and is left for the caller to pass on."""
        with progress_bar("growing", len(starts) * self.recipe.max_hidden, self.limits.verbose) as self._update:
            try:
                for start in starts:
                    self._grow_one(start, Random(rng.getrandbits(64)))
                    if self.reason in ENDS_ALL:
                        break
            except KeyboardInterrupt:
                if not self.cascades:
                    raise
                self.reason = INTERRUPTED

    def _grow_one(self, start: Cascade, rng: Random) -> None:
        rows, validation = (
            (self.rows, self.validation) if self.validation else hold_out(self.rows, self.held_out_share, rng)
        )
        patience = self.limits.patience or (VALIDATION_PATIENCE if validation else None)
        rules = replace(self.limits, patience=patience).rules(self.recipe.max_hidden, "max_hidden")
        tries: list[tuple[Growth, Watch]] = []
        for _ in range(self.recipe.n_starts):
            growth, watch = (
                Growth(start, rows, validation, self.recipe, rng.getrandbits(64)),
                Watch(rules, self.started),
            )
            try:
                growth.run(watch, self.error_unit, self._after_unit)
            except KeyboardInterrupt:
                if not (watch.rows or tries):
                    raise
                watch.reason = INTERRUPTED
            tries += [(growth, watch)] if watch.rows else []
            if ended := watch.reason in ENDS_ALL and watch.reason:
                break
            if watch.reason in AT_GOAL and not validation:  # A later start counts only if it is no larger.
                rules = replace(rules, max_steps=len(growth.best.hidden))
        growth, watch = min(tries, key=lambda tried: self._rank(*tried))
        self.history += [row | {"network": len(self.cascades)} for row in watch.rows]
        self.cascades.append(growth.best)
        self.reason = str(ended or watch.reason)
        if validation and not self.validation and self.reason != INTERRUPTED:
            growth.finish_on(self.rows, may_grow=self.reason == "all_right")
            self.cascades[-1] = growth.best

    @staticmethod
    def _rank(growth: Growth, watch: Watch) -> tuple[float, float]:
        sized = watch.reason in AT_GOAL and not growth.validation
        return len(growth.best.hidden) if sized else float("inf"), growth.least_error

    def _after_unit(self, cascade: Cascade, watch: Watch) -> None:
        row = watch.rows[-1] | {"network": len(self.cascades)}
        done = len(self.cascades) * self.recipe.max_hidden + len(cascade.hidden)
        self._update(done, f"unit {row['n_hidden']}, error {row['error']:.4g}")
        if self.limits.verbose and self.limits.verbose != 1:
            print(", ".join(f"{name} {value:.4g}" for name, value in row.items()), file=sys.stderr)
        if self.limits.callback and self.limits.callback(row | {"model": self.snapshot(cascade)}):
            watch.reason = "callback"
