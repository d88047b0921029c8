"""Each export is compiled and run, and compared with `predict` on every row."""

import ctypes
import json
import runpy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.neural_network import MLPClassifier

import jingpac
from jingpac import BackpropClassifier, GPClassifier, HybridClassifier
from jingpac.datasets import make_plates
from jingpac.export import export_model
from tests.estimators import ESTIMATORS
from tests.estimators.circuits import quick_gp
from tests.export.tools import GCC, c_answers, compiled, indices, pointer, run
from tests.nn.test_network import FUNCTIONS, random_network
from tests.references import blobs, random_bits

NASTY = ['a"b\\', "*/ x /*", "module", "é\n$@??/"]
BITS, SYMBOLS = make_plates(600, symbols="0B8Z", noise=0.25)
LABELS = np.array(NASTY)[np.unique(SYMBOLS, return_inverse=True)[1]]
ROWS = np.vstack([BITS[:200], BITS[:200] ^ (np.random.default_rng(0).random((200, 104)) < 0.2), random_bits(112, 104)])
ROWS[-1] = 0
CIRCUITS = {
    "single": quick_gp(max_gates=20),
    "committee": GPClassifier(n_programs=4, max_gates=200, generations=1),
    "two classes": GPClassifier(n_programs=6, generations=1),
    "hybrid": HybridClassifier(gp=quick_gp(max_gates=20), fallback=BackpropClassifier(hidden_layer_sizes=8)),
}
CASES = [(name, least) for name in CIRCUITS for least in (0, 0.8)]


@cache
def fitted(name):
    frame = pd.DataFrame(BITS, columns=[*NASTY, *map(str, range(100))])
    return clone(CIRCUITS[name]).set_params(random_state=0).fit(frame, NASTY[0] == LABELS if "two" in name else LABELS)


def expected_bits(model, least):
    gp = getattr(model, "gp_", model)
    fields = [gp.predict(ROWS)[:, None] == gp.classes_, gp.resolved(ROWS)]
    return np.column_stack(fields + [gp.confidence(ROWS) >= least] * bool(least)).astype(int)


@pytest.mark.parametrize(("name", "least"), CASES)
def test_c_for_floats_packed_rows_and_64_rows(name, least, tmp_path):
    model = fitted(name)
    export_model(model, tmp_path / "model.h", min_confidence=least)
    expected = indices(model, model.predict_or_reject(ROWS, least))
    assert (-1 in expected) == bool(least)
    library = compiled(
        tmp_path,
        "int one(const float *x) { return model_predict(x); }",
        "int packed(const uint8_t *x) { return model_predict_packed(x); }",
        "void many(const uint64_t *x, int *out) { model_predict_64(x, out); }",
        "const char *label(int index) { return model_labels[index]; }",
    )
    assert [library.one(pointer(row)) for row in ROWS.astype(np.float32)] == expected
    assert [library.packed(pointer(row)) for row in np.packbits(ROWS, axis=1, bitorder="little")] == expected
    answers = np.empty((8, 64), np.intc)
    for rows, out in zip(ROWS.reshape(8, 64, -1), answers, strict=True):
        library.many(pointer(np.packbits(rows.T, axis=1, bitorder="little")), pointer(out))
    assert answers.ravel().tolist() == expected
    library.label.restype = ctypes.c_char_p
    assert [library.label(index).decode() for index in range(len(model.classes_))] == list(map(str, model.classes_))


@pytest.mark.parametrize(("name", "least"), CASES)
def test_python(name, least, tmp_path):
    export_model(fitted(name), tmp_path / "model.py", min_confidence=least, vectors=ROWS)
    answers = list(map(runpy.run_path(tmp_path / "model.py")["predict"], ROWS))
    assert answers == fitted(name).predict_or_reject(ROWS, least).tolist()
    assert answers == json.loads((tmp_path / "model_vectors.json").read_text())["answers"]


@pytest.mark.parametrize(("name", "least"), CASES)
def test_verilog_simulates_and_equals_the_aiger_file(name, least, tmp_path):
    model, expected = fitted(name), expected_bits(fitted(name), least)
    notes = export_model(model, tmp_path / "module.v", min_confidence=least, vectors=ROWS).notes
    assert any("fallback is not included" in note for note in notes) == (name == "hybrid")
    n_classes, n_outputs = len(model.classes_), expected.shape[1]
    known = f", out[{n_classes + 1}]" * bool(least)
    (tmp_path / "bench.v").write_text(f"""
        module bench;
          reg [{103 + n_outputs}:0] rows [0:511]; reg [103:0] x; wire [{n_outputs - 1}:0] out; integer i;
          module_model circuit(x, out[{n_classes - 1}:0], out[{n_classes}]{known});
          initial begin
            $readmemb("module_vectors.txt", rows);
            for (i = 0; i < 512; i = i + 1) begin x = rows[i] >> {n_outputs}; #1 $display("%b", out); end
          end
        endmodule""")
    run("iverilog", "-Wall", "module.v", "bench.v", cwd=tmp_path)
    assert [list(map(int, line[::-1])) for line in run("vvp", "a.out", cwd=tmp_path).split()] == expected.tolist()
    stored = [line.split("_")[1:] for line in (tmp_path / "module_vectors.txt").read_text().split()]
    assert [list(map(int, fields[0][::-1] + "".join(fields[1:]))) for fields in stored] == expected.tolist()

    notes = export_model(model, tmp_path / "ours.aig", min_confidence=least).notes
    script = "read_verilog module.v; synth -noabc; aigmap; check -assert; write_aiger synthesised.aig"
    run("yosys", "-q", "-p", script, cwd=tmp_path)
    report = run("berkeley-abc", "-c", "read ours.aig; print_stats; cec -n ours.aig synthesised.aig", cwd=tmp_path)
    assert "Networks are equivalent" in report
    assert int(report.split("and =")[1].split()[0]) <= int(notes[-1].split("has ")[1].split()[0].replace(",", ""))


@pytest.mark.parametrize("name", [name for name, (model, _) in ESTIMATORS.items() if is_classifier(model)])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (10, 1.7e9), (1e-50, 0), (1e50, 0)])
def test_c_takes_doubles_only_where_floats_would_blur_the_readings(name, scale, offset, tmp_path):
    X, y = blobs(200)
    model = clone(ESTIMATORS[name][0]).set_params(random_state=0).fit(X := X * scale + offset, y)
    notes = export_model(model, tmp_path / "model.h").notes
    assert any("as double" in note for note in notes) == (scale != 1)
    assert c_answers(tmp_path, X) == model.predict(X).tolist()


def test_without_the_tiebreak_the_export_is_the_counted_circuit(tmp_path):
    model = fitted("single")
    assert (
        export_model(model, tmp_path / "model.h", tiebreak=False).notes[0] == f"The circuit has {model.n_gates_} gates."
    )
    assert c_answers(tmp_path, ROWS) == np.where(model.resolved(ROWS), indices(model, model.predict(ROWS)), -1).tolist()


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_estimator_on_real_readings_and_at_exact_thresholds(name, dtype, tmp_path):
    X, y = blobs(200)
    model = clone(ESTIMATORS[name][0]).set_params(random_state=0).fit(X / 7, y)
    rng, gp = np.random.default_rng(0), getattr(model, "gp_", model)
    rows = rng.uniform(-0.4, 2.2, (400, 4))
    limits = gp.circuit_.tests.threshold if hasattr(gp, "circuit_") else getattr(model, "thresholds_", rows).ravel()
    rows = np.where(rng.random(rows.shape) < 0.5, rows, rng.choice(limits[np.isfinite(limits)], rows.shape)).astype(
        dtype
    )
    export_model(model, tmp_path / "model.h", vectors=rows)
    export_model(model, tmp_path / "model.py")
    predict = runpy.run_path(tmp_path / "model.py")["predict"]
    np.testing.assert_allclose(list(map(predict, rows)), model.predict(rows), atol=1e-4)
    if is_classifier(model):
        assert c_answers(tmp_path, rows) == model.predict(rows).tolist()
    main = '#include "model.h"\n#include "model_vectors.h"\nint main(void) { return model_self_test() != 0; }\n'
    (tmp_path / "main.c").write_text(main)
    run(*GCC, "main.c", "-o", "main", cwd=tmp_path)
    run("./main", cwd=tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_any_network(seed, tmp_path):
    network, X = random_network(seed, list(FUNCTIONS)), np.random.default_rng(0).normal(size=(50, 4))
    export_model(network, tmp_path / "model.h")
    export_model(network, tmp_path / "model.py")
    library, outputs = (
        compiled(tmp_path, "void run(float *x, float *y) { model_outputs(x, y); }"),
        np.empty((50, 3), "f"),
    )
    for row, out in zip(X.astype(np.float32), outputs, strict=True):
        library.run(pointer(row), pointer(out))
    np.testing.assert_allclose(outputs, network(X), rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(list(map(runpy.run_path(tmp_path / "model.py")["predict"], X)), network(X), atol=1e-10)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_what_cannot_be_exported_is_named(tmp_path):
    foreign = HybridClassifier(gp=quick_gp(), fallback=MLPClassifier(max_iter=1)).fit(*blobs())
    with pytest.raises(ValueError, match="MLPClassifier is not one of"):
        export_model(foreign, tmp_path / "model.h")
    with pytest.raises(ValueError, match="no circuits"):
        export_model(fitted("hybrid").fallback_, tmp_path / "model.v")
    assert not list(tmp_path.iterdir())


def test_the_command_reports_memory(cli, tmp_path):
    jingpac.save(fitted("hybrid"), tmp_path / "m.json")
    result = cli("export", tmp_path / "m.json", "--to", "c", "-o", tmp_path / "model.h", "--reject", 0.8)
    assert "bytes of flash" in result.out
    assert c_answers(tmp_path, ROWS) == indices(fitted("hybrid"), fitted("hybrid").predict_or_reject(ROWS, 0.8))
