import gc
import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from jingpac.cli import main

# A shell starts background jobs with Ctrl-C ignored; the tests that send it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
matplotlib.use("Agg")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "JINGPAC_DATA" not in os.environ:
        pytest.skip("set JINGPAC_DATA to the folder of real data (see docs/data.md)")
    return Path(os.environ["JINGPAC_DATA"])


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process; the result has `code`, `out` and `err`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["jingpac", *map(str, arguments)])
        thresholds = gc.get_threshold()
        with pytest.raises(SystemExit) as stop:
            main()
        gc.set_threshold(*thresholds)
        gc.unfreeze()
        out, err = capsys.readouterr()
        code = stop.value.code
        if isinstance(code, str):  # Python prints this on the way out.
            code, err = 1, f"{err}{code}\n"
        return SimpleNamespace(code=code or 0, out=out, err=err)

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
