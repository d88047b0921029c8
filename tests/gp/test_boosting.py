"""The committee's kernels against numpy."""

from random import Random

import numpy as np
import pytest
from scipy.special import softmax

from jingpac.gp import Program, primitive_set
from jingpac.gp.committee import Boosting, _Sample, vote_strength
from jingpac.gp.limits import Limits
from jingpac.gp.primitives import encode
from jingpac.gp.problem import BitProblem
from jingpac.gp.table import BitTable
from jingpac.gp.terminals import Terminals
from jingpac.gp.thresholds import Tests
from tests.references import random_bits


@pytest.mark.parametrize("n_rows", [700, 5000])
def test_a_sample_holds_each_row_in_proportion_to_its_error(n_rows):
    X, classes, pset = random_bits(n_rows, 70), np.arange(n_rows) % 3, primitive_set(70)
    table = BitTable(X, classes, Terminals(Tests.of_bits(70), 70))
    boosting = Boosting(BitProblem(table, pset, 1, 1.0), np.ones(3), 2, Limits(17, 60), 1.0, 1)
    tally = boosting._tally([encode([Program([bit])]) for bit in pset.terminals[object][:6]])
    sample = _Sample(boosting, Random(0))
    sample.draw(1, tally)

    scores = vote_strength(2) * X[:, :6].reshape(-1, 3, 2).sum(axis=2) - boosting.margin * np.eye(3)[classes]
    errors = np.abs((classes == 1) - softmax(scores, axis=1)[:, 1])
    counts = np.bincount(sample.drawn, minlength=64 * len(table.real))[table.place]
    assert np.abs(counts - errors / errors.sum() * len(sample.drawn)).max() < 1.001

    row_at = dict(zip(table.place.tolist(), range(n_rows), strict=True))
    rows = [row_at[place] for place in sample.drawn.tolist()]
    assert (np.unpackbits(sample.rows.planes.view(np.uint8), axis=1, bitorder="little") == X[rows].T).all()
    assert (np.unpackbits(sample.rows.target.view(np.uint8), bitorder="little") == (classes[rows] == 1)).all()
    assert (sample.inputs.blocks == sample.rows.planes[sample.inputs.ids].transpose(0, 2, 1)).all()
