import numpy as np
from matplotlib.figure import Figure

from jingpac import plots
from jingpac.gp import parse_formula, primitive_set
from tests.estimators.circuits import quick_gp
from tests.references import random_bits

X = random_bits(300, 6)
y = X[:, 1] & (1 - X[:, 5])


def test_a_circuit_diagram_has_a_shape_per_gate_and_a_label_per_leaf():
    ax = plots.plot_circuit(parse_formula("(x0 and not x1) xor x2", primitive_set(3)), Figure().subplots())
    assert (len(ax.patches), [label.get_text() for label in ax.get_yticklabels()]) == (2, ["x0", "x1", "x2"])


def test_the_pixel_map_marks_what_counts_for_and_against():
    ax = plots.plot_pixels(quick_gp(random_state=0).fit(X, y), Figure().subplots(), (2, 3))
    pixels = np.asarray(ax.images[1].get_array()).reshape(6, 3)
    assert np.sign(pixels[:, 2] - pixels[:, 0]).tolist() == [0, 1, 0, 0, 0, -1]


def test_only_open_rows_are_drawn():
    model = quick_gp(max_gates=2, random_state=0).fit(X, X[:, :3].sum(axis=1) > 1)
    ax = plots.plot_fallback_rows(model, X[:40], y[:40], (2, 3), Figure().subplots())
    assert len(ax.images) == (~model.resolved(X[:40])).sum()


def test_the_gate_curve_has_a_point_per_budget():
    ax = plots.plot_gate_curve(quick_gp(random_state=0), [1, 9], X, y, X, y, Figure().subplots())
    (few, worse), (more, best) = ax.lines[0].get_xydata()
    assert few <= 1 <= more <= 9
    assert worse < best == 100
