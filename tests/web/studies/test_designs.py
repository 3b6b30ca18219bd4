import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kinesics_web.studies.creating import create_study
from kinesics_web.studies.models import Media, Proposal, Study
from kinesics_web.studies.versions import current_design
from tests.web.studies.people import EASE, PNG, PROLIFIC, QUIZ, WEBM, Person, edit, read_design


def rename(api, study, name, **more):
    first, *others = read_design(api, study)["design"]["referents"]
    assert (
        edit(api, study, referents=[first | {"name": name} | more.pop("also", {}), *others], **more).status_code == 200
    )


def answers():
    return list(Proposal.objects.filter(text="smile").order_by("pk").values_list("referent__name", flat=True))


def upload(api, path, content, name="file"):
    return api.post(path, {"file": SimpleUploadedFile(name, content)}, format="multipart")


def test_the_papers_template_has_its_tasks_groups_concepts_and_taxonomy(project):
    design = current_design(create_study(project, "face-commands"))
    numbers = {
        action: [n for n, each in enumerate(design.referents, 1) if each.action == action]
        for action in ("starting", "ending")
    }
    assert numbers == {"starting": [1, 2, 5, 7, 9, 13, 14], "ending": [3, 4, 6, 8, 10, 15]}
    assert "".join(each.category[0] for each in design.referents) == "CCCCTTMMMMMMPLL"
    assert len(design.media) == 15
    assert [rating.name for rating in design.ratings] == ["match", "ease", "obviousness"]
    assert all(word in design.reference for word in ("Accuracy", "Ease of use", "Social", "Intuitive", "Area", "Flow"))


def test_the_exploration_survey_asks_for_six_good_gestures_and_three_poor_ones(project):
    design = current_design(create_study(project, "exploration"))
    assert [design.count_proposals(each) for each in design.referents] == [(2, 2), (1, 1)] * 3


def test_edits_before_anyone_starts_leave_no_trace(api, new_study):
    study = new_study()
    rename(api, study, "Start")
    assert read_design(api, study)["version"] == study.versions.count() == 1
    assert [each.name for each in study.referents.all()] == ["Start", "Stop"]


def test_a_changed_referent_starts_afresh_and_people_stay_on_their_version(api, new_study):
    study = new_study()
    Person(study).start().propose("smile")
    midway = Person(study).start()
    rename(api, study, "Delete everything")
    assert midway.open().page["name"] == "Play"
    midway.propose("smile")
    Person(study).start().propose("smile")
    assert answers() == ["Play", "Play", "Delete everything"]
    assert api.get(f"/api/studies/{study.pk}/versions/1/").json()["design"]["referents"][0]["name"] == "Play"
    rename(api, study, "Play")
    Person(study).start().propose("smile")
    assert study.referents.get(name="Play", retired=False).proposals.count() == 3


def test_a_new_description_under_the_same_name_is_told_apart_and_a_correction_is_not(api, new_study):
    study = new_study()
    Person(study).start().propose("smile")
    rename(api, study, "Play", also={"description": "A gmae"})
    Person(study).start().propose("smile")
    rename(api, study, "Play", also={"description": "A game", "category": "Games"}, corrects=True)
    Person(study).start().propose("smile")
    assert answers() == ["Play (version 1)", "Play", "Play"]


def test_a_removed_referent_keeps_its_answers_and_a_copied_id_takes_none(api, new_study):
    study, other = new_study(), new_study()
    Person(study).start().propose("smile")
    edit(api, study, corrects=True, referents=[{"id": other.referents.first().pk, "name": "Pause"}])
    assert answers() == ["Play"]
    assert [each.name for each in other.referents.all()] == ["Play", "Stop"]


def test_a_changed_scale_or_question_gets_a_new_column(api, new_study):
    hand = {"name": "hand", "question": "Which hand writes?", "takes": "one", "options": ["Left", "Right"]}
    study = new_study(ratings=[EASE], opening=[hand])
    Person(study).start().answer(choices=[0]).propose("smile")
    edit(api, study, ratings=[EASE | {"low": "Strongly agree"}], opening=[hand | {"question": "Which hand hurts?"}])
    second = Person(study).start().answer(choices=[0]).propose("smile")
    edit(api, study, corrects=True, ratings=[EASE | {"points": 7}], opening=[hand])
    third = Person(study).start().answer(choices=[0]).propose("smile")
    columns = [name for each in Proposal.objects.order_by("pk") for name in each.ratings]
    assert columns == ["ease", "ease (version 2)", "ease (version 3)"]
    assert (second.row.attributes, third.row.attributes) == ({"hand (version 2)": "Left"}, {"hand": "Left"})


def test_a_stale_tab_cannot_save_over_a_colleague(api, new_study):
    study = new_study()
    stale = read_design(api, study)
    edit(api, study, title="Theirs")
    response = api.put(f"/api/studies/{study.pk}/design/", {"design": stale["design"], "revision": stale["revision"]})
    assert "since you opened it" in response.json()["detail"]
    assert read_design(api, study)["design"]["title"] == "Theirs"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"referents": [{"name": "A"}, {"name": " "}]}, "Referents 2, name: this cannot be empty."),
        ({"referents": [{"name": "Up"}, {"name": "up"}]}, "Two referents are called “up”"),
        ({"referents": [{"name": "A", "media": "builtin:tv-on"}]}, "Referents 1: say what its picture"),
        ({"referents": [{"name": "A", "alt": "B", "media": "builtin:none"}]}, "which this study does not have"),
        ({"quiz": [QUIZ[0] | {"correct": 2}]}, "Quiz 1: mark one option as right."),
        ({"gestures": [{"description": "Nod", "referents": ["Play"]}]}, "no other study takes them"),
        ({"format": 2}, "may need a newer Kinesics"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_its_place(api, new_study, changes, reason):
    assert reason in edit(api, new_study(), **changes).json()["detail"]


def test_markup_in_a_design_stays_text(new_study):
    html = Person(new_study(consent="**Hi** <script>x</script> [a](javascript:x) ![b](//x.test/c.png)")).page["html"]
    assert "<strong>Hi</strong> &lt;script&gt;" in html
    assert 'href="javascript' not in html
    assert "<img" not in html


def test_a_preview_needs_no_worker_id_stores_nothing_and_earns_no_code(new_study, member):
    study, viewer = new_study(recruiting=PROLIFIC, quiz=QUIZ, quota=1), member("viewer")
    values = [None, {"choices": [0]}, {"choices": [1]}, {"proposals": [{"text": "good"}]}, None, {"insists": True}]
    with CaptureQueriesContext(connection) as queries:
        screens = [viewer.get(f"/studies/{study.pk}/preview/").context["screen"]]
        for value in values:
            body = {"ticket": screens[-1]["ticket"], "value": value}
            screens.append(viewer.post(f"/api/studies/{study.pk}/preview/", body).json())
    assert [each["page"]["kind"] for each in screens] == ["consent", *["quiz"] * 2, *["referent"] * 3, "end"]
    assert screens[4]["nudge"]["word"] == "nudge_no_gesture"
    assert (screens[-1]["page"]["code"], screens[-1]["page"]["redirect"]) == ("PREVIEW", "")
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_media_is_known_by_its_content_and_cannot_run_script(api, client, new_study):
    study = new_study()
    path = f"/api/studies/{study.pk}/media/"
    assert "no picture or video" in upload(api, path, b"<html><script>", "cat.png").json()["detail"]
    svg = upload(api, path, b"<svg><script>alert(1)</script></svg>").json()
    assert "sandbox" in client.get(svg["url"])["Content-Security-Policy"]
    video = upload(api, path, WEBM, "cat.png").json()
    assert upload(api, path, WEBM).json() == video
    edit(api, study, referents=[{"name": "Play", "media": video["name"], "alt": "A cat"}])
    assert (Person(study).page["kind"], Media.objects.get().name) == ("consent", video["name"])
    assert client.get(video["url"])["Content-Type"] == "video/webm"
    api.patch(f"/api/studies/{study.pk}/", {"state": "draft"})
    assert (client.get(video["url"]).status_code, api.get(video["url"]).status_code) == (404, 200)


def test_a_study_goes_through_its_file_with_its_media_and_without_its_secrets(api, project, new_study):
    study = new_study(recruiting=PROLIFIC, quota=9, ratings=[EASE], title="日本語")
    picture = upload(api, f"/api/studies/{study.pk}/media/", PNG).json()["name"]
    rename(api, study, "Play", also={"media": picture, "alt": "A cat"})
    Person(study, "?PROLIFIC_PID=abc").start().finish()
    packed = api.get(f"/api/studies/{study.pk}/file/").content
    document = zipfile.ZipFile(io.BytesIO(packed)).read("study.json")
    assert b"DONE" not in document

    copy = Study.objects.get(pk=upload(api, f"/api/projects/{project.pk}/studies/from-file/", packed).json()["id"])
    assert (copy.state, copy.quota, copy.participants.count()) == ("draft", 9, 0)
    with copy.media.get().file.open() as file:
        assert file.read() == PNG
    assert zipfile.ZipFile(io.BytesIO(api.get(f"/api/studies/{copy.pk}/file/").content)).read("study.json") == document

    damaged = packed[:60] + bytes(30) + packed[90:]
    newer = json.dumps({"design": {"format": 2, "new": 1}}).encode()
    reasons = {document: "does not have", damaged: "damaged", b"a,b\n1,2": "own import", newer: "newer Kinesics"}
    for content, reason in reasons.items():
        assert reason in upload(api, f"/api/projects/{project.pk}/studies/from-file/", content).json()["detail"]
    assert Study.objects.count() == 2
