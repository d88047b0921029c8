import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.optimize import minimize
from sklearn.datasets import load_iris, make_moons

import jingpac
from jingpac import CascadeClassifier, CascadeRegressor, GPClassifier, HybridClassifier, PerceptronClassifier
from jingpac.datasets import make_damped_response, make_parity, make_two_spirals
from jingpac.nn.activations import GAUSSIAN, TANSIG
from jingpac.nn.cascade.candidates import new_pool, score_candidates
from jingpac.nn.cascade.outputs import Goals, Newton
from jingpac.plots import plot_network, plot_plane

SPIRALS, BETWEEN = make_two_spirals(), make_two_spirals(between=True)


def on_spirals(seed=0, **settings):
    return CascadeClassifier(early_stopping=False, random_state=seed, **settings).fit(*SPIRALS)


@pytest.mark.parametrize(("kind", "function"), [(TANSIG, np.tanh), (GAUSSIAN, lambda n: np.exp(-n * n / 2))])
def test_candidate_scores_and_gradients_equal_the_plain_formula(kind, function):
    rng = np.random.default_rng(0)
    features, errors, weights = rng.normal(size=(4, 50)), rng.normal(size=(3, 50)), rng.normal(size=(5, 4))
    pool, direction = new_pool(features.astype(np.float32), errors, weights, kind, 0.3), 1e-6 * rng.normal(size=(5, 4))

    def scores(at):
        return np.abs(function(at @ features) @ errors.T).sum(axis=1) - 0.15 * np.square(at[:, 1:]).sum(axis=1)

    score_candidates(pool, 5)
    np.testing.assert_allclose(pool.scores, scores(weights), atol=5e-3)
    change = (scores(weights - direction) - scores(weights + direction)).sum()
    assert 2 * pool.descent.gradient @ direction.ravel() == pytest.approx(change, 1e-2)


@pytest.mark.parametrize("hinged", [False, True])
@pytest.mark.parametrize("n_columns", [3, 1000], ids=["by columns", "by rows"])
def test_newton_finds_the_minimum_as_units_are_added(hinged, n_columns):
    rng = np.random.default_rng(0)
    features, row_weights = rng.normal(size=(5, 80)).astype(np.float32), rng.uniform(size=80)
    targets, weights = np.sign(features.sum(axis=0) + rng.normal(size=80))[None], np.zeros((1, 3))
    newton = Newton(Goals(targets, row_weights, hinged), n_columns)

    def cost(at):
        return row_weights @ np.clip(1 - targets[0] * (at @ features), 0 if hinged else -np.inf, None) ** 2 + at @ at

    newton.fit(features[:3], weights, np.ones(3))
    newton.fit(features, weights := np.pad(weights, [(0, 0), (0, 2)]), np.ones(5))
    assert cost(weights[0]) == pytest.approx(minimize(cost, np.zeros(5)).fun, 3e-3)


@pytest.mark.parametrize(("solver", "most_units"), [("auto", 12), ("quickprop", 19)])
def test_the_spirals_are_solved(solver, most_units):
    models = [on_spirals(seed, solver=solver) for seed in range(5)]
    assert all(model.score(*SPIRALS) == 1 and not model.unsure(SPIRALS[0]).any() for model in models)
    assert np.median([model.network_.n_hidden for model in models]) <= most_units
    assert np.mean([model.score(*BETWEEN) for model in models]) > 0.83


def test_polishing_and_restarts_give_fewer_units():
    model = on_spirals(polish_epochs=150, n_starts=3)
    assert model.score(*SPIRALS) == 1
    assert model.network_.n_hidden <= 8


@pytest.mark.parametrize("kind", [CascadeClassifier, CascadeRegressor])
def test_the_merged_network_gives_the_mean_and_survives_a_file(kind, tmp_path):
    X, y = load_iris(return_X_y=True)
    jingpac.save(kind(n_networks=3, max_hidden=3, random_state=0).fit(X, y), tmp_path / "model.json")
    model = jingpac.load(tmp_path / "model.json")
    assert len(model.networks_) == 3
    np.testing.assert_allclose(model.network_(X), np.mean([each(X) for each in model.networks_], axis=0), atol=1e-9)


def test_noise_is_not_learned_by_default():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 5)), rng.integers(2, size=600)
    assert CascadeClassifier(random_state=0).fit(X, y).score(X, y) < 0.7
    X, y = make_moons(2400, noise=0.3, random_state=0)
    assert CascadeClassifier(random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.88


@pytest.mark.parametrize(("kind", "data"), [(CascadeClassifier, SPIRALS), (CascadeRegressor, make_damped_response())])
def test_a_fitted_net_grows_further_with_its_units_frozen(kind, data):
    model = kind(max_hidden=2, early_stopping=False, warm_start=True, random_state=0).fit(*data)
    frozen, error = model.network_.weights[:3].copy(), model.history_["error"].iloc[-1]
    model.set_params(max_hidden=6).fit(*data)
    assert model.history_["n_hidden"].tolist() == [2, 3, 4, 5, 6]
    assert model.network_.weights[:3].tolist() == frozen.tolist()
    assert model.history_["error"].iloc[-1] < error
    with pytest.raises(ValueError, match="same activation"):
        model.set_params(activation="gaussian").fit(*data)


def test_own_validation_rows_choose_the_size():
    X, y = make_moons(400, noise=0.3, random_state=0)
    model = CascadeClassifier(random_state=0).fit(X[:200], y[:200], X[200:], y[200:])
    errors = model.history_["validation_error"]
    assert errors[model.network_.n_hidden] <= 1.01 * errors.min()
    with pytest.raises(ValueError, match="label 7 is not in y"):
        model.fit(X, y, X[:1], [7])


def test_the_callback_can_draw_the_model_after_each_unit():
    drawn = []

    def draw(row):
        plane, graph = Figure().subplots(1, 2)
        plot_network(row["model"].network_, graph)
        drawn.append((plot_plane(row["model"], *SPIRALS, plane, resolution=20).get_title(), 194 - row["n_wrong"]))
        assert len(graph.collections[0].get_segments()) == row["model"].network_.n_links

    on_spirals(max_hidden=3, callback=draw)
    assert len(drawn) == 3
    assert all(title == f"{n_right} of 194 right" for title, n_right in drawn)


def test_defaults_learn_tables_too_small_to_split():
    assert CascadeClassifier(random_state=0).fit(*make_parity(3)).score(*make_parity(3)) == 1
    assert CascadeRegressor(random_state=0).fit(*make_damped_response()).score(*make_damped_response(201)) > 0.9


@pytest.mark.parametrize("fallback", [CascadeClassifier(), PerceptronClassifier()], ids=type)
def test_serves_as_the_hybrids_fallback(fallback, tmp_path):
    X, y = load_iris(return_X_y=True)
    hybrid = HybridClassifier(gp=GPClassifier(generations=1), fallback=fallback, random_state=0).fit(X, y)
    jingpac.save(hybrid, tmp_path / "model.json")
    assert jingpac.load(tmp_path / "model.json").score(X, y) == hybrid.score(X, y) > 0.9
