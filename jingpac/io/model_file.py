"""Model files: versioned JSON, which holds no code."""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from jingpac.core.files import PathLike, write_text
from jingpac.core.stored import Document
from jingpac.hybrid import HybridClassifier
from jingpac.io.registry import model_class, model_name

FORMAT, VERSION = "jingpac model", 1


def save(model: Any, path: PathLike) -> None:
    """Write a fitted estimator. An earlier file is replaced only once the new one is whole.

    Parameters that are functions, such as `callback`, are stored as None.
    """
    document = {"format": FORMAT, "version": VERSION} | _model_document(model)
    write_text(path, json.dumps(document, allow_nan=False, separators=(",", ":")) + "\n")


def load(path: PathLike) -> Any:
    """Read a model that `save` wrote. Nothing in the file is run, and every index in it is checked."""
    try:
        document = json.loads(Path(path).read_bytes())
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}, line {error.lineno}: not a whole model file ({error.msg})") from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path}: not a jingpac model file")
    if document.get("version") != VERSION:
        raise ValueError(f"{path}: format version {document.get('version')!r} needs a newer jingpac")
    try:
        return _restored(document)
    except KeyError as error:
        raise ValueError(f"{path}: damaged model file: {error} is missing") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise ValueError(f"{path}: damaged model file: {error}") from None


def _model_document(model: Any) -> Document:
    document = _settings_document(model)
    check_is_fitted(model)
    if isinstance(model, HybridClassifier):
        document["parts"] = {"gp": _model_document(model.gp_), "fallback": _model_document(model.fallback_)}
    return document | {"fitted": model._to_document()}


def _restored(document: Document) -> Any:
    model = _decoded({key: document[key] for key in ("model", "parameters")})
    if isinstance(model, HybridClassifier):
        model.gp_, model.fallback_ = (_restored(document["parts"]["gp"]), _restored(document["parts"]["fallback"]))
    model._restore(document["fitted"])
    return model


def _settings_document(model: Any) -> Document:
    if (name := model_name(model)) is None:
        raise ValueError(
            f"a model file cannot hold {type(model).__name__}, which is not one of jingpac's estimators; "
            "store the model with joblib.dump instead"
        )
    return {"model": name, "parameters": {key: _encoded(value) for key, value in model.get_params(deep=False).items()}}


def _encoded(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if hasattr(value, "get_params"):
        return _settings_document(value)
    if isinstance(value, dict):  # JSON would turn its keys into text.
        return {"pairs": [[_encoded(key), _encoded(item)] for key, item in value.items()]}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, tuple):
        return {"tuple": _encoded(list(value))}
    if isinstance(value, list | range | set):
        return [_encoded(item) for item in value]
    return value if isinstance(value, str | int | float) else None


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "pairs" in value:
        return dict(_decoded(value["pairs"]))
    if "float" in value:
        return float(value["float"])
    if "tuple" in value:
        return tuple(_decoded(value["tuple"]))
    return model_class(value["model"])(**{key: _decoded(item) for key, item in value["parameters"].items()})
