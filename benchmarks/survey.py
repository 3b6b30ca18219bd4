"""A crowd at once on the paper's study: `python -m benchmarks.survey`.

It starts a site of its own on loopback. Everyone arrives within the first pause, by Prolific's link, and then answers
a page after each pause, while a researcher watches the live page.
Afterwards the stored answers are compared with those that were sent.
"""

import argparse
import asyncio
import csv
import io
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from statistics import median, quantiles
from typing import Any
from urllib.parse import urljoin

import httpx

from tests.site import Site

TEXTS = ["smile", "raise both eyebrows and hold them", "I would tilt my head to the left, then wink twice", "nod"]
RIGHT_IN_THE_QUIZ = [1, 0]
WATCH_SECONDS = 2


class Crowd:
    def __init__(self, link: str, pause: float, pages: int) -> None:
        self.link, self.pause, self.pages = link, pause, pages
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.sent: Counter[tuple[str, str]] = Counter()
        self.acknowledged = 0
        self.failures: Counter[str] = Counter()

    async def call(self, kind: str, http: httpx.AsyncClient, url: str, body: Any = None) -> httpx.Response:
        began = time.perf_counter()
        response = await (http.get(url) if body is None else http.post(url, json=body))
        self.seconds[kind].append(time.perf_counter() - began)
        return response.raise_for_status()

    async def take_part(self, number: int, due: float) -> None:
        chance, query = random.Random(number), f"?PROLIFIC_PID={number:024x}"
        # It is plain HTTP, and loading the certificates 500 times would stall this process.
        async with httpx.AsyncClient(timeout=60, verify=False, limits=httpx.Limits(keepalive_expiry=60)) as http:
            try:
                await asyncio.sleep(due - time.monotonic())
                await self.call("open the link", http, self.link + query)
                for name in ("survey.css", "survey.js"):
                    await self.call("script, styles", http, urljoin(self.link, f"/static/{name}"))
                screen = (await self.call("consent", http, f"{self.link}start/{query}", {"consents": True})).json()
                while screen["page"]["kind"] != "end" and screen["turn"] < self.pages:
                    due += self.pause  # by the clock, so that a slow server does not lighten its own load
                    await asyncio.sleep(due - time.monotonic())
                    screen = await self.answer(http, screen, f"{chance.choice(TEXTS)} ({number})", chance)
            except httpx.HTTPError as error:
                self.failures[repr(error)[:80]] += 1

    async def answer(self, http: httpx.AsyncClient, screen: Any, text: str, chance: random.Random) -> Any:
        page = screen["page"]
        value: dict[str, Any] = {"choices": RIGHT_IN_THE_QUIZ if page["kind"] == "quiz" else [0], "text": "No idea."}
        if page["kind"] == "referent":
            value = {"proposals": [{"text": text, "ratings": [chance.randint(1, 7) for _ in page["ratings"]]}]}
            self.sent[page["name"], text] += 1
        body = {"ticket": screen["ticket"], "turn": screen["turn"], "nonce": "crowd", "value": value}
        following = (await self.call("answer", http, f"{self.link}answers/", body)).json()
        if following["turn"] != screen["turn"] + 1:
            raise httpx.HTTPError(f"The answer was not taken: {following['nudge']}")
        self.acknowledged += 1
        return following

    async def watch(self, url: str, token: str) -> None:
        async with httpx.AsyncClient(timeout=60, headers={"Authorization": f"Bearer {token}"}) as http:
            while True:
                await self.call("live page", http, url)
                await asyncio.sleep(WATCH_SECONDS)

    async def run(self, people: int, progress_url: str, token: str) -> None:
        watching, began = asyncio.create_task(self.watch(progress_url, token)), time.monotonic() + 1
        chance = random.Random(0)
        await asyncio.gather(*(self.take_part(n, began + chance.uniform(0, self.pause)) for n in range(people)))
        watching.cancel()


def read_table(site: Site, study: int, table: str) -> list[dict[str, str]]:
    response = site.owner.http.get(f"/api/studies/{study}/answers/", params={"table": table}).raise_for_status()
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=500)
    parser.add_argument("--pause", type=float, default=10, help="seconds between a person's answers")
    parser.add_argument("--pages", type=int, default=23, help="answers by each person; the study has 23 pages")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Site(folder, KINESICS_RELOAD_STATIC="0") as site:
        study = site.owner.post(f"/api/projects/{site.new_project()}/studies/", template="face-commands")["id"]
        site.owner.call("PUT", f"/api/studies/{study}/recruiting/", json={"service": "prolific", "completed": "DONE"})
        opened = site.owner.call("PATCH", f"/api/studies/{study}/", json={"state": "open", "quota": options.people})
        crowd = Crowd(opened["link"].split("?")[0], options.pause, options.pages)
        web = site.child("web")
        cpu_before = sum(web.cpu_times()[:2])
        asyncio.run(crowd.run(options.people, f"{site.url}/api/studies/{study}/progress/", site.owner.token))
        cpu, memory = sum(web.cpu_times()[:2]) - cpu_before, web.memory_info().rss
        stored = Counter((row["referent"], row["proposal"]) for row in read_table(site, study, "proposals"))
        pages = len(read_table(site, study, "pages"))

    print(f"{options.people} participants, each answering every {options.pause:g} s")
    print(f"{'':16}{'calls':>7}{'median':>10}{'p95':>10}{'p99':>10}{'worst':>10}")
    for kind, seconds in crowd.seconds.items():
        cuts = quantiles(seconds, n=100, method="inclusive")
        figures = "".join(f"{1000 * each:7.0f} ms" for each in (median(seconds), cuts[94], cuts[98], max(seconds)))
        print(f"{kind:16}{len(seconds):7}{figures}")
    lost, doubled = (crowd.sent - stored).total(), (stored - crowd.sent).total()
    print(f"Pages: {crowd.acknowledged} acknowledged, {pages} stored.")
    print(
        f"Proposals: {crowd.sent.total()} sent, {lost} lost, {doubled} doubled. Failures: {dict(crowd.failures) or 0}."
    )
    calls = sum(map(len, crowd.seconds.values()))
    print(f"Web process: {1000 * cpu / calls:.1f} ms of CPU a call, {memory / 1e6:.0f} MB.")
    return int(bool(lost or doubled or crowd.failures or pages != crowd.acknowledged))


if __name__ == "__main__":
    sys.exit(main())
