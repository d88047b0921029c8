"""What a model records about how it came to be."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

import jingpac

LIBRARIES = "deap", "numba", "numpy", "scikit-learn", "scipy"


def data_hash(table: NDArray[Any], target: NDArray[Any]) -> str:
    """SHA-256 of the arrays' types, shapes and values."""
    digest = hashlib.sha256()
    for array in (table, target.astype(str) if target.dtype == object else target):
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).view(np.uint8).data)
    return digest.hexdigest()


def library_versions() -> dict[str, str]:
    return {"jingpac": jingpac.__version__, "python": platform.python_version(), **dict(_installed())}


@cache
def _installed() -> tuple[tuple[str, str], ...]:
    return tuple((name, version(name)) for name in LIBRARIES)
