import json

from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinesics_web.studies.design import Design
from kinesics_web.studies.models import Study
from tests.web.studies.people import PROLIFIC, Person, edit, read_design

TEXT = st.text(st.characters(), max_size=6) | st.sampled_from(["\0", "\ud800", "one", "latin"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT | st.just("name"), inner, max_size=2),
    max_leaves=4,
)


def submit(client, path, **fields):
    return client.post(path, fields, format="multipart")


def test_the_recruiting_page_keeps_what_was_typed_until_it_is_right(api, new_study):
    study = new_study()
    path, fields = f"/studies/{study.pk}/recruiting/", {"service": "prolific", "quota": 30, "lapse_minutes": 45}
    refused = submit(api, path, **fields, screened_out="OUT").content.decode()
    assert ("so people get paid" in refused, 'value="OUT"' in refused) == (True, True)
    assert Study.objects.get().quota is None
    assert submit(api, path, **fields, completed="DONE").status_code == 302
    assert b"PROLIFIC_PID={{%PROLIFIC_PID%}}" in api.get(path).content
    assert api.get(f"/api/studies/{study.pk}/").json()["quota"] == 30


def test_a_study_is_renamed_trashed_and_opened_from_its_file(api, project, new_study):
    study = new_study()
    submit(api, f"/studies/{study.pk}/settings/", name="Pilot")
    packed, new = api.get(f"/api/studies/{study.pk}/file/").content, f"/projects/{project.pk}/studies/new/"
    submit(api, f"/studies/{study.pk}/delete/")
    assert b"No studies yet" in api.get(f"/projects/{project.pk}/studies/").content
    assert b"cannot be opened as a study" in submit(api, new, file=SimpleUploadedFile("a.zip", b"{")).content
    assert b"Pilot" in api.get(submit(api, new, file=SimpleUploadedFile("a.zip", packed)).url).content


def test_reviewing_one_person_leads_to_the_next(api, new_study):
    study = new_study(recruiting=PROLIFIC)
    first, second = (Person(study, f"?PROLIFIC_PID={name}").start().finish().row for name in "ab")
    assert submit(api, first.get_absolute_url(), action="reject").url == second.get_absolute_url()
    assert submit(api, second.get_absolute_url(), action="nonsense").status_code == 400
    submit(api, f"/projects/{study.project_id}/studies/erase/", worker_id="b")
    assert list(study.participants.values_list("name", "excluded")) == [("P1", True)]


def test_an_earlier_version_can_still_be_previewed(api, new_study):
    study = Person(new_study(title="Before")).start().study
    edit(api, study, title="After")
    assert b"?version=1" in api.get(f"/studies/{study.pk}/design/").content
    assert api.get(f"/studies/{study.pk}/preview/?version=1").context["screen"]["title"] == "Before"
    assert api.get(f"/studies/{study.pk}/preview/?version=3").status_code == 404


def test_any_design_is_either_shown_or_refused_with_a_reason(api, new_study):
    study = new_study()
    design = read_design(api, study)["design"]

    @settings(suppress_health_check=list(HealthCheck), max_examples=100)
    @given(st.sampled_from(list(Design.model_fields)) | TEXT, JSON)
    def check(name, value):
        body = json.dumps({"design": design | {name: value}, "section": "referents"})
        response = api.post(f"/api/studies/{study.pk}/preview/", body, content_type="application/json")
        assert response.json()["detail" if response.status_code == 400 else "page"]

    check()
