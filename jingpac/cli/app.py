"""The commands and their options. Each imports its work only when it runs, so that help is instant."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import jingpac

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file that `train` wrote.")]
DataFile = Annotated[Path, Argument(metavar="DATA", help="CSV, ARFF, or JINGPaC's reduced or extended format.")]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column of labels: a name, or a position from 0.")]
Seed = Annotated[int | None, Option(metavar="N", help="One seed gives one model.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"jingpac {jingpac.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Learn small classifiers that people can read and cheap chips can run."""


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
        str,
        Option(
            metavar="NAME",
            help="hybrid, gp, grader, perceptron, backprop, cascade, lsystem, backprop-regressor or cascade-regressor.",
        ),
    ] = "hybrid",
    target: Target = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set a parameter; may be repeated.")
    ] = None,
    seed: Seed = None,
    test: Annotated[Path | None, Option(metavar="DATA", help="Evaluate on this file afterwards.")] = None,
) -> None:
    """Learn a model from a data file. Ctrl-C keeps the best model so far."""
    from jingpac.cli.commands import run_train

    run_train(data, output, model, target, settings or [], seed, test)


@app.command()
def predict(
    model: ModelFile,
    data: DataFile,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write to a file instead.")] = None,
) -> None:
    """Print one label a line, in row order."""
    from jingpac.cli.commands import run_predict

    run_predict(model, data, output)


@app.command()
def evaluate(
    model: ModelFile,
    data: DataFile,
    target: Target = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Score a model on labelled rows."""
    from jingpac.cli.commands import run_evaluate

    run_evaluate(model, data, target, as_json)


@app.command()
def show(model: ModelFile) -> None:
    """Print a model readably."""
    from jingpac.cli.commands import run_show

    run_show(model)


def main() -> None:
    try:
        app(prog_name="jingpac")
    except (ValueError, OSError, MemoryError) as error:
        message = str(error) or "not enough memory"
        if isinstance(error, OSError) and error.filename:
            message = f"{os.fsdecode(error.filename)}: {error.strerror}"
        sys.exit("jingpac: " + " ".join(message.split()))
