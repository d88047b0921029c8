"""The whole path, in a real browser."""

import tomllib

import numpy as np
import pandas as pd
import pytest

import jingpac
from jingpac.io import load

expect = pytest.importorskip("playwright.sync_api").expect

PATIENCE_MS = 240_000  # A first run compiles.
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser, address):
    page = browser.new_page(viewport={"width": 1440, "height": 1000})
    expect.set_options(timeout=30_000)
    surprises = []
    page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("request", lambda sent: sent.url.startswith((address, "data:")) or surprises.append(sent.url))
    visit(page, address)
    yield page
    page.close()
    assert surprises == []


@pytest.fixture
def table(tmp_path):
    bits = np.random.default_rng(0).integers(0, 2, (200, 6))
    frame = pd.DataFrame(bits, columns=[MARKUP, "=1+1", *"cdef"])
    frame["class"] = np.array([MARKUP, "=1+1", "plain"])[bits[:, 0] + bits[:, 1]]
    frame.to_csv(tmp_path / "bits.csv", index=False)
    return tmp_path / "bits.csv"


def visit(page, address):
    page.goto(address)
    page.wait_for_function("window.did_handshake")


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).first.click()
    chooser.value.set_files(path)


def download(page, role, name, folder):
    with page.expect_download() as started:
        page.get_by_role(role, name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def field(page, key):
    return page.get_by_label(key, exact=True)


def test_from_a_data_file_to_downloads(page, table, write, tmp_path):
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("choose a data file first")).to_be_visible()
    upload(page, "Browse", write("broken.csv", "a,b,class\n1,2,x\n3,4,y\n1,2,3,4,5\n"))
    expect(page.get_by_role("alert").filter(has_text="line 4")).to_contain_text("broken.csv")
    upload(page, "Browse", table)
    expect(page.locator(".about-data")).to_contain_text(f"200 rows of 6 columns; 3 labels ({MARKUP}, =1+1, plain)")

    field(page, "Model").click()
    page.get_by_role("option", name="gp", exact=True).click()
    field(page, "generations").fill("many")
    expect(page.get_by_text("generations must be a whole number, not 'many'")).to_be_visible()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("correct generations first")).to_be_visible()
    field(page, "generations").fill("-1")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".parameter .problem", has_text="at least 0")).to_be_visible(timeout=PATIENCE_MS)
    field(page, "generations").fill("3")
    field(page, "random_state").fill("5")
    parameters = download(page, "button", "Save", tmp_path)
    assert tomllib.loads(parameters.read_text()).items() >= {"model": "gp", "generations": 3}.items()

    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("status")).to_have_text("Finished", timeout=PATIENCE_MS)
    expect(page.locator(".plots svg")).to_contain_text("Best fitness")
    expect(page.locator(".summary")).to_contain_text("Seed 5")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(MARKUP)
    assert "model_predict" in download(page, "link", "C", tmp_path).read_text()
    assert "endmodule" in download(page, "link", "Verilog", tmp_path).read_text()
    model = load(download(page, "link", "Model", tmp_path))
    frame = pd.read_csv(table)
    alone = jingpac.GPClassifier(generations=3, random_state=5).fit(frame.iloc[:, :-1], frame["class"])
    assert model.describe() == alone.describe()


def test_a_loaded_file_fills_the_form_and_a_run_outlives_the_tab(page, address, table, write, tmp_path):
    marker = tmp_path / "ran"
    upload(page, "Load", write("bad.toml", f"model = 'grader'\nsearch = 'classic'\ncommand = ['touch', '{marker}']"))
    expect(page.get_by_text("bad.toml: command would run code")).to_be_visible()
    upload(page, "Load", write("long.toml", "model = 'hybrid'\n[gp]\ngenerations = 1000000\nsearch = 'classic'"))
    page.get_by_role("tab", name="gp").click()
    expect(field(page, "gp.generations")).to_have_value("1000000")
    field(page, "Training data").fill(str(table.with_name("absent.csv")))
    expect(page.get_by_text("absent.csv: No such file")).to_be_visible()
    field(page, "Training data").fill(str(table))
    expect(page.locator(".about-data")).to_contain_text("200 rows")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".plots")).to_contain_text("Best fitness of gp", timeout=PATIENCE_MS)

    visit(page, address)
    expect(page.get_by_role("status")).to_have_text("Training")
    expect(page.locator(".plots")).to_contain_text("Best fitness of gp")
    expect(page.locator(".plots")).not_to_have_text(page.locator(".plots").text_content())  # The axis grows.
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_contain_text("best model so far", timeout=PATIENCE_MS)
    assert load(download(page, "link", "Model", tmp_path)).stop_reason_ == "interrupted"
    assert not marker.exists()
