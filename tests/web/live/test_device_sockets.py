import time

import pytest
from websockets.exceptions import InvalidStatus

from tests.live import Peer, Sensor, add_device
from tests.ml.models import trained
from tests.site import wait_for


def labels(events):
    return [event["label"] for event in events]


def test_a_device_is_welcomed_acknowledged_and_told_of_its_gestures(site, lab):
    device, token = add_device(site, lab.project, model=lab.model)
    with Sensor(site, token, lab.recording, channels=20) as sensor:
        assert sensor.expect("welcome")["layout"] == "eyewear"
        sensor.play(0, 50)
        sensor.play(60)
        assert labels(sensor.finish()) == lab.gestures
        assert sensor.all("ack")[-1]["next"] == lab.recording.frames
    status = site.owner.get(f"/api/devices/{device}/")["status"]
    assert (status["received"], status["lost"], round(status["rate"])) == (lab.recording.frames - 10, 10, 100)
    assert labels(site.owner.get(f"/api/devices/{device}/events/", after=1)["results"]) == lab.gestures[1:]


def test_a_reconnect_in_the_middle_of_a_gesture_loses_and_repeats_nothing(site, lab):
    _, token = add_device(site, lab.project, model=lab.model)
    with Sensor(site, token, lab.recording) as whole:
        whole.play()
        expected = whole.finish()
    middle = round((expected[1]["start"] + expected[1]["end"] - 2 * expected[1]["offset"]) * 50)
    with Sensor(site, token, lab.recording, run="a") as first:
        first.play(0, middle)
        first.expect("ack", next=middle)
        with Sensor(site, token, lab.recording, run="a") as second:  # while the server still holds the first
            assert second.expect("welcome")["next"] == middle
            second.play(middle - 100)
            found = first.all("event") + second.finish()
        assert first.until_closed() == 4409
    assert [event["confidence"] for event in found] == pytest.approx([e["confidence"] for e in expected], abs=1e-3)


def test_a_restarted_clock_does_not_disturb_the_stream(site, lab):
    device, token = add_device(site, lab.project, model=lab.model)
    with Sensor(site, token, lab.recording) as sensor:
        sensor.play(0, 50, clock=86_400)
        sensor.play(50)
        assert labels(sensor.finish()) == lab.gestures
    assert site.owner.get(f"/api/devices/{device}/")["status"]["restarts"] == 1


@pytest.mark.parametrize(
    ("hello", "reason"),
    [
        ({"channels": ["a", "b"]}, "needs channels that are not here: optical_1"),
        ({"channels": 19}, "reads 20 channels, and the device sends 19"),
        ({"channels": 60, "layout": "leap20"}, "reads the layout eyewear, not leap20"),
        ({"rate": 5}, "samples a second, not 5"),
        ({"rate": 1000}, "times give 100 samples a second"),
    ],
)
def test_a_wrong_layout_or_rate_is_refused_and_the_dashboard_says_why(site, lab, hello, reason):
    device, token = add_device(site, lab.project, model=lab.model)
    with Sensor(site, token, lab.recording, **hello) as sensor:
        if hello == {"rate": 1000}:
            sensor.play(0, 200)
        assert reason in sensor.expect("refused")["reason"]
        assert sensor.until_closed() == 4400
    wait_for(lambda: reason in site.owner.get(f"/api/devices/{device}/")["problem"], 10)


def test_revoking_the_token_closes_the_socket_for_good(site, lab):
    device, token = add_device(site, lab.project)
    with Sensor(site, token, lab.recording) as sensor:
        sensor.expect("welcome")
        site.owner.call("DELETE", f"/api/devices/{device}/token/")
        assert sensor.until_closed() == 4403
    for attempt in (token, ""):
        with Sensor(site, attempt, lab.recording) as sensor:
            assert "unknown or was revoked" in sensor.expect("refused")["reason"]


def test_only_editors_stream_without_a_token(site, lab):
    device, _ = add_device(site, lab.project)
    for account in (None, site.new_member(lab.project, "annotator")):
        for part in ("stream", "simulator"):
            with pytest.raises(InvalidStatus):
                Peer(site, f"/ws/devices/{device}/{part}/", account)


def test_the_model_changes_while_it_runs(site, lab):
    device, token = add_device(site, lab.project)
    with Peer(site, f"/ws/devices/{device}/watch/", site.owner) as viewer, Sensor(site, token, lab.recording) as sensor:
        sensor.play(0, 20)
        assert "probabilities" not in viewer.expect("frame")
        site.owner.call("PATCH", f"/api/devices/{device}/", json={"model": lab.model})
        for sent in range(20, 100):  # idle samples, until the model has joined
            sensor.expect("ack")
            sensor.play(sent, sent + 1)
            if viewer.expect("frame").get("model") == lab.model:
                break
        sensor.play(sent + 1)
        assert labels(sensor.finish()) == lab.gestures


def test_the_sensitivity_changes_while_it_runs(site, lab):
    recording = lab.recording

    def announce(sensitivity):
        stream = trained.live_model().stream(recording.channels, recording.layout, recording.rate, sensitivity)
        return [event.announced_us / 1e6 for event in stream.push(recording.times, recording.values).events]

    device, token = add_device(site, lab.project, model=lab.model)
    with Sensor(site, token, recording) as sensor:
        sensor.play(0, 20)
        site.owner.call("PATCH", f"/api/devices/{device}/", json={"sensitivity": 1})
        changed = time.time()
        while sensor.expect("ack")["sent"] < changed + 1:
            pass
        sensor.play(20)
        found = [event["announced"] - event["offset"] for event in sensor.finish()]
    assert found == pytest.approx(announce(1), abs=1e-5)
    assert announce(1) != announce(0.5)


def test_a_model_that_does_not_fit_the_running_stream_cannot_be_chosen(site, lab):
    device, token = add_device(site, lab.project)
    with Sensor(site, token, lab.recording, channels=["a"]) as sensor:
        sensor.expect("welcome")
        response = site.owner.http.patch(f"/api/devices/{device}/", json={"model": lab.model})
    assert response.status_code == 400
    assert "optical_1" in response.json()["detail"]


def test_a_cue_reaches_the_device_on_its_own_clock(site, lab):
    device, token = add_device(site, lab.project)
    with Peer(site, f"/ws/devices/{device}/watch/", site.owner) as viewer, Sensor(site, token, lab.recording) as sensor:
        viewer.expect("subscribed")
        sensor.play(0, 1, clock=500)
        now = viewer.expect("frame")["times"][0]
        gesture = {"label": "smile", "start": now + 2, "end": now + 3}
        site.owner.post(f"/api/devices/{device}/cue/", gestures=[gesture], until=now + 3)
        assert sensor.expect("cue")["gestures"][0]["start"] == pytest.approx(502)
