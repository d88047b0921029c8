"""What a training file's column is: numbers, categories, or only a name for each row."""

import re

import pandas as pd

from jingpac.io.header import USUAL_TARGETS
from jingpac.io.spelling import MISSING, NUMBER, TRUTHS

SAMPLE_CELLS = 1000
FEWEST_NUMBERED_ROWS, FEWEST_NAMED_ROWS = 12, 4
NEARLY_ALL, MOST_BANDS = 0.9, 20

# Digits with some punctuation, a currency sign or a unit: a number in a spelling that we do not guess at. No date.
_NUMBER_LIKE = (
    r"(?!\d{1,2}\.\d{1,2}\.\d{2,4}$)[^\w\s]{0,2}\s?\d[\d.,'\s]*(?:[eE][-+]?\d+)?\s?[^\w\s]?"
    r"|[-+]?(?:\d+[.,]\d+\s?|\d+\s)°?[a-zA-Zµ]{1,3}"
)
_BAND = r"[<>≤≥]=?\s?\d+|\d+\s?\+"  # Such as <30 and 3+.
_INDEX_NAME = re.compile(r"column 1|Unnamed: 0(\.\d+)?|\.\.\.1")  # No name, as we, pandas and R's readr put it.
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|#|(row|serial|sample|case|item|record)?[\W_]?(no|nr|number)\.?)|.*[a-z]I[dD]")


def holds_text(cells: pd.Series) -> bool:
    """Whether a column is categories. Among numbers, text is a mistake unless it recurs, as in 2, 4 and "more"."""
    if cells.dtype.kind in "biuf":
        return False
    sample = cells.dropna().iloc[:: 1 + len(cells) // SAMPLE_CELLS].astype(str).str.strip()
    values = sample[~sample.str.lower().isin(MISSING)]
    if values.empty or values.str.lower().isin(TRUTHS).all():
        return values.empty
    others = values[~values.str.fullmatch(NUMBER.pattern)]
    recur = len(others) > max(1, len(values) / MOST_BANDS) and values.nunique() <= min(MOST_BANDS, len(values) / 2)
    if recur and (others.str.fullmatch(_BAND) | ~others.str.fullmatch(_NUMBER_LIKE)).all():
        return True
    return values.str.fullmatch(_NUMBER_LIKE).mean() < 0.5


def only_identifies(cells: pd.Series, name: str) -> bool:
    """Whether a column does no more than number or name the rows. Rows sorted by class would leak it through one."""
    is_text = holds_text(cells)
    if not is_text and not (cells.dtype.kind in "iuf" and (cells.dtype.kind != "f" or (cells % 1 == 0).all())):
        return False
    if _INDEX_NAME.fullmatch(name):
        return not is_text or cells.nunique() > len(cells) / 2
    if not is_text and name.lower() in ("index", "row"):  # An index may also be a measure.
        return cells.is_unique and (cells.is_monotonic_increasing or cells.max() < 2 * len(cells))
    if is_text or _ID_NAME.fullmatch(name):
        fewest = FEWEST_NAMED_ROWS if _ID_NAME.fullmatch(name) else FEWEST_NUMBERED_ROWS
        return len(cells) >= fewest and cells.nunique() >= NEARLY_ALL * len(cells)
    first, last = float(cells.min()), float(cells.max())
    # Counting starts at 0 or 1, or at the like of 1001; degrees and years start anywhere.
    return (
        len(cells) >= FEWEST_NUMBERED_ROWS and first % 100 <= 1 and last - first == len(cells) - 1 and cells.is_unique
    )


def may_be_target(cells: pd.Series, name: str) -> bool:
    """Whether a column that was picked only for being the last could hold labels."""
    if name.casefold() in USUAL_TARGETS:
        return True
    is_id = is_id_name(name) and cells.nunique() >= max(FEWEST_NUMBERED_ROWS, NEARLY_ALL * len(cells))
    return bool(cells.notna().any()) and not is_id


def is_id_name(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name) or _ID_NAME.fullmatch(name))
