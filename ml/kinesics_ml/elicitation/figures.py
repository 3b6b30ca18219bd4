"""Charts as files for a paper.

Everything is placed here, in points from the top left. Matplotlib's axes and its layout would take four times as long.
"""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from kinesics_ml.elicitation.charts import BarChart, Chart, IntervalChart
from kinesics_ml.elicitation.intervals import Floats

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bb1e")  # Okabe and Ito
MARKERS = "oDs^vP"
WIDTH = 6.5 * 72  # the text of a one-column page
MARGIN, LINE, ROW = 5, 13, 17
KEY = 20  # beside each name in the legend: its mark, and the gap to the next
MAX_PIXELS = 12_000  # in height; a study of hundreds of referents gets a lower resolution
_WIDER_SCRIPTS = ("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Arial Unicode MS", "IPAGothic")
_drawing = threading.Lock()  # matplotlib's settings are global

Scale = Callable[[Floats], Floats]


class _Page:
    def __init__(self, height: float) -> None:
        self.figure = Figure((WIDTH / 72, height / 72))
        self._points = Affine2D().translate(0, -height).scale(1 / 72, -1 / 72) + self.figure.dpi_scale_trans

    def write(self, x: float, y: float, text: str, align: str) -> None:
        plain = ["-liga"]  # for a ligature, a PDF would embed the font a second time
        self.figure.text(x, y + 3, text, horizontalalignment=align, fontfeatures=plain, transform=self._points)

    def rule(self, x0: Any, y0: Any, x1: Any, y1: Any, colour: str, width: float) -> None:
        ends = np.column_stack(np.broadcast_arrays(x0, y0, x1, y1)).reshape(-1, 2, 2)
        lines = list(ends[np.isfinite(ends).all(axis=(1, 2))])
        self.figure.add_artist(LineCollection(lines, colors=colour, linewidths=width, transform=self._points))

    def mark(self, x: Any, y: Any, marker: str, colour: str, size: float) -> None:
        style: Any = {"linestyle": "", "marker": marker, "color": colour, "markersize": size}
        self.figure.add_artist(Line2D(x, y, transform=self._points, **style))

    def fill(self, left: Floats, right: Floats, middles: Floats, height: float, colour: str) -> None:
        top, bottom = middles - height / 2, middles + height / 2
        boxes = np.column_stack([left, top, right, top, right, bottom, left, bottom]).reshape(-1, 4, 2)[right > left]
        style: Any = {"facecolors": colour, "edgecolors": "white", "linewidths": 0.5, "zorder": 2}
        self.figure.add_artist(PolyCollection(list(boxes), transform=self._points, **style))


def draw_figure(chart: Chart, file_format: str) -> bytes:
    """`file_format` is svg, pdf or png."""
    installed = set(font_manager.get_font_names())
    settings: Any = {
        "font.family": ["DejaVu Sans", *(name for name in _WIDER_SCRIPTS if name in installed), "sans-serif"],
        "font.size": 8.5,
        "text.parse_math": False,  # a referent may be called "$5 or $10"
        "svg.fonttype": "none",
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    }
    with _drawing, rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, file = _draw(chart).figure, io.BytesIO()
        options: Any = {"pil_kwargs": {"compress_level": 1}} if file_format == "png" else {}
        figure.savefig(file, format=file_format, dpi=min(300, MAX_PIXELS / figure.get_figheight()), **options)
    return file.getvalue()


def _draw(chart: Chart) -> _Page:
    labels, legend = [_shorten(label) for label, _ in chart.rows], _set_legend(chart.series)
    row = ROW + 4 * (len(chart.series) - 1) * isinstance(chart, IntervalChart)
    top = MARGIN + LINE * len(legend) + 3
    bottom = top + row * len(labels) + 4
    left, right = MARGIN + min(max(map(_measure, labels), default=0), 0.7 * WIDTH) + 6, WIDTH - 3 * MARGIN
    middles = top + 2 + row * (np.arange(len(labels)) + 0.5)
    low, high, ticks = _choose_ticks(chart)

    def scale(values: Floats) -> Floats:
        return left + (right - left) * (values - low) / (high - low)

    page, places = _Page(bottom + 2 * LINE + 2 * MARGIN), scale(np.array(list(ticks)))
    page.rule(places, top, places, bottom, "#e3e3e3", 0.6)
    for x, text in zip(places, ticks.values(), strict=True):
        page.write(x, bottom + 0.8 * LINE, text, "center")
    page.write((left + right) / 2, bottom + 1.8 * LINE, chart.axis, "center")
    for y, label in zip(middles, labels, strict=True):
        page.write(left - 6, y, label, "right")
    if isinstance(chart, IntervalChart):
        zero = scale(np.zeros(1))
        page.rule(zero, top, zero, bottom, "#555555", 0.8)
        _draw_intervals(page, chart, scale, middles, row)
    else:
        _draw_bars(page, chart, scale, middles)
    page.rule([left, *places], bottom, [right, *places], [bottom, *[bottom + 3.5] * len(places)], "black", 0.8)
    _draw_legend(page, legend, isinstance(chart, IntervalChart))
    return page


def _shorten(label: str) -> str:
    return textwrap.shorten(label, 200)[:44] + "…" * (len(label) > 44)


@lru_cache(maxsize=1000)  # most figures of a study have its referents as their rows
def _measure(text: str) -> float:
    return float(text_to_path.get_text_width_height_descent(text, font_manager.FontProperties(), False)[0])


def _choose_ticks(chart: Chart) -> tuple[float, float, dict[float, str]]:
    """The ends of the axis, and its ticks."""
    low, high = chart.limits
    as_shares, is_whole = isinstance(chart, BarChart) and chart.as_shares, isinstance(chart, BarChart)
    spare = 0 if as_shares else (high - low) / 25
    low, high = low - spare * (not is_whole), high + spare
    locator = MaxNLocator(7, steps=[1, 2, 5, 10], integer=is_whole and not as_shares)
    values = (round(value, 9) + 0.0 for value in locator.tick_values(low, high))
    form = ".0%" if as_shares else ",g"
    return low, high, {value: format(value, form).replace("-", "−") for value in values if low <= value <= high}


def _set_legend(series: Sequence[str]) -> list[list[tuple[str, float]]]:
    """Lines of names, each with the width that it takes. One series needs no legend."""
    lines: list[list[tuple[str, float]]] = []
    for name in map(_shorten, series if len(series) > 1 else ()):
        width = _measure(name) + KEY
        if not lines or sum(taken for _, taken in lines[-1]) + width > WIDTH - 2 * MARGIN:
            lines.append([])
        lines[-1].append((name, width))
    return lines


def _draw_legend(page: _Page, legend: Sequence[Sequence[tuple[str, float]]], has_markers: bool) -> None:
    at = 0
    for number, line in enumerate(legend):
        x, y = WIDTH - MARGIN - sum(width for _, width in line), MARGIN + LINE * (number + 0.5)
        for name, width in line:
            marker, size = (MARKERS[at % len(MARKERS)], 3.8) if has_markers else ("s", 6)
            page.mark([x + 4], [y], marker, COLOURS[at % len(COLOURS)], size)
            page.write(x + 11, y, name, "left")
            x, at = x + width, at + 1


def _draw_intervals(page: _Page, chart: IntervalChart, scale: Scale, middles: Floats, row: float) -> None:
    for at in range(len(chart.series)):
        estimates = [(each[at].value, each[at].low, each[at].high) for _, each in chart.rows]
        value, low, high = scale(np.array(estimates, dtype=float).reshape(-1, 3)).T
        places = middles + 0.6 * row * (at - (len(chart.series) - 1) / 2) / len(chart.series)
        colour = COLOURS[at % len(COLOURS)]
        page.rule(low, places, high, places, colour, 1.2)
        page.mark(value, places, MARKERS[at % len(MARKERS)], colour, 3.8)


def _draw_bars(page: _Page, chart: BarChart, scale: Scale, middles: Floats) -> None:
    values = np.array([row for _, row in chart.rows], dtype=float).reshape(len(chart.rows), len(chart.series))
    if chart.as_shares:
        values /= np.maximum(values.sum(axis=1, keepdims=True), 1)
    ends = values.cumsum(axis=1)
    for at in range(len(chart.series)):
        page.fill(scale(ends[:, at] - values[:, at]), scale(ends[:, at]), middles, 0.7 * ROW, COLOURS[at])
