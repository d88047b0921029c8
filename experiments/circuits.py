"""Pictures of circuits: accuracy against gates, one program, and the pixels that each class reads."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.circuit_data import image_set
from experiments.common import QUICK, write_figure
from jingpac import GPClassifier
from jingpac.plots import plot_circuit, plot_gate_curve, plot_pixels

BUDGETS = {1: (60, 120, 250, 800), 3: (300, 500, 1000), 7: (700, 1200, 2500), 15: (1700, 3000, 6000), 63: (7000, 12000)}

if __name__ == "__main__":
    *data, shape = image_set("Parma")
    figure = Figure(figsize=(11, 6.6), layout="constrained")
    axes = figure.subplot_mosaic([["curve", "diagram"], ["pixels", "pixels"]], height_ratios=(2.1, 1))
    curve, diagram, pixels = axes.values()
    for n_programs, budgets in BUDGETS.items():
        model = GPClassifier(n_programs=n_programs, image_shape=shape, generations=0 if QUICK else None, random_state=0)
        plot_gate_curve(model, budgets, *data, curve)
    curve.set_title("Parma plate digits, circuits alone, one seed", size="medium")
    small = GPClassifier(max_gates=150, random_state=0)
    small.fit(pd.DataFrame(data[0], columns=[f"r{row}c{column}" for row, column in np.ndindex(shape)]), data[1])
    plot_circuit(small.programs_of(4)[0], diagram).set_title(
        "the whole program for 4, of a 150-gate reader", size="medium"
    )
    plot_pixels(GPClassifier(n_programs=15, image_shape=shape, random_state=0).fit(*data[:2]), pixels)
    write_figure("circuits", figure)
