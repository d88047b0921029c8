"""A study's tables, and the files that they are written to."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from jingpac.core.files import PathLike, write_text
from jingpac.core.stored import Document
from jingpac.core.text import counted, printable, spreadsheet_text
from jingpac.study.statistics import compare, summarise
from jingpac.study.trial import Trial

PLACE = ["data", "setting", "fold", "seed"]
COUNTS = ["train_rows", "test_rows", "evaluations", "guided_steps", "gates", "links"]
COLUMNS = [*PLACE, *COUNTS, "seconds", "stop", "error"]
CURVE = [*PLACE, "objective", "step", "measure", "x", "y"]
SUMMARY_CAPTION = "Means, with 95% intervals. One over seeds holds for that one split only."
TESTS_CAPTION = "Paired differences, setting minus against. Judge by p holm, which allows for the number of tests."


@dataclass(frozen=True)
class Results:
    """
    Attributes
    ----------
    runs : a row for each data set, setting, fold and seed. A failed run has an `error`, and no scores.
    summary : each setting's mean score on each data set, with a 95% interval.
    comparisons : paired tests, with Holm's correction in `p_holm`.
    curves : a row for each point of each run's learning curve.
    scores : the names of the score columns.
    n_reused : runs that the folder already held.
    """

    runs: pd.DataFrame
    summary: pd.DataFrame
    comparisons: pd.DataFrame
    curves: pd.DataFrame
    scores: list[str]
    n_reused: int

    @classmethod
    def of(cls, trials: list[Trial], outcomes: dict[str, Document], reference: str | None, n_reused: int) -> Self:
        rows, curves, scores = [], [], list(trials[0].scorers)
        for trial in trials:
            outcome, sizes = outcomes[trial.key], {"train_rows": len(trial.train), "test_rows": len(trial.test)}
            rows.append(trial.place | sizes | outcome["row"])
            curves += [trial.place | outcome["curve"]] if outcome["curve"] else []
        types: dict[str, Any] = dict.fromkeys([*scores, "seconds"], float) | dict.fromkeys(COUNTS, "Int64")
        runs = pd.DataFrame(rows, columns=[*PLACE, *scores, *COLUMNS[len(PLACE) :]]).astype(types)
        points = pd.DataFrame(curves, columns=CURVE).explode(["x", "y"], ignore_index=True).dropna()
        points = points.astype({"x": float, "y": float})
        return cls(runs, summarise(runs, scores), compare(runs, scores, reference), points, scores, n_reused)

    @property
    def failures(self) -> pd.DataFrame:
        """Each different error, with the number of runs that it ended."""
        return self.runs.groupby(["data", "setting", "error"], sort=False).size().reset_index(name="runs")

    def __str__(self) -> str:
        tables = self._tables().items()
        return "\n\n".join(f"{caption}\n{table.to_string(index=False)}" for caption, table in tables)

    def write(self, folder: PathLike) -> None:
        """runs.csv, summary.csv, comparisons.csv, boxes.png, convergence.png, and all of it in report.html."""
        from jingpac.plots import page, studies
        from jingpac.plots.canvas import save_panels

        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("runs", "summary", "comparisons"):
            write_text(folder / f"{name}.csv", _csv_text(getattr(self, name)))
        boxes = [
            partial(studies.plot_boxes, runs, score)
            for score in self.scores
            for _, runs in self.runs.groupby("data", sort=False)
        ]
        panels = self.curves.groupby(["data", "objective"], sort=False)
        curves = [partial(studies.plot_convergence, points) for _, points in panels]
        size = 5.3, max(3.4, 1 + 0.35 * self.runs["setting"].nunique())
        save_panels(boxes, size, folder / "boxes.png")
        save_panels(curves, size, folder / "convergence.png")
        sections = {
            "Results": [page.table(caption, table, numbers=False) for caption, table in self._tables().items()],
            "Scores of all runs": [page.picture("On the test rows", draw, size) for draw in boxes],
            "Convergence": [page.picture("Median and quartiles, in training", draw, size) for draw in curves],
        }
        sizes = [counted(self.runs[name].nunique(), name.replace("data", "data set")) for name in PLACE]
        subtitle = f"{counted(len(self.runs), 'run')}: {', '.join(sizes)}"
        write_text(folder / "report.html", page.page(folder.resolve().name, subtitle, sections))

    def _tables(self) -> dict[str, pd.DataFrame]:
        work = self.runs.groupby(["data", "setting"], sort=False)[[*COUNTS[2:], "seconds"]].mean()
        tables = {
            SUMMARY_CAPTION: self.summary,
            TESTS_CAPTION: self.comparisons,
            "The mean work and size of a run.": work.astype(float).dropna(axis=1, how="all").reset_index(),
            "Failed runs. They are left out above, and are tried again next time.": self.failures,
        }
        return {
            caption: table.map(_shown).rename(columns=lambda name: printable(name).replace("_", " "))
            for caption, table in tables.items()
            if len(table)
        }


def _shown(value: Any) -> str:
    if not isinstance(value, float):
        return printable(value)
    return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _csv_text(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return spreadsheet_text(printable(value))

    texts = {name: table[name].map(cell) for name in table.select_dtypes(exclude="number").columns}
    return table.assign(**texts).rename(columns=cell).to_csv(index=False, lineterminator="\n")
