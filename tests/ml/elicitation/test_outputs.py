"""Tables, figures and report text."""

import io
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.charts import CHARTS
from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.elicitation.figures import draw_figure
from kinesics_ml.elicitation.proposals import INVALID, Coding, Proposal, Referent
from kinesics_ml.elicitation.report import Methods, write_methods, write_results
from kinesics_ml.elicitation.sheets import SHEETS
from kinesics_ml.tables import write_csv
from tests.ml.elicitation.studies import read_study

ODD = "<b>$5 & 50%_$\\ 日本語"


@pytest.fixture(scope="module")
def analysis():
    codes = {ODD: ["AU12", "AU12", "AU12", "AU4"], "=1+1": ["AU4", "AU4", "AU51", "AU12"]}
    proposals = [
        Proposal(f"P{at}", name, Coding(((code,),)), "text", {"ease": at + 1})
        for name, given in codes.items()
        for at, code in enumerate(given)
    ]
    proposals += [Proposal("P4", ODD, INVALID, "good", {"ease": 7}), Proposal("P4", "=1+1", None, "hm")]
    return Analysis([Referent(name) for name in codes], proposals, load_codebook("facs"))


@pytest.mark.parametrize("name", CHARTS)
def test_every_chart_is_an_svg_whose_labels_stay_text(analysis, name):
    chart = CHARTS[name](analysis)
    texts = {element.text for element in ElementTree.fromstring(draw_figure(chart, "svg")).iter()}
    assert chart.rows[0][0] in texts


def test_figures_come_as_pdf_and_png(analysis):
    chart = CHARTS["agreement"](analysis)
    assert draw_figure(chart, "pdf").startswith(b"%PDF")
    assert imread(io.BytesIO(draw_figure(chart, "png"))).shape[1] == 6.5 * 300


def test_latex_escapes_what_users_typed(analysis):
    latex = SHEETS["agreement"](analysis).to_latex()
    assert r"\textless{}b\textgreater{}\$5 \& 50\%\_\$\textbackslash{} 日本語 & 4 & 0.500" in latex


def test_a_spreadsheet_gets_an_estimate_as_three_numbers(analysis):
    header, rows = SHEETS["ratings"](analysis).flatten()
    assert header == ["Referent", "ease", "ease low", "ease high"]
    assert rows[0][1:] == pytest.approx([2.5, 0.44574, 4.55426], abs=1e-5)  # the t interval of 1, 2, 3, 4


def test_exported_proposals_import_as_they_were(analysis):
    again = read_study(write_csv(*SHEETS["proposals"](analysis).flatten())).proposals
    assert [(p.referent, p.coding, p.text) for p in again] == [
        (p.referent, p.coding, p.text) for p in analysis.proposals
    ]


def test_the_report_states_the_studys_own_numbers(analysis):
    methods = write_methods(analysis, Methods(codebook="FACS", coders=2))
    for fact in (
        "2 referents from 5 participants",
        "set aside 1 as invalid",
        "8 valid",
        "2 people coded",
    ):
        assert fact in methods
    assert "AR = 0.333" in write_results(analysis)


def test_a_study_with_nothing_coded_has_empty_results():
    empty = Analysis([Referent("x")], [Proposal("1", "x", None, "smile")])
    assert [len(SHEETS[name](empty).rows) for name in SHEETS] == [8, 2, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1]
    assert "no agreement" in write_results(empty)
