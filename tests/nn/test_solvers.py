import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris, make_friedman1

from jingpac import BackpropClassifier, BackpropRegressor, Network, PerceptronClassifier
from jingpac.datasets import make_damped_response, make_parity
from jingpac.nn import train
from jingpac.nn.losses import HINGE, SQUARES, Labels
from jingpac.nn.marquardt import Marquardt
from jingpac.nn.objective import evaluate, new_objective
from jingpac.nn.steps import new_descent, quickprop_step, rprop_step
from jingpac.nn.training import SOLVERS
from tests.nn.test_network import random_network
from tests.references import blobs

SMOOTH = ["linear", "tansig", "logsig", "gaussian"]
DAMPED = make_damped_response()


@given(st.integers(0, 1000), st.sampled_from([7, 5000]), st.sampled_from([SQUARES, HINGE]))
def test_squared_gradients_equal_finite_differences(seed, n_rows, loss):
    network, rng = random_network(seed, SMOOTH), np.random.default_rng(seed)
    X, Y = rng.normal(size=(n_rows, 4)), rng.choice([-1.0, 1.0], (n_rows, 3))
    parameters = network.get_parameters()
    gradient, direction = np.empty_like(parameters), rng.normal(size=len(parameters)) * 1e-6

    def squares(at):
        network.set_parameters(at)
        misses = network(X) - Y
        return np.square(misses * (misses * Y < 0) if loss == HINGE else misses).sum()

    objective = new_objective(network, X, Labels.of_values(Y)._replace(loss=loss))
    assert evaluate(objective, parameters, gradient) == pytest.approx(squares(parameters))
    change = squares(parameters + direction) - squares(parameters - direction)
    assert 4 * gradient @ direction == pytest.approx(change, 1e-3, 1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_marquardts_curvature_equals_that_of_a_numerical_jacobian(seed):
    network, X = random_network(seed, SMOOTH), np.random.default_rng(0).normal(size=(9, 4))
    curvature = Marquardt(network, X, Labels.of_values(np.zeros((9, 3))), 0.0)._curvature()
    parameters = network.get_parameters()

    def outputs(at):
        network.set_parameters(at)
        return network(X).ravel()

    slopes = (
        np.array([outputs(parameters + h) - outputs(parameters - h) for h in 1e-6 * np.eye(len(parameters))]) / 2e-6
    )
    np.testing.assert_allclose(curvature, slopes @ slopes.T, rtol=1e-4, atol=1e-5)


def test_quickprop_steps_worked_by_hand():
    descent = new_descent(np.zeros(4))
    descent.gradient[:], descent.slopes[:], descent.strides[:] = [2, -1, -3.9, 4], [0, -4, -4, -4], [0, 3, 3, 3]
    quickprop_step(descent, 0.1)
    # No last step; the parabola and a gradient step; the cap and a gradient step; an overshoot.
    np.testing.assert_allclose(descent.parameters, [-0.2, 1 + 0.1, 6 + 0.39, -1.5])


def test_rprop_steps_worked_by_hand():
    descent = new_descent(np.zeros(3))
    descent.gradient[:], descent.slopes[:], descent.strides[:] = [5, 5, 5], [1, -1, 0], 1
    rprop_step(descent)
    assert (descent.parameters.tolist(), descent.strides.tolist()) == ([-1.2, 0, -1], [1.2, 0.5, 1])


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_classifies_and_regresses(solver):
    settings = {"hidden_layer_sizes": 8, "activation": "tansig", "solver": solver, "random_state": 0}
    iris, (X, y) = load_iris(return_X_y=True), make_friedman1(400, 5, random_state=0)
    assert BackpropClassifier(**settings).fit(*iris).score(*iris) > 0.93
    assert BackpropRegressor(**settings).fit(X[:300], 1e6 + y[:300]).score(X[300:], 1e6 + y[300:]) > 0.7


def test_the_default_solver_follows_the_size():
    assert BackpropRegressor(max_epochs=1).fit(*DAMPED).solver_ == "lm"
    assert BackpropRegressor(max_epochs=1).fit(*make_friedman1(2000)).solver_ == "adam"


@pytest.mark.parametrize("solver", ["auto", "rprop"])
def test_the_error_goal_is_in_the_units_of_y(solver):
    X, y = DAMPED[0], 100 * DAMPED[1]
    model = BackpropRegressor(hidden_layer_sizes=5, activation="tansig", solver=solver, error_goal=10, random_state=0)
    errors = model.fit(X, y).history_["error"]
    assert model.stop_reason_ == "error_goal"
    assert errors.iloc[-1] <= 10 < errors.iloc[-2]
    assert np.mean((model.predict(X) - y) ** 2) == pytest.approx(errors.iloc[-1])


def test_a_users_condition_is_tested_every_n_epochs():
    seen = []
    model = BackpropRegressor(solver="rprop", check_every=7, callback=lambda row: seen.append(row) or len(seen) == 3)
    assert model.fit(*DAMPED).stop_reason_ == "callback"
    assert [row["epoch"] for row in seen] == [7, 14, 21]


@pytest.mark.parametrize("solver", ["adam", "rprop", "lm"])
def test_validation_keeps_the_weights_that_were_best_on_it(solver):
    X, y = make_friedman1(120, 5, noise=4, random_state=0)
    model = BackpropRegressor(hidden_layer_sizes=20, solver=solver, random_state=0).fit(X[:60], y[:60], X[60:], y[60:])
    assert model.stop_reason_ == "patience"
    assert np.mean((model.predict(X[60:]) - y[60:]) ** 2) == pytest.approx(model.history_["validation_error"].min())


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_wild_rate_gives_an_error_or_finite_answers(solver):
    model = BackpropRegressor(hidden_layer_sizes=5, solver=solver, learning_rate=1e30, max_epochs=50, random_state=0)
    try:
        outcome = np.isfinite(model.fit(*DAMPED).predict(DAMPED[0])).all()
    except ValueError as error:
        outcome = "diverged" in str(error)
    assert outcome


@pytest.mark.parametrize("solver", ["averaged", "batch"])
def test_the_perceptron_separates_what_lines_can(solver):
    model = PerceptronClassifier(solver=solver, random_state=0)
    assert (model.fit(*blobs()).stop_reason_, model.score(*blobs())) == ("error_goal", 1)
    assert model.fit(*make_parity(2)).stop_reason_ == "max_epochs"
    assert model.score(*make_parity(2)) <= 0.75


def test_the_perceptron_stops_once_its_error_stalls_unless_patience_is_given():
    rng, y = np.random.default_rng(0), np.arange(4000) % 2
    X = rng.normal(size=(4000, 3)) + y[:, None]
    brief, full = (PerceptronClassifier(patience=patience, random_state=0).fit(X, y) for patience in (None, 200))
    assert (brief.stop_reason_, full.stop_reason_) == ("converged", "max_epochs")
    assert len(brief.history_) < 20
    assert brief.score(X, y) == pytest.approx(1 - brief.history_["error"].min())
    assert brief.score(X, y) > 0.79  # The best line is right on 80.7%.


def test_an_edited_network_trains_and_edits_back():
    (X, y), network = make_parity(2), Network.layered([2, 1], ["linear"])
    assert train(network, X, y, random_state=0).history["error"].min() == pytest.approx(0.25)
    before, unit = network(X), network.add_unit("tansig", targets=[2])
    for source in (0, 1):
        network.add_link(source, unit, 1.0)
    network.set_activation(unit, "gaussian")
    np.testing.assert_allclose(network(X), before)
    assert train(network, X, y, error_goal=1e-4).stop_reason == "error_goal"
    network.remove_link(0, 2)
    network.remove_unit(unit)
    assert (network.links.tolist(), network.n_hidden) == ([[1, 2]], 0)


def test_removing_a_unit_renumbers_the_rest():
    network = Network.layered([1, 2, 1], ["relu", "linear"])
    network.weights[:] = [1, 2, 3, 4]
    network.remove_unit(1)
    assert network([[1.0]]).tolist() == [[8]]


def test_a_cycle_is_refused_by_name_and_changes_nothing():
    network = Network.layered([1, 1, 1, 1], ["tansig"] * 3)
    with pytest.raises(ValueError, match="1 -> 2 -> 3 -> 1 form a cycle"):
        network.add_link(3, 1)
    assert (network.n_links, network([[0.0]]).shape) == (3, (1, 1))
