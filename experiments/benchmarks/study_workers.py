"""`jingpac study` on two workers against one, from starting the command to its last file."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from experiments.common import QUICK, timed, write_tables

STUDY = """
seeds = {seeds}
folds = {folds}

[data.digits]
load = "load_digit_bits"

[settings.guided]
model = "gp"
generations = {generations}
grid.max_gates = [150, 300]
"""
TINY, FULL = {"seeds": 1, "folds": 2, "generations": 1}, {"seeds": 3, "folds": 5, "generations": 20}


def run_study(size, jobs):
    """The seconds that the command took in an empty folder, and its runs."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.toml")
        path.write_text(STUDY.format(**size), encoding="utf-8")
        command = [sys.executable, "-m", "jingpac", "study", path, "--jobs", str(jobs)]
        seconds, _ = timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
        return seconds, pd.read_csv(Path(folder, "study_results", "runs.csv"))


if __name__ == "__main__":
    if not QUICK:
        run_study(TINY, 1)  # Fills the cache of compiled kernels.
    measured = {jobs: run_study(TINY if QUICK else FULL, jobs) for jobs in (1, 2)}
    alone, expected = measured[1]
    rows = [
        {
            "workers": jobs,
            "runs": len(runs),
            "seconds in all": seconds,
            "seconds of fitting, per worker": runs["seconds"].sum() / jobs,
            "times faster": alone / seconds,
            "same results": runs.drop(columns="seconds").equals(expected.drop(columns="seconds")),
        }
        for jobs, (seconds, runs) in measured.items()
    ]
    caption = "Guided search on the bundled digits. Starting Python and the workers, and drawing, are counted."
    write_tables("benchmark_study_workers", "A study on two workers", (caption, pd.DataFrame(rows)))
