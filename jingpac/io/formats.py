"""From a path to the reader for its format."""

import gzip
import re
import zlib
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from jingpac.core.text import decoded
from jingpac.io import workbooks
from jingpac.io.arff import read_arff
from jingpac.io.arrays import read_npz
from jingpac.io.delimited import read_delimited
from jingpac.io.limits import MOST_BYTES, check_bytes, check_shape
from jingpac.io.pla import read_pla
from jingpac.io.plate_files import plate_shape, read_plates
from jingpac.io.table import Table

HEAD_LINES = 50


def open_table(
    path: str, known_names: Collection[str] = (), sheet: str | None = None, split: str | None = None
) -> Table:
    suffix = Path(path).suffix.lower()
    if sheet is not None and suffix not in workbooks.SUFFIXES:
        raise ValueError(f"{path}: only an Excel workbook has sheets")
    if split is not None and suffix != ".npz":
        raise ValueError(f"{path}: only an .npz file has splits")
    if suffix in workbooks.SUFFIXES:
        return workbooks.read_workbook(path, sheet, known_names)
    if suffix == ".npz":
        return read_npz(path, split)
    name, text = Path(path).name.lower().removesuffix(".gz"), _text(path)
    head = [line[0] for line in islice(re.finditer(r"\S.*", text), HEAD_LINES)]
    if not head:
        raise ValueError(f"{path}, line 1: the file is empty")
    check_shape(path, 0, 1 + max(line.count(mark) for line in head[:3] for mark in ",;\t"))
    if name.endswith(".arff") or any(line.lower().startswith("@attribute") for line in head):
        return read_arff(path, text)
    if name.endswith(".pla") or any(re.fullmatch(r"\.i\s+\d+\s*", line) for line in head):
        return read_pla(path, text)
    if not name.endswith((".csv", ".tsv")) and (shape := plate_shape(name, head)):
        return read_plates(path, text, shape)
    return read_delimited(path, text, known_names)


def _text(path: str) -> str:
    try:
        with (gzip.open if path.lower().endswith(".gz") else open)(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: cannot be unpacked: {error}") from None
    check_bytes(path, len(content))
    try:
        return decoded(content).replace("\xa0", " ")  # No one can tell a no-break space from a plain one.
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
