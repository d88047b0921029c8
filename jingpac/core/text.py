"""Text from a file, and for a terminal or a spreadsheet."""

import math
import os
import shutil
import textwrap
from collections.abc import Iterable
from difflib import get_close_matches

USER_ERRORS = ValueError, OSError, MemoryError
FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r", "'"


def decoded(content: bytes) -> str:
    """A file's text, with plain line ends."""
    from charset_normalizer import from_bytes  # Only now, so that `--help` does not wait for it.

    # The library ranks by how much a text looks like prose, which a table does not. Valid UTF-8 is no accident.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=math.inf)
    best = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if best is None or "\0" in (text := str(best)):
        raise ValueError("not text that can be read: unpack it if it is an archive, or save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def printable(label: object) -> str:
    """A label on one line, with no control character that a terminal would obey."""
    text = str(label)
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    return "'" * text.lstrip(" ").startswith(FORMULA_STARTS) + text


def indented(text: str) -> str:
    width, margin = shutil.get_terminal_size((110, 24)).columns, " " * 4
    return textwrap.fill(
        text, width, initial_indent=margin, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def excerpt(text: object) -> str:
    """A value, quoted and short enough for a one-line message."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def did_you_mean(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    return "".join(f"; did you mean {excerpt(near)}?" for near in get_close_matches(word, list(known), 1, likeness))


def error_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{os.fsdecode(error.filename)}: {error.strerror}"
    if not isinstance(error, USER_ERRORS):
        return repr(error)
    return " ".join(str(error).split()) or "not enough memory"
