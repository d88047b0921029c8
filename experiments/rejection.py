"""What the guard against blanks and noise turns away, and what it costs."""

import tempfile
from pathlib import Path

import numpy as np

from experiments.circuit_data import image_set
from experiments.common import QUICK, spread, write_tables
from jingpac import GPClassifier
from jingpac.export import export_model

SEEDS, BUDGET, LEAST = range(1 if QUICK else 5), {"generations": 0} if QUICK else {}, 0.9
INK_SHARES = 0, 0.1, 0.3, 0.5, 0.7, 0.9


def exported_gates(model, min_confidence):
    with tempfile.TemporaryDirectory() as folder:
        note = export_model(model, Path(folder, "model.v"), min_confidence=min_confidence).notes[0]
    return int(note.split()[3].replace(",", ""))


def one_seed(seed):
    X, y, X_test, _, shape = image_set("Parma")
    model = GPClassifier(n_programs=15, max_gates=3000, image_shape=shape, random_state=seed, **BUDGET).fit(X, y)
    draws = np.random.default_rng(seed).random((5000, X.shape[1]))
    images = {"Parma test digits": X_test} | {f"synthetic noise, {ink:.0%} ink": draws < ink for ink in INK_SHARES}
    confidences = {name: model.confidence(rows) for name, rows in images.items()}
    shares = [
        {"images": name, "by the guard, %": 100 * np.mean(sure == 0), "in all, %": 100 * np.mean(sure < LEAST)}
        for name, sure in confidences.items()
    ]
    return shares, [{"min_confidence": str(least), "gates": exported_gates(model, least)} for least in (0, LEAST)]


if __name__ == "__main__":
    shares, gates = ([row for rows in part for row in rows] for part in zip(*map(one_seed, SEEDS), strict=True))
    write_tables(
        "rejection",
        'Answering "don\'t know"',
        (
            f"Rows that 15 programs a class reject at a confidence of {LEAST}; {len(SEEDS)} seeds.",
            spread(shares, "images"),
        ),
        ("The exported circuit.", spread(gates, "min_confidence")),
    )
