"""The web server: the page, and the files of the latest run."""

import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse
from nicegui import ui

from jingpac.gui.bench import Bench
from jingpac.gui.guard import LOOPBACK, Guard
from jingpac.gui.page import Page

FILE_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
ICON = Path(__file__).with_name("icon.svg")


def run_server(port: int, open_browser: bool) -> None:
    matplotlib.use("Agg")  # The report is drawn in a thread, where a window toolkit would fail.
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise ValueError(f"cannot listen on port {port}: {error.strerror}; choose another with --port") from None
    port = listener.getsockname()[1]
    with listener, TemporaryDirectory(prefix="jingpac-", ignore_cleanup_errors=True) as folder:
        app = Guard(_application(Bench(Path(folder))), port)
        address = f"http://{LOOPBACK}:{port}/"
        print(f"The page is at {address} (Ctrl-C ends it).", file=sys.stderr, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="wsproto", workers=1, timeout_graceful_shutdown=2)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _application(bench: Bench) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get("/runs/{token}/{name}")
    def run_file(token: str, name: str) -> FileResponse:
        run = bench.run
        if run is None or token != run.token or name not in run.files:
            raise HTTPException(404)
        return FileResponse(run.folder / name, headers={"content-security-policy": FILE_POLICY})

    @ui.page("/")
    def page() -> None:
        Page(bench)

    icon = ICON.read_text("utf-8")
    ui.run_with(app, title="jingpac", favicon=icon, tailwind=False, reconnect_timeout=60, show_welcome_message=False)
    return app
