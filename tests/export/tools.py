"""The real tools that the exports are meant for."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest

GCC = "gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O1"


def run(*command, cwd):
    if "/" not in command[0] and not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


def compiled(folder, *functions):
    """`model.h` and some functions that use it, as a loaded library."""
    (folder / "use.c").write_text("\n".join(['#include "model.h"', *functions, ""]))
    run(*GCC, "-shared", "-fPIC", "use.c", "-o", "use.so", cwd=folder)
    return ctypes.CDLL(str(folder / "use.so"))


def pointer(array):
    return np.ascontiguousarray(array).ctypes.data_as(ctypes.c_void_p)


def c_answers(folder, X):
    entry = "int one(const MODEL_REAL *x) { return model_predict(x); }"
    library = compiled(folder, entry, "int real_size(void) { return sizeof(MODEL_REAL); }")
    return [library.one(pointer(row)) for row in np.asarray(X, f"f{library.real_size()}")]


def indices(model, answers):
    return [-1 if answer is None else model.classes_.tolist().index(answer) for answer in answers]
