"""When a run ends, and the record that it leaves. A step is a generation or an epoch."""

import time
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

INTERRUPTED = "interrupted"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, passed on once the run has been wound up. `result` is the run or the estimator so far."""

    def __init__(self, result: Any = None) -> None:
        super().__init__()
        self.result = result


@dataclass(frozen=True)
class StopRules:
    """Limits on a run. A stop reason is the name of the user's parameter that set the limit."""

    max_steps: int
    patience: int | None = None
    goal: float | None = None
    max_time: float | None = None
    steps_name: str = "generations"
    goal_name: str = "fitness_goal"


@dataclass
class Watch:
    """Follows one run: keeps its history, and sets `reason` when a rule ends it."""

    rules: StopRules
    started: float = field(default_factory=time.perf_counter)
    rows: list[dict[str, Any]] = field(default_factory=list)
    idle_steps: int = 0
    reason: str | None = None

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    @property
    def out_of_time(self) -> bool:
        return self.rules.max_time is not None and self.seconds >= self.rules.max_time

    def record(self, row: dict[str, Any], *, step: int, improved: bool, at_goal: bool, affordable: bool = True) -> None:
        """Note a finished step. `affordable` says whether one more fits into `max_evaluations`."""
        self.rows.append(row)
        self.idle_steps = 0 if improved else self.idle_steps + 1
        if at_goal:
            self.stop(self.rules.goal_name)
        elif step >= self.rules.max_steps:
            self.stop(self.rules.steps_name)
        elif self.rules.patience is not None and self.idle_steps >= self.rules.patience:
            self.stop("patience")
        elif not affordable:
            self.stop("max_evaluations")
        elif self.out_of_time:
            self.stop("max_time")

    def stop(self, reason: str) -> None:
        self.reason = self.reason or reason

    def history(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)
