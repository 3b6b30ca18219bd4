import csv
import io
import zipfile
from pathlib import Path

import pytest
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kinesics_ml.tables import read_table
from kinesics_web.backups.erasures import apply_erasures, known_erasures
from kinesics_web.studies.demo import add_demo_study
from kinesics_web.studies.methods import describe_method
from kinesics_web.studies.models import Answer, Clip, Participant, Proposal, Study, WorkerId
from tests.web.studies.people import EASE, PROLIFIC, QUIZ, WEBM, Person

MARKUP = '<img src=x onerror=alert(1)></script> "nod"'


def join(study, worker_id):
    return Person(study, f"?PROLIFIC_PID={worker_id}&SESSION_ID=session-{worker_id}").start(clips=True)


def export(client, study, **query):
    return client.get(f"/api/studies/{study.pk}/answers/", query)


def list_pages(study):
    person = study.participants.first().pk
    pages = ["", "design/", "participants/", "preview/"]
    calls = ["", "design/", "progress/", "participants/", "proposals/", "referents/", "answers/", "file/"]
    return [
        *(f"/studies/{study.pk}/{page}" for page in pages),
        *(f"/api/studies/{study.pk}/{call}" for call in calls),
        f"/participants/{person}/",
        f"/api/participants/{person}/",
        f"/projects/{study.project_id}/studies/",
        f"/api/projects/{study.project_id}/studies/",
    ]


def test_the_researcher_decides_and_exports_the_ids_to_approve(api, new_study):
    study = new_study(recruiting=PROLIFIC, referents=[{"name": f"Task {n}"} for n in range(4)])
    flagged, clean = join(study, "flagged").finish("good").row, join(study, "clean").finish().row
    Participant.objects.filter(pk=clean.pk).update(flags=[])
    join(study, "unfinished")
    page, ids = f"/studies/{study.pk}/participants/", f"/api/studies/{study.pk}/participants/ids/"
    api.post(page, {"action": "approve_unflagged"}, format="multipart")
    assert api.get(ids).content == b"clean\n"
    api.post(page, {"action": "reject", "chosen": [flagged.pk]}, format="multipart")
    assert api.get(ids, {"decision": "rejected"}).content == b"flagged\n"
    assert (b"good" in export(api, study).content, b"good" in export(api, study, everyone=True).content) == (
        False,
        True,
    )
    api.post(f"/api/studies/{study.pk}/participants/decisions/", {"participants": [flagged.pk], "decision": "approved"})
    assert (api.get(ids).content, b"good" in export(api, study).content) == (b"flagged\nclean\n", True)
    found = api.get(f"/api/studies/{study.pk}/participants/", {"search": "CLEAN"}).json()["results"]
    assert [each["name"] for each in found] == ["P2"]


def test_paying_someone_who_was_screened_out_does_not_bring_them_into_the_analysis(api, new_study):
    path = f"/api/participants/{Person(new_study(quiz=QUIZ, quiz_tries=1)).start().answer(choices=[0]).row.pk}/"
    api.patch(path, {"decision": "rejected"})
    assert api.patch(path, {"decision": "approved"}).json()["excluded"]


def test_the_funnel_counts_how_far_people_got(api, new_study):
    study = new_study(quiz=QUIZ, quiz_tries=1, quota=10)
    Person(study).start().answer(choices=[0])
    Person(study).start().answer(choices=[1]).fall_silent()
    Person(study).start().answer(choices=[1]).propose("smile")
    Person(study).start().answer(choices=[1]).finish("wink")
    progress = api.get(f"/api/studies/{study.pk}/progress/").json()
    assert [stage["count"] for stage in progress["funnel"]] == [4, 3, 2, 1, 1]
    assert [progress[name] for name in ("answering", "lapsed", "screened", "waiting", "places_taken")] == [
        1,
        1,
        1,
        1,
        2,
    ]
    assert [each["texts"] for each in progress["latest"]] == [["wink"], ["wink"], ["smile"]]


def test_worker_ids_reach_only_editors_who_ask(api, member, new_study):
    study, viewer = new_study(recruiting=PROLIFIC), member("viewer")
    person = join(study, "worker77").finish().row
    for path in list_pages(study):
        response = viewer.get(path)
        assert (response.status_code, b"worker77" in response.content) == (200, False), path
        assert member(None).get(path).status_code == 404
    for table in ("proposals", "participants", "pages"):
        assert b"worker77" not in export(api, study, table=table).content
    workbook = zipfile.ZipFile(io.BytesIO(export(api, study, format="xlsx").content))
    cells = b"".join(map(workbook.read, workbook.namelist()))
    assert (f">{person.name}<".encode() in cells, b"worker77" in cells) == (True, False)
    asked = [
        f"/api/studies/{study.pk}/answers/?table=participants&worker_ids=true",
        f"/api/participants/{person.pk}/identity/",
    ]
    for path in asked:
        assert (b"worker77" in api.get(path).content, viewer.get(path).status_code) == (True, 403)
    assert viewer.get(f"/api/studies/{study.pk}/participants/", {"search": "worker77"}).json()["count"] == 0


def test_only_editors_change_a_study(member, new_study):
    study, annotator = new_study(), member("annotator")
    person = Person(study).start().row
    posts = [f"/studies/{study.pk}/{page}/" for page in ("state", "settings", "delete", "recruiting", "participants")]
    posts += [f"/participants/{person.pk}/", f"/participants/{person.pk}/erase/", f"/api/studies/{study.pk}/media/"]
    posts += [f"/projects/{study.project_id}/studies/{page}/" for page in ("new", "erase")]
    posts += [f"/api/projects/{study.project_id}/{call}/" for call in ("studies", "studies/from-file", "erasures")]
    responses = [annotator.post(path) for path in posts]
    responses += [annotator.put(f"/api/studies/{study.pk}/{call}") for call in ("", "design/", "recruiting/")]
    responses += [annotator.delete(f"/api/participants/{person.pk}/")]
    responses += [annotator.get(f"/api/studies/{study.pk}/{call}/") for call in ("recruiting", "participants/ids")]
    assert {response.status_code for response in responses} == {403}


def test_exports_keep_formulas_as_text_with_line_breaks_and_other_scripts(api, new_study):
    study = new_study(ratings=[EASE])
    Person(study).start().propose("=1+1", insists=True).propose("日本語\nsecond line", mark=5)
    content = export(api, study).content
    assert content.startswith(b"\xef\xbb\xbf")  # without this mark, Excel does not read UTF-8
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [(row["proposal"], row["ease"]) for row in rows] == [("'=1+1", "3"), ("日本語\nsecond line", "5")]
    workbook = export(api, study, format="xlsx").content
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    assert [row.cell(3) for row in read_table(workbook, "a.xlsx").rows] == ["=1+1", "日本語\nsecond line"]


def test_markup_in_an_answer_stays_text_on_every_page(api, new_study):
    study = new_study(opening=[{"name": "job", "question": "Job?"}])
    Person(study).start().answer(text=MARKUP).finish(MARKUP)
    pages = [api.get(path).content.decode() for path in list_pages(study) if not path.startswith("/api/")]
    assert sum("onerror" in page for page in pages) == 3
    assert not any("<img src=x" in page for page in pages)


@pytest.mark.django_db(transaction=True)
def test_erasing_reaches_everything_at_once_even_in_the_trash_and_again_after_a_restore(api, project, new_study):
    study = new_study(recruiting=PROLIFIC, clips=True)
    person, other = join(study, "worker77"), join(study, "other").finish()
    clip = {"ticket": person.screen["ticket"], "turn": 0, "number": 0, "file": SimpleUploadedFile("clip", WEBM)}
    person.client.post(f"{study.public_path}clip/", clip, format="multipart")
    row = person.propose("wiggle my ears").row
    backup = serializers.serialize("json", [row, row.worker, *row.proposals.all()])
    file = Path(Clip.objects.get().file.path)
    api.delete(f"/api/studies/{study.pk}/")

    assert api.post(f"/api/projects/{project.pk}/erasures/", {"worker_id": " Worker77"}).json() == {"participants": 1}
    assert not file.exists()
    assert [model.objects.count() for model in (Participant, WorkerId, Proposal, Answer, Clip)] == [1, 1, 2, 2, 0]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        stored = b"".join(each.read_bytes() for each in database.parent.glob(f"{database.name}*"))
        assert (b"session-other" in stored, b"worker77" in stored, b"wiggle" in stored) == (True, False, False)

    assert known_erasures() == {row.uid}
    for restored in serializers.deserialize("json", backup):
        restored.save()
    apply_erasures({row.uid})
    assert list(Participant.objects.all()) == [other.row]


def test_an_erased_person_who_comes_back_is_a_new_participant(api, new_study):
    person = Person(new_study()).start().propose("smile")
    assert api.delete(f"/api/participants/{person.row.pk}/").status_code == 204
    assert person.client.post(f"{person.study.public_path}answers/", person.last).status_code == 403
    assert person.start().row.name == "P2"
    apply_erasures(known_erasures())
    assert Participant.objects.get().name == "P2"


def test_a_study_can_be_deleted_for_good_with_all_that_it_holds(new_study):
    study = join(new_study(recruiting=PROLIFIC), "a").finish().study
    Study.objects.filter(pk=study.pk).delete()
    assert not WorkerId.objects.exists()


def test_the_demo_is_marked_has_flags_and_costs_no_more_queries_than_a_small_study(api, project, owner, new_study):
    small = (
        Person(new_study(referents=[{"name": "On", "media": "builtin:tv-on", "alt": "A TV"}])).start().finish().study
    )
    study = add_demo_study(project, owner)
    assert study.participants.filter(simulated=True).count() == 40
    assert {flag["kind"] for person in study.participants.all() for flag in person.flags} == {
        *("attention", "speeding", "straight_lined", "no_gesture", "referent", "machine", "pasted", "repeated")
    }
    assert study.participants.exclude(flags=[]).count() == 4
    assert Person(study).start().row.name == "P41"
    for paths in zip(list_pages(small), list_pages(study), strict=True):
        counts = []
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert api.get(path).status_code == 200
            counts.append(len(queries))
        assert counts[1] <= counts[0], path
    assert describe_method(study) == (
        "Participants came through an open link and answered online; 41 gave their consent. Of these, 40 are "
        "simulated. We left out 1 who did not pass the screening. The answers so far of 3 who did not finish are "
        "included. They read a briefing and a design reference. They had two tries to pass a comprehension quiz of "
        "two questions. They saw 15 referents in an order from a balanced Latin square, and described one gesture "
        "for each in writing. They rated each proposal for match (1–7), ease (1–7) and obviousness (1–7). "
        "The study included one attention check."
    )


def test_an_imported_study_has_pages_but_no_link(api, project):
    study = Study.objects.create(project=project, name="Elsewhere")
    person = study.participants.create(name="TC1", attributes={"group": "A"})
    person.proposals.create(referent=study.referents.create(name="Mute"), text="fist")
    for path in (f"/studies/{study.pk}/", f"/studies/{study.pk}/participants/", f"/participants/{person.pk}/"):
        assert api.get(path).status_code == 200
    assert api.get(f"/api/participants/{person.pk}/").json()["proposals"][0]["clip"] is None
    assert api.get(f"/api/participants/{person.pk}/identity/").json()["worker_id"] is None
    assert b"group" in export(api, study, table="participants").content
    assert api.get(study.public_path).status_code == api.get(f"/api/studies/{study.pk}/design/").status_code == 404
    assert api.patch(f"/api/studies/{study.pk}/", {"state": "open"}).status_code == 400
