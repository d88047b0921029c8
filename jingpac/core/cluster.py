"""Running on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

CONNECT_SECONDS = 5
WORKER_SECONDS = 20  # Workers that were started together with the scheduler need a moment.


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
        with parallel_config(backend="dask", client=client, n_jobs=-1):
            yield
