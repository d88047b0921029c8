"""Finding the best limits on noisy synthetic corks, beside CP-SAT and differential evolution. Needs `ortools`."""

import pandas as pd
from threadpoolctl import threadpool_limits

from experiments.benchmarks.grading_peers import cp_sat, n_right, scipy_evolution, worst_camera
from experiments.common import QUICK, timed, write_tables
from jingpac import ThresholdGrader
from jingpac.datasets import make_corks

N_PROBLEMS, N_LARGE, ITERATIONS = (2, 1, 5) if QUICK else (20, 5, 200)
SIZES, NOISES = (50, 100, 150, 200), (0.1, 0.15, 0.2, 0.25, 0.3)


def ours(X, y, seed):
    seconds, model = timed(ThresholdGrader(n_cameras=4, limit_cost=0, random_state=seed).fit, X, y)
    return {"ours, right": round(len(y) * model.score(X, y)), "ours, s": seconds}


def small_problem(seed):
    n, noise = SIZES[seed % len(SIZES)], NOISES[seed % len(NOISES)]
    X, y = make_corks(n, noise, seed)
    seconds, (best, proved) = timed(cp_sat, worst_camera(X), y)
    return {"rows": n, "noise": noise, "CP-SAT, right": best, "proved": proved, "CP-SAT, s": seconds} | ours(X, y, seed)


def large_problem(seed):
    X, y, hidden = make_corks(5000, 0.15, seed, return_limits=True)
    seconds, right = timed(scipy_evolution, worst_camera(X), y, seed, ITERATIONS)
    row = {"seed": seed, "hidden limits, right": n_right(hidden, worst_camera(X), y)}
    row |= {"scipy, right": right, "scipy, s": seconds} | ours(X, y, seed)
    return row | {"times sooner": seconds / row["ours, s"]}


if __name__ == "__main__":
    small_problem(0)  # Loads the kernels and the solver.
    with threadpool_limits(1):
        small = pd.DataFrame(map(small_problem, range(N_PROBLEMS)))
        large = pd.DataFrame(map(large_problem, range(N_LARGE)))
    n_optimal = (small["proved"] & (small["ours, right"] >= small["CP-SAT, right"])).sum()
    sooner = small["CP-SAT, s"].sum() / small["ours, s"].sum()
    write_tables(
        "benchmark_grading_search",
        "Finding the best limits",
        (
            f"Synthetic corks, `limit_cost=0`, one thread. The proved optimum in {n_optimal} of {len(small)}, and "
            f"{sooner:.1f} times sooner in all. Only the peers are told the order of the grades and the directions.",
            small,
        ),
        (f"5,000 rows with 15% noise, beside `differential_evolution` (popsize 4, {ITERATIONS} iterations).", large),
    )
