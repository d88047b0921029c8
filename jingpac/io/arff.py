"""Weka's ARFF, in its dense form."""

import re

from jingpac.core.text import excerpt
from jingpac.io.records import Records
from jingpac.io.table import Table

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))\s*(\S.*)""", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*@data[ \t]*(?:%.*)?$", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*%.*", re.MULTILINE)


def read_arff(path: str, text: str) -> Table:
    if "%" in text:
        text = _COMMENT.sub("", text)
    if not (data := _DATA.search(text)):
        raise ValueError(f"{path}: no @data line")
    header, body = text[: data.start()].split("\n"), text[data.end() :]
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
    records = Records(path, body, ",", _quote(body), "\\", ".", len(header), len(names), "the header declares")
    if body.lstrip().startswith("{"):
        raise ValueError(f"{records.place(0)}: sparse ARFF cannot be read; save it in the dense form")
    return Table(path, names, records.read, records.place, named=True, categories=categories)


def _quote(text: str) -> str:
    """Either kind may be used; Weka writes single quotes."""
    return '"' if 0 <= text.find('"') < text.find("'") % (len(text) + 1) else "'"
