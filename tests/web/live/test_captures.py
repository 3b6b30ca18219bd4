import numpy as np
import pytest

from kinesics_ml.recordings.simulation import simulate_eyewear
from tests.live import Peer, Sensor, add_device, read_labels, read_samples, streaming
from tests.site import wait_for


def start_capture(site, device, **fields):
    """One that begins with the first sample."""
    wait_for(lambda: site.owner.get(f"/api/devices/{device}/")["status"].get("received"))
    return site.owner.post(f"/api/devices/{device}/captures/", seconds_back=80, **fields)["id"]


def save(site, capture, end):
    job = site.owner.wait_for_job(site.owner.post(f"/api/captures/{capture}/stop/", end=end)["job"])
    return int(job["result_url"].split("/")[2]), job["message"]


def test_a_capture_keeps_every_sample_through_a_move_to_another_process(site, elsewhere, lab):
    device, token = add_device(site, lab.project, wearer="p9")
    recording = simulate_eyewear(0, seconds=200)[0]  # longer than the history, and sent all at once
    with Sensor(site, token, recording, run="r", simulated=True) as sensor:
        sensor.play(0, 100)
        capture = start_capture(site, device)
        sensor.play(100, 15_000, size=1000)
        sensor.expect("ack", next=15_000)
    with Sensor(elsewhere, token, recording, run="r", simulated=True) as sensor:
        sensor.play(sensor.expect("welcome")["next"])
        sensor.expect("ack", next=20_000)
        stored, _ = save(site, capture, site.owner.get(f"/api/captures/{capture}/")["stored_until"])
    times, values = read_samples(site, stored)
    np.testing.assert_array_equal(values, recording.values)
    np.testing.assert_allclose(times, recording.times, atol=2e-6)
    details = site.owner.get(f"/api/recordings/{stored}/")
    assert (details["participant"], details["split"], details["notes"]) == ("p9", "unlabelled", ["Simulated"])
    assert read_labels(site, stored) == ([], [])
    assert site.owner.get(f"/api/devices/{device}/captures/")["count"] == 0


def test_a_capture_survives_a_killed_web_process(site, lab, tmp_path):
    device, token = add_device(site, lab.project, model=lab.model)
    recording = lab.recording
    np.savetxt(
        tmp_path / "take.csv",
        np.column_stack([recording.times, recording.values]),
        delimiter=",",
        header=",".join(["time", *recording.channels]),
        comments="",
    )
    with streaming(site, token, tmp_path / "take.csv", "--speed", 2) as command:
        capture = start_capture(site, device)
        wait_for(lambda: site.owner.get(f"/api/captures/{capture}/")["stored_until"])
        site.child("web").kill()
        _, messages = command.communicate(timeout=90)
    assert command.returncode == 0, messages
    assert "The connection was lost" in messages
    stored, _ = save(site, capture, site.owner.get(f"/api/captures/{capture}/")["stored_until"])
    np.testing.assert_array_equal(read_samples(site, stored)[1], recording.values)


def test_labels_keep_their_place_and_a_prompt_without_samples_labels_nothing(site, lab):
    device, token = add_device(site, lab.project)
    with Peer(site, f"/ws/devices/{device}/watch/", site.owner) as viewer, Sensor(site, token, lab.recording) as sensor:
        viewer.expect("subscribed")
        sensor.play(0, 100)
        zero = viewer.expect("frame")["times"][0]
        capture = start_capture(site, device, split="train", gestures=[{"name": "smile", "command": "Turn on a light"}])
        sensor.play(100, 400)
        sensor.play(600, 800)
        events = [{"label": "smile", "start": zero + at, "end": zero + at + 1.5} for at in (2, 4.25)]
        labels = {"events": events, "coverage": [{"start": zero - 1, "end": zero + 9}]}
        dataset = site.owner.call("PATCH", f"/api/captures/{capture}/", json=labels)["dataset"]
        stored, message = save(site, capture, zero + 7)
    assert read_labels(site, stored) == ([("smile", 2, 3.5)], [(0, 4.25), (5.75, pytest.approx(7.01, abs=0.011))])
    assert "silent during 1" in message
    assert site.owner.get(f"/api/datasets/{dataset}/labels/")["results"][0]["command"] == "Turn on a light"
