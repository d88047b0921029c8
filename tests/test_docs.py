import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), names)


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
        measured = re.findall(r"\| ([\d.]+)", (ROOT / path).read_text("utf-8"))
        assert {cell.split()[0] for row in rows.splitlines() for cell in row.split("|")[3:-1]} <= set(measured)
