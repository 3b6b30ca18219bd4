"""Figures, tables and the report as files."""

import base64
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.template.loader import render_to_string

from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.charts import CHARTS, Chart
from kinesics_ml.elicitation.report import write_results
from kinesics_ml.elicitation.sheets import SHEETS, Sheet
from kinesics_ml.errors import InputError
from kinesics_ml.tables import write_csv, write_xlsx
from kinesics_web.analysis import comparing, results
from kinesics_web.analysis.results import describe_methods, load_results
from kinesics_web.coding import codings
from kinesics_web.shell.files import send_bytes
from kinesics_web.studies.models import Study

FIGURE_FORMATS = ("svg", "pdf", "png")
TABLE_FORMATS = ("csv", "xlsx", "tex")
COMPARISONS = ("referents", "groups", "reliability")  # each is a figure and a table
REPORT_CHARTS = ("agreement", "index", "areas", "complexity", "valence", "ratings")
REPORT_SHEETS = ("summary", "valence-tests", "candidates", "gesture-set")


def _find_chart(study: Study, name: str, query: Mapping[str, str]) -> Chart:
    """`query` says what a comparison compares."""
    first, second, analysis = query.get("first", ""), query.get("second", ""), load_results(study).analysis
    if name == "referents":
        return comparing.chart_referents(results.compare_referents(study, first, second), first, second)
    if name == "groups":
        found = results.compare_groups(study, query.get("question", ""), first, second)
        return comparing.chart_groups(found, analysis.names, first, second)
    if name == "reliability":
        return codings.chart_reliability(codings.measure_coders(load_results(study).items))
    return CHARTS[name](analysis)


def send_figure(study: Study, name: str, ending: str, query: Mapping[str, str]) -> HttpResponse:
    if name not in (*CHARTS, *COMPARISONS) or ending not in FIGURE_FORMATS:
        raise Http404
    chart = _find_chart(study, name, query)
    if not chart.rows:
        raise InputError(f"“{chart.title}” has nothing to show for this study.")
    return send_bytes(_draw(chart, ending), f"{study.name} {name}.{ending}")


def send_table(study: Study, user: Any, name: str, ending: str, query: Mapping[str, str]) -> HttpResponse:
    """The name "all" is a workbook with every table that needs no `query`."""
    filename = f"{study.name} {name}.{ending}"
    if (name, ending) == ("all", "xlsx"):
        analysis = load_results(study).analysis
        allowed = {key: found.flatten() for key in SHEETS if (found := results.tabulate(study, analysis, user, key))}
        return send_bytes(write_xlsx(allowed), filename)
    if name not in (*SHEETS, *COMPARISONS) or ending not in TABLE_FORMATS:
        raise Http404
    if name in COMPARISONS:
        chart = _find_chart(study, name, query)
        sheet: Sheet | None = Sheet(chart.title, ("Of", *chart.series), [(of, *row) for of, row in chart.rows])
    else:
        sheet = results.tabulate(study, load_results(study).analysis, user, name)
    if not sheet:
        raise PermissionDenied("You are coding blind, so you cannot download other coders' work.")
    if ending == "tex":
        return send_bytes(sheet.to_latex().encode(), filename)
    return send_bytes(write_csv(*sheet.flatten()) if ending == "csv" else write_xlsx({name: sheet.flatten()}), filename)


def gather_report(analysis: Analysis) -> tuple[dict[str, Chart], dict[str, Sheet]]:
    """The figures and tables that have something to show."""
    charts = {name: chart for name in REPORT_CHARTS if (chart := CHARTS[name](analysis)).rows}
    return charts, {name: sheet for name in REPORT_SHEETS if (sheet := SHEETS[name](analysis)).rows}


def send_report(study: Study) -> HttpResponse:
    """One page that needs no other file."""
    found = load_results(study)
    analysis = found.analysis
    charts, sheets = gather_report(analysis)
    context = {
        "study": study,
        "methods": describe_methods(study, found),
        "results": write_results(analysis),
        "figures": [(chart.title, base64.b64encode(_draw(chart, "svg")).decode()) for chart in charts.values()],
        "sheets": sheets.values(),
    }
    return send_bytes(render_to_string("analysis/report_file.html", context).encode(), f"{study.name} report.html")


def _draw(chart: Chart, ending: str) -> bytes:
    from kinesics_ml.elicitation.figures import draw_figure  # matplotlib takes half a second to load

    return draw_figure(chart, ending)
