"""Models and scores as text."""

import shutil
import textwrap
from collections import Counter
from functools import singledispatch
from typing import Any

import pandas as pd

from jingpac.gp import GPClassifier
from jingpac.hybrid import HybridClassifier
from jingpac.nn import Network
from jingpac.scores import Scores

MOST_LINKS_LISTED = 200


def printable(label: object) -> str:
    """A label on one line, with no control character that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in str(label))


def summary(model: Any) -> str:
    parts = [f"{len(model.classes_)} classes"]
    if hasattr(model, "n_gates_"):
        parts.append(_circuit_size(model.n_gates_, getattr(model, "gp_", model).n_comparisons_))
    if network := getattr(getattr(model, "fallback_", model), "network_", None):
        parts.append(f"a network of {network.n_hidden:,} hidden units and {network.n_links:,} links")
    return ", ".join(parts)


def _circuit_size(n_gates: int, n_comparisons: int) -> str:
    return f"{n_gates:,} gates" + (f" on {n_comparisons:,} comparisons" if n_comparisons else "")


def score_tables(scores: Scores) -> str:
    names, circuits = [printable(label) for label in scores.labels], scores.circuits
    lines = [f"Accuracy: {scores.accuracy:.2%} of {scores.n_rows:,} rows"]
    if circuits:
        lines += [
            f"Settled by circuits: {circuits['settled']:.2%} (settled and right: {circuits['settled_and_right']:.2%})",
            f"Circuit: {_circuit_size(circuits['n_gates'], circuits['n_comparisons'])}, vote logic included",
        ]
    by_class = scores.by_class().assign(label=names).rename(columns=lambda name: "  " + name.replace("_", " "))
    confusion = pd.DataFrame(scores.confusion, names, names).to_string()
    lines += [
        "",
        by_class.to_string(index=False),
        "",
        "Confusion (a row per true class, a column per answer):",
        confusion,
    ]
    return "\n".join(lines)


def wrapped(text: str) -> str:
    width = shutil.get_terminal_size((110, 24)).columns
    indent = {"initial_indent": "    ", "subsequent_indent": "    "}
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False, **indent)  # type: ignore[arg-type]


@singledispatch
def describe(model: Any) -> str:
    return f"{type(model).__name__}: {summary(model)}\n{describe_network(model.network_, model.schema_.feature_names)}"


@describe.register
def _(model: GPClassifier) -> str:
    lines = [f"GPClassifier: {summary(model)}", "A row is settled when exactly one program is true."]
    if model.schema_.image_shape:
        lines.append("r2c5 is the pixel in row 2, column 5, counted from 0 at the top left.")
    for label, program, n_gates in zip(model.classes_, model.programs_, model.circuit_.gates_by_class(), strict=True):
        lines += ["", f"{printable(label)} ({n_gates} gates):", wrapped(str(program))]
    return "\n".join(lines)


@describe.register
def _(model: HybridClassifier) -> str:
    return f"{describe(model.gp_)}\n\nThe other rows go to the fallback.\n{describe(model.fallback_)}"


def describe_network(network: Network, input_names: list[str]) -> str:
    """Every weight of a small network; the stages of a large one."""
    if network.n_links > MOST_LINKS_LISTED:
        kinds = Counter(network.activations)
        return wrapped(", ".join([f"{network.n_inputs} inputs", *(f"{n} {kind} units" for kind, n in kinds.items())]))
    outputs = {unit: f"out{index}" for index, unit in enumerate(network.outputs.tolist())}
    names = [outputs.get(unit, f"u{unit}") for unit in range(network.n_units)]
    lines = [
        f"{name} = ({printable(column)} {-offset:+.4g}) * {scale:.4g}"
        for name, column, offset, scale in zip(names, input_names, *network.scaling, strict=False)
    ]
    for unit, (activation, bias) in enumerate(zip(network.activations, network.biases, strict=True), network.n_inputs):
        feeds = network.links[:, 1] == unit
        terms = [
            f"{w:+.4g} {names[source]}"
            for source, w in zip(network.links[feeds, 0], network.weights[feeds], strict=True)
        ]
        lines.append(f"{names[unit]} = {activation}({' '.join([f'{bias:.4g}', *terms])})")
    return "\n".join(map(wrapped, lines))
