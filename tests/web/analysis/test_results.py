import html
import re
import zipfile
from io import BytesIO

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kinesics_ml.elicitation.sheets import SHEETS
from kinesics_ml.tables import read_table
from kinesics_web.datasets.models import Dataset
from kinesics_web.studies.models import Study
from tests.web.coding.studies import import_study, make_study

MARKUP = "<img src=x onerror=alert(1)>"
PAGES = ["coding/", "coding/proposals/", "coding/codebook/", "coding/reliability/", "coding/settle/", "analysis/"]
PAGES += ["analysis/gestures/", "analysis/compare/", "gesture-set/", "gesture-set/referents/", "report/"]


def table(people=12):
    """Everybody smiles for "light on". For "light off", one group frowns and the other cannot agree."""
    rows = ["participant,referent,proposal,code,group"]
    for at in range(people):
        off = ["AU15", "AU43", "AU54"][at // 2 % 3] if at % 2 else "AU4"
        rows += [f"{at},light on,smile,AU12,{'ab'[at % 2]}", f"{at},light off,something,{off},{'ab'[at % 2]}"]
    return "\n".join(rows)


@pytest.fixture
def study(api, project):
    return import_study(api, project, table())


def chosen(response):
    return [choice["name"] for choice in response.json()]


def test_referents_and_groups_are_compared(api, study):
    base = f"/api/studies/{study.pk}/comparisons"
    referents = api.get(f"{base}/referents/", {"first": "light on", "second": "light off"}).json()
    assert referents["rates"]["difference"]["value"] == pytest.approx(1 - 18 / 66)
    groups = api.get(f"{base}/groups/", {"question": "group", "first": "a"}).json()
    assert groups["referents"]["light off"]["difference"]["value"] == pytest.approx(1 - 3 / 15)
    assert api.get(f"{base}/groups/", {"question": "group", "first": "z"}).status_code == 400
    assert "<strong>first group" in api.get(f"/studies/{study.pk}/analysis/compare/?question=group&one=a&other=b").text
    page = api.get(f"/studies/{study.pk}/analysis/compare/?question=group&one=a").text
    links = [html.unescape(link) for link in re.findall(r'href="(/api/[^"]+(?:svg|csv)\?[^"]+)"', page)]
    figure, numbers, group_figure, group_numbers = (api.get(link).text for link in links)
    assert ("Coagreement" in figure, "Everybody else (6 people)" in group_figure) == (True, True)
    assert ("Difference,0.727" in numbers, "light off,1" in group_numbers) == (True, True)


def test_the_gesture_set_pairs_opposites_and_takes_the_researchers_choice(api, study):
    path = f"/api/studies/{study.pk}/gesture-set/"
    smile, sad = "Smile", "Sad mouth"
    assert chosen(api.get(path)) == [smile, sad]
    assert chosen(api.post(path, {"referent": "light off", "gesture": ["AU1", "AU2"]})) == [smile, "Raise eyebrows"]
    assert chosen(api.post(path, {"referent": "light off", "gesture": None})) == [smile, sad]
    api.patch(f"{path}referents/{study.referents.first().pk}/", {"pair": ""})
    assert chosen(api.get(path)) == [smile, "Frown"]


def test_one_click_makes_labels_and_another_an_identification_study(api, study):
    base = f"/api/studies/{study.pk}/gesture-set"
    dataset = Dataset.objects.get(pk=api.post(f"{base}/labels/").json()["dataset"])
    api.post(f"{base}/labels/", {"dataset": dataset.pk})
    assert sorted(dataset.labels.values_list("command", flat=True)) == ["light off", "light on"]
    made = Study.objects.get(pk=api.post(f"{base}/identification/").json()["study"])
    assert (made.kind, made.source) == ("identification", study)


def test_every_table_and_a_figure_download(api, study):
    base = f"/api/studies/{study.pk}"
    for name in SHEETS:
        assert [api.get(f"{base}/tables/{name}.{ending}").status_code for ending in ("csv", "xlsx", "tex")] == [200] * 3
    assert read_table(api.get(f"{base}/tables/agreement.csv").content).rows[0].cells[:3] == ("light on", "12", "1.0")
    assert api.get(f"{base}/figures/areas.pdf").content.startswith(b"%PDF")
    assert [api.get(f"{base}/figures/{name}").status_code for name in ("ratings.svg", "areas.gif")] == [400, 404]


@pytest.fixture
def odd_study(api, project):
    rows = [
        f"{at},{name},{text},{MARKUP},{MARKUP}{at % 2}"
        for at, text in enumerate([MARKUP, "=1+1", "日本語"] * 2)
        for name in (MARKUP, "y")
    ]
    return import_study(api, project, "\n".join(["participant,referent,proposal,code,group", *rows]), name=MARKUP)


def test_markup_stays_text_on_every_page(api, odd_study):
    for path in [*(f"/studies/{odd_study.pk}/{page}" for page in PAGES), f"/api/studies/{odd_study.pk}/report/file/"]:
        text = api.get(path).text
        assert "&lt;img src=x" in text, path
        assert MARKUP not in text, path


def test_a_spreadsheet_keeps_formulas_as_text_and_shows_japanese(api, odd_study):
    base = f"/api/studies/{odd_study.pk}/tables"
    content = api.get(f"{base}/proposals.csv").content
    assert content.startswith(b"\xef\xbb\xbf")
    assert ",'=1+1," in content.decode()
    assert ",日本語," in content.decode()
    workbook = zipfile.ZipFile(BytesIO(api.get(f"{base}/all.xlsx").content))
    assert any(b"<t>=1+1</t>" in workbook.read(name) for name in workbook.namelist())
    assert not any(b"<f>" in workbook.read(name) for name in workbook.namelist())


@pytest.mark.parametrize("texts", [{}, {"x": ["smile"]}])
def test_a_study_with_nothing_coded_still_has_every_page_and_answer(api, project, texts):
    study = make_study(project, None, **texts)
    assert {api.get(f"/studies/{study.pk}/{page}", follow=True).status_code for page in PAGES} == {200}
    paths = ("agreement/", "patterns/", "gesture-set/", "report/", "reliability/", "codings/", "tables/all.xlsx")
    assert {api.get(f"/api/studies/{study.pk}/{path}").status_code for path in paths} == {200}
    assert api.post(f"/api/studies/{study.pk}/gesture-set/labels/").status_code == 400


def test_one_coded_proposal_is_enough_for_every_page(api, project):
    study = import_study(api, project, "participant,referent,code\n1,x,a\n")
    assert {api.get(f"/studies/{study.pk}/{page}").status_code for page in PAGES} == {200}


def test_the_number_of_queries_does_not_grow_with_the_study(api, project):
    def count(people):
        study = import_study(api, project, table(people))
        with CaptureQueriesContext(connection) as queries:
            assert {api.get(f"/studies/{study.pk}/{page}").status_code for page in PAGES} == {200}
        return len(queries)

    assert count(6) == count(60)
