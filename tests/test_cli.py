import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from sklearn.base import clone
from sklearn.metrics import confusion_matrix

import jingpac
from jingpac.datasets import load_digit_bits

QUICK = "--seed", 0, "--set", "generations=1", "--set", "fallback.max_epochs=5"


@pytest.fixture
def digits(tmp_path):
    X, y = load_digit_bits()
    pd.DataFrame(X).add_prefix("p").assign(digit=[f"0{label}" for label in y]).to_csv(tmp_path / "d.csv", index=False)
    return tmp_path / "d.csv"


@pytest.fixture
def model(cli, digits):
    assert cli("train", digits, "-o", digits.with_suffix(".json"), *QUICK).code == 0
    return digits.with_suffix(".json")


def test_predict_evaluate_and_show_agree_with_the_library(cli, model, digits):
    data, loaded = jingpac.read_data(digits), jingpac.load(model)
    predicted = loaded.predict(data.X)
    assert cli("predict", model, digits).out.splitlines() == predicted.tolist()

    scores, confusion = json.loads(cli("evaluate", model, digits, "--json").out), confusion_matrix(data.y, predicted)
    assert (scores["accuracy"], scores["n_rows"]) == ((predicted == data.y).mean(), 1797)
    assert (scores["settled"], scores["n_gates"]) == (loaded.resolved(data.X).mean(), loaded.n_gates_)
    assert scores["confusion"] == confusion.tolist()
    assert scores["classes"][8]["false_negatives"] == ((data.y == "08") & (predicted != "08")).sum()
    assert scores["classes"][8]["false_positives"] == ((data.y != "08") & (predicted == "08")).sum()
    assert f"{scores['accuracy']:.2%}" in cli("evaluate", model, digits).out

    shown = " ".join(cli("show", model).out.split())
    assert all(str(program) in shown for program in loaded.gp_.programs_)


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("train", "", "bad.csv, line 1: the file is empty"),
        ("train", "a,b\n1,x\n2,x\n", "bad.csv, line 2: every row has the one class"),
        ("train", "a,b\n1,.5\n5,.25\n2,.7\n", "'b' is continuous"),
        ("predict", "1,0\n", "bad.csv, line 1: 2 columns, but the model reads 64"),
        ("predict", "0," * 63 + "0\n\n" + "0," * 63 + "2\n", "bad.csv, line 3: 2 in column 'p63'"),
    ],
    ids=range(5),
)
def test_bad_input_gets_one_line_and_overwrites_nothing(cli, model, write, command, content, message):
    earlier = write("earlier", "kept")
    result = cli(command, *[model] * (command == "predict"), write("bad.csv", content), "-o", earlier)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err
    assert earlier.read_text() == "kept"


def test_slips_on_the_command_line_are_named(cli, digits, tmp_path):
    assert "did you mean 'max_gates'" in cli("train", digits, "-o", tmp_path / "m", "--set", "max_gate=3").err
    assert "also an input" in cli("train", digits, "-o", digits).err
    assert "there is no folder" in cli("train", digits, "-o", tmp_path / "absent/m").err
    assert "No such file" in cli("show", tmp_path / "absent").err


def test_the_demo_scores_and_draws(cli, tmp_path):
    result = cli("demo", "-o", tmp_path / "demo.png")
    assert float(result.out.split("held-out rows: ")[1].split("%")[0]) > 90
    assert imread(tmp_path / "demo.png").std() > 0.1


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "jingpac", "--help"], capture_output=True, text=True
    )
    assert "train" in result.stdout
    assert not [name for name in ("numba", "sklearn", "numpy") if name in result.stderr]


def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_best_model(digits, tmp_path):
    screen, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "jingpac",
        "train",
        digits,
        "-o",
        tmp_path / "m.json",
        "--set",
        "generations=99999",
    ]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"best fitness" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert process.returncode == 130
    assert jingpac.load(tmp_path / "m.json").stop_reason_ == "interrupted"


def test_the_parma_digits_are_read(cli, real_data, tmp_path):
    assert cli("train", real_data / "parma/train.ext.txt", "-o", tmp_path / "m.json", "--seed", 0).code == 0
    scores = json.loads(cli("evaluate", tmp_path / "m.json", real_data / "parma/test.ext.txt", "--json").out)
    assert scores["accuracy"] > 0.97
    assert np.sum(scores["confusion"]) == 5010


def test_a_label_stays_text_in_a_csv_file(cli, write, tmp_path):
    data = write("a.csv", 'size,kind\n1,=1+1\n2,=1+1\n8,"a,b"\n9,"a,b"\n')
    cli("train", data, "-o", tmp_path / "m.json", "--model", "gp")
    cli("predict", tmp_path / "m.json", data, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["'=1+1", "'=1+1", '"a,b"', '"a,b"']
    assert cli("predict", tmp_path / "m.json", data).out.split() == ["=1+1", "=1+1", "a,b", "a,b"]


def test_set_overrides_a_parameter_file_and_the_model_records_its_seed(cli, write, digits, tmp_path):
    params = write("p.toml", 'model = "gp"\ngenerations = 1\nmax_gates = 90\n')
    assert cli("train", digits, "-o", tmp_path / "a.json", "--params", params, "--set", "max_gates=60").code == 0
    first = jingpac.load(tmp_path / "a.json")
    assert (first.generations, first.max_gates) == (1, 60)
    again = clone(first).fit(*(getattr(jingpac.read_data(digits), name) for name in "Xy"))
    assert (again.data_hash_, again.circuit_.gates.tolist()) == (first.data_hash_, first.circuit_.gates.tolist())


def test_evaluate_gives_no_error_rate_where_every_row_is_rejected(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,class\n" + "0,a\n0,b\n1,a\n1,b\n" * 20)
    assert cli("train", table, "-o", tmp_path / "m.json", "--model", "backprop", "--seed", 0).code == 0
    assert cli("evaluate", tmp_path / "m.json", table).out.splitlines()[-1].split() == ["0.99", "100.00%", "-"]
