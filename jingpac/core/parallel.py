"""Workers for `n_jobs`, on whichever joblib backend is active."""

import logging
import pickle
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed, effective_n_jobs, wrap_non_picklable_objects
from joblib.externals.loky.process_executor import TerminatedWorkerError
from joblib.parallel import LokyBackend, MultiprocessingBackend, ThreadingBackend, get_active_backend

from jingpac.core.cluster import client_of, held_by_scheduler, inside_worker

Tasks = Sequence[tuple[Any, ...]]

KEPT_PARCELS = 4  # By each worker, which may serve several fits at once.
MOST_LOSSES = 3  # In a row. A task that itself kills its worker must not be repeated for ever.

_opened: dict[str, Any] = {}
_opened_lock = threading.Lock()


class Workers(NamedTuple):
    """`starmap(tasks)` gives the results in order. `kind` is "serial", "threads" or "processes"."""

    starmap: Callable[[Tasks], list[Any]]
    kind: str


@contextmanager
def workers(function: Callable[..., Any], n_jobs: int | None, n_tasks: int, prefer: str) -> Iterator[Workers]:
    """Workers that call `function`. It reaches each of them once, with any data that are bound to it.

    Nothing is left running on exit, even after Ctrl-C.
    """
    if n_jobs is not None and (not isinstance(n_jobs, int) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    backend = get_active_backend(prefer=prefer)[0]
    if n_jobs is None and client_of(backend) and inside_worker():
        n_jobs = 1  # The folds or runs around this fit already fill the cluster.
    # Dask's backend counts all its workers, whatever it is asked for.
    n_workers = min(effective_n_jobs(n_jobs), n_tasks, n_jobs if n_jobs and n_jobs > 0 else n_tasks)
    if n_workers <= 1:
        yield Workers(lambda tasks: [function(*task) for task in tasks], "serial")
    elif isinstance(backend, ThreadingBackend):
        # joblib's own threads are polled every 10 ms, and are abandoned on Ctrl-C instead of awaited.
        pool = ThreadPoolExecutor(n_workers)
        try:
            yield Workers(lambda tasks: list(pool.map(function, *zip(*tasks, strict=True))), "threads")
        finally:
            pool.shutdown(cancel_futures=True)
    else:
        ahead = n_workers if client_of(backend) and n_jobs and n_jobs > 0 else "all"
        with (
            _posted(function, backend) as parcel,
            Parallel(n_workers, prefer=prefer, batch_size=1, pre_dispatch=ahead) as parallel,
        ):
            yield Workers(partial(_despite_losses, parallel, parcel), "processes")


class Parcel:
    """Stands for a function in a task. A worker that has not yet opened it fetches the real one."""

    def __init__(self, key: str, fetch: Callable[[], bytes], at_home: Callable[..., Any] | None = None) -> None:
        self.key, self.fetch = key, fetch
        self.at_home = at_home  # joblib runs the tasks in this process while only one worker is left.

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.key, self.fetch)

    def __call__(self, *arguments: Any) -> Any:
        if self.at_home:
            return self.at_home(*arguments)
        with _opened_lock:
            function = _opened[self.key] = _opened.pop(self.key, None) or pickle.loads(self.fetch())
            if len(_opened) > KEPT_PARCELS:
                del _opened[next(iter(_opened))]
        return function(*arguments)


@contextmanager
def _posted(function: Callable[..., Any], backend: Any) -> Iterator[Callable[..., Any]]:
    """Leave `function` where the backend's workers can fetch it, even one that joins later."""
    client, key = client_of(backend), f"jingpac-{secrets.token_hex(16)}"
    if not client and not isinstance(backend, LokyBackend | MultiprocessingBackend):
        yield function  # We know no place that this backend's workers can reach.
        return
    content = pickle.dumps(wrap_non_picklable_objects(function, keep_wrapper=False))
    if client:
        with held_by_scheduler(client, key, content) as fetch:
            yield Parcel(key, fetch, function)
    else:
        with tempfile.TemporaryDirectory(prefix="jingpac-") as folder:  # Only its owner can read or write it.
            (path := Path(folder, key)).write_bytes(content)
            yield Parcel(key, path.read_bytes, function)


def _despite_losses(parallel: Parallel, function: Callable[..., Any], tasks: Tasks) -> list[Any]:
    """Dask repeats a dead worker's tasks itself; joblib's own processes give up on them all."""
    calls = [delayed(function)(*task) for task in tasks]
    for _ in range(MOST_LOSSES - 1):
        try:
            return parallel(calls)
        except TerminatedWorkerError:
            logging.getLogger("jingpac").warning("A worker process died; its work is being done again.")
    return parallel(calls)
