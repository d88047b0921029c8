"""The body of a delimited file. pandas reads it; the `csv` module goes over it again only to name a line."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd

SPACES = " "  # As a separator: any run of spaces or tabs.


@dataclass(frozen=True)
class Records:
    path: str
    text: str
    separator: str
    quote: str = '"'
    escape: str | None = None
    decimal: str = "."
    first_line: int = 1  # The file's number for the first line of `text`.
    width: int = 0
    width_source: str = "the other lines have"

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The line on which each record starts, and its fields. Empty records are left out."""
        lines: Iterator[str] = (line[0] for line in re.finditer(r".+\n?|\n", self.text))
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, escapechar=self.escape, skipinitialspace=True
        )
        start = self.first_line
        try:
            for fields in reader:
                if "".join(fields).strip():
                    yield start, [field.strip() for field in fields]
                start = self.first_line + reader.line_num
        except csv.Error as error:
            raise ValueError(f"{self.path}, line {start}: {error}; is a quote left open?") from None

    def place(self, row: int) -> str:
        return f"{self.path}, line {next(islice(self, int(row), None), (self.first_line,))[0]}"

    def read(self, as_text: Collection[int]) -> pd.DataFrame:
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                cells = pd.read_csv(
                    io.BytesIO(self.text.encode()),
                    sep=r"\s+" if self.separator == SPACES else self.separator,
                    quotechar=self.quote,
                    escapechar=self.escape,
                    decimal=self.decimal,
                    header=None,
                    dtype=dict.fromkeys(as_text, object),
                    keep_default_na=False,
                    na_values=[""],
                    skipinitialspace=" " in self.text,  # It slows pandas by half.
                )
        except pd.errors.EmptyDataError:
            raise ValueError(f"{self.path}: no rows of data") from None
        except pd.errors.ParserError as error:
            self._check_widths()
            raise ValueError(f"{self.path}: {str(error).strip()}; is a quote left open?") from None
        if cells.shape[1] != self.width or cells[self.width - 1].isna().any():
            self._check_widths()
            cells = cells.dropna(how="all").reindex(columns=range(self.width)).reset_index(drop=True)
        return cells

    def _check_widths(self) -> None:
        for line, fields in self:
            if len(fields) < self.width or any(fields[self.width :]):
                raise ValueError(
                    f"{self.path}, line {line}: {len(fields)} fields, but {self.width_source} {self.width}"
                )
