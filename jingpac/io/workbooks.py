"""Excel workbooks. A sheet is turned into CSV text, a row to a line, and read like any other table."""

import re
import zipfile
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from python_calamine import CalamineError

from jingpac.core.text import excerpt
from jingpac.io.delimited import read_delimited
from jingpac.io.limits import MOST_SHEET_CELLS, check_unpacked_size
from jingpac.io.table import Table

SUFFIXES = ".xlsx", ".xlsm", ".xls"
CLEAR_MAJORITY = 5  # A sheet is the data if it has this many times the filled cells of any other, and none is as wide.


def read_workbook(path: str, sheet: str | None, known_names: Collection[str]) -> Table:
    sheets = _sheets(path, sheet)
    filled = {name: cells.ne("").sum(axis=1).to_numpy(int) for name, cells in sheets.items()}
    name, *others = sorted(sheets, key=lambda name: -filled[name].sum())
    if any(_rivals(filled[other], filled[name]) for other in others):
        raise ValueError(
            f"{path}: several sheets hold data; pick one of {', '.join(map(excerpt, sheets))} with --sheet"
        )
    text = sheets[name].replace(r"[\r\n]+", " ", regex=True).to_csv(header=False, index=False, lineterminator="\n")
    table = read_delimited(f"{path}, sheet {excerpt(name)}", text, known_names, separators=",")
    return replace(table, notes=[f"the data are on sheet {excerpt(name)}"] if others else [])


def _rivals(other: NDArray[np.int64], largest: NDArray[np.int64]) -> bool:
    """Judged by the filled cells in each row. A sheet of test rows is small, but as wide or a column less."""
    if not other.any():
        return False
    as_wide = len(other) > 1 and np.median(other) >= max(2, np.median(largest) - 1)
    return bool(as_wide or CLEAR_MAJORITY * other.sum() >= largest.sum())


def _sheets(path: str, sheet: str | None) -> dict[str, pd.DataFrame]:
    if zipfile.is_zipfile(path):
        check_unpacked_size(path)
        _check_spans(path)
    with open(path, "rb") as file:
        try:
            with pd.ExcelFile(file, engine="calamine") as book:
                names = [str(name) for name in book.sheet_names]
                wanted = [name for name in names if sheet is None or name.casefold() == sheet.casefold()]
                if not wanted:
                    raise ValueError(f"no sheet {excerpt(sheet)}; there are {', '.join(map(excerpt, names))}")
                return {name: pd.read_excel(book, name, header=None, dtype=object, na_filter=False) for name in wanted}
        except (CalamineError, ValueError) as error:
            raise ValueError(f"{path}: cannot read the workbook: {error}") from None


def _check_spans(path: str) -> None:
    """One stray cell far away would have the reader pad a sheet out to billions."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                span = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', member.read(4096))
            n_columns = span and sum((letter - 64) * 26**place for place, letter in enumerate(span[1][::-1]))
            if span and n_columns and n_columns * int(span[2]) > MOST_SHEET_CELLS:
                corner = (span[1] + span[2]).decode()
                raise ValueError(f"{path}: a sheet reaches to {corner}; the limit is {MOST_SHEET_CELLS:,} cells")
