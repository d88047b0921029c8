import numpy as np
import pytest
from scipy.special import log_softmax

from jingpac import Network
from jingpac.datasets import make_parity
from jingpac.nn.fullbatch import train_from_random_starts
from tests.references import blobs


@pytest.mark.parametrize("seed", range(5))
def test_one_hidden_unit_with_skip_links_learns_xor(seed):
    X, y = make_parity(2)
    network = Network(2, ["tansig", "linear"], [(0, 2), (1, 2), (0, 3), (1, 3), (2, 3)], [3])
    outcome = train_from_random_starts(network, X, y, seed=seed, n_starts=20)
    assert (network(X)[:, 0] > 0).tolist() == y.tolist()
    assert outcome.error_rate == 0
    assert outcome.n_epochs < 1000


def test_the_outcome_describes_the_weights_that_are_left():
    (X, _), y, weights = blobs(), np.arange(90) // 30, np.array([1.0, 2.0, 3.0])
    network = Network.layered([4, 2, 3], ["tansig", "linear"])
    outcome = train_from_random_starts(network, X, y, weights, seed=0, weight_decay=0.01)
    losses = -log_softmax(network(X), axis=1)[np.arange(90), y]
    expected = np.average(losses, weights=weights[y]) + 0.005 * (network.weights**2).sum()
    assert outcome.loss == pytest.approx(expected, 1e-4)
    assert outcome.error_rate == pytest.approx(np.average(network(X).argmax(axis=1) != y, weights=weights[y]))


@pytest.mark.parametrize("classes", [[0, 1, 2, 0], [0, -1, 0, 0], [0, 1]])
def test_classes_that_do_not_fit_are_refused(classes):
    with pytest.raises(ValueError, match="class"):
        train_from_random_starts(Network.layered([2, 1], ["linear"]), make_parity(2)[0], classes, seed=0)
