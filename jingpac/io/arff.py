"""Weka's ARFF, in its dense form."""

import re

from jingpac.core.text import excerpt
from jingpac.io.limits import check_shape
from jingpac.io.pieces import count_lines
from jingpac.io.records import SPACES, Records
from jingpac.io.table import Table

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))\s*(\S.*)""", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*@data[ \t]*(?:%.*)?$", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"""('(?:[^'\\\n]|\\.)*'|"[^"\n]*")|(?<!\S)%.*""")  # Or a quoted value, which stays.
_LIST = re.compile(r"\{[^{}@]*\}")


def read_arff(path: str, text: str) -> Table:
    check_shape(path, count_lines(text), 0)
    if "%" in text:
        text = _COMMENT.sub(r"\1", text)
    if not (data := _DATA.search(text)):
        raise ValueError(f"{path}: no @data line")
    header, body = _LIST.sub(_on_one_line, text[: data.start()]).split("\n"), text[data.end() :]
    names, categories = [], {}
    for number, line in enumerate(map(str.strip, header), 1):
        if not line or line.lower().startswith("@relation"):
            continue
        if not (attribute := _ATTRIBUTE.fullmatch(line)):
            raise ValueError(f"{path}, line {number}: expected @attribute with a name and a type, not {excerpt(line)}")
        name, kind = attribute[1] or attribute[2] or attribute[3] or "", attribute[4]
        if name in names:
            raise ValueError(f"{path}, line {number}: a second attribute named {excerpt(name)}")
        names.append(name)
        if kind.startswith("{"):
            values = kind[1:].rpartition("}")[0]
            listed = Records(path, values, ",", _quote(values), "\\", first_line=number)
            categories[name] = tuple(dict.fromkeys(value for _, fields in listed for value in fields))
        elif kind.split()[0].lower() not in ("numeric", "real", "integer", "string"):
            raise ValueError(f"{path}, line {number}: attributes of type {excerpt(kind)} cannot be read")
    separator = "," if "," in body or len(names) == 1 else SPACES
    records = Records(
        path,
        body,
        separator,
        _quote(body),
        "\\",
        first_line=len(header),
        width=len(names),
        width_source="the header declares",
    )
    if body.lstrip().startswith("{"):
        raise ValueError(f"{records.place(0)}: sparse ARFF cannot be read; save it in the dense form")
    return Table(path, names, records.read, records.place, named=True, categories=categories)


def _on_one_line(values: re.Match[str]) -> str:
    """The line ends move behind the list, so that later lines keep their numbers."""
    return values[0].replace("\n", " ") + "\n" * values[0].count("\n")


def _quote(text: str) -> str:
    """Either kind may be used; Weka writes single quotes."""
    return '"' if 0 <= text.find('"') < text.find("'") % (len(text) + 1) else "'"
