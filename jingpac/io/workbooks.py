"""Excel workbooks. A sheet is turned into CSV text, a row to a line, and read like any other table."""

import re
import zipfile
from collections.abc import Collection
from dataclasses import replace

import pandas as pd
from python_calamine import CalamineError

from jingpac.core.text import excerpt
from jingpac.io.delimited import read_delimited
from jingpac.io.limits import MOST_SHEET_CELLS, check_unpacked_size
from jingpac.io.table import Table

SUFFIXES = ".xlsx", ".xlsm", ".xls"
CLEAR_MAJORITY = 5  # A sheet is the data if it has this many times the filled cells of any other, and none is like it.
SAMPLE_ROWS = 100


def read_workbook(path: str, sheet: str | None, known_names: Collection[str]) -> Table:
    sheets = _sheets(path, sheet)
    name, *others = sorted(sheets, key=lambda name: -_n_filled(sheets[name]))
    if any(_rivals(sheets[other], sheets[name]) for other in others):
        raise ValueError(
            f"{path}: several sheets hold data; pick one of {', '.join(map(excerpt, sheets))} with --sheet"
        )
    text = sheets[name].replace("[\r\n]+|\xa0", " ", regex=True).to_csv(header=False, index=False, lineterminator="\n")
    table = read_delimited(f"{path}, sheet {excerpt(name)}", text, known_names, separators=",")
    return replace(table, notes=[f"the data are on sheet {excerpt(name)}"] * bool(others) + table.notes)


def _rivals(other: pd.DataFrame, largest: pd.DataFrame) -> bool:
    """A sheet of test rows is small, but it has the same header, or as many numbers in a row but for a label."""
    if not _n_filled(other):
        return False
    own, usual = (cells.head(SAMPLE_ROWS).map(_is_number).sum(axis=1).median() for cells in (other, largest))
    same_header = set(other.iloc[0]) <= {"", *largest.iloc[0]} and other.iloc[0].ne("").sum() > 1
    return bool(same_header or own >= max(2, usual - 1) or CLEAR_MAJORITY * _n_filled(other) >= _n_filled(largest))


def _n_filled(cells: pd.DataFrame) -> int:
    return int(cells.ne("").to_numpy().sum())


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float)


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
