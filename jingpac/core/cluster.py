"""Running on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import parallel_config

CONNECT_SECONDS = 5
WORKER_SECONDS = 20  # Workers that were started together with the scheduler need a moment.
OUTAGE_SECONDS = 600  # How long a run waits if it loses every worker.


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Make joblib use the Dask scheduler at `address`, such as "tcp://127.0.0.1:8786". None changes nothing.

    Work with no `n_jobs` of its own gets every worker.
    """
    if address is None:
        yield
        return
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise ValueError('a scheduler needs Dask: pip install "jingpac[dask]"') from None
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own.
        raise ValueError(f"a scheduler's address is written tcp://HOST:PORT, not {address!r}")
    try:
        get_address_host_port(address)  # A client that was given a malformed address hangs when it is closed.
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, OverflowError) as error:
        raise ValueError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise ValueError(f"the Dask scheduler at {address!r} has no worker; start one with `dask worker`") from None
        with parallel_config(backend="dask", client=client, n_jobs=-1, wait_for_workers_timeout=OUTAGE_SECONDS):
            yield


def client_of(backend: Any) -> Any:
    """The Dask client behind a joblib backend, or None."""
    return backend.client if type(backend).__name__ == "DaskDistributedBackend" else None


def inside_worker() -> bool:
    from distributed import get_worker

    try:
        get_worker()
    except ValueError:
        return False
    return True


@contextmanager
def held_by_scheduler(client: Any, key: str, content: bytes) -> Iterator[Callable[[], bytes]]:
    """Yield a function with which a worker fetches `content`. Scattered data would die with the workers."""
    from distributed import Variable

    variable = Variable(key, client)
    variable.set(content)
    try:
        yield partial(_fetch, key)
    finally:
        variable.delete()


def _fetch(key: str) -> bytes:
    from distributed import Variable, get_client

    # The timeout frees a task that outlived its fit, and so waits for a variable that is gone.
    return Variable(key, get_client()).get(timeout=CONNECT_SECONDS)
