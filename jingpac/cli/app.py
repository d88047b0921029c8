"""The commands and their options. Each imports its work only when it runs, so that help is instant."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import jingpac
from jingpac.core.text import USER_ERRORS, error_line

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file that `train` wrote.")]
DataFile = Annotated[Path, Argument(metavar="DATA", help="A table, a JINGPaC or PLA file, or a folder of images.")]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column of labels: a name, or a position from 0.")]
Seed = Annotated[int | None, Option(metavar="N", help="One seed gives one model.")]


Reject = Annotated[
    float | None, Option(min=0, max=1, metavar="CONFIDENCE", help='Answer "don\'t know" below this confidence.')
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Split = Annotated[str | None, Option(metavar="NAME", help="Read only this split of an .npz file.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a report on one page.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Polarity = Annotated[str | None, Option(metavar="light|dark", help="The ink of the images.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"jingpac {jingpac.__version__}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Learn small classifiers that people can read and cheap chips can run."""
    # The libraries make half a million objects as they load, and none is garbage. Only many fits leave much of that.
    gc.set_threshold(10_000 if context.invoked_subcommand in ("study", "gui") else 1_000_000)


@app.command()
def demo(
    output: Annotated[Path, Option("-o", "--output", help="Where the picture goes.")] = Path("jingpac-demo.png"),
    seed: Seed = 0,
) -> None:
    """Train on bundled data, score held-out rows, and draw the result."""
    from jingpac.cli.demo import run_demo

    run_demo(output, seed)


@app.command()
def train(
    data: DataFile,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="hybrid (the default), gp, grader, perceptron, backprop, cascade, lsystem, "
            "backprop-regressor or cascade-regressor.",
        ),
    ] = None,
    target: Target = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set a parameter; may be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read this column even if it seems only to number the rows.")
    ] = None,
    seed: Seed = None,
    test: Annotated[Path | None, Option(metavar="DATA", help="Evaluate on this file afterwards.")] = None,
    grid: Annotated[tuple[int, int] | None, Option(metavar="HEIGHT WIDTH", help="For images: 13 8 by default.")] = None,
    polarity: Polarity = None,
    sheet: Sheet = None,
    split: Split = None,
    params: Annotated[Path | None, Option(metavar="FILE", help="A parameter file; see `jingpac params`.")] = None,
    checkpoint: Annotated[Path | None, Option(metavar="FOLDER", help="Save progress here, and resume from it.")] = None,
    report: Report = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn a model from a data file. Ctrl-C keeps the best model so far."""
    from jingpac.cli.training import Training, run_train

    reading = {"target": target, "keep": keep or (), "grid": grid, "polarity": polarity, "sheet": sheet, "split": split}
    run_train(Training(data, reading, output, model, settings or [], seed, test, params, checkpoint, report, scheduler))


@app.command()
def predict(
    model: ModelFile,
    data: DataFile,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write to a file instead.")] = None,
    reject: Reject = None,
    unknown: Annotated[str, Option(metavar="TEXT", help="What stands for a rejected row.")] = "?",
    polarity: Polarity = None,
    sheet: Sheet = None,
    split: Split = None,
    where: Annotated[bool, Option("--where", help="Put each image's path before its label.")] = False,
) -> None:
    """Print one label a line, in row order."""
    from jingpac.cli.predicting import run_predict

    run_predict(model, data, output, reject, unknown, where, {"polarity": polarity, "sheet": sheet, "split": split})


@app.command()
def evaluate(
    model: ModelFile,
    data: DataFile,
    target: Target = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    reject: Reject = None,
    polarity: Polarity = None,
    sheet: Sheet = None,
    split: Split = None,
    report: Report = None,
) -> None:
    """Score a model on labelled rows."""
    from jingpac.cli.evaluating import run_evaluate

    reading = {"target": target, "polarity": polarity, "sheet": sheet, "split": split}
    run_evaluate(model, data, as_json, reject, report, reading)


@app.command()
def show(model: ModelFile) -> None:
    """Print a model readably."""
    print(jingpac.load(model).describe())


@app.command()
def export(
    model: ModelFile,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="Its stem names the functions.")],
    to: Annotated[str | None, Option(metavar="c|verilog|aiger|python|csv", help="By default, by the suffix.")] = None,
    reject: Reject = None,
    tiebreak: Annotated[bool, Option(help="Add the gates that pick a class on unresolved rows.")] = True,
    vectors: Annotated[Path | None, Option(metavar="DATA", help="Also write these rows as test vectors.")] = None,
) -> None:
    """Write a model as C, Verilog, AIGER or Python, or a grader's limits as CSV."""
    from jingpac.cli.exporting import run_export

    run_export(model, output, to, reject, tiebreak, vectors)


@app.command()
def params(model: Annotated[str, Option(metavar="NAME", help="As for `train`.")] = "hybrid") -> None:
    """Print a commented parameter file."""
    from jingpac.io.parameters import parameter_file

    print(parameter_file(model), end="")


@app.command()
def study(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="The data sets, settings, seeds and folds.")],
    jobs: Annotated[int | None, Option(metavar="N", help="Runs at once; -1 uses every core.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Compare settings over data sets, seeds and folds. A stopped study goes on where it was."""
    from jingpac.cli.study import run_study_file

    run_study_file(file, jobs, scheduler)


@app.command()
def gui(
    port: Annotated[int, Option(min=1, max=65535, help="On the loopback address.")] = 8642,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Edit parameters and watch a run, on a local web page."""
    from jingpac.gui import serve

    serve(port, browser)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="jingpac")
    except USER_ERRORS as error:
        sys.exit(f"jingpac: {error_line(error)}")
    finally:
        gc.freeze()  # Else Python would go through them all again as it exits.
