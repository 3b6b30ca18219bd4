import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinesics_ml.tables import write_xlsx
from kinesics_web.analysis.imports import forget_tables
from kinesics_web.analysis.models import WaitingTable
from kinesics_web.coding import codebooks
from kinesics_web.studies.models import Study, WorkerId
from tests.web.coding.studies import import_study, upload


def test_munzlinger_gives_the_confirmed_values_and_its_pairs(api, project, data):
    study = import_study(api, project, (data / "elicitation/munzlinger2025.csv").read_bytes())
    found = api.get(f"/api/studies/{study.pk}/agreement/").json()
    assert (found["ar"], found["kappa"]) == pytest.approx((0.122430, 0.087987), abs=5e-7)
    chosen = {c["referent"]: c for c in api.get(f"/api/studies/{study.pk}/gesture-set/").json()}
    assert [chosen[name]["name"] for name in ("volume up", "volume down")] == ["Palm up", "Palm down"]
    assert chosen["volume up"]["is_paired"]


def test_a_job_imports_a_table_and_keeps_no_copy_however_it_ends(
    api, project, run_jobs, django_capture_on_commit_callbacks
):
    columns = json.dumps([{"role": role} for role in ("participant", "referent", "code")])
    for content in ("a,b,c\n1,x,nod\n2,x,nod\n", "a,b\n1,x\n"):
        assert upload(api, project, content, as_job=True, has_header=True, columns=columns).status_code == 202
    files = [waiting.file for waiting in WaitingTable.objects.all()]
    with django_capture_on_commit_callbacks(execute=True):
        done, failed = run_jobs()
        forget_tables()
    study = Study.objects.get()
    assert (done.result_url, study.name, study.deleted_at) == (f"/studies/{study.pk}/analysis/", "answers", None)
    assert api.get(f"/api/studies/{study.pk}/agreement/").json()["ar"] == 1
    assert failed.error == "answers.csv has 2 columns, and 3 were described."
    assert [file.storage.exists(file.name) for file in files] == [False, False]


def test_a_preview_guesses_the_columns_and_stores_nothing(api, project):
    preview = upload(api, project, "Subject;Task;Sign;Age\n1;x;a;30\n2;x;A;40\n", "preview/").json()
    assert [column["role"] for column in preview["columns"]] == ["participant", "referent", "code", "attribute"]
    assert (preview["found"]["proposals"], preview["found"]["lookalikes"]) == (2, [["a", "A"]])
    assert not Study.objects.exists()


def test_a_table_without_a_header_is_mapped_by_hand(api, project, data):
    content = (data / "elicitation/freire2025.csv").read_bytes()
    preview = upload(api, project, content, "preview/").json()
    assert (preview["has_header"], preview["problem"]) == (
        False,
        "Choose at least one column that holds proposals or codes.",
    )
    columns = json.dumps([{"role": role} for role in ("referent", "participant", "code")])
    study = import_study(api, project, content, columns=columns)
    assert api.get(f"/api/studies/{study.pk}/agreement/").json()["referents"][0]["ar"] == pytest.approx(
        0.2536, abs=5e-5
    )


def test_worker_ids_are_stored_apart_and_stay_out_of_exports(api, project):
    study = import_study(api, project, "WorkerId,Answer.call,Answer.light\nA2XYZ9QK,smile,nod\na2xyz9qk,wink,nod\n")
    assert list(WorkerId.objects.values_list("participant__name", "value").order_by("pk")) == [
        ("P1", "A2XYZ9QK"),
        ("P2", "a2xyz9qk"),
    ]
    assert b"xyz" not in api.get(f"/api/studies/{study.pk}/tables/proposals.csv").content.lower()


def test_imported_ratings_reach_the_analysis(api, project):
    study = import_study(api, project, "participant,referent,code,Ease\n1,x,a,3\n2,x,a,6\n")
    assert api.get(f"/api/studies/{study.pk}/patterns/").json()["ratings"]["Ease"]["x"]["value"] == 4.5


def test_facs_codes_bring_their_codebook(api, project):
    study = import_study(api, project, "participant,referent,code\n1,x,au12\n2,x,AU46+AU12\n")
    assert api.get(f"/api/studies/{study.pk}/patterns/").json()["areas"] == {"x": {"lower face": 2, "upper face": 1}}


def test_a_refused_import_leaves_nothing(api, project, member, monkeypatch):
    table = "participant,referent,code\n1,x,a\n2,x,b\n"
    assert upload(member("annotator"), project, table).status_code == 403
    assert upload(api, project, table, columns='[{"role": "code"}]').status_code == 400
    assert upload(api, project, table, columns='{"role": 1}').status_code == 400
    monkeypatch.setattr(codebooks, "MAX_CODES", 1)
    assert "may have 1 codes" in upload(api, project, table).json()["detail"]
    assert not Study.objects.exists()


CELLS = [
    "",
    "a",
    "A",
    "1",
    "+",
    "a+b",
    "a then a",
    "invalid",
    "AU12",
    "au 12+AU12",
    "NA",
    ".",
    "\0",
    "x" * 250,
    "referent",
    "code",
]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=4, max_size=4), min_size=1, max_size=5), st.booleans())
def test_any_table_is_refused_with_a_reason_or_can_be_analysed(api, project, rows, is_long):
    header = ["participant", "referent", "proposal", "code"] if is_long else ["referent", "a1", "a2", "b"]
    response = upload(api, project, write_xlsx({"Sheet": (header, rows)}))
    assert response.status_code in (201, 400)
    if response.status_code == 201:
        for page in ("analysis/", "gesture-set/", "report/"):
            assert api.get(f"/studies/{response.json()['study']}/{page}").status_code == 200
