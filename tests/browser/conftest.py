import pytest
from playwright.sync_api import expect, sync_playwright

from tests import chromium
from tests.needs import lack

expect.set_options(timeout=chromium.PATIENCE_MS)


# Playwright leaves an event loop running in this thread until it stops, and Django refuses queries under one.
@pytest.fixture(scope="module")
def browser():
    if not chromium.find_chromium():
        lack("install Chromium (apt-get install chromium), or set KINESICS_CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def visit(browser, site):
    """visit(path, account) opens a page in a new browser profile. A script error on it fails the test."""
    pages = []

    def open_page(path, account=None, **options):
        pages.append(chromium.open_page(browser, site, account, **options))
        pages[-1].goto(path)
        return pages[-1]

    yield open_page
    for page in pages:
        page.context.close()
    assert [error for page in pages for error in page.errors] == []
