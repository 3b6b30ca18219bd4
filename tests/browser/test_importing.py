from playwright.sync_api import expect

from kinesics_ml.recordings.folders import read_dataset, write_dataset
from kinesics_ml.recordings.simulation import hand_dataset
from tests.chromium import assert_accessible, settled
from tests.recording_files import logger_csv

DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def new_dataset(site):
    return site.owner.post(f"/api/projects/{site.new_project()}/datasets/", name="Walks")["id"]


def test_a_folder_becomes_a_data_set_that_can_be_searched_changed_and_exported(site, visit, tmp_path):
    write_dataset(hand_dataset(people=2, recordings=2, gestures=2), tmp_path / "hands")
    page = visit(f"/projects/{site.new_project()}/datasets/", site.owner)
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "hands")
    expect(page.get_by_text("4 recordings imported, 1 annotation file read.").last).to_be_visible()
    page.get_by_role("link", name="See the recordings").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("hands")
    assert_accessible(page)

    with page.expect_navigation():
        page.get_by_label("Split").select_option("test")
    page.get_by_label("Select this page").check()
    page.get_by_label("What to do").select_option("participant")
    page.get_by_placeholder("Participant", exact=True).fill("guest")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("cell", name="guest")).to_have_count(2)

    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Data-set folder").click()
    download.value.save_as(tmp_path / "out.zip")
    assert [entry.participant for entry in read_dataset(tmp_path / "out.zip").entries] == ["p1", "p1", "guest", "guest"]


def test_dropped_files_ask_their_question_once_and_can_be_corrected(site, visit):
    dataset = new_dataset(site)
    page = visit(f"/datasets/{dataset}/import/", site.owner, color_scheme="dark")
    timeless = {f"{name}.csv": logger_csv(seed=seed, times=False) for seed, name in enumerate("ab")}
    page.evaluate(DROP, timeless | {"broken.csv": "no numbers", "marks.txt": "1\t2\tnod\n"})
    expect(page.get_by_role("heading", name="3 files need an answer, 1 file was not imported.")).to_be_visible()
    assert_accessible(page)
    outcomes = page.url

    page.get_by_role("link", name="Answer").first.click()
    expect(page.get_by_role("img", name="ax over time")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Rate in Hz").fill("25")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("25 Hz, 4.0 s")).to_be_visible()

    settled(page).get_by_text("Channels (2)").click()
    page.get_by_role("group", name="Channels", exact=True).get_by_label("ay").uncheck()
    page.get_by_label("Do the same for other files").uncheck()
    page.get_by_role("button", name="Read it again").click()
    expect(page.get_by_text("100 frames, 1 channel")).to_be_visible()

    settled(page).goto(outcomes)
    page.get_by_role("link", name="Answer").click()
    page.get_by_label("Recording", exact=True).fill("b")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Audacity: 1 label for 1 recording.")).to_be_visible()
    settled(page)
    rows = site.owner.get(f"/api/datasets/{dataset}/recordings/", order="name")["results"]
    assert [(row["name"], row["rate"], row["gestures"]) for row in rows] == [("a", 25, 0), ("b", 25, 1)]


def test_an_upload_whose_request_is_lost_is_sent_again(site, visit):
    page = visit(f"/datasets/{new_dataset(site)}/", site.owner)
    for step in ("files", "start"):
        page.route(f"**/{step}/", lambda route: route.abort(), times=1)
    page.evaluate(DROP, {"a.csv": logger_csv()})
    expect(page.get_by_role("heading", name="1 recording imported.")).to_be_visible()


def test_the_pages_of_an_empty_data_set_say_what_to_do_without_a_script_error(site, visit):
    dataset = site.owner.post(f"/api/projects/{site.new_project()}/datasets/", name="Empty")["id"]
    page = visit(f"/datasets/{dataset}/", site.owner)
    for tab in ("Labels", "Gallery", "Crowd", "Import"):
        page.get_by_role("navigation", name="Data set").get_by_role("link", name=tab).click()
        page.wait_for_url(f"**/{tab.lower()}/")
        expect(page.locator(".empty")).to_be_visible()
