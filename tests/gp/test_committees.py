import numpy as np
import pytest
from deap import gp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from jingpac import GPClassifier, HybridClassifier
from jingpac.datasets import load_digit_bits, make_plates
from jingpac.gp import Circuit
from jingpac.gp.boosting import transpose_tiles
from jingpac.gp.builder import TRUE, Builder
from jingpac.gp.copies import with_shifts
from jingpac.gp.voting import Ballot
from tests.estimators.circuits import quick_gp
from tests.references import interpret, random_bits

X, X_TEST, y, Y_TEST = train_test_split(*load_digit_bits(), random_state=0)


def committee(**settings):
    return GPClassifier(**{"n_programs": 7, "generations": 2, "random_state": 0} | settings)


def test_tiles_are_transposed():
    bits = random_bits(64, 3 * 64).reshape(64, 3, 64)
    tiles = np.packbits(bits, axis=2, bitorder="little").view(np.uint64)[:, :, 0].copy()
    transpose_tiles(tiles)
    assert (np.unpackbits(tiles.view(np.uint8), axis=1, bitorder="little").reshape(64, 3, 64) == bits.T).all()


@given(st.integers(2, 6), st.integers(2, 9), st.integers(0, 11))
def test_the_vote_logic_counts_picks_the_first_greatest_and_measures_the_lead(n_classes, n_programs, margin):
    ballot, builder, rng = Ballot(n_classes, n_programs, margin), Builder(), np.random.default_rng(0)
    fired = rng.random((400, ballot.n_groups, n_programs)) < rng.random((400, ballot.n_groups, 1))
    outputs = ballot.outputs(builder, [builder.test(index) for index in range(ballot.n_members)])
    circuit, rows, votes = Circuit.built(builder, outputs, True), fired.reshape(400, -1), fired.sum(axis=2)
    assert (circuit.count_votes(rows) == votes).all()
    votes = np.hstack([n_programs - votes, votes]) if n_classes == 2 else votes
    assert (circuit.winners(rows, TRUE) == votes.argmax(axis=1)).all()
    assert ((circuit.winners(rows) >= 0) == (np.diff(np.sort(votes))[:, -1] >= margin)).all()
    assert circuit.n_gates == ballot.most_gates()


def test_a_committee_beats_single_programs_and_its_votes_are_its_programs():
    model = committee().fit(X, y)
    assert model.score(X_TEST, Y_TEST) > quick_gp(random_state=0).fit(X, y).score(X_TEST, Y_TEST) + 0.04
    programs = model.programs_of(4)
    assert model.votes(X[:30])[:, 4].tolist() == [sum(interpret(each, row) for each in programs) for row in X[:30]]
    assert model.history_["best_fitness"].iloc[-1] < model.history_["best_fitness"].iloc[0]


@pytest.mark.parametrize("max_gates", [520, 800])
def test_max_gates_holds_under_any_operators(max_gates):
    def configure(toolbox):
        toolbox.register("grow", gp.genFull, min_=2, max_=3)
        toolbox.register("mutate", gp.mutUniform, expr=toolbox.grow, pset=toolbox.pset)

    model = committee(max_gates=max_gates, population_size=3, mutation_rate=1, crossover_rate=1, configure=configure)
    assert 0.8 * max_gates < model.fit(X, y).n_gates_ <= max_gates


def test_shifts_bring_in_background():
    image = np.array([[0, 1, 0, 0, 2, 3, 0, 0, 0]])
    expected = [
        [0, 2, 3, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 1, 0, 0, 2, 3],
        [1, 0, 0, 2, 3, 0, 0, 0, 0],
        [0, 0, 1, 0, 0, 2, 0, 0, 0],
    ]
    assert with_shifts(image, (3, 3))[1:].tolist() == expected
    assert (3 - with_shifts(3 - image, (3, 3))[1:]).tolist() == expected


@pytest.mark.parametrize("model", [committee(), HybridClassifier(gp=quick_gp(), random_state=0)], ids=["gp", "hybrid"])
def test_image_shape_teaches_shifted_images(model):
    moved = with_shifts(X_TEST, (8, 8))[-len(X_TEST) :]
    plain, shifted = (model.set_params(image_shape=shape).fit(X, y).score(moved, Y_TEST) for shape in (None, (8, 8)))
    assert shifted > plain + 0.1


def test_the_hybrids_margin_follows_which_part_is_better():
    weak = committee(n_programs=3, max_gates=260)
    poor, good = (
        HybridClassifier(gp=weak, fallback=part, random_state=0).fit(X, y) for part in (DummyClassifier(), SVC())
    )
    assert poor.gp_.margin_ == 1 < good.gp_.margin_
    assert good.score(X_TEST, Y_TEST) >= good.fallback_.score(X_TEST, Y_TEST) - 0.01
    assert HybridClassifier(gp=weak, margin=0).fit(X, y).resolved(X_TEST).all()


@pytest.mark.parametrize(
    "model", [quick_gp(), committee(), HybridClassifier(gp=quick_gp())], ids=["gp", "committee", "hybrid"]
)
def test_blanks_and_noise_are_rejected_and_characters_are_not(model):
    model.set_params(random_state=0).fit(*make_plates(600, symbols="0123456789"))
    junk = np.vstack([np.zeros((1, 104), np.uint8), random_bits(300, 104)])
    answers = model.predict_or_reject(junk, 0.5).tolist()
    assert answers[0] is None
    assert answers.count(None) >= 297
    fresh, symbols = make_plates(200, symbols="0123456789", random_state=1)
    assert (model.predict_or_reject(fresh, 0.5) == symbols).mean() > 0.9
