"""Figures. Each function takes an `Axes` (or makes one) and returns it."""

from jingpac.core.lazy import lazy_exports

_HOMES = {
    "plot_boxes": "studies",
    "plot_convergence": "studies",
    "plot_circuit": "circuits",
    "plot_fallback_rows": "circuits",
    "plot_gate_curve": "circuits",
    "plot_pixels": "circuits",
    "plot_confusion": "results",
    "plot_grown_network": "grown",
    "plot_history": "results",
    "plot_limits": "limits",
    "plot_network": "networks",
    "plot_pareto_front": "grown",
    "plot_plane": "networks",
    "plot_predictions": "results",
    "plot_samples": "results",
    "write_report": "report",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_exports(__name__, _HOMES)
