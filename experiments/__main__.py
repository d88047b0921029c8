"""Regenerate `results/`: `python -m experiments [WORD...]` runs each script whose name has a WORD, or all.

`--quick` uses tiny budgets. `--parallel` runs two scripts at once, which spoils timings that use both cores.
"""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parent.parent


def writes_results(path):
    return bool(re.search(r"^from experiments.common import .*write_", path.read_text("utf-8"), re.MULTILINE))


def run(name):
    started, options = time.perf_counter(), ["--quick"] * ("--quick" in sys.argv)
    code = subprocess.run([sys.executable, "-m", name, *options], cwd=ROOT).returncode
    print(f"{name}: {'failed' if code else 'done'} after {time.perf_counter() - started:.0f} s", flush=True)
    return code


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if not word.startswith("-")] or [""]
    scripts = [path for path in sorted(ROOT.glob("experiments/**/[a-z]*.py")) if writes_results(path)]
    names = [".".join(script.relative_to(ROOT).with_suffix("").parts) for script in scripts]
    with ThreadPoolExecutor(1 + ("--parallel" in sys.argv)) as pool:
        codes = list(pool.map(run, [name for name in names if any(word in name for word in words)]))
    sys.exit(any(codes))
