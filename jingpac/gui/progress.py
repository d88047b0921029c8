"""The right half of the page: a run's curves, scores, downloads and report."""

import math
from collections.abc import Callable
from typing import Any

from nicegui import ui

from jingpac.gui.run import REPORT_FILE, Curves, Run

MOST_POINTS, MOST_LINES = 300, 40
COLOURS = ["#0f766e", "#d97706", "#2563eb", "#be185d", "#65a30d", "#7c3aed", "#0891b2", "#dc2626", "#78716c", "#ca8a04"]


class Progress:
    def __init__(self, start: Callable[[], None], stop: Callable[[], None]) -> None:
        self.charts: dict[str, ui.echart] = {}
        self.token = ""
        with ui.element("section").classes("card"):
            with ui.element().classes("line"):
                self.start = ui.button("Start", icon="play_arrow", on_click=start).props("unelevated no-caps")
                self.stop = ui.button("Stop", icon="stop", on_click=stop).props("outline no-caps")
                self.spinner = ui.spinner(size="sm")
                self.status = ui.label("Choose data and a model, then start.").classes("status").props("role=status")
            self.problem = ui.label().classes("problem banner").props("role=alert")
            self.plots = ui.element().classes("plots")
        self.result = ui.element("section").classes("card result")
        self._set_active(False)

    def show(self, run: Run) -> None:
        is_active = run.is_active
        if run.token != self.token:
            self.token, self.charts, self.problem.text = run.token, {}, ""
            self.plots.clear()
        self.status.text = run.status
        self._set_active(is_active)
        for part, curves in run.curves.items():
            if part not in self.charts:
                with self.plots:
                    self.charts[part] = ui.echart({}, renderer="svg")
            self.charts[part].options.update(_chart(part, curves))
            self.charts[part].update()
        self.result.clear()
        if run.files and not is_active:
            with self.result:
                _result(run)

    def _set_active(self, is_active: bool) -> None:
        self.start.enabled, self.stop.enabled, self.spinner.visible = not is_active, is_active, is_active


def _result(run: Run) -> None:
    ui.label(run.summary).classes("summary")
    with ui.element().classes("line"):
        for name, label in run.files.items():
            button = ui.button(label, icon="download").props("outline no-caps dense padding='4px 12px'")
            button.props(f'href="/runs/{run.token}/{name}" download="{name}"')
    if run.notes:
        with ui.expansion("About the exports").props("dense").classes("help"):
            for note in run.notes:
                ui.label(note)
    if REPORT_FILE in run.files:
        ui.element("iframe").props(f'src="/runs/{run.token}/{REPORT_FILE}" title=Report')


def _chart(part: str, curves: Curves) -> dict[str, Any]:
    lines = list(curves.lines.items())[:MOST_LINES]
    series = [{"type": "line", "name": name, "showSymbol": len(line) < 2, "data": _thin(line)} for name, line in lines]
    title = f"{curves.measure} of {part}" if part else curves.measure
    if len(curves.lines) > MOST_LINES:
        title += f", first {MOST_LINES} classes"
    return {
        "animation": False,
        "color": COLOURS,
        "title": {"text": title, "left": 0, "top": 0, "textStyle": {"fontSize": 13, "color": "#1c2b2d"}},
        "legend": {"type": "scroll", "bottom": 0, "icon": "roundRect", "itemWidth": 12, "itemHeight": 4},
        "tooltip": {"trigger": "axis", "renderMode": "richText", "confine": True},
        "grid": {"left": 52, "right": 16, "top": 36, "bottom": 68},
        "xAxis": {"name": curves.step, "nameLocation": "middle", "nameGap": 24, "minInterval": 1, "max": "dataMax"},
        "yAxis": {"scale": True, "splitLine": {"lineStyle": {"color": "#edf0ef"}}},
        "series": series,
    }


def _thin(line: list[tuple[int, float]]) -> list[list[float]]:
    points = line[: -1 : 1 + len(line) // MOST_POINTS] + line[-1:]
    return [[step, float(f"{value:.5g}")] for step, value in points if math.isfinite(value)]
