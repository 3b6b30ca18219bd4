"""From a zip of real hand recordings to an accepted suggestion."""

import csv
import re

import polars
from playwright.sync_api import expect

from tests import chromium
from tests.live import read_labels, zip_folder
from tests.site import wait_for


def test_a_model_trained_on_an_upload_suggests_labels_for_a_new_recording(site, visit, data, tmp_path):
    folder, owner, project = data / "shrec2021", site.owner, site.new_project()
    page = visit(f"/projects/{project}/datasets/", owner)
    archive = tmp_path / "shrec2021.zip"
    archive.write_bytes(zip_folder(folder))
    page.get_by_label("Choose files").set_input_files(archive)
    expect(page.get_by_role("link", name="See the recordings")).to_be_visible(timeout=chromium.JOB_MS)
    [dataset] = [one["id"] for one in owner.get(f"/api/projects/{project}/datasets/")["results"]]
    assert owner.get(f"/api/datasets/{dataset}/recordings/")["count"] == 180

    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Briefly").check()
    page.get_by_role("button", name="Start training").click()
    expect(page.locator("job-progress")).to_contain_text(
        re.compile(r"\d+%, about \d+ (s|min) left"), timeout=chromium.JOB_MS
    )
    expect(page.get_by_role("img", name="Training loss")).to_be_visible(timeout=chromium.JOB_MS)
    expect(page.get_by_role("heading", name="On the validation part")).to_be_visible(timeout=chromium.JOB_MS)
    chromium.assert_accessible(page)

    # A test recording, which the model has never seen. As a CSV, it is not the file that the site already has.
    text = polars.read_parquet(folder / "recordings/109.parquet").write_csv()
    page.goto(f"/datasets/{dataset}/import/")
    page.get_by_label("Choose files").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    expect(page.get_by_role("heading", name="1 recording imported.")).to_be_visible(timeout=chromium.JOB_MS)
    [new] = owner.get(f"/api/datasets/{dataset}/recordings/", q="new")["results"]
    page.get_by_role("link", name="new", exact=True).click()
    expect(page.locator(".timeline[aria-busy=false]")).to_be_visible()
    expect(page.locator(".skeleton canvas")).to_be_visible()
    suggestions = page.locator("#event-list li.suggestion")
    expect(suggestions.first).to_be_visible()
    assert read_labels(site, new["id"]) == ([], [])

    with (folder / "labels.csv").open() as file:
        truth = [row for row in csv.DictReader(file) if row["recording"] == "109"]
    suggestions.filter(has_text=re.compile("|".join(row["label"] for row in truth))).first.click()
    page.keyboard.press("a")
    expect(page.locator("#event-list li.event")).to_have_count(1)
    [(label, start, end)] = wait_for(lambda: read_labels(site, new["id"])[0])
    assert any(row["label"] == label and float(row["start"]) < end and start < float(row["end"]) for row in truth)
