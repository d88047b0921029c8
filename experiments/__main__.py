"""Regenerate `results/`: `python -m experiments [--quick] [WORD...]` runs each script whose name has a WORD."""

import runpy
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parent

if __name__ == "__main__":
    options, words = ([word for word in sys.argv[1:] if word.startswith("-") == flag] for flag in (True, False))
    scripts = [path for path in sorted(FOLDER.rglob("[a-z]*.py")) if "__main__" in path.read_text("utf-8")]
    for script in scripts:
        name = ".".join(script.relative_to(FOLDER.parent).with_suffix("").parts)
        if words and not any(word in name for word in words):
            continue
        started, sys.argv[1:] = time.perf_counter(), options
        try:
            runpy.run_module(name, run_name="__main__", alter_sys=True)
        except SystemExit as stop:  # A script that lacks its data says so, and ends without an error.
            if stop.code:
                raise
        print(f"{name}: {time.perf_counter() - started:.0f} s", flush=True)
