"""`kinesics stream`, with each of its sources, against the running site."""

import json
import os
import pty
import secrets
import signal
import subprocess
import sys
import threading
import time
import tty
from contextlib import suppress
from itertools import cycle

import pytest

from tests.cluster import free_port
from tests.live import Peer, add_device, stream_command, streaming
from tests.needs import lack
from tests.site import wait_for

# Lab Streaming Layer would otherwise call out to the whole network.
LOOPBACK_ONLY = """
[ports]
IPv6 = disable
MulticastPort = {}
BasePort = {}
PortRange = 1
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {{127.0.0.1}}
AddressesOverride = {{127.0.0.1}}
Interfaces = {{127.0.0.1}}
[lab]
KnownPeers = {{}}
SessionID = {}
"""
OUTLET = """
import itertools, time, pylsl
info = pylsl.StreamInfo("Headband", "EEG", 2, 250, "float32", "test")
info.set_channel_labels(["Fp1", "Fp2"])
outlet = pylsl.StreamOutlet(info)
for step in itertools.count():
    outlet.push_chunk([[step, -step]] * 5)
    time.sleep(0.02)
"""


def as_lines(recording):
    return [",".join(f"{value:g}" for value in row) + "\r\n" for row in recording.values.tolist()]


def test_standard_input_gives_the_events_on_standard_output(site, lab):
    _, token = add_device(site, lab.project, model=lab.model)
    with streaming(site, token, "--stdin", "--rate", 100, stdin=subprocess.PIPE) as command:
        printed, messages = command.communicate("".join(as_lines(lab.recording)), timeout=60)
    events = list(map(json.loads, printed.splitlines()))
    assert [event["label"] for event in events] == lab.gestures, messages
    assert 0 < events[0]["start"] < events[-1]["announced"] < lab.recording.duration
    assert command.returncode == 0


def test_the_glasses_on_a_serial_port_are_measured_and_recognised_until_ctrl_c(site, lab):
    device, token = add_device(site, lab.project, model=lab.model)
    glasses, port = pty.openpty()
    tty.setraw(port)
    os.set_blocking(glasses, False)
    unplugged = threading.Event()

    def send():
        started = time.monotonic()
        for number, line in enumerate(cycle(as_lines(lab.recording))):
            if unplugged.wait(max(0, started + number / 100 - time.monotonic())):
                return
            with suppress(BlockingIOError):  # nobody listens yet
                os.write(glasses, line.encode())

    threading.Thread(target=send).start()
    try:
        with streaming(site, token, "--serial", os.ttyname(port), "--layout", "eyewear") as command:
            assert json.loads(command.stdout.readline())["label"] in lab.gestures
            command.send_signal(signal.SIGINT)
            assert command.wait(30) == 0
    finally:
        unplugged.set()
    stream = site.owner.get(f"/api/devices/{device}/")["stream"]
    assert (stream["layout"]["name"], stream["rate"]) == ("eyewear", pytest.approx(100, rel=0.25))


def test_the_simulator_is_marked_as_simulated_and_stops_when_told(site, lab):
    device, token = add_device(site, lab.project)
    subprocess.run(stream_command(site, token, "--simulate", "hand", "--seconds", 0.5), check=True, timeout=60)
    found = wait_for(lambda: not (found := site.owner.get(f"/api/devices/{device}/"))["online"] and found)
    assert (found["stream"]["simulated"], found["stream"]["layout"]["name"]) == (True, "leap20")
    assert found["status"]["received"] == 25


def test_a_skeleton_streams_with_its_bones(site, lab):
    device, token = add_device(site, lab.project)
    with streaming(site, token, "--stdin", "--rate", 30, "--bones", "hip>knee", stdin=subprocess.PIPE) as command:
        _, messages = command.communicate("0,1,2,3,4,5\n" * 30, timeout=60)
    assert command.returncode == 0, messages
    stream = site.owner.get(f"/api/devices/{device}/")["stream"]
    assert (stream["layout"]["name"], stream["layout"]["bodies"][0]["joints"]) == ("skeleton", ["hip", "knee"])
    assert stream["channels"][3] == "knee_x"


def test_a_lab_streaming_layer_stream_brings_its_names_and_rate(site, lab, tmp_path):
    config = tmp_path / "lsl_api.cfg"
    config.write_text(LOOPBACK_ONLY.format(free_port(), free_port(), secrets.token_hex(8)))
    environment = os.environ | {"LSLAPICFG": str(config)}
    probe = [sys.executable, "-c", "import pylsl; pylsl.protocol_version()"]
    loaded = subprocess.run(probe, env=environment, capture_output=True, text=True)
    if loaded.returncode:
        lack("install pylsl and its liblsl (pip install pylsl)")
    assert f"Configuration loaded from {config}" in loaded.stderr  # it would silently use the defaults otherwise

    device, token = add_device(site, lab.project)
    with subprocess.Popen([sys.executable, "-c", OUTLET], env=environment) as outlet:
        try:
            with (
                Peer(site, f"/ws/devices/{device}/watch/", site.owner) as viewer,
                streaming(site, token, "--lsl", "eeg", env=environment),
            ):
                first, second = viewer.expect("frame")["values"][-1]
                stream = site.owner.get(f"/api/devices/{device}/")["stream"]
        finally:
            outlet.kill()
    assert (stream["channels"], stream["rate"], first) == (["Fp1", "Fp2"], 250, -second)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "Give one source"),
        (["--simulate", "hand"], "reads the layout eyewear, not leap20"),
        (["--simulate", "eyewear", "--token", "dev_old"], "unknown or was revoked"),
        (["--simulate", "eyewear", "--url", "ftp://"], "not the address of a site"),
        (["--serial", "no-such-port"], "no-such-port"),
    ],
)
def test_bad_input_gives_one_message(site, lab, arguments, reason, tmp_path):
    _, token = add_device(site, lab.project, model=lab.model)
    ended = subprocess.run(stream_command(site, token, *arguments), capture_output=True, text=True, cwd=tmp_path)
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (1, "", 1)
    assert reason in ended.stderr
