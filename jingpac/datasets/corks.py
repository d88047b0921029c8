"""Synthetic corks, graded by hidden limits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jingpac.core.parameters import check_count, check_number
from jingpac.core.randomness import Seed, own_rng
from jingpac.grading.rule import GradingRule, worst_readings

N_CAMERAS, N_MEASURES, N_GRADES = 4, 15, 3
# How far the log of a reading follows the cork's quality, its own defect of that kind, and the camera's view.
QUALITY, DEFECT, VIEW = 0.4, 0.25, 0.1
# Each limit lets a share of corks in this range pass, which gives each grade about a third of them.
PASS_SHARES = ((0.68, 0.82), (0.89, 0.96))
N_CALIBRATION_ROWS = 2000


def make_corks(
    n: int = 5000, noise: float = 0, random_state: Seed = None, *, return_limits: bool = False
) -> tuple[NDArray[Any], ...]:
    """Whole-number readings of 15 measures from 4 cameras (camera 1's first), and grades 1 (best), 2 and 3.

    `noise` is the chance that a grade is replaced by one of the other two. The seed alone fixes the hidden
    limits, so split one table to get fresh rows. `return_limits` adds them as a (2, 15) array.
    """
    check_count("n", n)
    check_number("noise", noise, 0, 1)
    rng = np.random.default_rng(own_rng(random_state).getrandbits(64))
    typical = rng.uniform(1500, 4000, N_MEASURES)
    directions = np.ones(N_MEASURES, np.int64)
    worst = worst_readings(_readings(N_CALIBRATION_ROWS, typical, rng), N_CAMERAS, directions)
    limits = np.array([[np.quantile(row, rng.uniform(*shares)) for row in worst] for shares in PASS_SHARES]).round()
    X = _readings(n, typical, rng)
    grades = GradingRule(N_CAMERAS, directions, limits, directions, N_MEASURES, np.arange(N_GRADES)).grades(X)
    grades += (rng.random(n) < noise) * rng.integers(1, N_GRADES, n)
    y = grades % N_GRADES + 1
    return (X, y, limits.astype(np.int64)) if return_limits else (X, y)


def _readings(n: int, typical: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.int64]:
    logs = rng.normal(0, VIEW, (n, N_CAMERAS, N_MEASURES))
    logs += rng.normal(0, QUALITY, (n, 1, 1)) + rng.normal(np.log(typical), DEFECT, (n, 1, N_MEASURES))
    return np.exp(logs, out=logs).astype(np.int64).reshape(n, -1)
