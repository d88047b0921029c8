"""NumPy's `.npz`, with the arrays `X`, and perhaps `y` and `split`."""

import zipfile
import zlib

import numpy as np
import pandas as pd

from jingpac.core.text import excerpt
from jingpac.io.limits import check_shape, check_unpacked_size
from jingpac.io.table import Table, pixel_names


def read_npz(path: str, split: str | None) -> Table:
    """`X` is (rows, columns) or (rows, height, width)."""
    try:
        check_unpacked_size(path)
        with np.load(path, allow_pickle=False) as archive:
            keys = {key.lower(): key for key in archive} | {key.lower(): key for key in ("X", "y") if key in archive}
            X, y, splits = (archive[keys[name]] if name in keys else None for name in ("x", "y", "split"))
        y = np.char.decode(y, "utf-8") if y is not None and y.dtype.kind == "S" else y
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{path}: cannot read the arrays: {str(error).removeprefix(f'{path}: ')}") from None
    X = X[..., 0] if X is not None and X.ndim == 4 and X.shape[3] == 1 else X  # Images with one channel.
    if X is None or X.ndim not in (2, 3) or X.dtype.kind not in "biuf" or not X.size:
        raise ValueError(f"{path}: needs an array X of numbers, as (rows, columns) or (rows, height, width)")
    if (y is not None and (y.shape[:1] != X.shape[:1] or y.ndim > 2)) or (
        splits is not None and splits.shape != X.shape[:1]
    ):
        raise ValueError(f"{path}: y and split must have a value for each of the {len(X):,} rows of X")
    check_shape(path, len(X), X[0].size)
    rows, notes, names = np.arange(len(X)), [], [] if splits is None else np.unique(splits.astype(str)).tolist()
    if split is not None:
        if splits is None or split not in names:
            raise ValueError(f"{path}: no split {excerpt(split)}; there are {', '.join(names[:9]) or 'none'}")
        rows = np.flatnonzero(splits.astype(str) == split)
        X, y = X[rows], None if y is None else y[rows]
    elif len(names) > 1:
        notes = [f"all rows are read; --split picks one of {', '.join(names[:9])}"]
    shape = X.shape[1:] if X.ndim == 3 else None
    cells = pd.DataFrame(X.reshape(len(X), -1), copy=False)
    return Table(
        path,
        pixel_names(shape) if shape else [f"x{index}" for index in cells],
        read=lambda *_: [cells],
        place=lambda row: f"{path}, row {rows[row]}",
        has_labels=False,
        image_shape=shape,
        polarity="light" if shape and X.dtype.kind != "f" and X.max() <= 1 else None,
        targets=None if y is None else y.reshape(len(X), -1),
        notes=notes,
    )
