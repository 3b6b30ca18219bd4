"""The workspace on an hour of 20 channels at 100 Hz with 500 events, beside Label Studio in the same run.

python -m venv /tmp/label-studio && /tmp/label-studio/bin/pip install label-studio==1.23.2
python -m benchmarks.workspace [--label-studio /tmp/label-studio/bin/label-studio] [--runs 3] [--long-hours 10]
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from playwright.sync_api import Browser, Page, sync_playwright
from websockets.sync.client import connect

from benchmarks.datasets import CHANNELS, write_recording
from benchmarks.label_studio import CALLS_OUT, as_result, run_label_studio
from tests import chromium
from tests.site import Site

EVENTS, CLIENTS, SAVING_SECONDS, STEPS = 500, 10, 8, 8
LABELS = ["nod", "shake", "smile", "wink", "frown"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

# A task that is posted from an animation frame runs once that frame has been painted.
PAINTED = (
    "() => new Promise((done) => requestAnimationFrame(() => scheduler.postTask(done, {priority: 'user-blocking'})))"
)
STEP = f"""async ([selector, type, options]) => {{
    const target = document.querySelector(selector);
    const {{left, top, width}} = target.getBoundingClientRect();
    const Kind = type === "wheel" ? WheelEvent : KeyboardEvent;
    const place = {{bubbles: true, cancelable: true, view: window, clientX: left + width / 2, clientY: top + 60}};
    const start = performance.now();
    target.dispatchEvent(new Kind(type, {{...place, ...options}}));
    await ({PAINTED})();
    return performance.now() - start;
}}"""

WATCH_FIRST_EVENT = f"""void (window.seen = new Promise((done) => {{
    const painted = {PAINTED};
    new MutationObserver(() => painted().then(() => done(performance.timeOrigin + performance.now())))
        .observe(document.querySelector("#event-list li"), {{subtree: true, characterData: true}});
}}))"""

Figures = defaultdict[str, list[float]]
Save = Callable[[int], None]


def spread_events(hours: float) -> list[tuple[str, float, float]]:
    every = hours * 3600 / EVENTS
    return [(LABELS[at % len(LABELS)], round(at * every + 1, 2), round(at * every + 3, 2)) for at in range(EVENTS)]


@contextmanager
def timed(figures: Figures, name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    figures[name].append(time.perf_counter() - start)


@contextmanager
def opened(browser: Browser, url: str, cookies: dict[str, str], drawn: str, figures: Figures) -> Iterator[Page]:
    """With an empty cache, so the bytes include the scripts and styles."""
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.add_cookies(
            [{"name": name, "value": value, "domain": "127.0.0.1", "path": "/"} for name, value in cookies.items()]
        )
        page, sizes = context.new_page(), []
        page.set_default_timeout(600_000)
        tools = context.new_cdp_session(page)
        tools.send("Network.enable", {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1})
        tools.send("Network.setBlockedURLs", {"urls": [CALLS_OUT]})
        tools.on("Network.loadingFinished", lambda message: sizes.append(message["encodedDataLength"]))
        tools.on(
            "Network.webSocketFrameReceived", lambda message: sizes.append(len(message["response"]["payloadData"]))
        )
        page.goto(url, wait_until="commit")
        page.wait_for_function(f"() => !!({drawn})", polling="raf")
        figures["Until drawn, s"].append(page.evaluate(f"({PAINTED})().then(() => performance.now())") / 1000)
        page.wait_for_timeout(1500)
        figures["Sent to open, MB"].append(sum(sizes) / 1e6)
        yield page


def time_steps(page: Page, selector: str, kind: str, options: dict[str, Any]) -> list[float]:
    """From the input to the end of the next frame, in milliseconds."""
    area = page.locator(selector).first.bounding_box()
    before, times = page.screenshot(clip=area), []
    for _ in range(STEPS):
        times.append(page.evaluate(STEP, [selector, kind, options]))
        page.wait_for_timeout(300)
    assert page.screenshot(clip=area) != before, f"{kind} {options} moved nothing"
    return times


def count_saves(open_client: Callable[[int], AbstractContextManager[Save]]) -> float:
    """Saves a second, by clients that each wait for one answer before they send the next."""

    def work(number: int) -> float:
        with open_client(number) as save:
            start, count = time.perf_counter(), 0
            while time.perf_counter() < start + SAVING_SECONDS:
                save(count := count + 1)
            return count / (time.perf_counter() - start)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(work, range(CLIENTS)))


class Kinesics:
    DRAWN = "document.querySelector('.timeline[aria-busy=false]') && document.querySelector('#event-list li')"
    TIMELINE = ".timeline canvas[role=img]"

    def __init__(self, site: Site) -> None:
        self.site, self.owner, self.project = site, site.owner, site.new_project()

    def import_file(self, path: Path, figures: Figures) -> None:
        self.dataset = f"/api/datasets/{self.owner.post(f'/api/projects/{self.project}/datasets/', name='B')['id']}/"
        with timed(figures, "Import, s"), path.open("rb") as file:
            self.owner.wait_for_job(
                self.owner.call("POST", f"{self.dataset}uploads/", files={"files": file})["job"], 3600
            )

    def add_events(self, hours: float) -> None:
        recording = self.owner.get(f"{self.dataset}recordings/")["results"][0]["id"]
        self.url = f"{self.site.url}/recordings/{recording}/"
        self.sheet = self.owner.get(f"/api/recordings/{recording}/sheet/")["id"]
        ids = {name: self.owner.post(f"{self.dataset}labels/", name=name)["id"] for name in LABELS}
        values = [{"label": ids[label], "start": start, "end": end} for label, start, end in spread_events(hours)]
        self.owner.post(f"/api/sheets/{self.sheet}/edits/", changes=[{"kind": "event", "value": x} for x in values])

    def look(self, browser: Browser, figures: Figures) -> None:
        with opened(browser, self.url, self.owner.cookies, self.DRAWN, figures) as page:
            figures["Zoom step, ms"] += time_steps(page, self.TIMELINE, "wheel", {"deltaY": -100})
            figures["Pan step, ms"] += time_steps(page, self.TIMELINE, "keydown", {"key": "PageDown"})

    def watch_colleague(self, browser: Browser, figures: Figures) -> None:
        """From a key in one browser to the frame that shows its edit in another."""
        other = self.site.new_member(self.project, "annotator")
        with (
            opened(browser, f"{self.url}?at=2", self.owner.cookies, self.DRAWN, defaultdict(list)) as here,
            opened(browser, f"{self.url}?at=2", other.cookies, self.DRAWN, defaultdict(list)) as there,
        ):
            here.evaluate(
                "addEventListener('keydown', (e) => { window.pressed = performance.timeOrigin + e.timeStamp })"
            )
            for turn in range(1, 21):
                there.evaluate(WATCH_FIRST_EVENT)
                here.keyboard.press(str(turn % len(LABELS) + 1))
                figures["Edit on a colleague's screen, ms"].append(there.evaluate("seen") - here.evaluate("pressed"))
                here.wait_for_timeout(100)

    @contextmanager
    def save_by(self, way: str, number: int) -> Iterator[Save]:
        """Moves the end of an event of its own. On the socket it hears all other edits too, as a browser does."""
        item = sorted(self.owner.get(f"/api/sheets/{self.sheet}/")["items"], key=lambda item: item["id"])[number]

        def edit(count: int) -> dict[str, Any]:
            value = item["value"] | {"end": item["value"]["start"] + 1 + count % 50 / 100}
            return {"changes": [{"kind": "event", "id": item["id"], "base": item["version"], "value": value}]}

        def post(count: int) -> None:
            item["version"] = self.owner.post(f"/api/sheets/{self.sheet}/edits/", **edit(count))["id"]

        if way == "api":
            yield post
            return
        address, headers = (
            f"{self.site.socket_url}/ws/sheets/{self.sheet}/",
            {"Authorization": f"Bearer {self.owner.token}"},
        )
        with connect(address, additional_headers=headers, proxy=None, max_queue=None) as socket:

            def send(count: int) -> None:
                socket.send(json.dumps({"type": "edit", **edit(count)}))
                while (message := json.loads(socket.recv()))["type"] != "saved":
                    assert message["type"] != "refused", message
                item["version"] = message["edit"]["id"]

            yield send


def measure_kinesics(folder: Path, browser: Browser, runs: int, long_hours: float) -> dict[str, Figures]:
    results: dict[str, Figures] = {"Kinesics": defaultdict(list)}
    with Site(folder, KINESICS_RELOAD_STATIC="0") as site:
        kinesics, figures = Kinesics(site), results["Kinesics"]
        kinesics.import_file(folder / "warm-up.csv", defaultdict(list))
        for _ in range(runs):
            kinesics.import_file(folder / "hour.csv", figures)
        kinesics.add_events(1)
        for _ in range(runs):
            kinesics.look(browser, figures)
        kinesics.watch_colleague(browser, figures)
        web: psutil.Process = site.child("web")
        cpu = sum(web.cpu_times()[:2])
        figures["Saves a second, 10 clients"].append(rate := count_saves(lambda n: kinesics.save_by("socket", n)))
        figures["  server CPU for each, ms"].append((sum(web.cpu_times()[:2]) - cpu) / SAVING_SECONDS / rate * 1000)
        figures["  through the REST API"].append(count_saves(lambda number: kinesics.save_by("api", number)))
        if long_hours:
            figures = results[f"Kinesics, {long_hours:g} h"] = defaultdict(list)
            write_recording(folder / "long.csv", long_hours)
            kinesics.import_file(folder / "long.csv", figures)
            kinesics.add_events(long_hours)
            for _ in range(runs):
                kinesics.look(browser, figures)
    return results


def measure_label_studio(command: Path, folder: Path, browser: Browser, runs: int) -> Figures:
    figures: Figures = defaultdict(list)
    with run_label_studio(command, folder / "label-studio") as studio:
        channels = [f"c{number}" for number in range(CHANNELS)]
        studio.import_file(studio.new_project(channels, LABELS), folder / "warm-up.csv")
        for _ in range(runs):
            project = studio.new_project(channels, LABELS)
            with timed(figures, "Import, s"):
                studio.import_file(project, folder / "hour.csv")
        task, result = studio.only_task(project), as_result(spread_events(1))
        studio.call("POST", f"/api/tasks/{task}/annotations/", json={"result": result})

        url, channel = f"{studio.url}/projects/{project}/data?task={task}", ".htx-timeseries-channel"
        drawn = f"document.querySelectorAll('{channel}:has(path[d])').length >= {CHANNELS}"
        for _ in range(runs):
            with opened(browser, url, studio.sign_in(), drawn, figures) as page:
                zoom, right = {"deltaY": -20, "ctrlKey": True}, {"key": "ArrowRight", "keyCode": 39, "which": 39}
                figures["Zoom step, ms"] += time_steps(page, f"{channel} svg > g", "wheel", zoom)
                figures["Pan step, ms"] += time_steps(page, channel, "keydown", right)

        @contextmanager
        def save_by(number: int) -> Iterator[Save]:
            """Its editor saves by sending the whole annotation. Each client has its own, so none erases another's."""

            def save(count: int) -> None:
                moved = result[0] | {"value": result[0]["value"] | {"end": 2 + count % 50 / 100}}
                http.patch(f"/api/annotations/{own[number]}/", json={"result": [moved, *result[1:]]}).raise_for_status()

            with studio.new_client() as http:
                yield save

        own = [
            studio.call("POST", f"/api/tasks/{task}/annotations/", json={"result": result})["id"]
            for _ in range(CLIENTS)
        ]
        figures["Saves a second, 10 clients"].append(count_saves(save_by))
    return figures


def print_table(results: dict[str, Figures]) -> None:
    def cell(values: list[float]) -> str:
        shown = [
            f"{value:.0f}" if value >= 20 else f"{value:.2f}" for value in (median(values), min(values), max(values))
        ]
        return shown[0] if len(values) == 1 else "{} ({}–{})".format(*shown)

    print("| Median (least–most) |", " | ".join(results), "|\n|" + " --- |" * (len(results) + 1))
    for name in list(results["Kinesics"]):
        print(f"| {name} |", " | ".join(cell(each[name]) if each[name] else "" for each in results.values()), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--label-studio", type=Path, help="its command, from an environment of its own")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--long-hours", type=float, default=10, help="0 leaves the long recording out")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        write_recording(folder / "warm-up.csv", 0.01)
        write_recording(folder / "hour.csv", 1)
        flags = [*chromium.FLAGS, ONLY_LOOPBACK]
        browser = playwright.chromium.launch(executable_path=chromium.find_chromium(), args=flags)
        results = measure_kinesics(folder, browser, arguments.runs, arguments.long_hours)
        try:
            if arguments.label_studio:
                command = arguments.label_studio.absolute()
                results["Label Studio"] = measure_label_studio(command, folder, browser, arguments.runs)
        finally:
            print_table(results)


if __name__ == "__main__":
    main()
