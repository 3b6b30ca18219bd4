import json
import re
from datetime import timedelta

import pytest
from django.http import Http404
from django.test import Client
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.annotation import blind, edits
from kinesics_web.annotation.labels import Labels, settled_labels, store_labels
from kinesics_web.annotation.models import CrowdAnnotator, Sheet
from kinesics_web.annotation.sockets import CrowdSocket
from kinesics_web.annotation.values import NewEdit
from tests.web.annotation.sheets import event

ANSWER = Labels((event("wave", 11.2345, 12),), coverage=None)


@pytest.fixture
def keys(dataset, add_recording, labels):
    practice, gold = add_recording("secret-practice"), add_recording("secret-gold")
    store_labels(dataset, {practice: ANSWER, gold: ANSWER}, "owner")
    return {"practice": practice.pk, "gold": [gold.pk]}


@pytest.fixture
def start_campaign(api, dataset, recording, keys):
    def start(**fields):
        recruiting = {"service": "prolific", "completed": "DONE1", "failed_check": "FAILED1"}
        asked = {"name": "Waves", "instructions": "Mark <b>waves</b>.", "is_open": True, "recruiting": recruiting}
        return api.post(f"/api/datasets/{dataset.pk}/campaigns/", asked | keys | {"per_recording": 2} | fields)

    return start


@pytest.fixture
def campaign(start_campaign):
    return start_campaign().json()


class Worker:
    def __init__(self, campaign, worker_id):
        self.client, self.path = Client(), re.search(r"/s/annotate/\w+/", campaign["link"])[0]
        self.page = self.client.post(f"{self.path}?PROLIFIC_PID={worker_id}", follow=True)

    @property
    def data(self):
        return json.loads(re.search(r'id="workspace-data"[^>]*>(.*?)</script>', self.page.text)[1])

    @property
    def sheet(self):
        return Sheet.objects.get(pk=self.data["sheet"]["id"])

    def annotate(self, label):
        value = {"label": label, "start": 11.2, "end": 12}
        edits.save_edit(self.sheet, self.sheet.author, NewEdit(changes=[{"kind": "event", "value": value}]))
        blind.hand_in(self.sheet)
        self.page = self.client.get(self.data["urls"]["next"], follow=True)

    def go_on(self):
        self.page = self.client.get(self.path, follow=True)

    def finish(self, label):
        self.annotate(label)
        self.go_on()
        while "workspace-data" in self.page.text:
            self.annotate(label)
        return self


def test_a_campaign_skips_recordings_in_the_trash_and_has_them_back_with_them(campaign, api, dataset, add_recording):
    url, spare = f"/api/campaigns/{campaign['id']}/", add_recording("spare")
    for pk in (*campaign["recordings"], *campaign["gold"], campaign["practice"]):
        api.delete(f"/api/recordings/{pk}/")
    changed = api.patch(url, {"recordings": [spare.pk], "gold": []}).json()
    assert (changed["recordings"], changed["gold"]) == ([spare.pk], [])
    assert (Worker(campaign, "w1").sheet.recording, CrowdAnnotator.objects.get().passes) == (spare, True)

    for item in list(dataset.bins.all()):
        api.post(f"/api/trash/dataset/{item.pk}/restore/")
    assert api.get(url).json() == campaign | {"recordings": [*campaign["recordings"], spare.pk]}
    assert Worker(campaign, "w2").sheet.recording_id == campaign["practice"]


def test_a_person_practises_works_past_hidden_gold_and_gets_a_code(campaign, api, dataset, recording, labels):
    assert "Mark &lt;b&gt;waves" in Client().get(campaign["link"]).text
    worker = Worker(campaign, "w1")
    assert (worker.data["lanes"], "Practice" in worker.page.text) == ([], True)
    worker.annotate(labels["wave"])
    assert (worker.data["lanes"][0]["events"][0]["start"], "100%" in worker.page.text) == (11.2345, True)

    worker.go_on()
    purposes = []
    for number in (1, 2):
        assert f"Recording {number} of 2" in worker.page.text
        assert not re.search(f"1\\.2345|secret-|{recording.name}|gold", worker.page.text, re.IGNORECASE)
        purposes.append(worker.sheet.purpose)
        worker.annotate(labels["wave"])
    assert sorted(purposes) == ["blind", "gold"]
    assert "complete?cc=DONE1" in worker.page.text
    (person,) = api.get(f"/api/campaigns/{campaign['id']}/people/").json()["results"]
    assert (person["worker_id"], person["score"], person["counts"]) == ("w1", 1, True)
    assert "1 of 2 annotations" in api.get(f"/campaigns/{campaign['id']}/").text
    assert not dataset.project.memberships.exclude(grants="owner").exists()


def test_a_person_sees_only_what_they_are_assigned(campaign, recording, labels):
    first, second = Worker(campaign, "w1"), Worker(campaign, "w2")
    theirs = f"{first.path}tasks/{second.sheet.pk}/"
    for client in (first.client, Client()):
        assert client.get(theirs).url == first.path
        assert {client.get(f"{theirs}{part}/").status_code for part in ("signal", "frames", "video")} == {404}
        assert client.get(f"/api/recordings/{recording.pk}/sheet/").status_code == 401
    assert first.client.get(f"{first.data['urls']['recording']}signal/").status_code == 200
    socket = CrowdSocket()
    socket.scope = {"cookies": {name: morsel.value for name, morsel in first.client.cookies.items()}}
    slug, own = first.path.split("/")[3], first.sheet.pk
    socket.authorise(None, slug=slug, pk=own)
    with pytest.raises(Http404):
        socket.authorise(None, slug=slug, pk=second.sheet.pk)
    first.finish(labels["wave"])
    with pytest.raises(Http404):
        socket.authorise(None, slug=slug, pk=own)


def test_a_return_through_the_link_goes_on_where_it_was(campaign, api):
    first = Worker(campaign, "w1")
    api.patch(f"/api/campaigns/{campaign['id']}/", {"is_open": False})
    assert Worker(campaign, "w1").sheet == Worker(campaign, "W1").sheet == first.sheet
    assert "no more people" in Worker(campaign, "w2").page.text
    assert CrowdAnnotator.objects.count() == 1


def test_a_link_without_an_id_asks_for_one(campaign):
    assert 'name="PROLIFIC_PID"' in Client().get(campaign["link"]).text
    assert Worker(campaign, "").page.status_code == 400


def test_work_that_fails_on_gold_is_left_out_and_given_to_someone_else(campaign, api, dataset, recording, labels):
    assert "FAILED1" in Worker(campaign, "careless").finish(labels["pinch"]).page.text
    settle = f"/api/datasets/{dataset.pk}/blind/settle-agreed/"
    Worker(campaign, "w1").finish(labels["wave"])
    assert not api.get(f"/api/datasets/{dataset.pk}/blind/").json()["recordings"][0]["ready"]
    Worker(campaign, "w2").finish(labels["wave"])
    assert "no more people" in Worker(campaign, "w3").page.text
    assert api.post(settle).json() == {"count": 1}
    assert [event.label for event in settled_labels(dataset.recordings.all())[recording.pk].events] == ["wave"]


def test_the_quota_holds_and_a_dropouts_place_is_given_away(start_campaign, api, dataset):
    campaign = start_campaign(practice=None, gold=[], per_recording=1).json()
    Worker(campaign, "gone")
    assert Worker(campaign, "w1").page.status_code == 400
    CrowdAnnotator.objects.update(seen_at=timezone.now() - timedelta(hours=2))
    assert Worker(campaign, "w1").sheet.purpose == "blind"
    assert api.get(f"/api/datasets/{dataset.pk}/recordings/").json()["results"][0]["progress"] == "new"


def test_what_a_stranger_can_store_is_bounded(campaign, labels):
    sheet = Worker(campaign, "w1").sheet
    changes = [{"kind": "event", "value": {"label": labels["wave"], "start": 1, "end": 2}}] * 5
    with pytest.raises(InputError, match="up to 4 events"):
        edits.save_edit(sheet, sheet.author, NewEdit(changes=changes))


def test_an_editor_can_overrule_gold_and_erase_a_person(campaign, api, member, dataset, labels):
    worker = Worker(campaign, "careless").finish(labels["pinch"])
    path = f"/api/campaigns/{campaign['id']}/people/{CrowdAnnotator.objects.get().pk}/"
    assert member("annotator").get(f"/api/campaigns/{campaign['id']}/people/").status_code == 403
    assert api.patch(path, {"verdict": True}).json()["counts"]
    assert api.get(f"/api/datasets/{dataset.pk}/blind/").json()["recordings"][0]["finished"] == 1
    assert api.delete(path).status_code == 204
    assert not Sheet.objects.exclude(purpose="shared").exists()
    worker.go_on()
    assert "Your worker id" in worker.page.text


def test_a_deleted_campaign_or_data_set_closes_its_link(campaign, api, dataset):
    worker = Worker(campaign, "w1")
    api.delete(f"/api/datasets/{dataset.pk}/")
    assert worker.client.get(worker.path).status_code == 404


def test_a_campaign_that_cannot_work_is_refused(start_campaign, keys, recording, dataset):
    for fields, reason in [
        ({"gold": [recording.pk]}, "labelled and complete"),
        ({"gold": [keys["practice"]]}, "cannot be gold too"),
        ({"recordings": keys["gold"]}, "no recording to annotate"),
        ({"recordings": [10**9]}, "campaign's data set"),
        ({"recruiting": {"service": "prolific"}}, "so people get paid"),
    ]:
        assert reason in start_campaign(**fields).json()["detail"]
    assert not dataset.campaigns.exists()
