"""Workers for `n_jobs`, on whichever joblib backend is active."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend

StarMap = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], list[Any]]


def serial(function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[Any]:
    return [function(*task) for task in tasks]


@contextmanager
def workers(n_jobs: int | None, n_tasks: int, prefer: str) -> Iterator[StarMap]:
    """Yield a `starmap` that keeps order. Nothing is left running on exit, even after Ctrl-C."""
    if n_jobs is not None and (not isinstance(n_jobs, int) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    n_workers = min(effective_n_jobs(n_jobs), n_tasks)
    if n_workers <= 1:
        yield serial
    elif isinstance(get_active_backend(prefer=prefer)[0], ThreadingBackend):
        # joblib's own threads are polled every 10 ms, and are abandoned on Ctrl-C instead of awaited.
        pool = ThreadPoolExecutor(n_workers)
        try:
            yield lambda function, tasks: list(pool.map(function, *zip(*tasks, strict=True)))
        finally:
            pool.shutdown(cancel_futures=True)
    else:
        with Parallel(n_workers, prefer=prefer) as parallel:
            yield lambda function, tasks: parallel(delayed(function)(*task) for task in tasks)
