import re

from playwright.sync_api import expect

from tests.recording_files import logger_csv
from tests.site import wait_for


def test_a_job_that_ends_does_not_cancel_the_link_that_was_just_clicked(site, visit):
    project = site.new_project()
    page = visit(f"/projects/{project}/datasets/", site.owner)
    page.get_by_label("Choose files").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": logger_csv().encode()}
    )
    expect(page.get_by_role("heading", name="1 recording imported.")).to_be_visible()
    [job] = site.owner.get(f"/api/projects/{project}/jobs/")["results"]

    polls, clicks = [], []
    page.route("**/api/jobs/*/", lambda route: polls.append(route))
    page.route("**/members/", lambda route: clicks.append(route))
    page.goto(f"/jobs/{job['id']}/?then=open")
    page.get_by_role("link", name="Members").click(no_wait_after=True)
    wait_for(lambda: page.wait_for_timeout(20) or (polls and clicks), what="both requests")
    with page.expect_response("**/api/jobs/*/"):
        polls[0].continue_()
    page.wait_for_timeout(1000)  # for the page to hear that the job is done
    clicks[0].continue_()
    expect(page).to_have_url(re.compile("/members/$"))
