"""From real recordings to live predictions in a browser."""

import csv

from playwright.sync_api import expect

from tests import chromium
from tests.live import streaming, zip_folder


def test_a_model_trained_on_the_site_recognises_a_replayed_recording_in_a_second_browser(site, visit, data):
    folder, owner, project = data / "earable-head", site.owner, site.new_project()
    dataset = owner.post(f"/api/projects/{project}/datasets/", name="Earable")["id"]
    files = {"files": ("earable-head.zip", zip_folder(folder))}
    owner.wait_for_job(owner.call("POST", f"/api/datasets/{dataset}/uploads/", files=files)["job"])
    model = owner.post(f"/api/projects/{project}/models/", dataset=dataset, live=True, effort=0.1)

    page = visit(f"/projects/{project}/live/", owner)
    page.get_by_role("link", name="Add a device").click()
    page.get_by_label("Name").fill("Earbud")
    page.get_by_label("Model").select_option(str(model["id"]))
    page.get_by_role("button", name="Add the device").click()
    page.get_by_role("link", name="Connect a sensor").click()
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("Token", exact=True).input_value()
    chromium.assert_accessible(page)
    owner.wait_for_job(model["job"], chromium.JOB_MS / 1000)

    second = visit(page.url.split("#")[0], site.new_member(project, "viewer"))
    expect(second.get_by_text("Nothing streams yet")).to_be_visible()
    with (folder / "labels.csv").open() as file:
        truth = [row["label"] for row in csv.DictReader(file) if row["recording"] == "s5_roll_left"]
    with streaming(site, token, folder / "recordings/s5_roll_left.parquet", "--speed", 12) as device:
        expect(second.get_by_label("Current gesture")).to_contain_text(truth[0])
        assert device.poll() is None  # so it arrived while the recording was still playing
        printed, messages = device.communicate(timeout=120)
        assert device.returncode == 0, messages

    log = second.get_by_label("Event log").locator(".label")
    expect(log).to_have_count(len(printed.splitlines()))
    right = log.all_inner_texts().count(truth[0])
    assert right >= 0.85 * max(len(truth), log.count())
    assert right <= len(truth) + 2
    chromium.assert_accessible(second)
