"""Starting, the demo, and the server's time for every page, download and API reading: `python -m benchmarks.pages`.

It follows the demo's links and asks for every route, and again when a project has ten times the usual size.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from html import unescape
from statistics import median
from typing import Any

import django

from tests.site import Account, Site

LIMIT = 0.3
SLOWEST = 8
TEN_TIMES = {"people": 960, "recordings": 10_000, "blind": 1000, "events": 2000, "others": 100}
ENDINGS = ("svg", "pdf", "png", "csv", "xlsx", "tex")

Times = dict[str, tuple[float, float]]


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def crawl(account: Account, start: list[str], seen: set[str]) -> Times:
    """The first and the later time of one page of each kind, from these and from what their links lead to."""
    found: Times = {}
    waiting = list(start)
    while waiting:
        path = waiting.pop(0)
        kind = re.sub(r"(?<=/)([0-9a-f]{12,}|\d+)(?=[/.])|(?<=[/])[\w-]{30,}", "N", path)
        kind = re.sub(r"(?<!table)(?<!format)=[^&]*", "", kind)
        if kind in seen or path.startswith("/static/"):
            continue
        seen.add(kind)
        first = account.http.get(path)
        assert first.status_code < 500, path
        if first.status_code < 400:
            found[kind] = first.elapsed.total_seconds(), account.http.get(path).elapsed.total_seconds()
        if "html" in first.headers.get("content-type", ""):
            waiting += map(unescape, re.findall(r'(?:href|src)="(/[^"#]*)', first.text))
    return found


def report(title: str, pages: Times) -> None:
    over = [sum(times[at] > LIMIT for times in pages.values()) for at in range(2)]
    print(
        f"\n{title}: {len(pages)} kinds of page, download and API reading. "
        f"The median takes {1000 * median(later for _, later in pages.values()):.0f} ms. "
        f"Over {1000 * LIMIT:.0f} ms: {over[0]} the first time, {over[1]} the next."
    )
    for place, (kind, (first, later)) in enumerate(sorted(pages.items(), key=lambda page: -max(page[1]))):
        if place < SLOWEST or max(first, later) > LIMIT:
            print(f"  {kind:60} first {1000 * first:5.0f} ms, then {1000 * later:4.0f} ms")


def furnish_site(site: Site, owner: Account) -> Any:
    """A second project with a row of every kind. This process writes to the site's database, and its workers help."""
    os.environ.update(site.environment, KINESICS_HOME=str(site.home), KINESICS_ALLOWED_HOSTS="testserver")
    os.environ["DJANGO_SETTINGS_MODULE"] = "kinesics_web.settings"
    django.setup()
    from rest_framework.test import APIClient

    from kinesics_web.accounts.models import User
    from kinesics_web.projects.members import create_project
    from tests.web.furnished import furnish

    api: Any = APIClient()
    api.user = User.objects.get(username=owner.username)
    api.force_login(api.user)
    project = create_project(api.user, "Furnished")

    def wait_for_jobs() -> Any:
        for job in project.jobs.all():
            owner.wait_for_job(job.pk)
        return project.jobs.all()

    return furnish(api, project, wait_for_jobs)


def measure(site: Site, owner: Account) -> None:
    began, project = time.perf_counter(), owner.post("/api/demo/")["id"]
    print(f"Demo made: {time.perf_counter() - began:.1f} s")
    for job in reversed(owner.get(f"/api/projects/{project}/jobs/")["results"]):
        print(f"{owner.wait_for_job(job['id'])['title']}: done at {time.perf_counter() - began:.0f} s")
    demo = crawl(owner, ["/"], set())

    ids = furnish_site(site, owner)
    from tests.web.access.walking import list_readings
    from tests.web.grown import Size, grow

    paths = list_readings(ids, ENDINGS)
    report("The demo, and a project of its size for the other routes", demo | crawl(owner, paths, set(demo)))
    grow(ids, Size(**TEN_TIMES))
    report("1,000 people, 10,000 recordings, 100 of all else", crawl(owner, paths, set()))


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
            measure(site, owner)
        finally:
            site.stop()


if __name__ == "__main__":
    main()
