"""Private random streams, and the loan of the global ones to operators that know no other."""

import inspect
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from numbers import Integral
from random import Random
from typing import Any, cast

import numpy as np

Seed = int | np.random.RandomState | np.random.Generator | None

# The default `rng` of every operator, so that `random.seed` governs them as it does DEAP's own.
GLOBAL_RNG = cast(Random, random)

_global_rng_lock = threading.RLock()


def own_rng(random_state: Seed) -> Random:
    """A stream for one fit. Without a seed it starts from the system's entropy, not from a global."""
    if random_state is None:
        return Random()
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return Random(random_state.bytes(16))
    if isinstance(random_state, Integral):
        return Random(int(random_state))
    raise ValueError(f"random_state must be a whole number, a numpy generator or None, not {random_state!r}")


def takes_rng(operator: Callable[..., Any]) -> bool:
    """Whether `operator` leaves an `rng` argument open. Wrappers name what they wrap in `func`."""
    while hasattr(operator, "func"):
        if "rng" in getattr(operator, "keywords", ()):
            return False
        operator = operator.func
    return inspect.isroutine(operator) and _has_rng_parameter(getattr(operator, "__func__", operator))


@lru_cache(maxsize=256)
def _has_rng_parameter(function: Callable[..., Any]) -> bool:
    # A decorator such as DEAP's staticLimit draws from the global stream, whatever it wraps.
    return inspect.isfunction(function) and "rng" in inspect.signature(function, follow_wrapped=False).parameters


@contextmanager
def drawing_from(rng: Random, *operators: Callable[..., Any]) -> Iterator[list[Callable[..., Any]]]:
    """Yield `operators`, made to take all their randomness from `rng`."""
    ours = [takes_rng(operator) for operator in operators]
    bound = [partial(op, rng=rng) if own else op for op, own in zip(operators, ours, strict=True)]
    if all(ours) or rng is GLOBAL_RNG:
        yield bound
    else:
        with seeded_globals(rng):
            yield bound


@contextmanager
def seeded_globals(rng: Random) -> Iterator[None]:
    """Seed `random` and `numpy.random` from `rng`, one thread at a time, and put them back afterwards."""
    with _global_rng_lock:
        python_state, numpy_state = random.getstate(), np.random.get_state()
        try:
            random.seed(rng.getrandbits(64))
            np.random.seed(rng.getrandbits(32))
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
