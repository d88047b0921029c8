"""How people spell numbers and missing values."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
MISSING = frozenset({"", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"})
TRUTHS = {"true": 1, "false": 0}


def may_part_thousands(text: str, mark: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}", text))


def decimal_mark(cells: Collection[str]) -> str:
    """A comma, unless points are commoner or every comma could also part thousands."""
    numbers = list(filter(NUMBER.fullmatch, cells))
    with_comma = [cell for cell in numbers if "," in cell]
    if sum("." in cell for cell in numbers) > len(with_comma):
        return "."
    return "." if all(may_part_thousands(cell, ",") for cell in with_comma) else ","


def to_floats(texts: Any, decimal: str) -> NDArray[np.float64]:
    """NaN for what is not a number, or could be read in two ways."""
    spelled = pd.Series(texts, dtype=object).astype(str).str.strip()
    if decimal == ",":
        spelled = spelled.mask(spelled.map(lambda text: may_part_thousands(str(text), "."))).str.replace(",", ".")
    return pd.to_numeric(spelled, errors="coerce").to_numpy(float)
