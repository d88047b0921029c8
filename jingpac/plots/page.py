"""Pieces of a self-contained HTML page. Each takes plain text and escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping
from html import escape

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jingpac.core.text import printable

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# Text stays text in a figure, so that the browser finds a font for any script.
FIGURE_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "jingpac", "axes.spines.top": False, "axes.spines.right": False}
STYLE = """
body { margin: 0; background: #f3f5f8; color: #1d2733; font: 15px/1.5 system-ui, sans-serif }
main { max-width: 1120px; margin: auto; padding: 28px 20px }
h1 { margin: 0; font-size: 26px } h2 { margin: 0 0 12px; font-size: 18px }
h1, p, figcaption, td { overflow-wrap: anywhere }
p, figcaption, dt, th { color: #5a6675 } p { margin: 4px 0 16px }
section { margin-top: 18px; padding: 20px 24px; background: #fff; border: 1px solid #dfe4ea; border-radius: 10px }
section > div, dl { display: flex; flex-wrap: wrap; gap: 20px 36px; align-items: flex-start }
dl { width: 100%; margin: 0 } dt { font-size: 13px } dd { margin: 0; font-size: 26px; font-weight: 600; color: #2a6fb0 }
figure { max-width: 100%; margin: 0; overflow-x: auto } img { display: block; max-width: 100% }
figure:has(img) figcaption { width: 0; min-width: 100% } figcaption { margin-bottom: 6px; font-size: 13px }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; border-bottom: 1px solid #e8ecf0; text-align: left } .numbers td + td,
.numbers th + th { text-align: right }
details, section p { width: 100% } summary { cursor: pointer; color: #2a6fb0 }
pre { max-height: 480px; padding: 12px; overflow: auto; background: #f7f8fa; font-size: 12px }
"""


def page(title: str, subtitle: str, sections: Mapping[str, list[str]]) -> str:
    """`sections` gives the pieces under each heading."""
    body = "\n".join(
        f"<section><h2>{_text(heading)}</h2><div>\n{''.join(pieces)}</div></section>"
        for heading, pieces in sections.items()
        if pieces
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(title)}</title><style>{STYLE}</style></head>\n"
        f"<body><main><h1>{_text(title)}</h1><p>{_text(subtitle)}</p>\n{body}\n</main></body></html>\n"
    )


def headlines(figures: Mapping[str, str]) -> str:
    items = (f"<div><dt>{_text(name)}</dt><dd>{_text(value)}</dd></div>" for name, value in figures.items())
    return f"<dl>{''.join(items)}</dl>\n"


def table(caption: str, frame: pd.DataFrame, numbers: bool = True) -> str:
    head = "".join(f"<th>{_text(name)}</th>" for name in frame.columns if name)
    rows = ("".join(f"<td>{_text(cell)}</td>" for cell in row) for row in frame.to_numpy(object))
    body = "".join(f"<tr>{row}</tr>\n" for row in (head, *rows))
    return _captioned(caption, f"""<table{' class="numbers"' * numbers}>{body}</table>""")


def picture(caption: str, draw: Callable[[Axes], object], size: tuple[float, float] = (5.3, 3.7)) -> str:
    """`size` is in inches."""
    with rc_context(FIGURE_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure, svg = Figure(figsize=size, layout="constrained"), io.BytesIO()
        draw(figure.subplots())
        figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return _captioned(caption, f'<img alt="{_text(caption)}" src="{source}">')


def note(text: str) -> str:
    return f"<p>{_text(text)}</p>\n"


def folded(caption: str, text: str) -> str:
    lines = "\n".join(map(_text, text.splitlines()))
    return f"<details><summary>{_text(caption)}</summary><pre>{lines}</pre></details>\n"


def _captioned(caption: str, content: str) -> str:
    return f"<figure><figcaption>{_text(caption)}</figcaption>{content}</figure>\n"


def _text(value: object) -> str:
    return escape(printable(value))
