"""Fitting a model to what `read_data` gave."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_regressor

from jingpac.core.stopping import Interrupted
from jingpac.core.validation import MOST_LONE_NUMBERS, is_quantity
from jingpac.io.data import Data
from jingpac.io.spelling import decimal_mark, to_floats

SMALLEST_SHIFTED_SIDE = 5  # On a coarser grid, such as the reduced format's, a pixel's shift is another character.


def use_image_shape(model: Any, data: Data) -> None:
    """Train on shifted copies, if the data are images and the model can."""
    if data.image_shape and min(data.image_shape) >= SMALLEST_SHIFTED_SIDE and "image_shape" in model.get_params():
        model.set_params(image_shape=data.image_shape)


def draw_seed(model: Any) -> None:
    """So that the model file records one. A checkpoint keeps its own: with a new seed it would never resume."""
    if model.random_state is None and not getattr(model, "checkpoint", None):
        model.set_params(random_state=secrets.randbits(31))


def fit_to_data(model: Any, data: Data) -> Any:
    """Fit, and give the model the file's schema. Ctrl-C ends here, as the model's `stop_reason_`."""
    targets = targets_for(model, data)
    if not is_regressor(model):
        _check_classes(data, targets)
    with suppress(Interrupted):
        model.fit(pd.DataFrame(data.X, columns=data.feature_names, copy=False), targets)
    schema, fitted = data.schema, model.schema_
    if schema.image_shape is None:
        schema = replace(schema, image_shape=fitted.image_shape, polarity=fitted.polarity)
    model._adopt_schema(schema)
    return model


def targets_for(model: Any, data: Data) -> NDArray[Any]:
    if data.y is None:
        wanted = f" in a column {data.schema.target!r}" if data.schema.named and data.schema.target else ""
        raise ValueError(f"{data.place(0)}: no labels{wanted}, and they are needed here")
    if data.y.ndim > 1:
        raise ValueError(f"{data.place(0)}: {data.y.shape[1]} targets; pick one with --target, by its position from 0")
    if not is_regressor(model) or (data.y.dtype.kind in "iuf" and np.isfinite(data.y).all()):
        return data.y
    values = _as_numbers(data.y)
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        raise ValueError(f"{data.place(row)}: the target {str(data.y[row])!r} is not a plain number")
    return values


def _check_classes(data: Data, labels: NDArray[Any]) -> None:
    if (labels == labels[0]).all():
        raise ValueError(f"{data.place(0)}: every row has the one class {labels[0].item()!r}; at least two are needed")
    if _is_continuous(labels):
        raise ValueError(
            f"{data.place(0)}: column {data.schema.target or 'y'!r} is continuous, not classes; "
            "name another with --target, or use --model backprop-regressor"
        )


def _is_continuous(labels: NDArray[Any]) -> bool:
    """A stray word, such as NA, leaves a whole column of measurements as text."""
    distinct = pd.unique(labels)
    if labels.dtype.kind in "iuf":
        return is_quantity(distinct, len(labels))
    values = _as_numbers(distinct)
    values = values[np.isfinite(values)]
    return len(values) > max(MOST_LONE_NUMBERS, len(labels) / 3) and is_quantity(values, len(labels))


def _as_numbers(labels: NDArray[Any]) -> NDArray[np.float64]:
    texts = labels.astype(str).tolist()
    return to_floats(texts, decimal_mark(set(texts)))
