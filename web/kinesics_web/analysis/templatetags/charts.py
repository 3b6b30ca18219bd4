"""Charts and tables on a page. A chart is rows of text and small SVGs, so it follows the theme and the screen."""

import math
from collections.abc import Callable
from typing import Any

from django import template

from kinesics_ml.elicitation.charts import BarChart, Chart, IntervalChart
from kinesics_ml.elicitation.intervals import Estimate
from kinesics_ml.elicitation.sheets import Sheet, format_cell
from kinesics_ml.tables import Cell

register = template.Library()
LANE = 12  # pixels of height for each series of an interval chart


@register.inclusion_tag("analysis/chart.html")
def draw_chart(chart: Chart) -> dict[str, Any]:
    low, high = chart.limits
    step = _find_step(high - low, is_whole=isinstance(chart, BarChart) and not chart.as_shares)
    first, last = math.ceil(low / step - 1e-9), math.ceil(high / step - 1e-9)

    def place(value: float) -> float:
        return round(100 * (value - low) / (last * step - low), 2)

    shares = isinstance(chart, BarChart) and chart.as_shares
    ticks = [
        (place(at * step), f"{at * step:.0%}" if shares else f"{at * step:g}", at == 0) for at in range(first, last + 1)
    ]
    rows = _place_intervals(chart, place) if isinstance(chart, IntervalChart) else _place_bars(chart, place)
    height = 12 + LANE * (len(chart.series) if isinstance(chart, IntervalChart) else 1)
    return {"chart": chart, "ticks": ticks, "rows": rows, "height": height}


def _find_step(span: float, is_whole: bool) -> float:
    """A round number that cuts the axis into at most five parts."""
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= span - 1e-9)
    return max(1, step) if is_whole else step


def _place_intervals(chart: IntervalChart, place: Callable[[float], float]) -> list[dict[str, Any]]:
    return [
        {
            "label": label,
            "summary": "; ".join(f"{name} {estimate}" for name, estimate in zip(chart.series, estimates, strict=True)),
            "numbers": ["–" if e.value is None else f"{e.value:.2f}" for e in estimates],
            "dots": [
                (at, 12 + LANE * at, *(place(e.value if end is None else end) for end in (e.value, e.low, e.high)))
                for at, e in enumerate(estimates)
                if e.value is not None
            ],
        }
        for label, estimates in chart.rows
    ]


def _place_bars(chart: BarChart, place: Callable[[float], float]) -> list[dict[str, Any]]:
    rows = []
    for label, counts in chart.rows:
        total = max(1, sum(counts)) if chart.as_shares else 1
        rows.append(
            {
                "label": label,
                "summary": "; ".join(f"{name} {n}" for name, n in zip(chart.series, counts, strict=True)),
                "numbers": [f"n = {sum(counts):,}"] if chart.as_shares else [f"{n:,}" for n in counts],
                "bars": [(at, place(sum(counts[:at]) / total), place(n / total)) for at, n in enumerate(counts) if n],
            }
        )
    return rows


@register.inclusion_tag("analysis/sheet.html")
def draw_sheet(sheet: Sheet, limit: int = 500) -> dict[str, Any]:
    shown = Sheet(sheet.title, sheet.header, sheet.rows[:limit])
    numeric = shown.is_numeric
    return {
        "title": sheet.title,
        "header": zip(sheet.header, numeric, strict=True),
        "rows": [
            [(*_split(cell), is_number) for cell, is_number in zip(row, numeric, strict=True)] for row in shown.rows
        ],
        "more": len(sheet.rows) - len(shown.rows),
    }


def _split(cell: Cell | Estimate) -> tuple[str, str]:
    """A value, and the interval to print below it."""
    text, _, interval = str(cell).partition(" ") if isinstance(cell, Estimate) else (format_cell(cell), "", "")
    return text, interval


@register.inclusion_tag("analysis/stat.html")
def draw_stat(title: str, estimate: Estimate) -> dict[str, Any]:
    return {"title": title, "estimate": estimate}
