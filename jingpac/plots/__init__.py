"""Figures. Each function takes an `Axes` (or makes one) and returns it."""

from jingpac.plots.results import plot_confusion, plot_history, plot_samples

__all__ = ["plot_confusion", "plot_history", "plot_samples"]
