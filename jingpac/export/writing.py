"""Choosing the format, and writing the files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jingpac.core.files import PathLike, check_writable, replacing
from jingpac.core.parameters import check_choice
from jingpac.core.text import counted
from jingpac.export.c_header import c_vectors, memory_needed, to_c
from jingpac.export.hardware import to_aiger, to_verilog
from jingpac.export.netlist import Netlist
from jingpac.export.parts import Parts
from jingpac.export.python_source import to_python
from jingpac.hybrid import HybridClassifier

FORMAT_OF_SUFFIX = {".h": "c", ".v": "verilog", ".aig": "aiger", ".py": "python", ".csv": "csv"}
VECTOR_SUFFIXES = {"c": ".h", "verilog": ".txt", "aiger": ".txt", "python": ".json"}


@dataclass(frozen=True)
class Exported:
    """The files written, and what a user should know about them."""

    paths: list[Path]
    notes: list[str]


def export_model(
    model: Any,
    path: PathLike,
    to: str | None = None,
    *,
    min_confidence: float = 0,
    tiebreak: bool = True,
    vectors: ArrayLike | None = None,
) -> Exported:
    """Write a fitted model, or a `Network`, in another language.

    Parameters
    ----------
    path : its stem names the C functions or the Verilog module.
    to : "c", "verilog", "aiger", "python" or "csv"; by default what the suffix of `path` says.
    min_confidence : below it the export answers "don't know", as `predict_or_reject` does.
    tiebreak : False leaves out the gates that pick a class on the rows that single programs leave open.
    vectors : rows to write, with the model's answers, to a second file for testing the export.
    """
    target = Path(path)
    if not (to := to or FORMAT_OF_SUFFIX.get(target.suffix.lower())):
        raise ValueError(f"{target}: name the format, or end the file's name in {', '.join(FORMAT_OF_SUFFIX)}")
    check_choice("the format", to, FORMAT_OF_SUFFIX.values())
    if to == "csv":
        if not hasattr(model, "limits_csv") or min_confidence or vectors is not None:
            raise ValueError("csv holds a grader's table of limits, and nothing else")
        return _written({target: model.limits_csv()}, [])
    is_hardware = to in ("verilog", "aiger")
    parts = Parts.of(model, target.stem, min_confidence, circuits_only=is_hardware, tiebreak=tiebreak)
    notes = _circuit_notes(parts, model, is_hardware) if parts.circuit else []
    contents: dict[Path, str | bytes] = {}
    if to == "aiger":
        contents[target], n_ands = to_aiger(parts)
        notes.append(f"As an and-inverter graph it has {counted(n_ands, 'AND gate')}.")
    else:
        contents[target] = {"c": to_c, "verilog": to_verilog, "python": to_python}[to](parts)
    if to == "c":
        flash, stack = memory_needed(parts)
        notes.append(
            f"{parts.name}_predict needs about {flash:,} bytes of flash and {stack:,} bytes of RAM, all stack."
        )
        notes += ["It takes its readings as double: a float has too few digits for them."] * parts.needs_double
    if vectors is not None:
        vector_path = target.with_name(f"{target.stem}_vectors{VECTOR_SUFFIXES[to]}")
        contents[vector_path] = _vectors(getattr(model, "gp_", model) if is_hardware else model, parts, vectors, to)
    return _written(contents, notes)


def _written(contents: dict[Path, str | bytes], notes: list[str]) -> Exported:
    for path in contents:
        check_writable(path)
    for path, content in contents.items():
        with replacing(path) as draft:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
    return Exported(list(contents), notes)


def _circuit_notes(parts: Parts, model: Any, is_hardware: bool) -> list[str]:
    circuit = Netlist.of(parts).circuit
    note = f"The circuit has {counted(circuit.n_gates, 'gate')}"
    if circuit.n_gates > model.n_gates_:
        note += f": the model's {model.n_gates_:,}, and the rest to break ties or to reject rows"
    notes = [note + "."]
    if is_hardware and isinstance(model, HybridClassifier):
        notes.append("The fallback is not included: where `resolved` is low, the hybrid may answer otherwise.")
    if is_hardware and not circuit.bits_only:
        notes.append(f"Its inputs are the results of {counted(len(circuit.tests), 'comparison')}, named in the file.")
    return notes


def _vectors(model: Any, parts: Parts, X: ArrayLike, to: str) -> str:
    """The answers come from the estimator, not from what is exported, so that a test against them can fail."""
    if not hasattr(model, "predict"):
        raise ValueError("test vectors need an estimator, not a bare network")
    table = model._check_rows(X)
    answers = model.predict(table) if parts.labels is None else _class_indices(model, parts, table)
    if to == "c":
        return c_vectors(parts, table, answers)
    if to == "python":
        labels = answers if parts.labels is None else np.array([*parts.labels, None], object)[answers]
        return json.dumps({"rows": table.tolist(), "answers": labels.tolist()}) + "\n"
    decision = model.predict(table)[:, None] == model.classes_ if parts.decides_every_row else model.votes(table)
    fields = [Netlist.of(parts).ports(table), decision, model.resolved(table)[:, None]]
    fields += [answers[:, None] >= 0] * bool(parts.min_confidence)
    texts = [["".join(map(str, row[::-1])) for row in field.astype(int).tolist()] for field in fields]
    return "".join("_".join(row) + "\n" for row in zip(*texts, strict=True))


def _class_indices(model: Any, parts: Parts, table: NDArray[Any]) -> NDArray[np.intp]:
    indices = model._class_indices(table).astype(np.intp)
    if parts.min_confidence:
        indices[model.confidence(table) < parts.min_confidence] = -1
    if parts.circuit and not (parts.decides_every_row or parts.has_fallback):
        indices[~model.resolved(table)] = -1
    return indices
