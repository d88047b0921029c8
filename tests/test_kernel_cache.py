import subprocess
import sys

CALLER = """
from callee import constant
from jingpac.core.kernel import kernel

@kernel
def answer():
    return constant()
"""
CALLEE = """
from jingpac.core.kernel import kernel

@kernel
def constant():
    return {}
"""


def run(folder, first=""):
    script = f"{first}\nfrom caller import answer; print(answer(), len(answer.stats.cache_hits))"
    return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder, text=True).split()


def test_kernels_are_cached_until_a_callee_in_another_file_changes(write, tmp_path):
    write("caller.py", CALLER)
    write("callee.py", CALLEE.format(1))
    assert [run(tmp_path), run(tmp_path)] == [["1", "0"], ["1", "1"]]
    write("callee.py", CALLEE.format(2))
    assert run(tmp_path) == ["2", "0"]


def test_kernels_run_where_no_cache_can_be_written(write, tmp_path):
    write("caller.py", CALLER)
    write("callee.py", CALLEE.format(1))
    write("__pycache__", "a file where the folder would go")
    no_home = "import os; os.environ.pop('NUMBA_CACHE_DIR', 0); os.environ['XDG_CACHE_HOME'] = '__pycache__'"
    assert run(tmp_path, no_home) == run(tmp_path, no_home) == ["1", "0"]
