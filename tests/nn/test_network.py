import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_softmax
from sklearn.model_selection import train_test_split

from jingpac import BackpropClassifier, Network
from jingpac.datasets import load_digit_bits
from jingpac.nn.losses import Labels, cross_entropy
from jingpac.nn.passes import backward, forward, load_inputs, new_batch

FUNCTIONS = {
    "linear": lambda n: n,
    "relu": lambda n: np.maximum(n, 0),
    "tansig": np.tanh,
    "logsig": expit,
    "gaussian": lambda n: np.exp(-n * n / 2),
    "hardlim": lambda n: 1.0 * (n >= 0),
}


def random_network(seed, names, n_outputs=3):
    """Skip links anywhere, and units numbered in no useful order."""
    rng = np.random.default_rng(seed)
    order = [0, 1, 2, 3, *4 + rng.permutation(12)]
    density = rng.choice([0.1, 0.4, 1])
    links = [(order[a], order[b]) for b in range(4, 16) for a in range(b // 4 * 4) if rng.random() < density]
    network = Network(4, rng.choice(names, 12).tolist(), links, order[-n_outputs:])
    network.weights, network.biases = rng.normal(size=len(links)), rng.normal(size=12)
    return network


def unit_by_unit(network, X):
    def value(unit):
        if unit < network.n_inputs:
            return X[:, unit]
        total = np.full(len(X), network.biases[unit - network.n_inputs])
        for (source, target), weight in zip(network.links, network.weights, strict=True):
            total += weight * value(source) if target == unit else 0
        return FUNCTIONS[network.activations[unit - network.n_inputs]](total)

    return np.column_stack([value(unit) for unit in network.outputs])


@given(st.integers(0, 1000), st.sampled_from([1, 5, 300, 9000]))
def test_the_forward_pass_equals_a_walk_over_the_graph(seed, n_rows):
    network, X = random_network(seed, list(FUNCTIONS)), np.random.default_rng(0).normal(size=(n_rows, 4))
    np.testing.assert_allclose(network(X), unit_by_unit(network, X), atol=1e-10)


@given(st.integers(0, 1000), st.sampled_from([5, 200]), st.sampled_from([1, 3]))
def test_the_gradient_equals_finite_differences(seed, n_rows, n_outputs):
    network = random_network(seed, ["linear", "tansig", "logsig", "gaussian", "relu"], n_outputs)
    X, rows = np.random.default_rng(1).normal(size=(n_rows, 4)), np.arange(n_rows)
    labels = Labels(rows % max(2, n_outputs), np.array([1.0, 2.0, 0.5]))
    parameters, batch = network.get_parameters(), new_batch(network.layout, n_rows + 3, float)

    def loss(at):
        network.set_parameters(at)
        scores = np.pad(network(X), [(0, 0), (n_outputs == 1, 0)])
        return -log_softmax(scores, axis=1)[rows, labels.classes] @ labels.class_weights[labels.classes]

    gradient = np.empty_like(parameters)
    load_inputs(X, rows, network.scaling, batch.values)
    forward(network.layout, parameters, batch)
    assert cross_entropy(network.layout, labels, rows, batch) == pytest.approx(loss(parameters))
    backward(network.layout, parameters, batch, gradient)
    direction = np.random.default_rng(2).normal(size=len(parameters)) * 1e-7
    assert gradient @ direction * 2 == pytest.approx(loss(parameters + direction) - loss(parameters - direction), 1e-3)


@pytest.mark.parametrize(
    ("links", "message"),
    [([(1, 2), (2, 1)], "cycle"), ([(0, 9)], "not 9"), ([(1, 0)], "not 0"), ([(0, 1)] * 2, "twice")],
)
def test_a_bad_link_is_refused(links, message):
    with pytest.raises(ValueError, match=message):
        Network(1, ["tansig", "linear"], links, [2])


def test_backprop_reads_held_out_digits():
    X_train, X_test, y_train, y_test = train_test_split(*load_digit_bits(), random_state=0)
    model = BackpropClassifier(random_state=0).fit(X_train, y_train)
    assert model.score(X_test, y_test) > 0.93
    assert (model.network_.n_hidden, model.network_.n_links) == (100, 64 * 100 + 100 * 10)
