"""The exported Parma hybrid, one row at a time, beside the same export of its fallback alone."""

import subprocess
import tempfile
from pathlib import Path

from experiments.common import QUICK, parma, spread, write_tables
from jingpac import HybridClassifier
from jingpac.export import export_model

SEEDS, N_ROWS = (range(1), 50) if QUICK else (range(3), 2000)
ENTRY = '#include "model.h"\nint entry(const float *x) { return model_predict(x); }\n'
MAIN = """
#include <stdio.h>
#include <time.h>
#include "model.h"
#include "model_vectors.h"
int entry(const float *x);
int main(void) {
    long n_rows = sizeof model_test_answers / sizeof(int), n_calls = 0, n_wrong = 0;
    clock_t started = clock();
    while (clock() - started < CLOCKS_PER_SEC / 4)
        for (long row = 0; row < n_rows; row++, n_calls++)
            n_wrong += entry(model_test_rows + row * MODEL_N_FEATURES) != model_test_answers[row];
    printf("%f", 1e9 * (clock() - started) / CLOCKS_PER_SEC / n_calls);
    return n_wrong != 0;
}
"""


def measured(model, X):
    with tempfile.TemporaryDirectory() as folder:

        def run(command):
            return subprocess.check_output(command.split(), cwd=folder, text=True)

        export_model(model, Path(folder, "model.h"), vectors=X)
        Path(folder, "entry.c").write_text(ENTRY)
        Path(folder, "main.c").write_text(MAIN)
        run("gcc -O2 -c entry.c")
        run("gcc main.c entry.o -o main")
        return {"ns a row": float(run("./main")), "bytes": int(run("size entry.o").splitlines()[1].split()[3])}


if __name__ == "__main__":
    (train, test), rows = parma(), []
    X = test.X[:: len(test.X) // N_ROWS]
    for shape in (None, train.image_shape):
        for seed in SEEDS:
            hybrid = HybridClassifier(image_shape=shape, random_state=seed).fit(train.X, train.y)
            parts = {"fallback alone": hybrid.fallback_, "hybrid": hybrid, "circuits alone": hybrid.gp_}
            results = {name: measured(model, X) for name, model in parts.items()}
            for name, result in results.items():
                gain = results["fallback alone"]["ns a row"] / result["ns a row"]
                rows.append({"image_shape": str(shape), "model": name, **result, "times the fallback": gain})
    caption = f"Parma test rows as floats, `gcc -O2`, {len(SEEDS)} seeds. Bytes are code and constants."
    write_tables("benchmark_exported_c", "The exported C", (caption, spread(rows, ["image_shape", "model"])))
