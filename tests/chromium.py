"""Chromium, for tests and benchmarks."""

import os
import shutil
from pathlib import Path

AXE = Path(__file__).parents[1] / "frontend/node_modules/axe-core/axe.min.js"
DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 780}
# This list replaces Playwright's own, so it repeats those that bear on pages or on the network.
DISABLED = [
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding", "MediaRouter"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect", "LensOverlay"),
    *("OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch"),
    # Each profile would load two pages for its address bar, which costs more than most tests do.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "PreloadTopChromeWebUI"),
]
PATIENCE_MS = 90_000  # a busy machine is several times slower
JOB_MS = 600_000
FLAGS = [
    f"--disable-features={','.join(DISABLED)}",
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
    context.set_default_timeout(PATIENCE_MS)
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


def settled(page):
    """Wait until the page's styles and scripts have loaded, and no job will reload it."""
    page.wait_for_function(
        "() => document.readyState === 'complete' && !document.querySelector('job-progress[then=reload]')"
    )
    return page


def second_click(target):
    """Only the second half of a double click, whose first half brought `target` under the pointer."""
    target.hover()
    target.page.mouse.down(click_count=2)
    target.page.mouse.up(click_count=2)


def assert_accessible(page):
    if not settled(page).evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    faults = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    serious = {
        fault["id"]: [node["html"][:200] for node in fault["nodes"][:3]]
        for fault in faults
        if fault["impact"] in ("serious", "critical")
    }
    assert not serious, (page.url, serious)
