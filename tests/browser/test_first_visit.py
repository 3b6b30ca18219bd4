"""A new site, as its owner first meets it."""

import re

import pytest
from playwright.sync_api import expect

from tests import chromium
from tests.browser.every_page import add_the_rest, check_every_page
from tests.site import PASSWORD, Site


@pytest.fixture
def site(tmp_path):
    """Nobody has an account on it yet."""
    fresh = Site(tmp_path).start()
    yield fresh
    fresh.stop()


def create_account(page, username):
    chromium.assert_accessible(page)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def test_the_printed_link_leads_to_a_demo_of_all_three_jobs_and_every_page_is_accessible(site, visit):
    page = visit(site.setup_link)
    create_account(page, "owner")
    page.get_by_role("button", name="Make a demo project").click()
    expect(page.get_by_role("navigation", name="Main")).to_contain_text("Simulated")
    for name in ("Review suggestions", "Open the dashboard"):  # the page reloads itself as each training ends
        expect(page.get_by_role("link", name=name)).to_be_visible(timeout=chromium.JOB_MS)
    overview = chromium.settled(page).url

    page.get_by_role("link", name="See agreement").click()
    expect(page.get_by_role("main")).to_contain_text("κ")

    page.goto(overview)
    page.get_by_role("link", name="Review suggestions").click()
    expect(page.locator("#event-list li.suggestion").first).to_be_visible()
    page.keyboard.press("a")
    expect(page.locator("#event-list li.event")).to_have_count(1)

    page.goto(overview)
    page.get_by_role("link", name="Open the dashboard").click()
    page.get_by_role("button", name=re.compile("simulat", re.IGNORECASE)).first.click()
    expect(page.get_by_label("Event log").locator(".label").first).to_be_visible()

    page.get_by_role("link", name="Members").click()
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("Invitation link").input_value()
    chromium.assert_accessible(page)
    colleague = visit(link, color_scheme="dark", viewport=chromium.PHONE)
    create_account(colleague, "colleague")
    expect(colleague.get_by_role("heading", name="Demo")).to_be_visible()
    chromium.assert_accessible(colleague)

    owner, second = (
        site.adopt(name, each.context.cookies()) for name, each in (("owner", page), ("colleague", colleague))
    )
    paths = add_the_rest(owner, second, int(re.findall(r"\d+", overview)[-1]))
    assert check_every_page(page, paths) == {"/s/annotate/<slug>/tasks/<pk>/"}  # the crowd's own test checks that one

    page = visit("/api/docs/", owner)
    page.get_by_text("projects", exact=True).click()
    expect(page.get_by_text("/api/projects/", exact=True).first).to_be_visible()
    chromium.assert_accessible(page)
