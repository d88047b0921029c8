"""`jingpac demo`: the whole path, on bundled data."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.model_selection import train_test_split

from jingpac.core.files import check_writable
from jingpac.core.text import indented
from jingpac.datasets import load_digit_bits
from jingpac.hybrid import HybridClassifier
from jingpac.io.table import pixel_names
from jingpac.plots import plot_confusion, plot_history, plot_samples
from jingpac.plots.canvas import save_figure
from jingpac.scores import Scores

IMAGE_SHAPE = 8, 8


def run_demo(output: Path, seed: int | None) -> None:
    check_writable(output)
    bits, digits = load_digit_bits()
    X = pd.DataFrame(bits, columns=pixel_names(IMAGE_SHAPE))
    X_train, X_test, y_train, y_test = train_test_split(X, digits, stratify=digits, random_state=0)
    print(f"Evolving a program per digit from {len(X_train):,} handwritten digits of 8x8 bits.", flush=True)
    model = HybridClassifier(random_state=seed, verbose=int(sys.stderr.isatty())).fit(X_train, y_train)

    scores = Scores.of(model, X_test, y_test)
    print(f"The model: {model.summary()}.")
    print(f"Accuracy on {scores.n_rows} held-out rows: {scores.accuracy:.1%}.")
    print(f"The circuits settle {scores.circuits['settled']:.1%} of them alone; the network reads the rest.")
    smallest = int(np.argmin(scores.circuits["gates_by_class"]))
    print(f"\nThe whole circuit for {model.classes_[smallest]} (r2c5 is the pixel in row 2, column 5):")
    print(indented(str(model.gp_.programs_[smallest])))

    figure = Figure(figsize=(14, 4.6), layout="constrained")
    samples, confusion, history = figure.subplots(1, 3)
    plot_samples(model, X_test, y_test, IMAGE_SHAPE, samples)
    plot_confusion(model, X_test, y_test, confusion)
    plot_history(model, history).get_legend().set_title("the search for each digit's program")
    save_figure(figure, output)
    print(f"\nSaved a picture of the result to {output}.")
