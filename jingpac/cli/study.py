"""`jingpac study`."""

import sys
from pathlib import Path

from jingpac.cli.common import tell
from jingpac.cli.training import EXIT_INTERRUPTED
from jingpac.core.cluster import on_cluster
from jingpac.core.text import counted
from jingpac.study.file import read_study


def run_study_file(path: Path, jobs: int | None, scheduler: str | None) -> None:
    study = read_study(path)
    try:
        with on_cluster(scheduler):
            results = study.run(jobs, verbose=sys.stderr.isatty())
    except KeyboardInterrupt:
        tell(f"Stopped. The finished runs are kept in {study.folder}; the same command goes on from there.")
        sys.exit(EXIT_INTERRUPTED)
    print(results)
    if results.n_reused:
        tell(f"Resumed: {results.n_reused:,} of {counted(len(results.runs), 'run')} had been done before.")
    tell(f"Wrote runs.csv, the summary, the figures and report.html to {study.folder}.")
    if n_failed := int(results.failures["runs"].sum()):
        raise ValueError(f"{n_failed:,} of {counted(len(results.runs), 'run')} failed; runs.csv has each error")
