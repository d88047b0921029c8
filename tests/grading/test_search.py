"""The rule, the kernels and the toolbox, against plain references."""

import random
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from deap import algorithms, tools
from hypothesis import given
from hypothesis import strategies as st

import jingpac
from jingpac import ThresholdGrader
from jingpac.core.draws import new_stream
from jingpac.datasets import make_corks
from jingpac.grading import make_toolbox, sweeps

X, y = make_corks(120, 0.1, random_state=0)
SEEDS = st.integers(0, 10**6)


def autoclass(genes, row):
    for grade in (1, 2):
        if all(reading < genes[15 * (grade - 1) + column % 15] for column, reading in enumerate(row)):
            return grade
    return 3


def is_ordered(genome):
    return all(first <= second for first, second in zip(genome[:15], genome[15:30], strict=True))


def small_toolbox(seed, **settings):
    rng = np.random.default_rng(seed)
    readings, grades = rng.integers(0, 5, (30, 3)), np.arange(30) % 4 + 1
    cost = rng.integers(1, 5, (4, 4)) * (1 - np.eye(4))
    start = np.sort(rng.integers(0, 6, (3, 3)), axis=0) if seed % 2 else None
    random.seed(seed)
    return make_toolbox(readings, grades, search="guided", cost=cost, start=start, directions="below", **settings)


def test_the_genome_is_thirty_ordered_positive_integers_and_fitness_counts_the_rows_right():
    toolbox = make_toolbox(X, y, n_cameras=4)
    random.seed(0)
    population, _ = algorithms.eaSimple(toolbox.population(n=20), toolbox, 0.9, 0.9, 15, verbose=False)
    for genome in population:
        assert len(genome) == 30
        assert is_ordered(genome)
        assert all(type(gene) is int and gene > 0 for gene in genome)
    for genome in [*population, *([*genome[15:], *genome[:15]] for genome in population[:3])]:
        wrong = [autoclass(genome, row) != grade for row, grade in zip(X.tolist(), y, strict=True)]
        assert toolbox.evaluate(genome) == (len(y) - sum(wrong),)
        assert toolbox.problem.errors(genome).tolist() == wrong


@given(SEEDS, st.sampled_from(["all", "vote"]))
def test_a_sweep_finds_the_best_of_all_ordered_limits(seed, rule):
    toolbox = small_toolbox(seed, rule=rule)
    problem, genome = toolbox.problem, toolbox.individual()
    rivals = [list(genome) for _ in combinations_with_replacement(range(6), 3)]
    for rival, limits in zip(rivals, combinations_with_replacement(range(6), 3), strict=True):
        rival[1:9:3] = limits
    point, scratch = problem.point_of(genome), problem.scratch()
    sweeps.count_deficits(problem.objective, point, scratch.deficits)
    sweeps.sweep_limits(problem.objective, point, scratch, 1, new_stream(seed))
    assert toolbox.evaluate(problem.genes_of(point))[0] == pytest.approx(problem.fitness(rivals).max(), abs=1e-6)


@given(SEEDS)
def test_a_weight_sweep_finds_the_best_weight_and_quota_in_reach(seed):
    toolbox = small_toolbox(seed, rule="vote")
    problem, genome = toolbox.problem, toolbox.individual()
    point, scratch, others = problem.point_of(genome), problem.scratch(), sum(genome[10:12])
    slacks = range(max(point.weights[-1] - 6, 0), point.weights[-1] + 7)
    rivals = [[*genome[:9], w, *genome[10:12], others + w - s] for w in range(1, 13) for s in slacks if s <= others + w]
    sweeps.count_deficits(problem.objective, point, scratch.deficits)
    sweeps.sweep_weight(problem.objective, point, scratch, 0)
    assert toolbox.evaluate(problem.genes_of(point))[0] == pytest.approx(problem.fitness(rivals).max(), abs=1e-6)


@given(SEEDS, st.sampled_from(["all", "vote"]))
def test_a_burst_reports_the_true_fitness_and_never_loses(seed, rule):
    toolbox = small_toolbox(seed, rule=rule, n_steps=50)
    genome = toolbox.individual()
    (before,) = toolbox.evaluate(genome)
    improved = toolbox.improve(genome)
    assert improved.fitness.values == pytest.approx(toolbox.evaluate(improved))
    assert improved.fitness.values[0] >= before - 1e-6


@pytest.mark.parametrize("seed", range(8))
def test_guided_search_matches_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    readings = rng.integers(0, 5, (60, 3))
    grades = np.digitize(readings.max(axis=1) + rng.normal(0, 1, 60), [2.5, 3.8]) + 1
    tables = np.array(list(product(combinations_with_replacement(range(6), 2), repeat=3)))
    optimum = (1 + (readings[None, :, :, None] >= tables[:, None]).any(axis=2).sum(axis=2) == grades).mean(axis=1).max()
    model = ThresholdGrader(limit_cost=0, grade_order=[1, 2, 3], directions="below", random_state=seed)
    assert model.fit(readings, grades).score(readings, grades) == optimum


@given(SEEDS, st.sampled_from(["all", "vote"]), st.sampled_from(["classic", "guided"]))
def test_placing_the_limits_keeps_the_training_score(seed, rule, search):
    rng = np.random.default_rng(seed)
    readings, grades = rng.normal(size=(40, 6)).round(seed % 3), np.arange(40) % 4
    model = ThresholdGrader(search=search, rule=rule, n_cameras=2, limit_cost=0, generations=2, random_state=seed)
    n_right = 40 * model.fit(readings, grades).score(readings, grades)
    assert n_right == pytest.approx(model.history_["best_fitness"].iloc[-1], abs=0.01)
    loosening = model.thresholds_ * model.directions_
    assert (loosening[:-1] <= loosening[1:]).all()


def test_classic_search_diversifies_every_ten_idle_generations_and_stops_after_fifty():
    model = ThresholdGrader(search="classic", n_cameras=4, random_state=0).fit(X, y)
    history = model.history_
    last_gain = history["best_fitness"].idxmax()
    assert model.stop_reason_ == "patience"
    assert len(history) - 1 == last_gain + 50
    assert [g - last_gain for g in history.index[history["diversified"]] if g > last_gain + 1] == [11, 21, 31, 41]
    assert set(history["evaluations"].diff().dropna()) == {20, 40}


def test_foreign_operators_are_used_and_repaired():
    seen = []

    def configure(toolbox):
        toolbox.register("mate", tools.cxTwoPoint)
        toolbox.register("mutate", tools.mutUniformInt, low=1, up=9000, indpb=0.3)
        toolbox.register("evaluate", lambda genome: seen.append(list(genome)) or (-sum(genome),))

    model = ThresholdGrader(search="classic", n_cameras=4, generations=5, configure=configure).fit(X, y)
    assert all(map(is_ordered, seen))
    assert model.thresholds_.sum() == min(map(sum, seen))
    with pytest.raises(ValueError, match='search="classic"'):
        model.set_params(search="guided").fit(X, y)


def test_the_guided_toolbox_runs_under_evolve():
    run = jingpac.evolve(make_toolbox(*make_corks(80, random_state=1), 4, search="guided"), generations=0)
    assert run.best.fitness.values[0] == pytest.approx(80, abs=0.01)


def test_corks_follow_their_hidden_limits_and_the_noise_asked_for():
    readings, grades, limits = make_corks(600, 0.2, random_state=3, return_limits=True)
    clean = np.array([autoclass(limits.ravel(), row) for row in readings.tolist()])
    assert readings.shape == (600, 60)
    assert np.bincount(clean)[1:].min() > 120
    assert np.mean(clean != grades) == pytest.approx(0.2, abs=0.05)
