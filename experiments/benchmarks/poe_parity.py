"""XOR and parity beside neat-python's XOR, and the share of a fit that compiled training takes."""

import time
from unittest.mock import patch

import pandas as pd
from threadpoolctl import threadpool_limits

from experiments.benchmarks.neat_xor import run_neat
from experiments.common import QUICK, timed, write_tables
from jingpac import LSystemClassifier
from jingpac.datasets import make_parity
from jingpac.nn.fullbatch import train_from_random_starts

SEEDS = range(2 if QUICK else 20)
PARITIES = {"XOR": 2, "4-parity": 4, "6-parity": 6}
FIRST, WHOLE = "first solution, s", "whole fit, s"


def ours(name, seed):
    (X, y), solved_at = make_parity(PARITIES[name]), []

    def note(generation):
        if any(trial.error == 0 for trial in generation.best.front):
            solved_at.append(time.perf_counter() - started)

    started = time.perf_counter()
    model = LSystemClassifier(random_state=seed, callback=note).fit(X, y)
    row = {"model": f"LSystemClassifier, {name}", WHOLE: time.perf_counter() - started}
    row |= {FIRST: min(solved_at, default=float("nan")), "hidden units": model.network_.n_hidden}
    return row | {"solved": model.score(X, y) == 1}


def theirs(seed):
    seconds, n_hidden = run_neat(seed)
    return {"model": "neat-python, XOR", FIRST: seconds, "hidden units": n_hidden, "solved": pd.notna(seconds)}


def compiled_share(seed):
    """Each call of the trainer is run again with no starts, and that overhead is not counted as training."""
    calls = []

    def train(*arguments, **settings):
        started = time.perf_counter()
        outcome = train_from_random_starts(*arguments, **settings)
        calls.append((time.perf_counter() - started, arguments, settings))
        return outcome

    def overhead(arguments, settings):
        return timed(lambda: train_from_random_starts(*arguments, **settings | {"n_starts": 0}))[0]

    with patch("jingpac.lsystem.problem.train_from_random_starts", train):
        whole, _ = timed(LSystemClassifier(random_state=seed).fit, *make_parity(4))
    return sum(seconds - overhead(*call) for seconds, *call in calls) / whole


if __name__ == "__main__":
    ours("XOR", 0)  # Loads the kernels.
    with threadpool_limits(1):
        runs = pd.DataFrame([*map(theirs, SEEDS), *(ours(name, seed) for name in PARITIES for seed in SEEDS)])
        shares = 100 * pd.Series(map(compiled_share, SEEDS))
    groups = runs.groupby("model", sort=False)
    table = groups[["hidden units", FIRST, WHOLE]].median()
    table.insert(0, "solved", groups["solved"].sum().astype(str) + f" of {len(SEEDS)}")
    table.insert(2, "most hidden units", groups["hidden units"].max())
    table.insert(4, "its range, s", groups[FIRST].agg(lambda times: f"{times.min():.3g} to {times.max():.3g}"))
    peer, xor, parity = table[FIRST].iloc[0], table[FIRST].iloc[1], table[WHOLE].iloc[2]
    ratios = {
        "XOR: times sooner to the first solution than neat-python": peer / xor,
        "4-parity: the whole fit, in multiples of neat-python's time for XOR": parity / peer,
        f"4-parity: time in compiled training, % ({shares.min():.0f} to {shares.max():.0f})": shares.median(),
    }
    write_tables(
        "benchmark_poe_parity",
        "Growing networks for parity",
        (f"Defaults, one thread, medians of {len(SEEDS)} seeds. A solution has every row right.", table.reset_index()),
        ("Ratios of those medians.", pd.DataFrame(ratios.items(), columns=["measure", "value"])),
    )
