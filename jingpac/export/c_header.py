"""One C99 header, with no dependencies and no allocation."""

from importlib.resources import files
from typing import Any

from numpy.typing import NDArray

from jingpac.export.c_circuit import circuit_code
from jingpac.export.c_network import classifier_body, network_code
from jingpac.export.c_syntax import array, function, reals, strings
from jingpac.export.grading import c_grader_body
from jingpac.export.parts import Parts
from jingpac.io import cropping

OPENING = """/* Made by jingpac. Features come in the order of $_features; a class index of -1 is "don't know". */
#ifndef @_H
#define @_H

#include <stdint.h>

/* The type of readings: float, or double if they need more than seven digits. */
#ifndef @_REAL
#define @_REAL {real}
#endif"""

# Typical of gcc -Os on x86-64.
BYTES_PER_GATE, BYTES_PER_TEST, BYTES_PER_STAGE, BYTES_OF_CODE = 8, 14, 100, 200


def to_c(parts: Parts) -> str:
    blocks = [
        OPENING.format(real="double" if parts.needs_double else "float"),
        f"#define @_N_FEATURES {parts.n_features}",
        strings("features", parts.schema.feature_names),
    ]
    if parts.labels is not None:
        blocks += [f"#define @_N_CLASSES {len(parts.labels)}", strings("labels", parts.labels)]
    entry = f"int $_{'fallback' if parts.circuit else 'predict'}(const @_REAL *x)"
    if parts.network is not None:
        blocks += network_code(parts.network)
        if parts.labels is not None:
            blocks.append(function(entry, classifier_body(len(parts.network.outputs), parts.min_confidence)))
        elif len(parts.network.outputs) == 1:
            blocks.append(
                function("@_REAL $_predict(const @_REAL *x)", ["@_REAL y;", "$_outputs(x, &y);", "return y;"])
            )
    if parts.rule is not None:
        blocks.append(function(entry, c_grader_body(parts.rule)))
    if parts.circuit is not None:
        blocks += circuit_code(parts)
    if parts.labels is not None and parts.schema.polarity and parts.schema.image_shape:
        blocks += _image_code(parts, parts.schema.image_shape)
    return _named([*blocks, "#endif"], parts.name)


def _image_code(parts: Parts, grid: tuple[int, int]) -> list[str]:
    shared = "THRESHOLD_ROUNDS", "LEAST_CONTRAST", "SPECK_SHARE", "MOST_STRETCH"
    settings = {name: getattr(cropping, name) for name in shared} | {"GRID_HEIGHT": grid[0], "GRID_WIDTH": grid[1]}
    settings |= {"LIGHT_INK": int(parts.schema.polarity == "light"), "MAY_TURN": int(parts.schema.polarity_guessed)}
    defines = "\n".join(f"#define @_{name} {value}" for name, value in settings.items())
    return [defines, files("jingpac.export").joinpath("crop.h").read_text("ascii").rstrip()]


def c_vectors(parts: Parts, X: NDArray[Any], answers: NDArray[Any]) -> str:
    """A header to include after the model's. Its `self_test` returns the number of wrong answers."""
    if parts.labels is None:
        expected = reals("test_answers", answers)
        wrong = "error * error > 1e-8 * (1 + $_test_answers[row] * $_test_answers[row])"
    else:
        expected, wrong = array("int", "test_answers", list(map(str, answers.tolist()))), "error != 0"
    body = [
        "int n_wrong = 0;",
        f"for (long row = 0; row < {len(X)}; row++) {{",
        "    double error = $_predict($_test_rows + row * @_N_FEATURES) - $_test_answers[row];",
        f"    n_wrong += {wrong};",
        "}",
        "return n_wrong;",
    ]
    test = function("int $_self_test(void)", body, "The number of rows on which the answer is not Python's.")
    return _named([reals("test_rows", X.flat), expected, test], parts.name)


def _named(blocks: list[str], name: str) -> str:
    return "\n\n".join(blocks).replace("$", name).replace("@", name.upper()) + "\n"


def memory_needed(parts: Parts) -> tuple[int, int]:
    """Roughly the bytes of flash, and at most about those of stack, that `predict` takes."""
    flash, stack, real = BYTES_OF_CODE, 64, 8 if parts.needs_double else 4
    if circuit := parts.circuit:
        flash += BYTES_PER_GATE * circuit.n_gates + BYTES_PER_TEST * len(circuit.tests)
        stack += 4 * (len(circuit.tests) + circuit.n_gates // 4)
    if network := parts.network:
        flash += real * (network.layout.n_parameters + 2 * network.n_inputs) + BYTES_PER_STAGE * len(
            network.layout.stages
        )
        stack += real * (network.n_units + len(network.outputs))
    if parts.rule is not None:
        flash += BYTES_PER_TEST * parts.n_features * (len(parts.labels or []) - 1)
    return flash, stack
