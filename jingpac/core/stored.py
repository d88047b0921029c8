"""Reading values out of a stored JSON document. Kernels trust their indices, so each is checked here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Document = dict[str, Any]
Shape = tuple[int | None, ...]  # None allows any length.


def stored_array(
    document: Document, key: str, shape: Shape, *, least: int = 0, below: int = 2**62
) -> NDArray[np.int64]:
    array = _shaped(document, key, shape, "i").astype(np.int64)
    if array.size and not (least <= array.min() and array.max() < below):
        raise ValueError(f"{key} must lie between {least} and {below - 1}")
    return array


def stored_count(document: Document, key: str, *, least: int = 0, below: int = 2**62) -> int:
    return int(stored_array(document, key, (), least=least, below=below))


def stored_floats(document: Document, key: str, shape: Shape) -> NDArray[np.float64]:
    array = _shaped(document, key, shape, "if").astype(np.float64)
    if not np.isfinite(array).all():
        raise ValueError(f"{key} must be finite")
    return array


def stored_texts(document: Document, key: str) -> tuple[str, ...]:
    texts = document[key]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{key} must be a list of texts")
    return tuple(texts)


def _shaped(document: Document, key: str, shape: Shape, kinds: str) -> NDArray[Any]:
    array = np.array(document[key])
    if document[key] == [] and shape and not shape[0]:
        return array.reshape([length or 0 for length in shape])
    fits = array.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, array.shape, strict=True))
    if not fits or array.dtype.kind not in kinds:
        raise ValueError(f"{key} has the wrong size or type")
    return array
