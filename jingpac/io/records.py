"""The body of a delimited file. pandas reads it; the `csv` module goes over it again only to name a line."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import cpu_count

from jingpac.io.limits import check_shape
from jingpac.io.pieces import PIECE_CHARACTERS, count_lines, pieces

SPACES = " "  # As a separator: any run of spaces or tabs.
CHARACTERS_PER_COLUMN = 1 << 15  # pandas has a cost for each column of each piece.
MOST_THREADS = 4

_LINE = re.compile(r".+\n?|\n")


@dataclass(frozen=True)
class Records:
    path: str
    text: str
    separator: str
    quote: str = '"'
    escape: str | None = None
    decimal: str = "."
    start: int = 0  # The records begin at this place in `text`,
    first_line: int = 1  # which is on this line of the file.
    width: int = 0
    width_source: str = "the other lines have"

    def from_line(self, line: int) -> Self:
        skipped = islice(_LINE.finditer(self.text, self.start), line - self.first_line)
        return replace(self, start=max((match.end() for match in skipped), default=self.start), first_line=line)

    def starts_with(self, prefix: str) -> bool:
        return self.text.startswith(prefix, self.start)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The line on which each record starts, and its fields. Empty records are left out."""
        lines: Iterator[str] = (line[0] for line in _LINE.finditer(self.text, self.start))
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

    def read(self, as_text: Collection[int], unwanted: Collection[int]) -> Iterator[pd.DataFrame]:
        """A piece at a time: pandas would hold a whole table of bits twice over, at eight bytes a cell."""
        check_shape(self.path, count_lines(self.text), self.width)
        spans = pieces(self.text, self.start, max(PIECE_CHARACTERS, CHARACTERS_PER_COLUMN * self.width), self.quote)
        pool, checked = ThreadPoolExecutor(min(MOST_THREADS, cpu_count())), False
        try:
            for cells, doubtful in pool.map(partial(self._read_piece, as_text, unwanted), spans):
                if doubtful and not checked:
                    self._check_widths()
                    checked = True
                yield cells
        except pd.errors.ParserError:
            self._check_widths()
            raise ValueError(f"{self.path}, line {max(self)[0]}: a quote is left open") from None
        finally:
            pool.shutdown(cancel_futures=True)

    def _read_piece(
        self, as_text: Collection[int], unwanted: Collection[int], span: slice
    ) -> tuple[pd.DataFrame, bool]:
        """The cells, and whether some record may have the wrong number of them."""
        text = self.text[span]
        try:
            cells, doubtful = self._parsed(text, as_text), False
        except pd.errors.EmptyDataError:
            return pd.DataFrame(), False
        except pd.errors.ParserError:  # A line is longer than the first, perhaps only by its padding.
            cells, doubtful = self._parsed(text, as_text, names=range(self.width), usecols=range(self.width)), True
        if cells.shape[1] != self.width or cells[self.width - 1].isna().any():
            countable = self.separator != SPACES and self.quote not in text
            all_as_long = countable and text.count(self.separator) == len(cells) * (cells.shape[1] - 1)
            doubtful |= not (
                all_as_long and cells.shape[1] >= self.width and cells.iloc[:, self.width :].isna().all(axis=None)
            )
            cells = cells.dropna(how="all").reindex(columns=range(self.width))
        return _narrowed(cells.drop(columns=list(unwanted))), doubtful

    def _parsed(self, text: str, as_text: Collection[int], **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if self.separator == SPACES else self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            decimal=self.decimal,
            header=None,
            dtype=dict.fromkeys(as_text, object),
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=" " in text,  # It slows pandas by half.
            low_memory=False,
            **options,
        )

    def _check_widths(self) -> None:
        for line, fields in self:
            if len(fields) < self.width or any(fields[self.width :]):
                raise ValueError(
                    f"{self.path}, line {line}: {len(fields)} fields, but {self.width_source} {self.width}"
                )


def _narrowed(cells: pd.DataFrame) -> pd.DataFrame:
    """With its whole numbers as bytes, if they all fit."""
    whole = (cells.dtypes == np.int64).to_numpy()
    if not whole.any() or (values := cells.loc[:, whole].to_numpy()).view(np.uint64).max(initial=0) > 255:
        return cells
    octets = pd.DataFrame(values.astype(np.uint8), cells.index, cells.columns[whole], copy=False)
    return pd.concat([octets, cells.loc[:, ~whole]], axis=1)
