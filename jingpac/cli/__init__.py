"""The `jingpac` command."""

from jingpac.cli.app import main

__all__ = ["main"]
