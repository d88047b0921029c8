import random
from collections import Counter

import numpy as np
import pytest
from deap import algorithms, gp, tools
from sklearn.model_selection import train_test_split

from jingpac import GPClassifier
from jingpac.datasets import load_digit_bits
from jingpac.gp import make_toolbox, subtree_crossover
from jingpac.gp.copies import with_flips
from tests.estimators.circuits import quick_gp
from tests.references import interpret, multiplexer, random_bits

DIGITS, LABELS = load_digit_bits()


def classic(**settings):
    return GPClassifier(**{"search": "classic", "population_size": 80, "generations": 8, "random_state": 0} | settings)


@pytest.mark.parametrize(
    "model", [GPClassifier(), classic(population_size=1000, generations=60, fitness_goal=0)], ids=["guided", "classic"]
)
def test_the_multiplexer_is_learned_exactly(model):
    X, y = multiplexer()
    assert model.set_params(random_state=0).fit(X, y).score(X, y) == 1


def test_real_columns_get_thresholds_that_carry_over_to_new_rows():
    X = np.random.default_rng(0).normal(size=(3000, 5)) * 100
    X_train, X_test, y_train, y_test = train_test_split(X, (X[:, 1] > 37) ^ (X[:, 3] > -20), random_state=0)
    model = GPClassifier(random_state=0).fit(X_train, y_train)
    assert model.score(X_test, y_test) > 0.97
    assert 2 <= model.n_comparisons_ <= 12


def test_pure_noise_gets_a_tiny_circuit():
    noise = random_bits(600, 21)
    assert GPClassifier(random_state=0).fit(noise[:, 1:], noise[:, 0]).n_gates_ < 30  # Of 500 allowed.


def test_an_unresolved_row_gets_the_likeliest_class_for_its_pattern():
    model = quick_gp(max_gates=50, random_state=0).fit(DIGITS, LABELS)
    votes, predicted, resolved = model.votes(DIGITS), model.predict(DIGITS), model.resolved(DIGITS)
    assert resolved.tolist() == (votes.sum(axis=1) == 1).tolist()
    assert predicted[resolved].tolist() == votes[resolved].argmax(axis=1).tolist()
    assert (~resolved).sum() > 100
    for pattern in np.unique(votes[~resolved], axis=0):
        rows = (votes == pattern).all(axis=1)
        counts = np.bincount(LABELS[rows], minlength=10)
        assert counts[predicted[rows][0]] == counts.max()


def test_the_printed_programs_are_those_that_vote():
    model = quick_gp(random_state=0).fit(DIGITS, LABELS)
    for program, votes in zip(model.programs_, model.votes(DIGITS[:60]).T, strict=True):
        assert [interpret(program, row) for row in DIGITS[:60]] == votes.tolist()


@pytest.mark.parametrize("model", [quick_gp(), classic()], ids=["guided", "classic"])
@pytest.mark.parametrize("max_gates", [25, 70])
def test_size_limits_hold(model, max_gates):
    model.set_params(max_gates=max_gates, max_depth=3).fit(DIGITS, LABELS)
    assert model.n_gates_ <= max_gates
    assert max(program.height for program in model.programs_) <= 3


def test_a_limit_below_the_vote_logic_is_refused():
    with pytest.raises(ValueError, match="takes 25 gates"):
        GPClassifier(max_gates=20).fit(DIGITS, LABELS)


def test_miss_weight_trades_false_negatives_for_false_positives():
    fired = [quick_gp(miss_weight=w, max_gates=60, random_state=0).fit(DIGITS, LABELS).votes(DIGITS) for w in (0.3, 10)]
    assert fired[0].sum() < len(DIGITS) < fired[1].sum()


@pytest.mark.parametrize("selection", ["tournament", "proportionate", "overselection", "best"])
def test_each_selection_beats_selecting_the_worst(selection):
    last = [
        classic(selection=name).fit(DIGITS, LABELS == 0).history_["mean_fitness"].iloc[-1]
        for name in (selection, "worst")
    ]
    assert last[0] < last[1] - 0.15


def test_the_budget_covers_all_classes():
    model = classic(max_evaluations=2000).fit(DIGITS, LABELS)
    assert 1000 < model.n_evaluations_ <= 2000
    assert (model.stop_reason_, model.n_guided_steps_) == ("max_evaluations", 0)


def test_a_value_that_is_not_a_bit_is_refused_by_place():
    model, rows = quick_gp().fit(DIGITS, LABELS), np.tile(DIGITS, (3, 1))
    rows[4000, 9] = 2
    for table in (rows, rows.astype(float)):
        with pytest.raises(ValueError, match="in row 4000, column 9"):
            model.predict(table)


def test_noisy_copies_are_made_only_where_classes_lie_apart():
    classes, bits = np.arange(400) % 2, random_bits(400, 40)
    assert len(with_flips(bits, classes, None, False, np.random.default_rng(0))) == 400
    bits[:, :20] = classes[:, None]
    assert len(with_flips(bits, classes, None, False, np.random.default_rng(0))) > 400


@pytest.mark.parametrize("search", ["classic", "guided"])
def test_the_toolbox_runs_under_stock_deap(search):
    random.seed(0)
    toolbox, best = make_toolbox(DIGITS, LABELS == 0, search=search), tools.HallOfFame(1)
    algorithms.eaSimple(toolbox.population(n=200), toolbox, 0.8, 0.2, 15, halloffame=best, verbose=False)
    assert toolbox.problem.errors(best[0]).mean() < 0.07


@pytest.mark.parametrize("model", [quick_gp(generations=10), classic()], ids=["guided", "classic"])
def test_registered_operators_are_used_seeded_and_held_to_the_limits(model):
    calls = Counter()

    def counted(name, operator):
        return lambda *arguments, **options: calls.update([name]) or operator(*arguments, **options)

    def configure(toolbox):
        toolbox.register("individual", counted("individual", toolbox.individual))
        toolbox.register("select", counted("select", tools.selTournament), tournsize=3)
        toolbox.register("mate", counted("mate", subtree_crossover))
        toolbox.register("grow", gp.genFull, min_=2, max_=4)
        toolbox.register("mutate", counted("mutate", gp.mutUniform), expr=toolbox.grow, pset=toolbox.pset)

    model.set_params(configure=configure, max_depth=4, mutation_rate=0.8, random_state=0)
    first, second = (model.fit(DIGITS, LABELS == 3).programs_ for _ in range(2))
    assert set(calls) == {"individual", "select", "mate", "mutate"}
    assert first == second
    assert max(program.height for program in first) <= 4


def test_a_foreign_evaluate_steers_classic_search_and_is_refused_by_guided():
    def configure(toolbox):
        toolbox.register("evaluate", lambda program: (abs(len(program) - 9),))

    assert list(map(len, classic(configure=configure).fit(*multiplexer()).programs_)) == [9, 9]
    with pytest.raises(ValueError, match='search="classic"'):
        GPClassifier(configure=configure).fit(*multiplexer())
