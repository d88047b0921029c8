"""The parameter page: a local web page for editing parameters and watching a run."""

from importlib.util import find_spec

__all__ = ["serve"]


def serve(port: int = 8642, open_browser: bool = True) -> None:
    """Serve the page on the loopback address, until Ctrl-C."""
    if find_spec("nicegui") is None:
        raise ValueError("the page needs NiceGUI; install it with: pip install 'jingpac[gui]'")
    from jingpac.gui.server import run_server

    run_server(port, open_browser)
