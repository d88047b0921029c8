"""What the experiments share: finding the real data, timing, and writing results."""

import os
import sys
import time
from pathlib import Path

import pandas as pd

import jingpac

RESULTS = Path(os.environ.get("JINGPAC_RESULTS", Path(__file__).parent.parent / "results"))
QUICK = "--quick" in sys.argv  # A small run that shows that a script works; its figures mean little.


def data_folder():
    if "JINGPAC_DATA" not in os.environ:
        print("Skipped: set JINGPAC_DATA to the folder of real data (see docs/data.md).")
        sys.exit(0)
    return Path(os.environ["JINGPAC_DATA"])


def parma(kind="ext"):
    """The training and the test rows, in the extended or the reduced ("red") format."""
    return [jingpac.read_data(data_folder() / "parma" / f"{part}.{kind}.txt") for part in ("train", "test")]


def timed(function, *arguments, repeats=1):
    """The least time of several calls, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = function(*arguments)
        times.append(time.perf_counter() - started)
    return min(times), result


def number(value):
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def spread(rows, by):
    """A table of `mean ± standard deviation` for each group of rows."""

    def cell(values):
        values = values.dropna()
        if values.map(number).nunique() <= 1:
            return number(values.iloc[0]) if len(values) else ""
        return f"{number(values.mean())} ± {number(float(f'{values.std():.2g}'))}"

    return pd.DataFrame(rows).groupby(by, sort=False).agg(cell).reset_index()


def write_tables(name, title, *sections):
    """Write `results/NAME.md` from (caption, DataFrame) pairs, and print it."""
    script = Path(sys.argv[0]).resolve().relative_to(Path(__file__).resolve().parent.parent)
    lines = [f"# {title}", "", f"Made by `python -m {'.'.join(script.with_suffix('').parts)}`."]
    for caption, table in sections:
        cells = table.map(lambda value: number(value) if isinstance(value, float) else str(value)).replace("nan", "")
        rows = [list(table.columns), ["---"] * table.shape[1], *cells.to_numpy().tolist()]
        lines += ["", caption, "", *(f"| {' | '.join(map(str, row))} |" for row in rows)]
    text = "\n".join(lines) + "\n"
    result_path(f"{name}.md").write_text(text, encoding="utf-8")
    print(text)


def write_figure(name, figure):
    figure.savefig(result_path(f"{name}.png"), dpi=90)


def result_path(name):
    folder = RESULTS / "quick" if QUICK else RESULTS
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
