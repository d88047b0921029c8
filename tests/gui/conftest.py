import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A server of our own, on a free loopback port."""
    pytest.importorskip("nicegui")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    command = [sys.executable, "-c", "from jingpac.gui import serve; serve(0, False)"]
    folder = tmp_path_factory.mktemp("server")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment, cwd=folder) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://127\S+/", line)))
            server.send_signal(signal.SIGINT)
            log = server.communicate(timeout=60)[1]
        finally:
            server.kill()
    assert "Traceback" not in log, log
    assert server.returncode == 0


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        yield browser
        browser.close()
