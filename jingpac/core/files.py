"""Writing a file so that it is either all new or all old."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block succeeds."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device is written, never replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def check_writable(path: PathLike) -> None:
    """Fail before a long run, not after it."""
    target = Path(path)
    if target.is_dir():
        raise ValueError(f"{path} is a folder; give the name of a file")
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: permission denied")
