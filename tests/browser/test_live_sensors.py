"""Sensors that a browser reads, each emulated, and the dashboard's controls."""

import json
import math
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from kinesics_ml.recordings.simulation import simulate_eyewear
from tests import chromium
from tests.live import Peer, add_device, upload_model
from tests.ml.models import trained
from tests.site import wait_for

SERIAL = Path(__file__).with_name("emulated_serial.js")
HEADSET = Path(__file__).parents[2] / "frontend/node_modules/iwer/build/iwer.min.js"


def reload_with(page, script):
    page.add_init_script(script)
    page.reload()


def test_glasses_on_web_serial_are_recognised_warned_of_shared_and_unplugged(site, visit):
    project = site.new_project()
    device, _ = add_device(site, project, model=upload_model(site, project, trained.live_model()))
    values = simulate_eyewear(["smile"], seed=5, seconds=5)[0].values.copy()
    lines = [",".join(f"{value:g}" for value in row) for row in values.tolist()]
    page = visit(f"/devices/{device}/#connect", site.owner)
    reload_with(page, f"window.glassesLines = {json.dumps(lines)};\n{SERIAL.read_text()}")
    page.get_by_role("form", name="Serial port").get_by_role("combobox").select_option("eyewear")
    page.get_by_role("button", name="Choose the port").click()
    expect(page.get_by_label("Current gesture")).to_contain_text("smile")
    expect(page.get_by_label("The 16 sensors on the glasses")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_text("The serial port is reconnecting.")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("The serial port streams from this page.")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text("0%")
    assert page.evaluate("openedAt") == 115_200
    chromium.assert_accessible(page)

    page.get_by_role("button", name="Save the last minute").click()
    page.evaluate("glassesLines = glassesLines.map((line) => line.replace(/^\\d+/, '4095'))")
    expect(page.get_by_role("link", name="Open the recording")).to_be_visible()
    expect(page.get_by_text("Saturated: optical_1.")).to_be_visible()

    page.get_by_role("link", name="Sharing and settings").click()
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("Read-only link").input_value()
    guest = visit(link, viewport=chromium.PHONE, color_scheme="dark")
    expect(guest.get_by_label("Event log")).to_contain_text("smile")
    expect(guest.get_by_label("Sensitivity")).to_have_count(0)
    chromium.assert_accessible(guest)
    assert guest.evaluate("document.documentElement.scrollWidth") <= chromium.PHONE["width"]
    page.get_by_role("button", name="Revoke").click()
    expect(guest.get_by_text("Its link was revoked.")).to_be_visible()
    assert httpx.get(link).status_code == 404

    overview = visit(f"/projects/{project}/live/", site.owner)
    expect(overview.get_by_role("link", name="Glasses")).to_contain_text("Streaming")
    assert site.owner.get(f"/api/devices/{device}/")["status"]["lost"] == 0
    chromium.assert_accessible(overview)
    page.evaluate("unplug()")
    expect(page.get_by_role("alert")).to_have_text("The serial device was disconnected.")
    expect(overview.get_by_role("link", name="Glasses")).to_contain_text("Offline")


def test_a_phone_streams_its_motion_through_the_devices_link_without_signing_in(site, visit):
    device, _ = add_device(site, site.new_project(), "Phone")
    phone = visit(site.owner.post(f"/api/devices/{device}/token/")["page"], viewport=chromium.PHONE)
    chromium.assert_accessible(phone)
    tools = phone.context.new_cdp_session(phone)
    for sensor, z in {"accelerometer": 9.8, "linear-acceleration": 0, "gyroscope": 1}.items():
        tools.send("Emulation.setSensorOverrideEnabled", {"enabled": True, "type": sensor})
        tools.send(
            "Emulation.setSensorOverrideReadings", {"type": sensor, "reading": {"xyz": {"x": 0, "y": 0, "z": z}}}
        )
    with Peer(site, f"/ws/devices/{device}/watch/", site.owner) as viewer:
        phone.get_by_role("button", name="Use the motion sensors").click()
        sample = viewer.expect("frame")["values"][-1]
    assert sample == pytest.approx([0, 0, 9.8, 0, 0, 57.3], abs=0.1)
    site.owner.call("DELETE", f"/api/devices/{device}/token/")
    expect(phone.get_by_role("alert")).to_contain_text("revoked")


def test_a_headset_streams_a_hand_that_the_dashboard_draws(site, visit):
    device, _ = add_device(site, site.new_project(), "Headset")
    page = visit(f"/devices/{device}/#connect", site.owner)
    emulate = """;
        window.headset = new IWER.XRDevice(IWER.metaQuest3);
        headset.installRuntime({forceInstall: true});
        headset.primaryInputMode = "hand";
    """
    reload_with(page, HEADSET.read_text() + emulate)
    with Peer(site, f"/ws/devices/{device}/watch/", site.owner) as viewer:
        page.get_by_role("button", name="Track my hands").click()

        def finger_gap():
            sample = viewer.expect("frame")["values"][-1]
            viewer.send("seen", frames=len(viewer.all("frame")))
            return math.dist(sample[12:15], sample[27:30])  # the tips of the thumb and the index finger

        assert finger_gap() > 0.03
        page.evaluate("headset.hands.right.updatePinchValue(1)")
        wait_for(lambda: finger_gap() < 0.02, what="a pinch")
    assert site.owner.get(f"/api/devices/{device}/")["stream"]["layout"]["name"] == "webxr25"
    expect(page.get_by_label("The hand in three dimensions")).to_be_attached()


def test_a_browser_says_which_sensors_it_lacks(site, visit):
    device, _ = add_device(site, site.new_project())
    page = visit(f"/devices/{device}/#connect", site.owner)
    reload_with(page, "delete Navigator.prototype.serial")
    expect(page.get_by_text("This browser has no Web Serial")).to_be_visible()
    expect(page.get_by_text("This browser has no WebXR headset")).to_be_visible()
    page.get_by_role("button", name="Use the motion sensors").click()
    expect(page.get_by_role("alert")).to_contain_text("No motion sensor answers")
