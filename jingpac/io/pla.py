"""Espresso's PLA format, for functions of one output."""

import re

import numpy as np
import pandas as pd

from jingpac.core.text import excerpt
from jingpac.io.limits import MOST_CELLS, check_shape
from jingpac.io.pieces import count_lines
from jingpac.io.table import Table

MOST_INPUTS_LISTED_IN_FULL = 20
_CUBE = re.compile(r"[01\-2]+[01\-2~34]")
_ON, _OFF = "14", "03"


def read_pla(path: str, text: str) -> Table:
    """A row for each point of each cube. Types f and fd list no zeros, so all other points are rows too."""
    check_shape(path, count_lines(text), 0)
    keywords, cubes, lines = _parsed(path, text)
    n_inputs, kind = len(cubes[0]) - 1, "".join(keywords.get(".type", []))
    names = keywords.get(".ilb") or [f"x{index}" for index in range(n_inputs)]
    names = [*names, *keywords.get(".ob", ["y"])]
    if len(set(names)) != n_inputs + 1 or len(names) != n_inputs + 1:
        raise ValueError(f"{path}: .ilb and .ob must give {n_inputs} and 1 different names")
    grid = np.frombuffer("".join(cubes).encode(), np.uint8).reshape(len(cubes), -1)
    is_on, is_off = (np.isin(grid[:, -1], list(marks.encode())) for marks in (_ON, _OFF))
    is_free = (grid[:, :-1] == ord("-")) | (grid[:, :-1] == ord("2"))
    if np.exp2(is_free.sum(axis=1).clip(max=60)).sum() * (n_inputs + 8) > MOST_CELLS:
        raise ValueError(f"{path}: its cubes cover too many points to list; the limit is {MOST_CELLS:,} cells")
    sizes = 1 << is_free.sum(axis=1)
    cube = np.repeat(np.arange(len(cubes)), sizes)
    bits, rest = (grid[cube, :-1] == ord("1")).view(np.uint8), np.arange(len(cube)) - (np.cumsum(sizes) - sizes)[cube]
    for column in np.flatnonzero(is_free.any(axis=0)):
        free = is_free[cube, column]
        bits[free, column], rest[free] = rest[free] & 1, rest[free] >> 1

    if "r" in kind or (not kind and is_off.any()):
        known = (is_on | is_off)[cube]
        bits, labels, row_lines = bits[known], is_on[cube][known], np.array(lines)[cube][known]
    else:
        if n_inputs > MOST_INPUTS_LISTED_IN_FULL:
            raise ValueError(f"{path}: only the ones are listed, of too many inputs to fill in the zeros; use .type fr")
        points, everywhere = bits @ (1 << np.arange(n_inputs)[::-1]), np.arange(1 << n_inputs)
        unknown = points[np.isin(grid[cube, -1], list(b"-2")) & (kind != "f")]
        kept = everywhere[~np.isin(everywhere, unknown)]
        bits = np.unpackbits(kept.astype(">u4")[:, None].view(np.uint8), axis=1)[:, -n_inputs:]
        labels, row_lines = np.isin(kept, points[is_on[cube]]), np.full(len(kept) + 1, lines[0])
    cells = pd.DataFrame(np.column_stack([bits, labels.view(np.uint8)]))
    row_lines = np.append(row_lines, lines[0])
    return Table(
        path,
        names,
        lambda *_: [cells],
        lambda row: f"{path}, line {row_lines[row]}",
        ".ilb" in keywords,
        has_labels=True,
    )


def _parsed(path: str, text: str) -> tuple[dict[str, list[str]], list[str], list[int]]:
    """The keywords' values, and each cube with its line."""
    keywords: dict[str, list[str]] = {}
    cubes, lines = list[str](), list[int]()
    for number, line in enumerate(text.split("\n"), 1):
        words = line.partition("#")[0].replace("|", " ").split()
        if not words:
            continue
        if words[0] in (".e", ".end"):
            break
        if words[0].startswith("."):
            keywords[words[0]] = words[1:]
            if fault := _fault_in_keyword(words, bool(cubes)):
                raise ValueError(f"{path}, line {number}: {fault}")
            continue
        cube = "".join(words)
        if ".i" not in keywords or len(cube) != int(keywords[".i"][0]) + 1 or not _CUBE.fullmatch(cube):
            wanted = (
                f"{keywords['.i'][0]} inputs of 0, 1 or -, and one output" if ".i" in keywords else "a .i line first"
            )
            raise ValueError(f"{path}, line {number}: expected {wanted}, not {excerpt(line)}")
        cubes.append(cube)
        lines.append(number)
    if not cubes:
        raise ValueError(f"{path}: no rows of data")
    if int(keywords.get(".p", [str(len(cubes))])[0]) != len(cubes):
        raise ValueError(f"{path}, line {lines[-1]}: {len(cubes)} cubes, but .p declares {keywords['.p'][0]}")
    return keywords, cubes, lines


def _fault_in_keyword(words: list[str], after_cubes: bool) -> str | None:
    keyword, value = words[0], " ".join(words[1:])
    if keyword not in (".i", ".o", ".p", ".ilb", ".ob", ".type") or after_cubes:
        return f"{excerpt(keyword)} cannot be read here"
    if keyword in (".i", ".o", ".p") and not re.fullmatch("[0-9]{1,9}", value):
        return f"{keyword} needs a whole number"
    if keyword == ".o" and int(value) != 1:
        return f"{value} outputs, but a classifier learns one; write a file for each"
    if keyword == ".type" and value not in ("f", "fd", "fr", "fdr"):
        return f"type {excerpt(value)} cannot be read; use f, fd, fr or fdr"
    return None
