"""Figures, tables and the report as files."""

import base64

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.template.loader import render_to_string

from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.charts import CHARTS, Chart
from kinesics_ml.elicitation.report import write_results
from kinesics_ml.elicitation.sheets import SHEETS, Sheet
from kinesics_ml.errors import InputError
from kinesics_ml.tables import write_csv, write_xlsx
from kinesics_web.analysis.results import describe_methods, load_results
from kinesics_web.coding.codings import may_see_codings
from kinesics_web.shell.files import send_bytes
from kinesics_web.studies.models import Study

FIGURE_FORMATS = ("svg", "pdf", "png")
TABLE_FORMATS = ("csv", "xlsx", "tex")
REPORT_CHARTS = ("agreement", "index", "areas", "complexity", "valence", "ratings")
REPORT_SHEETS = ("summary", "valence-tests", "candidates", "gesture-set")


def send_figure(study: Study, name: str, ending: str) -> HttpResponse:
    if name not in CHARTS or ending not in FIGURE_FORMATS:
        raise Http404
    chart = CHARTS[name](load_results(study).analysis)
    if not chart.rows:
        raise InputError(f"“{chart.title}” has nothing to show for this study.")
    return send_bytes(_draw(chart, ending), f"{study.name} {name}.{ending}")


def send_table(study: Study, name: str, ending: str) -> HttpResponse:
    """The name "all" is a workbook with every table."""
    analysis, filename = load_results(study).analysis, f"{study.name} {name}.{ending}"
    allowed = [key for key in SHEETS if key != "proposals" or may_see_codings(study)]
    if (name, ending) == ("all", "xlsx"):
        return send_bytes(write_xlsx({key: SHEETS[key](analysis).flatten() for key in allowed}), filename)
    if name not in SHEETS or ending not in TABLE_FORMATS:
        raise Http404
    if name not in allowed:
        raise PermissionDenied("Annotators code blind, so they cannot download other coders' work.")
    sheet = SHEETS[name](analysis)
    if ending == "tex":
        return send_bytes(sheet.to_latex().encode(), filename)
    return send_bytes(write_csv(*sheet.flatten()) if ending == "csv" else write_xlsx({name: sheet.flatten()}), filename)


def gather_report(analysis: Analysis) -> tuple[dict[str, Chart], dict[str, Sheet]]:
    """The figures and tables that have something to show."""
    charts = {name: chart for name in REPORT_CHARTS if (chart := CHARTS[name](analysis)).rows}
    return charts, {name: sheet for name in REPORT_SHEETS if (sheet := SHEETS[name](analysis)).rows}


def send_report(study: Study) -> HttpResponse:
    """One page that needs no other file."""
    analysis = load_results(study).analysis
    charts, sheets = gather_report(analysis)
    context = {
        "study": study,
        "methods": describe_methods(study),
        "results": write_results(analysis),
        "figures": [(chart.title, base64.b64encode(_draw(chart, "svg")).decode()) for chart in charts.values()],
        "sheets": sheets.values(),
    }
    return send_bytes(render_to_string("analysis/report_file.html", context).encode(), f"{study.name} report.html")


def _draw(chart: Chart, ending: str) -> bytes:
    from kinesics_ml.elicitation.figures import draw_figure  # matplotlib takes half a second to load

    return draw_figure(chart, ending)
