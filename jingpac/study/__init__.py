"""Settings compared over data sets, seeds and folds."""

from jingpac.core.lazy import lazy_exports

# Lazy, so that a worker imports only what one run needs.
_HOMES = {"Dataset": "design", "Results": "results", "Study": "design", "grid": "design", "read_study": "file"}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_exports(__name__, _HOMES)
