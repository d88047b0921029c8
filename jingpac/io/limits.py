"""How large a data file may be. Each check comes before the memory would be spent."""

import zipfile

from jingpac.core.estimator import MOST_COLUMNS

MOST_BYTES = 1 << 29
MOST_ROWS = 20_000_000
MOST_CELLS = 1 << 28  # After text columns and cubes have been spread out.
MOST_SHEET_CELLS = 20_000_000


def check_bytes(path: str, n_bytes: int) -> None:
    if n_bytes > MOST_BYTES:
        raise ValueError(f"{path}: more than {MOST_BYTES >> 20} MiB unpacked, which is the limit")


def check_unpacked_size(path: str) -> None:
    with zipfile.ZipFile(path) as archive:
        check_bytes(path, sum(member.file_size for member in archive.infolist()))


def check_shape(path: str, n_rows: int, n_columns: int) -> None:
    sizes = {
        "rows": (n_rows, MOST_ROWS),
        "columns": (n_columns, MOST_COLUMNS),
        "cells": (n_rows * n_columns, MOST_CELLS),
    }
    for name, (size, most) in sizes.items():
        if size > most:
            raise ValueError(f"{path}: {size:,} {name}; the limit is {most:,}")
