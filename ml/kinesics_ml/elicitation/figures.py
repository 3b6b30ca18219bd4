"""Charts as files for a paper."""

import io
import textwrap
import threading
import warnings
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kinesics_ml.elicitation.charts import BarChart, Chart, IntervalChart

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bb1e")  # Okabe and Ito
MARKERS = "oDs^vP"
WIDTH = 6.5  # inches, the text of a one-column page
MAX_PIXELS = 12_000  # in height; a study of hundreds of referents gets a lower resolution
_WIDER_SCRIPTS = ("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Arial Unicode MS", "IPAGothic")
_drawing = threading.Lock()  # matplotlib's settings are global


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
        tall = 0.24 + 0.05 * (len(chart.series) - 1) * isinstance(chart, IntervalChart)
        height = 1.1 + tall * len(chart.rows)
        figure = Figure((WIDTH, height), layout="constrained")
        axes = figure.subplots()
        if isinstance(chart, IntervalChart):
            _draw_intervals(axes, chart)
        else:
            _draw_bars(axes, chart)
        labels = [textwrap.shorten(label, 200)[:44] + "…" * (len(label) > 44) for label, _ in chart.rows]
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlabel=chart.axis, ylim=(len(labels) - 0.4, -0.6), axisbelow=True)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x", color="#e3e3e3", linewidth=0.6)
        axes.spines[["top", "right", "left"]].set_visible(False)
        if len(chart.series) > 1:
            figure.legend(loc="outside upper right", ncols=len(chart.series), frameon=False, columnspacing=1)
        file = io.BytesIO()
        figure.savefig(file, format=file_format, dpi=min(300, MAX_PIXELS / height))
    return file.getvalue()


def _draw_intervals(axes: Axes, chart: IntervalChart) -> None:
    for at, name in enumerate(chart.series):
        value, low, high = np.array(
            [(row[at].value, row[at].low, row[at].high) for _, row in chart.rows], dtype=float
        ).T
        places = np.arange(len(chart.rows)) + 0.6 * (at - (len(chart.series) - 1) / 2) / len(chart.series)
        colour = COLOURS[at % len(COLOURS)]
        axes.hlines(places, low, high, color=colour, linewidth=1.2)
        axes.plot(value, places, MARKERS[at % len(MARKERS)], color=colour, markersize=3.8, label=name)
    axes.axvline(0, color="#555555", linewidth=0.8)


def _draw_bars(axes: Axes, chart: BarChart) -> None:
    values = np.array([row for _, row in chart.rows], dtype=float)  # (rows, series)
    if chart.as_shares:
        values /= np.maximum(values.sum(axis=1, keepdims=True), 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlim(0, 1)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    for at, name in enumerate(chart.series):
        left = values[:, :at].sum(axis=1)
        axes.barh(
            range(len(values)),
            values[:, at],
            0.7,
            left,
            color=COLOURS[at],
            edgecolor="white",
            linewidth=0.5,
            label=name,
        )
