import json
import time
from collections import deque

import pytest
from django.utils import timezone

from kinesics_ml.recordings.simulation import simulate_eyewear
from kinesics_web.datasets.loading import load_dataset
from kinesics_web.live import ledger
from kinesics_web.live.demo import add_demo_device
from kinesics_web.live.models import Detection, Device
from kinesics_web.live.protocol import Hello
from kinesics_web.projects.members import create_project
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.store import attach_folder
from tests.ml.models import trained


@pytest.fixture
def model(project):
    model = TrainedModel(project=project, name="Model", dataset=project.datasets.create(name="Gestures"))
    attach_folder(model, trained.live_model().folder)
    model.save()
    return model


@pytest.fixture
def device(project, owner, model):
    return add_demo_device(project, owner, model)


@pytest.fixture
def claim(device, model):
    """The device has just streamed a smile and a frown, and its socket is open."""
    recording, _ = simulate_eyewear(["smile", "frown"], seed=79)
    claim = ledger.claim_device(device.pk, Hello(type="hello", channels=20, rate=100), None, None)
    claim.receiver.use_model(model.pk, trained.live_model())
    batch = {"type": "samples", "seq": 0, "times": recording.times.tolist(), "values": recording.values.tolist()}
    claim.receiver.take(deque([(time.time(), json.dumps(batch))]))
    ledger.settle([claim])
    return claim


@pytest.fixture
def learnt(claim, model, run_jobs, monkeypatch):
    """What the next training is given, once the corrections are stored."""
    monkeypatch.setattr("kinesics_workers.live.PATIENCE_SECONDS", 0)

    def store():
        ledger.settle([claim])
        assert [job.state for job in run_jobs()] == ["done"]
        return load_dataset(model.dataset).select("train")

    return store


def test_a_false_alarm_becomes_background_for_the_next_training(member, device, learnt):
    annotator, path = member("annotator"), f"/api/devices/{device.pk}/corrections/"
    assert annotator.post(path, {"false_alarm": 2}).status_code == 201
    assert "already marked" in annotator.post(path, {"false_alarm": 2}).json()["detail"]
    (entry,), frown = learnt(), device.detections.get(number=2)
    ((start, end),) = entry.coverage
    assert (entry.events, entry.participant) == ((), "p1")
    assert (end - start) / 1e6 == pytest.approx(frown.end - frown.start + 1, abs=0.02)
    assert start / 1e6 == pytest.approx(2.5, abs=0.02)


def test_a_miss_becomes_a_labelled_gesture_for_the_next_training(api, device, learnt):
    capture = api.post(f"/api/devices/{device.pk}/corrections/", {"missed": "frown"}).json()
    (entry,), frown = learnt(), device.detections.get(number=2)
    (event,) = entry.events
    assert (event.label, entry.coverage) == ("frown", ())
    ended = min(capture["end"], Device.objects.get().timeline["time"])
    assert entry.load().duration - event.start_us / 1e6 == pytest.approx(ended - frown.start, abs=0.4)


def test_a_gesture_taken_for_another_is_never_taught_as_background(api, device, learnt):
    path = f"/api/devices/{device.pk}/corrections/"
    api.post(path, {"false_alarm": 2})
    learnt()
    api.post(path, {"missed": "right wink"})
    (entry,) = learnt()
    assert ([event.label for event in entry.events], entry.coverage) == (["right wink"], ())


def test_erasing_a_participant_reaches_what_is_still_being_saved(api, device, model, learnt):
    api.post(f"/api/devices/{device.pk}/corrections/", {"missed": "frown"})
    learnt()
    api.post(f"/api/devices/{device.pk}/captures/", {"dataset": model.dataset_id})
    assert api.post(f"/api/datasets/{model.dataset_id}/erase/", {"participant": "p1"}).status_code == 200
    assert (device.captures.count(), Device.objects.get().wearer) == (0, "")


@pytest.mark.parametrize(("seconds_back", "order"), [(4, ("smile", "frown")), (30, ())])
def test_an_order_is_kept_only_if_the_device_never_fell_silent(api, device, model, learnt, seconds_back, order):
    fields = {"dataset": model.dataset_id, "split": "train", "seconds_back": seconds_back}
    capture = api.post(f"/api/devices/{device.pk}/captures/", fields).json()
    end, path = Device.objects.get().timeline["time"], f"/api/captures/{capture['id']}/"
    api.patch(path, {"order": ["smile", "frown"], "coverage": [{"start": capture["start"], "end": end + 1}]})
    api.post(f"{path}stop/", {"end": end})
    assert learnt()[0].order == order


def test_commands_come_from_the_labels_of_the_models_data_set(claim, model):
    model.dataset.labels.create(name="smile", colour=3, command="Turn on a light")
    assert ledger.settle([claim])[0].rules.commands["smile"] == "Turn on a light"


def test_a_connection_that_was_replaced_stores_nothing(claim, device):
    ledger.claim_device(device.pk, Hello(type="hello", channels=20, rate=100), None, None)
    claim.receiver.timeline.next = 10**6
    assert ledger.settle([claim])[0].close[0] == 4409
    assert Device.objects.get().timeline["next"] != 10**6


def test_a_capture_is_stopped_and_saved_when_the_device_comes_back_with_other_channels(api, claim, device):
    api.post(f"/api/devices/{device.pk}/captures/", {"seconds_back": 5})
    ledger.settle([claim])
    Device.objects.update(model=None)
    ledger.settle([ledger.claim_device(device.pk, Hello(type="hello", channels=3, rate=100), None, claim)])
    capture = device.captures.get()
    assert capture.job
    assert capture.start < capture.stored_until <= capture.end


def test_one_recording_at_a_time_and_its_device_cannot_be_deleted_meanwhile(api, claim, device):
    path = f"/api/devices/{device.pk}/"
    capture = api.post(f"{path}captures/").json()["id"]
    assert "already being recorded" in api.post(f"{path}captures/").json()["detail"]
    assert "not saved yet" in api.delete(path).json()["detail"]
    assert api.delete(f"/api/captures/{capture}/").status_code == 204
    assert api.delete(path).status_code == 204


def test_a_device_whose_process_died_counts_as_offline(api, claim, device):
    Device.objects.update(heard_at=timezone.now() - timezone.timedelta(seconds=10))
    assert "not streaming" in api.post(f"/api/devices/{device.pk}/captures/").json()["detail"]


@pytest.mark.parametrize(
    "settings",
    [{"sensitivity": 1.1}, {"sensitivity": "nan"}, {"trigger": "somersault"}, {"model": 2**70}, {"name": ""}],
)
def test_wrong_settings_are_refused(api, device, settings):
    assert api.patch(f"/api/devices/{device.pk}/", settings).status_code == 400


def test_only_this_projects_live_models_can_be_used(api, owner, device, project):
    foreign = TrainedModel.objects.create(project=create_project(owner, "Other"), name="Foreign", live=True)
    annotator = TrainedModel.objects.create(project=project, name="Annotator")
    assert "no such model" in api.patch(f"/api/devices/{device.pk}/", {"model": foreign.pk}).json()["model"][0]
    assert "looks ahead" in api.patch(f"/api/devices/{device.pk}/", {"model": annotator.pk}).json()["detail"]


def test_a_trigger_that_the_new_model_lacks_is_dropped(api, device):
    api.patch(f"/api/devices/{device.pk}/", {"trigger": "smile"})
    assert api.patch(f"/api/devices/{device.pk}/", {"model": None}).json()["trigger"] == ""


def test_viewers_only_watch_and_outsiders_see_nothing(member, device):
    viewer, outsider, path = member("viewer"), member(None), f"/api/devices/{device.pk}/"
    for page in (path, f"{path}events/", f"/devices/{device.pk}/", f"/projects/{device.project_id}/live/"):
        assert (viewer.get(page).status_code, outsider.get(page).status_code) == (200, 404)
    for action in ("token", "cue", "corrections", "shares", "captures"):
        assert (viewer.post(f"{path}{action}/").status_code, outsider.post(f"{path}{action}/").status_code) == (
            403,
            404,
        )


def test_the_list_of_devices_takes_the_same_queries_for_many(api, project, owner, model, django_assert_max_num_queries):
    for _ in range(30):
        add_demo_device(project, owner, model)
    with django_assert_max_num_queries(9):
        assert api.get(f"/projects/{project.pk}/live/").status_code == 200


def test_old_events_are_forgotten(claim):
    Detection.objects.filter(number=1).update(announced=time.time() - 31 * 86_400)
    ledger.forget_old_detections()
    assert [event.number for event in Detection.objects.all()] == [2]


def test_the_gesture_sets_are_the_papers_a_studys_and_ones_own(api, project, owner):
    from kinesics_web.coding.demo import code_demo_study
    from kinesics_web.studies.demo import add_demo_study

    study = add_demo_study(project, owner)
    code_demo_study(study, owner)
    path = f"/api/projects/{project.pk}/devices/gesture-sets/"
    paper, studied = api.get(path).json()
    assert len(paper["gestures"]) == 8
    assert (study.name in studied["name"], studied["study"]) == (True, study.pk)
    [studied] = api.get(path, {"study": study.pk}).json()
    commands = ", ".join(gesture["command"] for gesture in studied["gestures"])
    assert study.referents.first().name in commands
    assert [g["codes"] for g in api.get(path, {"name": ["Nod", "pinch"]}).json()[0]["gestures"]] == [["M59"], []]
