"""Rows held out of training, for early stopping."""

from random import Random

import numpy as np

from jingpac.core.parameters import check_number, check_switch
from jingpac.nn.training import Rows

FEWEST_HELD_OUT = 8  # Fewer rows than this say nothing about overfitting.


def held_out_share(early_stopping: bool, validation_fraction: float) -> float:
    check_switch("early_stopping", early_stopping)
    check_number("validation_fraction", validation_fraction, 0.01, 0.9)
    return validation_fraction if early_stopping else 0.0


def hold_out(rows: Rows, share: float, rng: Random) -> tuple[Rows, Rows | None]:
    """Split off a share of each class, rounded down. A table that is too small stays whole."""
    if not share:
        return rows, None
    classes, order = rows.labels.classes, np.random.default_rng(rng.getrandbits(64)).permutation(len(rows.X))
    order, counts = order[np.argsort(classes[order], kind="stable")], np.bincount(classes)
    place_in_class = np.arange(len(order)) - (counts.cumsum() - counts)[classes[order]]
    held = place_in_class < (share * counts).astype(int)[classes[order]]
    if np.count_nonzero(rows.labels.row_weights[order[held]]) < FEWEST_HELD_OUT:
        return rows, None
    return rows.take(np.sort(order[~held])), rows.take(np.sort(order[held]))
