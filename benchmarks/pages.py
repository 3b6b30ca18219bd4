"""Starting, the demo, and the server's time for every page and API reading: `python -m benchmarks.pages`."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from html import unescape
from statistics import median

from tests.site import Account, Site

SLOWEST = 12


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def crawl(account: Account, start: list[str]) -> dict[str, tuple[float, float]]:
    """The first and the usual time of one page of each kind that links lead to."""
    found: dict[str, tuple[float, float]] = {}
    waiting = list(start)
    while waiting:
        path = waiting.pop(0)
        kind = re.sub(r"\d+|\?.*", "N", path)
        if kind in found or path.startswith("/static/"):
            continue
        responses = [account.http.get(path) for _ in range(4)]
        seconds = [response.elapsed.total_seconds() for response in responses]
        found[kind] = seconds[0], median(seconds[1:])
        if "html" in responses[0].headers.get("content-type", ""):
            waiting += map(unescape, re.findall(r'(?:href|src)="(/[^"#]*)', responses[0].text))
    return found


def main() -> None:
    command = [sys.executable, "-m", "kinesics_web", "--help"]
    print(f"kinesics --help: {median(timed(lambda: subprocess.check_output(command)) for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, KINESICS_RELOAD_STATIC="0")
        try:
            print(f"First start: {timed(site.start):.1f} s")
            owner = site.sign_up(site.setup_link, "owner")
            site.stop()
            print(f"Later start: {timed(site.start):.1f} s")
            began, project = time.perf_counter(), owner.post("/api/demo/")["id"]
            print(f"Demo made: {time.perf_counter() - began:.1f} s")
            for job in reversed(owner.get(f"/api/projects/{project}/jobs/")["results"]):
                print(f"{owner.wait_for_job(job['id'])['title']}: done at {time.perf_counter() - began:.0f} s")
            pages = crawl(owner, ["/"])
        finally:
            site.stop()
    print(f"{len(pages)} kinds of page; the median takes {1000 * median(usual for _, usual in pages.values()):.0f} ms")
    for kind, (first, usual) in sorted(pages.items(), key=lambda page: -page[1][0])[:SLOWEST]:
        print(f"{kind:60} first {1000 * first:5.0f} ms, then {1000 * usual:4.0f} ms")


if __name__ == "__main__":
    main()
