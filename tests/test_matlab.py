import json
from pathlib import Path

import numpy as np
import pytest

from jingpac import matlab as m
from jingpac.datasets import load_alphabet, make_damped_response, make_parity, make_two_spirals

P, T = make_damped_response()[0].T, make_damped_response()[1][None]


@pytest.fixture
def start():
    m.rng(0)
    return m.initff(P, 5, "tansig", T, "purelin")


def trained(trainer, start, tp, inputs=P, targets=T):
    return trainer(*start[:2], "tansig", *start[2:], "purelin", inputs, targets, tp)


def errors_and_changes(w1, b1, w2, b2):
    A1 = np.tanh(w1 @ P + b1)
    E = T - w2 @ A1 - b2
    D1 = (1 - A1**2) * (w2.T @ E)
    return (E**2).sum(), [D1 @ P.T, D1.sum(axis=1, keepdims=True), E @ A1.T, E.sum(axis=1, keepdims=True)]


@pytest.mark.parametrize("adaptive", [False, True])
def test_training_equals_the_plain_loop(start, adaptive):
    weights, steps, rate, momentum, record = start, [0] * 4, 0.01, 0, [errors_and_changes(*start)[0]]
    for _ in range(60):
        changes = errors_and_changes(*weights)[1]
        steps = [momentum * last + (1 - momentum) * rate * new for last, new in zip(steps, changes, strict=True)]
        trial = [part + step for part, step in zip(weights, steps, strict=True)]
        error = errors_and_changes(*trial)[0]
        if adaptive and error > 1.04 * record[-1]:
            rate, momentum, error = 0.7 * rate, 0, record[-1]
        else:
            weights, momentum = trial, 0.9 * adaptive
            rate *= 1.05 if adaptive and error < record[-1] else 1
        record.append(error)
    *result, epochs, errors = trained(m.trainbpx if adaptive else m.trainbp, start, [np.nan, 60, 0])
    assert epochs == 60
    np.testing.assert_allclose(errors, record, 1e-7)
    for ours, theirs in zip(result, weights, strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-6)


def test_deltas_and_learnbp_give_the_gradient(start):
    w1, b1, w2, b2 = start
    A1 = m.tansig(w1 @ P, b1)
    A2 = m.purelin(w2 @ A1, b2)
    D2 = m.deltalin(A2, T - A2)
    changes = *m.learnbp(P, m.deltatan(A1, D2, w2), 1), *m.learnbp(A1, D2, 1)
    for ours, theirs in zip(changes, errors_and_changes(*start)[1], strict=True):
        np.testing.assert_allclose(ours, theirs)
    np.testing.assert_allclose(m.deltalog(m.logsig([0.0])), [[0.25]])


def test_trainlm_stops_at_the_goal_and_a_met_goal_takes_no_step(start):
    *weights, epochs, errors = trained(m.trainlm, start, None)
    assert epochs < 40
    assert errors_and_changes(*weights)[0] == pytest.approx(errors[-1])
    assert errors[-1] <= 0.02 < errors[-2]
    assert trained(m.trainbp, weights, [])[-2] == 0


def test_trainp_repeats_learnp_until_nothing_is_wrong():
    inputs, targets = make_parity(2)[0].T, [0, 0, 0, 1]
    W, b = np.zeros((1, 2)), np.zeros((1, 1))
    *result, epochs, errors = m.trainp(W, b, inputs, targets)
    for _ in range(epochs):
        dW, db = m.learnp(inputs, m.hardlim(W @ inputs, b), targets)
        W, b = W + dW, b + db
    assert [part.tolist() for part in result] == [W.tolist(), b.tolist()]
    assert (errors[0], errors[-1]) == (3, 0)


def test_initff_gives_nguyen_widrow_lengths_for_the_input_ranges():
    w, _ = m.initff([[0, 4], [10, 30]], 9, "logsig")
    np.testing.assert_allclose(np.linalg.norm(w * [2, 10], axis=1), 2.8 * 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: m.initff(P.T, 5, "tansig", T.T, "purelin"), "21 inputs and one pattern.*transposed"),
        (lambda w: trained(m.trainbp, w, [], P.T, T.T), "transposed"),
        (lambda w: trained(m.trainbp, w, [], P, T.T), "transposed"),
        (lambda w: trained(m.trainbp, w, [], P, 1.0), "21 patterns"),
        (lambda w: trained(m.trainbp, w, [25, 1000, 0, 50]), "diverged"),
        (lambda w: trained(m.trainlm, w, [25, 10, 0, 0, 1, 1]), "mu_up"),
        (lambda w: m.tansig(w[0] @ P, w[3]), r"b must have shape \(5, 1\)"),
        (lambda w: m.deltalin(T, T.T), "transposed"),
        (lambda w: m.simuff(P, w[0], w[1], "tansig", w[0], w[1], "purelin"), "w2 must have shape"),
    ],
)
def test_bad_arguments_are_called_out(start, call, message):
    with pytest.raises(ValueError, match=message):
        call(start)


def test_the_data_sets_have_their_known_values():
    (letters, names), (points, arms) = load_alphabet(), make_two_spirals()
    assert np.unique(letters, axis=0).shape == (26, 35)
    assert letters[names == "L"].reshape(7, 5).sum(axis=1).tolist() == [1] * 6 + [5]
    assert (points[:2].tolist(), np.bincount(arms).tolist()) == ([[0, 6.5], [0, -6.5]], [97, 97])
    assert make_parity(2)[1].tolist() == [0, 1, 1, 0]
    assert T[0, 10] == pytest.approx(0.2)


def test_the_lab_notebook_runs():
    names = {}
    for cell in json.loads((Path(__file__).parent.parent / "docs" / "lab.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["tr"][-1] <= names["eg"]
    assert names["wrong"][0] == 0
