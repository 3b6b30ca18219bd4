"""Chromium, for tests and benchmarks."""

import os
import shutil
from pathlib import Path

AXE = Path(__file__).parents[1] / "frontend/node_modules/axe-core/axe.min.js"
DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 780}
FLAGS = [
    *("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--enable-unsafe-swiftshader",  # WebGL without a GPU
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
]


def find_chromium():
    names = [os.environ.get("KINESICS_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)


def open_page(browser, site, account=None, viewport=DESKTOP, **options):
    """A page in a browser profile of its own, signed in as `account`. `page.errors` collects its script errors."""
    context = browser.new_context(base_url=site.url, viewport=viewport, **options)
    if account:
        context.add_cookies(
            [{"name": name, "value": value, "url": site.url} for name, value in account.cookies.items()]
        )
    page = context.new_page()
    page.errors = []

    def note(message):
        refused = "Failed to load resource" in message.text or "WebSocket connection" in message.text
        if message.type == "error" and not (refused and "status of 5" not in message.text):
            page.errors.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def assert_accessible(page):
    page.evaluate(AXE.read_text())
    faults = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    serious = {
        fault["id"]: [node["html"][:200] for node in fault["nodes"][:3]]
        for fault in faults
        if fault["impact"] in ("serious", "critical")
    }
    assert not serious, (page.url, serious)
