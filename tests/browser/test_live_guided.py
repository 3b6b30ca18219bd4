"""From a bare device to the right commands on the dashboard, without leaving its page."""

import csv
import re
import statistics

import pytest
from playwright.sync_api import expect

from tests import chromium
from tests.live import add_device, read_labels

COMMANDS = {"smile": "Turn on a light", "frown": "Turn off a light"}

# A camera that is lit while the wearer is told to act.
CAMERA = """() => { navigator.mediaDevices.getUserMedia = async () => {
    const canvas = Object.assign(document.createElement("canvas"), {width: 320, height: 240});
    const pen = canvas.getContext("2d");
    const stream = canvas.captureStream();
    setInterval(() => {
        if (!stream.active) return;
        const light = document.querySelector(".prompt.acting") ? 70 : 0;
        for (let x = 0; x < 320; x += 5) {
            pen.fillStyle = `hsl(0 0% ${light + 30 * Math.random()}%)`;
            pen.fillRect(x, 0, 5, 240);
        }
    }, 40);
    return stream;
} }"""
IS_LIT = """async ([url, moments]) => {
    const video = Object.assign(document.createElement("video"), {src: url});
    await new Promise((resolve, reject) => Object.assign(video, {onloadeddata: resolve, onerror: reject}));
    const [pen, lit] = [new OffscreenCanvas(1, 1).getContext("2d"), []];
    for (const moment of moments) {
        video.currentTime = moment;
        await new Promise((resolve, reject) => Object.assign(video, {onseeked: resolve, onerror: reject}));
        pen.drawImage(video, 0, 0);
        lit.push(pen.getImageData(0, 0, 1, 1).data[0] > 128);
    }
    return lit;
}"""


def start_simulator(page, wearer):
    page.get_by_role("link", name="Connect", exact=True).click()
    page.get_by_label("Wearer number").fill(str(wearer))
    page.get_by_role("button", name="Start the simulator").click()
    expect(page.get_by_role("heading", name="Signals")).to_be_visible()
    page.get_by_role("link", name="Record gestures", exact=True).click()


def fill(page, numbers):
    for label, number in numbers.items():
        page.get_by_label(label, exact=True).fill(str(number))


def start_part(page, title):
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    page.get_by_role("button", name="Start Space").click()


def test_guided_recording_training_and_calibration_give_the_right_commands(site, visit):
    owner, project = site.owner, site.new_project()
    dataset = owner.post(f"/api/projects/{project}/datasets/", name="Lights")["id"]
    for name, command in COMMANDS.items():
        owner.post(f"/api/datasets/{dataset}/labels/", name=name, command=command)
    device, _ = add_device(site, project)
    page = visit(f"/datasets/{dataset}/labels/", owner)
    page.get_by_role("link", name="Record these gestures").click()
    page.locator(f"a[href^='/devices/{device}/']").click()
    page.wait_for_url("**#record")
    page.goto(page.url.replace("#", "&seed=1#"))

    page.evaluate(CAMERA)
    # On a busy machine the stream can stall, and the prompts then wait for the wearer.
    page.add_locator_handler(
        page.get_by_role("button", name="Go on"), lambda button: button.click(), no_wait_after=True
    )
    page.route("**/captures/*/video/", lambda route: route.abort(), times=1)
    expect(page.get_by_label("Gesture set")).to_have_value("The labels of the data set “Lights”")
    fill(page, {"Repetitions": 3, "Each background (s)": 2, "Time to prepare (s)": 0.8, "Test runs": 1})
    fill(page, {"Repetitions in a test run": 1})
    page.get_by_label("Film the wearer").check()
    start_simulator(page, 1)  # on another tab, which the form must outlive
    chromium.assert_accessible(page)
    page.get_by_role("button", name="Begin").click()
    start_part(page, "Part 1 of 5: gestures")
    expect(page.locator(".overall")).to_have_text(re.compile("[2-5] of 6"))
    page.keyboard.press("r")
    start_part(page, "Part 2 of 5: background resting")
    for title in ("Part 3 of 5", "Part 4 of 5"):
        expect(page.get_by_role("heading", name=title)).to_be_visible()
        page.get_by_role("button", name="Skip this part").click()
    start_part(page, "Part 5 of 5: test 1")
    expect(page.locator(".pictures.numbered li")).to_have_count(2)
    chromium.assert_accessible(page)
    expect(page.get_by_label("This part")).to_have_js_property("value", 1)
    page.get_by_role("button", name="I made them all").click()
    expect(page.get_by_role("heading", name="The recordings are saved")).to_be_visible()
    page.get_by_label("Training effort").select_option("A first look")
    page.get_by_role("button", name="Train a live model").click()

    recordings = {row["name"]: row for row in owner.get(f"/api/datasets/{dataset}/recordings/")["results"]}
    splits = {name: row["split"] for name, row in recordings.items()}
    assert splits == {"p1 gestures": "train", "p1 background resting": "train", "p1 test 1": "test"}
    events, reviewed = read_labels(site, recordings["p1 gestures"]["id"])
    assert [label for label, _, _ in events] == ["smile", "frown"] * 3
    assert [end - start for _, start, end in events] == pytest.approx([1.5] * 6, abs=0.002)
    assert len(reviewed) >= 2  # what was redone is neither a gesture nor background
    filmed = owner.get(f"/api/recordings/{recordings['p1 gestures']['id']}/")
    moments = [filmed["video"]["offset"] + start + after for _, start, _ in events[-3:] for after in (-0.4, 0.4, 1.1)]
    lit = page.evaluate(IS_LIT, [filmed["video"]["url"], moments])
    # A wrong offset would show at every gesture, and a stalled camera only at one.
    assert [statistics.mode(lit[moment::3]) for moment in range(3)] == [False, True, True], lit

    expect(page.get_by_label("Current gesture")).to_be_visible(timeout=chromium.JOB_MS)
    start_simulator(page, 2)
    page.get_by_label("Purpose").select_option("calibration")
    fill(page, {"Wearer": "p2", "Repetitions": 2, "Time to prepare (s)": 0.8})
    page.get_by_role("button", name="Begin").click()
    start_part(page, "Part 1 of 1: calibration")
    expect(page.get_by_role("heading", name="The recordings are saved")).to_be_visible()
    page.route("**/api/jobs/*/", lambda route: route.abort())  # so its end is heard of only in the next session
    page.get_by_role("button", name="Calibrate to p2").click()
    page.get_by_role("button", name="Record more").click()
    page.get_by_role("button", name="Begin").click()
    page.unroute("**/api/jobs/*/")
    page.get_by_text("The new model now runs").wait_for(timeout=chromium.JOB_MS)
    page.get_by_role("button", name="End the session").click()
    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_role("combobox", name="Model").locator(":checked")).to_contain_text("for p2")

    for name, command in COMMANDS.items():
        page.get_by_role("button", name=f"Try {name}").click()
        expect(page.get_by_label("Current gesture")).to_have_text(name + command)
        expect(page.get_by_label("Current gesture")).to_contain_text("No gesture")
    page.keyboard.press("f")
    expect(page.get_by_label("Event log").get_by_text("Marked as a false alarm")).to_have_count(1)
    page.keyboard.press("1")
    expect(page.get_by_text("Marked a missed")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the last 30 days").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        [marked] = [(row["label"], row["command"]) for row in csv.DictReader(file) if row["false_alarm"] == "true"]
    assert marked in COMMANDS.items()
