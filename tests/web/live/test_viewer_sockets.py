import httpx
import pytest
from websockets.exceptions import InvalidStatus

from kinesics_web.live.outbox import WINDOW
from tests.live import Peer, Sensor, add_device


def test_a_slow_viewer_gets_fewer_frames_but_every_event_and_holds_nobody_up(site, elsewhere, lab):
    device, token = add_device(site, lab.project, model=lab.model)
    path, recording = f"/ws/devices/{device}/watch/", lab.recording
    with (
        Peer(elsewhere, path, site.owner) as slow,
        Peer(elsewhere, path, site.owner) as quick,
        Sensor(site, token, recording) as sensor,
    ):
        slow.expect("subscribed"), quick.expect("subscribed")
        for count, at in enumerate(range(0, recording.frames, 10), 1):
            sensor.play(at, min(at + 10, recording.frames))
            assert quick.expect("frame")["values"][0] == recording.values[at].tolist()
            quick.send("seen", frames=count)
        assert [slow.expect("event")["label"] for _ in lab.gestures] == lab.gestures
        assert len(slow.all("frame")) == WINDOW < count
        slow.send("seen", frames=WINDOW)
        assert slow.expect("frame")["values"][-1] == recording.values[-1].tolist()  # the newest, not a backlog


def test_a_program_gets_the_armed_commands_and_catches_up_on_those_that_it_missed(site, elsewhere, lab):
    device, token = add_device(site, lab.project, model=lab.model, trigger="right wink", armed_seconds=60)
    path = f"/ws/devices/{device}/events/"
    with Peer(elsewhere, path, site.owner) as program, Sensor(site, token, lab.recording) as sensor:
        program.expect("subscribed")
        sensor.play()
        sensor.finish()
        assert [program.expect("event")["label"] for _ in range(2)] == ["frown", "open mouth"]
    with Peer(elsewhere, f"{path}?after=1&all=1", site.owner) as program:
        program.expect("subscribed", after=4)
        assert [event["outcome"] for event in program.all("event")] == ["trigger", "command", "command"]


def test_a_shared_link_shows_one_device_until_it_is_revoked(site, lab):
    device, token = add_device(site, lab.project, wearer="Participant 7")
    share = site.owner.post(f"/api/devices/{device}/shares/")
    path = "/ws" + share["link"].removeprefix(site.url)
    page = httpx.get(share["link"]).raise_for_status()
    with Peer(site, path) as guest, Sensor(site, token, lab.recording) as sensor:
        guest.expect("subscribed")
        sensor.play(0, 10)
        guest.expect("frame")
        site.owner.call("DELETE", f"/api/devices/{device}/shares/{share['id']}/")
        assert guest.until_closed() == 4403
    assert "Participant 7" not in page.text + str(guest.heard)
    assert httpx.get(share["link"]).status_code == 404
    with pytest.raises(InvalidStatus):
        Peer(site, path)


def test_outsiders_watch_nothing(site, lab):
    device, _ = add_device(site, lab.project)
    outsider = site.new_member(site.new_project(), "owner")
    for path in (f"devices/{device}/watch", f"devices/{device}/events", f"projects/{lab.project}/devices"):
        with pytest.raises(InvalidStatus):
            Peer(site, f"/ws/{path}/", outsider)
