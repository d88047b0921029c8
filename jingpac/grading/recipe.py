"""From a grader's parameters and data to a problem, a budget and a rule. The defaults live here."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from deap.base import Toolbox
from numpy.typing import NDArray

from jingpac.core.parameters import check_number
from jingpac.evolution.settings import Settings
from jingpac.evolution.toolbox import batch_evaluator
from jingpac.grading.given import given_costs, given_directions, given_order, given_start
from jingpac.grading.orientation import orient
from jingpac.grading.placing import place_limits
from jingpac.grading.problem import Aim, Genes, GradingProblem, misgrade_cost
from jingpac.grading.rule import Floats, GradingRule, Ints, count_measures, worst_readings
from jingpac.grading.table import measure_names, read_start
from jingpac.grading.toolbox import TableFitness

if TYPE_CHECKING:
    from jingpac.grading.grader import ThresholdGrader

BUDGETS: dict[str, dict[str, Any]] = {
    "guided": {"population_size": 4, "mutation_rate": 0.5, "patience": 2},
    "classic": {
        "population_size": 40,
        "generations": 10_000,
        "mutation_rate": 1,
        "diversify_after": 10,
        "patience": 50,
    },
}
# Prices are in misgrades. A token price only breaks ties, towards fewer limits and fewer changes.
LIMIT_PRICES, CHANGE_PRICE, TOKEN_PRICE = {"all": 1.5, "vote": 1.0}, 3.0, 1e-5
ROWS_PER_PRICE = 40  # A tiny table could afford no limit at the full price.
# The softness of `place_limits` for a table of 100 rows. Larger tables pin their limits down, and get less.
SOFTNESS = {"all": 3.0, "vote": 1.0}
# A burst passes over the measures this often, within these numbers of visits to a row.
PASSES, FEWEST_PASSES, USUAL_VISITS, MOST_VISITS = {"all": 100, "vote": 25}, 5, 2e6, 1e8
FEWEST_GENERATIONS, MOST_GENERATIONS, RUN_ROWS = 2, 20, 50_000  # A run has RUN_ROWS / rows generations.
NEARLY_PERFECT = 0.05


def prepare(grader: "ThresholdGrader", X: NDArray[Any], classes: Ints, class_weights: Floats) -> GradingProblem:
    n_cameras, labels, vote = int(grader.n_cameras), grader.classes_, grader.rule == "vote"
    count_measures(X.shape[1], n_cameras)
    measures = measure_names(grader.schema_.feature_names, n_cameras)
    table = None if grader.start is None else read_start(grader.start, measures, grader.schema_.named)
    if table is None and grader.locked is not None:
        raise ValueError("locked needs start, the limits to keep")
    if table is not None and table.votes is not None and not vote:
        raise ValueError('start has weights and a quota; set rule="vote"')
    order = given_order(grader.grade_order, table, labels.tolist())
    known = given_directions(grader.directions, table, measures)
    costs = given_costs(grader.cost, grader.grade_order, labels.tolist())
    costs *= class_weights[:, None] / class_weights[classes].mean()
    layout, perfect = orient(X, classes, labels, n_cameras, order, known, vote)
    order = layout.class_indices
    start = (
        None
        if table is None
        else given_start(table, layout.directions, grader.locked, measures, labels[order].tolist())
    )
    aim = _aim(grader, costs[np.ix_(order, order)], len(X), perfect)
    if start is not None and start.votes is not None:  # The smooth loss serves to find weights.
        aim = replace(aim, smooth=False)
    return GradingProblem(worst_readings(X, n_cameras, layout.directions), order.argsort()[classes], layout, aim, start)


def _aim(grader: "ThresholdGrader", costs: Floats, n_rows: int, perfect: bool) -> Aim:
    check_number("limit_cost", grader.limit_cost, 0, optional=True)
    check_number("change_cost", grader.change_cost, 0, optional=True)
    guided, vote, unit = grader.search == "guided", grader.rule == "vote", misgrade_cost(costs)
    usual = unit * min(LIMIT_PRICES[grader.rule], n_rows / ROWS_PER_PRICE) if guided and not perfect else 0.0
    limit_price = usual if grader.limit_cost is None else grader.limit_cost
    change_price = limit_price if grader.change_cost is None else grader.change_cost
    if grader.change_cost is None and grader.limit_cost is None and usual:
        change_price = unit * min(CHANGE_PRICE, n_rows / ROWS_PER_PRICE)
    token, cautious = TOKEN_PRICE * unit * guided, guided and not perfect and limit_price > 0
    if perfect:  # Elsewhere the search does better when it may drift among equals.
        limit_price += token
    return Aim(costs, vote, vote and cautious, limit_price, change_price + 3 * token, perfect, cautious)


def steps_per_burst(grader: "ThresholdGrader", problem: GradingProblem) -> int | None:
    if grader.search == "classic":
        return None
    if grader.n_steps is not None:
        return int(grader.n_steps)
    n_measures, visits = problem.shape[1], problem.objective.stakes.size
    passes = FEWEST_PASSES if problem.aim.perfect else min(PASSES[grader.rule], max(len(problem.grades) // 2, 25))
    steps = max(min(passes * n_measures, USUAL_VISITS / visits), FEWEST_PASSES * n_measures)
    return int(max(min(steps, MOST_VISITS / visits), n_measures))


def loop_settings(grader: "ThresholdGrader", problem: GradingProblem) -> Settings:
    generations = min(max(RUN_ROWS // len(problem.grades), FEWEST_GENERATIONS), MOST_GENERATIONS)
    settings = Settings.of(grader, **{"generations": generations} | BUDGETS[grader.search])
    if problem.start is not None and problem.start.locked.all() and not problem.objective.tunes_weights:
        return replace(settings, generations=0)
    if grader.search == "classic":  # The better half survives.
        return replace(settings, n_elites=settings.population_size // 2)
    return replace(settings, n_improved=1 if problem.start is None else 2)


def final_rule(grader: "ThresholdGrader", toolbox: Toolbox, best: Genes) -> GradingRule:
    problem = toolbox.problem
    if not isinstance(batch_evaluator(toolbox.evaluate), TableFitness):
        return problem.literal_rule(best)  # Another's fitness may care where in a gap a limit lies.
    if problem.aim.smooth and grader.limit_cost is None and problem.start is None:
        problem, best = _sharpened(problem, best, steps_per_burst(grader, problem) or 0)
    soft = problem.aim.cautious and problem.errors(best).any()
    size = len(problem.grades) / 100
    return place_limits(problem, best, SOFTNESS[grader.rule] * min(size, size**-0.5) if soft else 0)


def _sharpened(problem: GradingProblem, best: Genes, n_steps: int) -> tuple[GradingProblem, Genes]:
    """The smooth loss gives up a few rows for wider margins. If a vote can grade them all, take that one."""
    if np.mean(problem.errors(best) > 0) > NEARLY_PERFECT:
        return problem, best
    sharp, point = copy(problem), problem.point_of(best)
    sharp.objective = problem.objective._replace(
        missing=problem.objective.missing.round(), limit_price=TOKEN_PRICE * problem.unit, weight_price=0.0
    )
    sharp.search(point, 4 * n_steps, seed=0)
    genes = sharp.genes_of(point)
    return (problem, best) if sharp.errors(genes).any() else (sharp, genes)
