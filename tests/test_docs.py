import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jingpac.datasets import make_corks, make_plates
from tests.io.test_images import drawn, write_folder

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHELL_EXAMPLE = re.compile(r"^jingpac (?:train|predict|evaluate|show|export|params) (?!.*--scheduler).*", re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), names)


def test_the_shell_examples_run_in_order(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bits, symbols = make_plates(90, symbols="012")
    words = np.insert(np.packbits(bits, axis=1, bitorder="little"), [3, 6, 9], 0, axis=1).view("<u4")
    readings, grades = make_corks(60, random_state=0)
    tables = {
        (" ", "train.ext.txt", "test.ext.txt"): (words, symbols),
        (",", "plates.csv"): (bits, symbols),
        (",", "corks.csv"): (readings, grades),
        (",", "table.csv", "data.csv"): (readings[:, :2], grades),
    }
    for (separator, *names), (X, y) in tables.items():
        for name in names:
            pd.DataFrame(X).assign(y=y).to_csv(name, sep=separator, header=False, index=False)
    for folder in ("characters", "new"):
        write_folder(tmp_path / folder, [drawn(symbol, size) for symbol in "01" for size in (30, 40)], "0011")
    lines = [line for page in PAGES for line in SHELL_EXAMPLE.findall(page.read_text("utf-8"))]
    assert len(lines) > 15
    for line in lines:
        command, _, redirected = line.partition("#")[0].partition(">")
        result = cli(*shlex.split(command)[1:])
        assert result.code == 0, f"{line}: {result.err}"
        if redirected:
            Path(redirected.strip()).write_text(result.out, encoding="utf-8")


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", ["corks", "networks"])
def test_our_figures_beside_published_ones_are_those_in_results(page):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    tables = re.findall(r"^\| \[.*\]\(\.\./(.*)\) \| published .*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    assert tables
    for path, rows in tables:
        measured = re.findall(r"\| (\d[\d.e-]*)", (ROOT / path).read_text("utf-8"))
        assert {cell.split()[0] for row in rows.splitlines() for cell in row.split("|")[3:-1]} <= set(measured)
