import json
import random

import numpy as np
import pytest
from deap import algorithms, tools
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.datasets import load_iris

import jingpac
from jingpac import GPClassifier, HybridClassifier, LSystemClassifier
from jingpac.datasets import make_parity
from jingpac.lsystem import make_toolbox, problem, to_network
from jingpac.lsystem.genome import Frame, decode, random_genome
from jingpac.plots import plot_grown_network, plot_pareto_front
from tests.references import blobs

QUICK = {"population_size": 10, "generations": 3, "random_state": 0}
GENOMES = st.integers(0, 10**9).map(lambda seed: random_genome(rng=random.Random(seed)))


@pytest.fixture(scope="module")
def parity_model():
    return LSystemClassifier(random_state=0).fit(*make_parity(4))


@given(
    st.lists(GENOMES | st.lists(st.integers()), max_size=20), st.integers(1, 12), st.integers(1, 5), st.integers(0, 30)
)
def test_every_genome_grows_a_valid_network_within_the_limit(genomes, n_inputs, n_outputs, max_hidden):
    for genome in genomes:
        network = to_network(decode(genome, Frame(n_inputs, n_outputs, max_hidden)).code)
        assert (network.n_inputs, len(network.outputs)) == (n_inputs, n_outputs)
        assert network.outputs.min() >= n_inputs
        assert network.n_hidden <= max_hidden


def test_genomes_spell_recursive_and_stochastic_productions():
    rng = random.Random(0)
    rules = [rule for _ in range(100) for rule in decode(random_genome(rng=rng), Frame(4, 1, 16)).hidden.rules]
    assert any(rule.symbol in rule.successor for rule in rules)
    assert any(rule.probability < 1 for rule in rules)


@pytest.mark.parametrize(("n_bits", "most_hidden"), [(2, 1), (4, 2), (6, 4)])
def test_parity_is_solved_by_a_small_network(n_bits, most_hidden):
    X, y = make_parity(n_bits)
    model = LSystemClassifier(random_state=1).fit(X, y)
    assert model.score(X, y) == 1
    assert model.network_.n_hidden <= most_hidden
    np.testing.assert_array_equal(to_network(model.grammar_.code).links, model.network_.links)


def test_fitness_is_error_plus_priced_units_and_links():
    toolbox = make_toolbox(*make_parity(4), unit_cost=0.5, link_cost=0.125)
    for genome in toolbox.population(n=10, rng=random.Random(0)):
        network, error = toolbox.problem.network(genome), toolbox.problem.trial(genome).error
        assert toolbox.evaluate(genome) == pytest.approx((error + network.n_hidden / 2 + network.n_links / 8,))
        assert toolbox.problem.errors(genome).mean() <= error


def test_a_graph_is_trained_once_and_neither_order_nor_forgetting_changes_its_error(monkeypatch):
    first, second = (make_toolbox(*load_iris(return_X_y=True)) for _ in range(2))
    genomes = first.population(n=20, rng=random.Random(0))
    scores = list(map(first.evaluate, genomes * 2))
    graphs = {to_network(first.problem.grammar(genome).code).links.tobytes() for genome in genomes}
    assert first.problem.n_trainings == len(graphs)
    monkeypatch.setattr(problem, "REMEMBERED_GRAPHS", 2)
    assert list(map(second.evaluate, genomes[::-1] * 2))[::-1] == scores
    assert second.problem.n_trainings > len(graphs)


def test_only_a_complete_consistent_truth_table_is_scored_on_its_training_rows():
    X, y = make_parity(5)
    tables = [(X, y), (np.c_[3.0 * X - 1, X[:, 0] * 0], y), (X[1:], y[1:]), (np.r_[X, X[:1]], np.r_[y, 1 - y[:1]])]
    assert [make_toolbox(*table).problem.n_folds for table in tables] == [1, 1, 3, 3]


def test_held_back_rows_are_not_fooled_by_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3)), np.arange(60) % 2
    held_back, fitted = (LSystemClassifier(n_folds=n, **QUICK).fit(X, y) for n in (None, 1))
    assert held_back.error_ > 0.2  # A coin's Brier score is 0.25.
    assert fitted.error_ < 0.1
    assert held_back.network_.n_links < fitted.network_.n_links


@pytest.mark.parametrize("n_islands", [1, 2])
def test_the_front_is_that_of_all_networks_ever_scored(n_islands, monkeypatch):
    seen, score = set(), problem.NetworkProblem.trial

    def record(self, genome):
        seen.add((trial := score(self, genome))[:3])
        return trial

    monkeypatch.setattr(problem.NetworkProblem, "trial", record)
    model = LSystemClassifier(n_islands=n_islands, **QUICK).fit(*make_parity(5))
    unbeaten = {a for a in seen if not any(a != b and all(np.less_equal(b, a)) for b in seen)}
    assert set(model.front_.drop(columns="code").itertuples(index=False, name=None)) == unbeaten


def test_any_network_of_the_front_can_be_picked_even_after_loading(parity_model, tmp_path):
    jingpac.save(parity_model, tmp_path / "model.json")
    loaded = jingpac.load(tmp_path / "model.json")
    assert len(loaded.front_) > 2
    for row in loaded.front_.itertuples():
        picked = loaded.pick(row.Index)
        assert (picked.code_, picked.network_.n_links) == (row.code, row.n_links)
        assert picked.score(*make_parity(4)) >= 1 - row.error
    assert (loaded.code_, loaded.grammar_) == (parity_model.code_, parity_model.grammar_)
    with pytest.raises(ValueError, match="row must be"):
        loaded.pick(99)


def test_a_file_whose_grammar_does_not_grow_its_network_is_refused(parity_model, tmp_path):
    jingpac.save(parity_model, path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text())).replace("O -> a", "O -> aa"))
    with pytest.raises(ValueError, match="does not grow"):
        jingpac.load(path)


def test_ctrl_c_in_the_last_training_leaves_a_model(monkeypatch):
    train = problem.NetworkProblem.network

    def interrupt_once(*arguments):
        monkeypatch.setattr(problem.NetworkProblem, "network", train)
        raise KeyboardInterrupt

    monkeypatch.setattr(problem.NetworkProblem, "network", interrupt_once)
    model = LSystemClassifier(**QUICK)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*blobs())
    assert model.stop_reason_ == "interrupted"
    assert model.score(*blobs()) > 0.9


def test_the_toolbox_runs_under_stock_deap_with_stock_operators():
    random.seed(0)
    toolbox, best = make_toolbox(*make_parity(2)), tools.HallOfFame(1)
    toolbox.register("mate", tools.cxMessyOnePoint)
    algorithms.eaSimple(toolbox.population(n=20), toolbox, 0.5, 0.5, 4, halloffame=best, verbose=False)
    assert not toolbox.problem.errors(best[0]).any()


@pytest.mark.parametrize("name", ["individual", "select", "mate", "mutate"])
def test_a_registered_operator_is_used(name):
    calls = []

    def configure(toolbox):
        operator = getattr(toolbox, name)
        toolbox.register(name, lambda *arguments: calls.append(name) or operator(*arguments))

    LSystemClassifier(configure=configure, **QUICK).fit(*make_parity(2))
    assert len(calls) >= 3


def test_a_registered_evaluate_chooses_the_model():
    def configure(toolbox):
        toolbox.register("evaluate", lambda genome: (abs(toolbox.problem.trial(genome).n_hidden - 5),))

    assert LSystemClassifier(configure=configure, random_state=0).fit(*make_parity(2)).network_.n_hidden == 5


def test_it_is_a_fallback_for_the_hybrid(tmp_path):
    X, y = load_iris(return_X_y=True)
    hybrid = HybridClassifier(gp=GPClassifier(generations=1), fallback=LSystemClassifier(**QUICK), random_state=0)
    jingpac.save(hybrid.fit(X, y), tmp_path / "model.json")
    assert jingpac.load(tmp_path / "model.json").fallback_.score(X, y) > 0.9


def test_the_commands_train_and_show_grammar_derivation_and_code(cli, write, tmp_path):
    data, path = write("xor.csv", "p,q,y\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n"), tmp_path / "model.json"
    assert cli("train", data, "-o", path, "--model", "lsystem", "--seed", 0).code == 0
    assert cli("predict", path, data).out.split() == ["no", "yes", "yes", "no"]
    shown = cli("show", path).out
    assert all(part in shown for part in ("I -> [a,a]", "derivation", f"code\n    {jingpac.load(path).code_}\n"))


def test_plots_show_each_module_and_each_network_of_the_front(parity_model):
    grown, coded, front = Figure().subplots(3)
    assert len(plot_grown_network(parity_model, grown).patches) == parity_model.code_.count("[")
    assert len(plot_grown_network("[a2[b,c]d]e", coded).patches) == 2
    points = plot_pareto_front(parity_model, front).collections[0].get_offsets()
    assert sorted(points.tolist()) == sorted(parity_model.front_[["n_links", "error"]].to_numpy().tolist())


def test_a_table_too_wide_for_a_code_is_refused_before_the_search():
    with pytest.raises(ValueError, match="40,000 columns"):
        LSystemClassifier().fit(np.eye(2, 40_000), [0, 1])
