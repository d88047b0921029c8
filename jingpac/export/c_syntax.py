"""Constants in C. A `$` in the text stands for the model's prefix, and `@` for that in capitals."""

import textwrap
from collections.abc import Iterable
from typing import Any

PLAIN = set(b" _-+.,=<>()[]:") | set(b"0123456789") | set(range(65, 91)) | set(range(97, 123))


def string(value: object) -> str:
    """Anything that could end the string, or form a trigraph or a marker, is written in octal."""
    octets = str(value).encode(errors="replace")
    return '"' + "".join(chr(octet) if octet in PLAIN else f"\\{octet:03o}" for octet in octets) + '"'


def reals(name: str, values: Iterable[Any]) -> str:
    return array("@_REAL", name, [repr(float(value)) for value in values])


def array(kind: str, name: str, items: list[str]) -> str:
    body = textwrap.fill(", ".join(items), 110, break_on_hyphens=False, break_long_words=False)
    return f"static const {kind} $_{name}[{len(items)}] = {{\n{textwrap.indent(body, '    ')}\n}};"


def strings(name: str, values: Iterable[object]) -> str:
    return f"static const char *const $_{name}[] = {{\n" + "".join(f"    {string(value)},\n" for value in values) + "};"


def function(signature: str, body: Iterable[str], comment: str = "") -> str:
    lines = [f"/* {comment} */"] * bool(comment) + [
        f"static inline {signature} {{",
        *(f"    {line}" for line in body),
        "}",
    ]
    return "\n".join(lines)
