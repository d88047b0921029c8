"""A table of limits, as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from deap.base import Toolbox
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from jingpac.core.estimator import Classifier, ClassWeight, stores_parameters
from jingpac.core.files import PathLike
from jingpac.core.parameters import check_choice, check_count, check_positive
from jingpac.core.randomness import Seed
from jingpac.core.stored import Document, stored_count
from jingpac.core.text import counted
from jingpac.evolution.checkpoint import open_checkpoint
from jingpac.evolution.loop import Callback, evolve_together
from jingpac.evolution.snapshot import Codec
from jingpac.grading.external import ExternalFitness
from jingpac.grading.recipe import final_rule, loop_settings, prepare, steps_per_burst
from jingpac.grading.reports import changes_frame, describe_rule, explanation
from jingpac.grading.rule import Floats, GradingRule, Ints
from jingpac.grading.table import csv_text, limits_frame, measure_names
from jingpac.grading.toolbox import configure_with_repair, toolbox_for


@stores_parameters
class ThresholdGrader(Classifier):
    """Finds, for each measure and grade, the limit that a reading must stay within.

    An item gets the best grade whose limits it passes on every camera, and the worst grade if there is none.

    Parameters
    ----------
    search : {"guided", "classic"}, default="guided"
        "classic" is the published genetic algorithm. "guided" adds a compiled local search, and a price on limits.
    n_cameras : int, default=1
        Cameras that each read every measure. Camera 1's columns come first.
    rule : {"all", "vote"}, default="all"
        "all" asks that every measure passes; "vote" that the weights of those that pass reach a quota.
    grade_order : list, optional
        The grades, best first. By default the order is learned.
    directions : "below", "above", list or dict, optional
        On which side of its limit a good reading lies (1 is "below", -1 is "above"): one for all measures, one
        each, or some by name. By default they are learned.
    cost : array or DataFrame, optional
        `cost[true][given]`, in the order of `grade_order`, or of rising number without it. By default 1 a misgrade.
    limit_cost : float, optional
        The price of each limit used, in the units of `cost`. By default a few misgrades, more on a noisier table,
        but nothing in classic search or if limits can grade every row rightly. With 0, only misgrades count.
    start : array, DataFrame or path, optional
        Limits to re-tune: an earlier `thresholds_` or `limits_`, or the CSV file of `limits_csv()`.
    change_cost : float, optional
        The price of each limit that differs from `start`. By default 3 misgrades, or `limit_cost` if that is given.
    locked : "all" or list, optional
        Limits of `start` that must stay: measures, (measure, grade) pairs, or a mask like `thresholds_`.
    command : list of str, optional
        Classic search: a program and its arguments. It reads limits, and prints a score or each row's grade.
    command_timeout : float, default=60.0
        Seconds that one call of `command` may take.
    n_steps : int, optional
        Guided search: sweeps of a measure in each generation's burst. By default it follows the table's size.
    population_size : int, optional
        Genomes on each island: by default 4 in guided search, 40 in classic search.
    generations : int, optional
        By default up to 20 in guided search (fewer on large tables), 10,000 in classic search.
    diversify_after : int, optional
        Mutate every genome after so many generations without gain: by default 10 in classic search. 0 is never.
    n_restarts : int, default=0
        Further independent runs; the best is kept.
    n_islands : int, default=1
        Populations in each run.
    patience : int, optional
        End a run after this many generations without a new best: by default 2 in guided search, 50 in classic search.
    fitness_goal : float, optional
        End a run once its fitness (rows, less misgrading costs and prices) is this high.
    max_evaluations : int, optional
        A hard limit on `n_evaluations_`.
    max_time : float, optional
        End after the generation in which this many seconds of search have passed.
    configure : callable, optional
        Called with the DEAP toolbox before the run, to register other operators.
    callback : callable, optional
        Called with a `Generation` after each generation; a true result ends the run.
    class_weight : dict or "balanced", optional
        The weight of each grade's rows.
    checkpoint : str, optional
        A folder in which the search keeps its state. The same fit, run again, goes on from there.
    n_jobs : int, optional
        Islands and restarts, or calls of `command`, that run at once. It never changes the model.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    thresholds_ : (grades - 1, measures), best grade first. An unused limit is infinite.
    limits_ : DataFrame of the same limits, with a row per measure.
    grade_order_, directions_ : the grades, best first; 1 where a reading passes below its limit, -1 where above.
    rule_ : the `GradingRule` that predicts.
    changes_ : DataFrame that sets each limit of `start` beside the new one; None without `start`.
    n_evaluations_, n_guided_steps_ : the work done.
    history_, stop_reason_ : a row per generation of the best run, and what ended it.

    Examples
    --------
    >>> from jingpac import ThresholdGrader
    >>> ThresholdGrader().fit([[1], [3], [10], [12], [21]], [1, 1, 2, 2, 3]).thresholds_.tolist()
    [[7.0], [17.0]]
    """

    search: str = "guided"
    n_cameras: int = 1
    rule: str = "all"
    grade_order: Sequence[Any] | None = None
    directions: Any = None
    cost: ArrayLike | None = None
    limit_cost: float | None = None
    start: Any = None
    change_cost: float | None = None
    locked: Any = None
    command: Sequence[str] | None = None
    command_timeout: float = 60.0
    n_steps: int | None = None
    population_size: int | None = None
    generations: int | None = None
    diversify_after: int | None = None
    n_restarts: int = 0
    n_islands: int = 1
    patience: int | None = None
    fitness_goal: float | None = None
    max_evaluations: int | None = None
    max_time: float | None = None
    configure: Callable[[Toolbox], Any] | None = None
    callback: Callback | None = None
    class_weight: ClassWeight = None
    checkpoint: PathLike | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        toolbox = self._toolbox(X, y)
        problem = toolbox.problem
        start = problem.start and list(vars(problem.start).values())  # A file can change and keep its name.
        checkpoint, rng = open_checkpoint(self, self.checkpoint, start)
        n_jobs = self.n_jobs if self.command is None else 1  # The calls share one record of answers.
        (run,) = evolve_together(
            [toolbox],
            loop_settings(self, problem),
            rng,
            callback=self.callback,
            n_jobs=n_jobs,
            verbose=self.verbose,
            checkpoint=checkpoint,
            codec=Codec(problem.n_genes),
        )
        self.rule_, self._by_vote = final_rule(self, toolbox, run.best), problem.aim.vote
        self._old_rule = problem.start_rule()
        self.n_evaluations_ = run.n_evaluations
        self.n_guided_steps_ = run.n_improvements * (steps_per_burst(self, problem) or 0)
        return self._finish(run.history, str(run.stop_reason))

    def _toolbox(self, X: ArrayLike, y: ArrayLike) -> Toolbox:
        check_choice("search", self.search, ("guided", "classic"))
        check_choice("rule", self.rule, ("all", "vote"))
        check_count("n_cameras", self.n_cameras)
        check_count("n_steps", self.n_steps, optional=True)
        check_positive("command_timeout", self.command_timeout)
        if self.command is not None and self.search == "guided":
            raise ValueError('guided search has its own objective; to use `command`, set search="classic"')
        problem, evaluate = prepare(self, *self._check_training_data(X, y)), None
        if self.command is not None:
            labels = self.classes_[problem.layout.class_indices].tolist()
            evaluate = ExternalFitness(problem, labels, self.command, self.command_timeout, self.n_jobs)
        toolbox = toolbox_for(problem, steps_per_burst(self, problem), evaluate)
        configure_with_repair(toolbox, self.configure)
        return toolbox

    def _class_indices(self, X: ArrayLike) -> NDArray[np.integer[Any]]:
        table = self._check_rows(X)
        return self.rule_.class_indices[self.rule_.grades(table)]

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """For each item, its `grade` and what kept it from `next_grade`, the next better one.

        `measure`, `camera` (from 1), `reading` and `limit` are those of the failure that weighs most, or that
        missed by the largest share of its limit; `n_failed` counts the measures that failed. Items of the best
        grade have blanks.
        """
        table = self._check_rows(X)
        frame = explanation(self.rule_, table, self.measure_names_, self.grade_order_)
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def limits_csv(self) -> str:
        """`limits_` as CSV text that is safe to open in a spreadsheet, and that `start` reads back."""
        check_is_fitted(self)
        return csv_text(self.limits_)

    @property
    def thresholds_(self) -> Floats:
        return self.rule_.limits.copy()

    @property
    def directions_(self) -> Ints:
        return self.rule_.directions.copy()

    @property
    def grade_order_(self) -> NDArray[Any]:
        return self.classes_[self.rule_.class_indices]

    @property
    def measure_names_(self) -> list[str]:
        return measure_names(self.schema_.feature_names, self.rule_.n_cameras)

    @property
    def limits_(self) -> pd.DataFrame:
        return limits_frame(self.rule_, self.measure_names_, self.grade_order_.tolist(), self._by_vote)

    @property
    def changes_(self) -> pd.DataFrame | None:
        old = self._old_rule
        return None if old is None else changes_frame(old, self.rule_, self.measure_names_, self.grade_order_)

    def summary(self) -> str:
        n_used, n_measures = int(self.rule_.used[0].sum()), len(self.rule_.directions)
        return f"{counted(self.rule_.n_limits, 'limit')} on {n_used} of {counted(n_measures, 'measure')}"

    def _details(self) -> str:
        return describe_rule(self.rule_, self.limits_, self.grade_order_.tolist(), self.changes_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Classes that have no order cannot be graded.
        return tags

    def _to_document(self) -> Document:
        return super()._to_document() | {
            "rule": self.rule_.to_document(),
            "by_vote": self._by_vote,
            "old_rule": self._old_rule and self._old_rule.to_document(),
            "n_evaluations": self.n_evaluations_,
            "n_guided_steps": self.n_guided_steps_,
        }

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        sizes, old = (self.n_features_in_, len(self.classes_)), document["old_rule"]
        self.rule_, self._by_vote = GradingRule.from_document(document["rule"], *sizes), bool(document["by_vote"])
        self._old_rule = None if old is None else GradingRule.from_document(old, *sizes)
        if self._old_rule and self._old_rule.n_cameras != self.rule_.n_cameras:
            raise ValueError("old_rule must have the cameras of rule")
        self.n_evaluations_ = stored_count(document, "n_evaluations")
        self.n_guided_steps_ = stored_count(document, "n_guided_steps")


def make_toolbox(X: ArrayLike, y: ArrayLike, n_cameras: int = 1, **settings: Any) -> Toolbox:
    """A toolbox for the limits that grade the readings `X` as `y`.

    It runs under `jingpac.evolve` and under DEAP's own algorithms. `settings` are those of `ThresholdGrader`,
    with `search="classic"` as the default; `"guided"` adds `improve`, which `evolve` calls.
    `toolbox.problem.errors(genome)` gives errors by row, and `toolbox.problem.literal_rule(genome)` the rule.
    """
    settings.setdefault("search", "classic")
    return ThresholdGrader(n_cameras=n_cameras, **settings)._toolbox(X, y)
