"""Doing a study's runs, and keeping each as it ends."""

import json
from collections.abc import Iterator
from pathlib import Path

from joblib import Parallel, delayed, effective_n_jobs

from jingpac.core.files import check_writable, write_text
from jingpac.core.progress import progress_bar
from jingpac.core.stored import Document
from jingpac.study.trial import Trial, attempt, failure

FORMAT = "jingpac study run, version 1"
LARGEST_COPIED = "32K"  # Processes map a larger array from one file, instead of getting it with each run.


def outcomes_of(
    trials: list[Trial], folder: Path | None, n_jobs: int | None, verbose: int
) -> tuple[dict[str, Document], int]:
    """Each trial's outcome by its key, and how many of the trials were done before. Failed ones are tried again."""
    if n_jobs == 0:
        raise ValueError("the number of jobs must not be 0; -1 uses every core")
    store = folder / "runs" if folder else None
    outcomes = {}
    if store:
        store.mkdir(parents=True, exist_ok=True)
        check_writable(store / "run.json")
        outcomes = {trial.key: kept for trial in trials if (kept := _kept(store, trial.key))}
    pending = {trial.key: trial for trial in trials if trial.key not in outcomes}
    n_reused, total = sum(trial.key in outcomes for trial in trials), len(outcomes) + len(pending)
    with progress_bar("study", total, verbose) as update:
        note = f"runs, {n_reused:,} from before" if n_reused else "runs"
        update(len(outcomes), f"{len(outcomes):,} of {total:,} {note}")
        for key, outcome in _finished(pending, n_jobs):
            outcomes[key] = outcome
            if store:
                write_text(store / f"{key}.json", json.dumps({"format": FORMAT, "key": key} | outcome))
            update(len(outcomes), f"{len(outcomes):,} of {total:,} {note}")
    return outcomes, n_reused


def _kept(store: Path, key: str) -> Document | None:
    """None for a run that is missing, damaged or failed."""
    try:
        kept = json.loads((store / f"{key}.json").read_bytes())
        whole = (kept["format"], kept["key"]) == (FORMAT, key) and "seconds" in kept["row"] and "curve" in kept
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError):
        return None
    return kept if whole else None


def _finished(pending: dict[str, Trial], n_jobs: int | None) -> Iterator[tuple[str, Document]]:
    """A run that kills its worker takes others with it. Those under way are then done one by one, to find it."""
    n_suspects = 0
    while pending:
        batch = list(pending.values())[: 1 if n_suspects else None]
        n_suspects = max(0, n_suspects - 1)
        parallel = Parallel(n_jobs, batch_size=1, max_nbytes=LARGEST_COPIED, return_as="generator_unordered")
        try:
            for key, outcome in parallel(delayed(attempt)(*trial.arguments) for trial in batch):
                del pending[key]
                yield key, outcome
        except Exception as error:
            if len(batch) == 1:
                yield pending.pop(batch[0].key).key, failure(error)
            else:
                n_suspects = 2 * effective_n_jobs(n_jobs)
