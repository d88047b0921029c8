"""From a grader's parameters and data to a problem, a budget and a rule. The defaults live here."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from deap.base import Toolbox
from numpy.typing import NDArray

from jingpac.core.parameters import check_number
from jingpac.evolution.settings import Settings
from jingpac.evolution.toolbox import batch_evaluator
from jingpac.grading.given import given_costs, given_directions, given_order, given_start
from jingpac.grading.orientation import Orientation, orient
from jingpac.grading.placing import place_limits
from jingpac.grading.pricing import JUDGED_SIZES, price_backfires, price_of_chance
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
VOTE_PRICE, CHANGE_PRICE, TOKEN_PRICE = 1.0, 3.0, 1e-5
ROWS_PER_PRICE = 40  # A tiny table could afford no limit at the full price.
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
    orientation = orient(X, classes, labels, n_cameras, order, known, vote)
    layout, order = orientation.layout, orientation.layout.class_indices
    start = (
        None
        if table is None
        else given_start(table, layout.directions, grader.locked, measures, labels[order].tolist())
    )
    aim = _aim(grader, costs[np.ix_(order, order)], X, classes, orientation)
    if start is not None and start.votes is not None:  # The smooth loss serves to find weights.
        aim = replace(aim, smooth=False)
    data = worst_readings(X, n_cameras, layout.directions), order.argsort()[classes], layout
    problem = GradingProblem(*data, aim, start)
    if aim.cautious and grader.limit_cost is None and start is None and not vote and len(X) in JUDGED_SIZES:
        free = GradingProblem(*data, Aim(aim.costs))
        return free if price_backfires(problem, free, X) else problem
    return problem


def _aim(grader: "ThresholdGrader", costs: Floats, X: NDArray[Any], classes: Ints, orientation: Orientation) -> Aim:
    check_number("limit_cost", grader.limit_cost, 0, optional=True)
    check_number("change_cost", grader.change_cost, 0, optional=True)
    guided, vote, unit = grader.search == "guided", grader.rule == "vote", misgrade_cost(costs)
    cautious = guided and not orientation.perfect and grader.limit_cost != 0
    limit_price = change_price = grader.limit_cost or 0.0
    if cautious and grader.limit_cost is None:
        price = VOTE_PRICE if vote else price_of_chance(X, classes, orientation.layout)
        limit_price, change_price = unit * np.minimum([price, max(price, CHANGE_PRICE)], len(X) / ROWS_PER_PRICE)
    if grader.change_cost is not None:
        change_price = grader.change_cost
    token = TOKEN_PRICE * unit * guided
    if orientation.perfect or cautious:  # Otherwise the search does better when it may drift among equals.
        limit_price += token
    return Aim(costs, vote, vote and cautious, limit_price, change_price + 3 * token, orientation.perfect, cautious)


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
    return place_limits(problem, best)


def _sharpened(problem: GradingProblem, best: Genes, n_steps: int) -> tuple[GradingProblem, Genes]:
    """The smooth loss gives up a few rows for wider margins. If a vote can grade them all, take that one."""
    if np.mean(problem.errors(best) > 0) > NEARLY_PERFECT:
        return problem, best
    point = problem.point_of(best)
    sharp = problem.with_objective(
        missing=problem.objective.missing.round(), limit_price=TOKEN_PRICE * problem.unit, weight_price=0.0
    )
    sharp.search(point, 4 * n_steps, seed=0)
    genes = sharp.genes_of(point)
    return (problem, best) if sharp.errors(genes).any() else (sharp, genes)
