"""The loop on problems that are not ours."""

import operator
import random
from functools import partial

import joblib
import numpy as np
import pytest
from deap import base, gp, tools

import jingpac
from jingpac.evolution import Interrupted, select_tournament
from jingpac.evolution.generation import Island, Search, advance
from jingpac.evolution.run import migrate
from jingpac.evolution.settings import Settings
from jingpac.gp import Program, limited, ramped_half_and_half, subtree_crossover, subtree_mutation


class Ones(base.Fitness):
    weights = (1.0,)


class Bits(list):
    def __init__(self, bits):
        super().__init__(bits)
        self.fitness = Ones()


def random_bits():
    return Bits(random.getrandbits(1) for _ in range(40))


def count_ones(bits):
    return (sum(bits),)


@pytest.fixture
def onemax():
    """Made of DEAP's own operators alone."""
    toolbox = base.Toolbox()
    toolbox.register("population", tools.initRepeat, list, random_bits)
    toolbox.register("evaluate", count_ones)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    return toolbox


def test_symbolic_regression_finds_the_polynomial():
    pset = gp.PrimitiveSet("polynomial", 1)
    for function in (operator.add, operator.sub, operator.mul):
        pset.addPrimitive(function, 2)
    pset.addEphemeralConstant("small", partial(random.randint, -1, 1))
    x = np.linspace(-1, 1, 20)
    toolbox = base.Toolbox()
    toolbox.register(
        "population", lambda n, rng: [Program(ramped_half_and_half(pset, 1, 3, rng=rng)) for _ in range(n)]
    )
    toolbox.register("evaluate", lambda tree: (np.mean((gp.compile(tree, pset)(x) - x**3 - x**2 - x) ** 2),))
    toolbox.register("select", select_tournament, size=4)
    toolbox.register("mate", limited(subtree_crossover, max_depth=6))
    toolbox.register("mutate", limited(subtree_mutation, max_depth=6), pset=pset)
    before = random.getstate()
    run = jingpac.evolve(toolbox, generations=60, fitness_goal=1e-20, random_state=0)
    assert run.stop_reason == "fitness_goal"
    assert gp.compile(run.best, pset)(3) == 39
    assert max(tree.height for tree in run.population) <= 6
    assert random.getstate() == before


def test_the_best_of_the_whole_run_is_kept_without_an_elite(onemax):
    seen = []
    onemax.register("evaluate", lambda bits: seen.append(sum(bits)) or (sum(bits),))
    onemax.register("select", tools.selRandom)
    run = jingpac.evolve(onemax, population_size=10, generations=30, n_elites=0, mutation_rate=1, random_state=0)
    assert sum(run.best) == max(seen) > max(map(sum, run.population))
    assert run.n_evaluations == len(seen) == run.history["evaluations"].iloc[-1]


def test_the_elite_survives(onemax):
    onemax.register("select", tools.selWorst)
    run = jingpac.evolve(onemax, population_size=10, generations=10, mutation_rate=1, random_state=0)
    assert max(map(sum, run.population)) == sum(run.best)


def test_five_and_five_generations_equal_ten(onemax):
    search = Search(onemax, Settings(population_size=20))
    assert advance(search, advance(search, Island(7), 5), 5).population == advance(search, Island(7), 10).population


@pytest.mark.parametrize("rule", [{"generations": 23}, {"patience": 4}, {"max_evaluations": 700}, {"fitness_goal": 34}])
def test_foreign_operators_give_one_run_on_any_number_of_threads(onemax, rule):
    settings = {"population_size": 12, "generations": 500, "n_islands": 3, "migration_interval": 7, "random_state": 1}
    alone = jingpac.evolve(onemax, **settings | rule)
    with joblib.parallel_config(backend="threading"):
        together = jingpac.evolve(onemax, n_jobs=2, **settings | rule)
    assert alone.stop_reason == together.stop_reason == min(rule)
    assert alone.history.equals(together.history)
    assert alone.population == together.population


@pytest.mark.parametrize("budget", [5, 333])
def test_the_budget_is_never_passed(onemax, budget):
    assert 0.8 * budget < jingpac.evolve(onemax, population_size=20, max_evaluations=budget).n_evaluations <= budget


def test_migrants_are_clones_and_replace_the_worst(onemax):
    def island(*counts):
        members = [Bits([count]) for count in counts]
        for member in members:
            member.fitness.values = count_ones(member)
        return Island(0, 0, members)

    islands = [island(1, 4, 2, 3), island(10, 40, 30, 20)]
    first, second = migrate(Search(onemax, Settings(n_migrants=1)), islands)
    assert (first.population, second.population) == ([[4], [3], [2], [40]], [[40], [30], [20], [4]])
    assert first.population[-1] is not second.population[0]


def test_islands_exchange_individuals_during_a_run(onemax):
    frozen = {"population_size": 6, "n_islands": 3, "crossover_rate": 0, "mutation_rate": 0, "random_state": 0}
    for interval, n_holders in ((1, 3), (100, 1)):
        run = jingpac.evolve(onemax, generations=4, migration_interval=interval, **frozen)
        assert sum(run.best in island.population for island in run.islands) == n_holders


def test_ctrl_c_carries_the_run_so_far(onemax):
    def interrupt(progress):
        if progress.generation == 2:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        jingpac.evolve(onemax, callback=interrupt)
    assert stop.value.result.history["generation"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(("score", "message"), [((np.nan,), "NaN"), (1.0, "tuple")])
def test_a_fitness_that_cannot_be_ranked_is_an_error(onemax, score, message):
    onemax.register("evaluate", lambda bits: score)
    with pytest.raises(ValueError, match=message):
        jingpac.evolve(onemax)


def test_diversification_mutates_everyone_and_the_best_is_kept_apart(onemax):
    onemax.register("evaluate", lambda bits: (min(sum(bits), 1),))  # Nothing ever gains.
    settings = {"population_size": 10, "crossover_rate": 0, "mutation_rate": 0, "diversify_after": 3}
    history = jingpac.evolve(onemax, generations=8, random_state=0, **settings).history
    assert history.index[history["diversified"]].tolist() == [4, 7]
    assert history["evaluations"].tolist() == [10] * 4 + [20] * 3 + [30] * 2
    assert jingpac.evolve(onemax, max_evaluations=19, random_state=0, **settings).n_evaluations == 10


def test_restarts_return_the_best_run_whatever_the_workers(onemax):
    settings = {"population_size": 6, "generations": 12, "diversify_after": 2, "random_state": 0}
    alone, run = (jingpac.evolve(onemax, n_restarts=count, **settings) for count in (0, 4))
    assert run.restart_fitness[0] == sum(alone.best)
    assert sum(run.best) == max(run.restart_fitness) > min(run.restart_fitness)
    assert run.n_evaluations > 4 * alone.n_evaluations
    with joblib.parallel_config(backend="threading"):
        together = jingpac.evolve(onemax, n_restarts=4, n_jobs=2, **settings)
    assert (together.best, together.restart_fitness) == (run.best, run.restart_fitness)
    assert jingpac.evolve(onemax, n_restarts=4, max_evaluations=100, **settings).n_evaluations <= 100
