"""One BLAS thread while training: the number of threads changes a product's last bits."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (loads the BLAS that kernels call, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_n_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so it is lifted only when the last thread is done with it."""
    global _n_holders
    with _lock:
        if _n_holders == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _n_holders += 1
    try:
        yield
    finally:
        with _lock:
            _n_holders -= 1
            if _n_holders == 0:
                _limit.close()
