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
    library = compiled(folder, "int one(const float *x) { return model_predict(x); }")
    return [library.one(pointer(row)) for row in np.asarray(X, np.float32)]


def indices(model, answers):
    return [-1 if answer is None else model.classes_.tolist().index(answer) for answer in answers]
