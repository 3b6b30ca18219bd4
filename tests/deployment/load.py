"""Participants, annotators and an uploader who keep working, and note what the server acknowledged."""

import csv
import io
import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx

from tests.site import wait_for

PATIENCE_SECONDS = 90


def recording_file(number, rows=2000):
    return f"take-{number}.csv", "time,x\n" + "".join(f"{row / 10},{row % 97 + number}\n" for row in range(rows))


class Load:
    """Like our own pages, each client sends the same thing again until it gets an answer."""

    def __init__(self, site):
        self.site, self.owner, self.project = site, site.owner, site.new_project()
        self.urls = itertools.cycle([site.url, getattr(site, "other", site.url)])
        self.study = self.owner.post(f"/api/projects/{self.project}/studies/", template="face-commands")["id"]
        opened = self.owner.call("PATCH", f"/api/studies/{self.study}/", json={"state": "open", "quota": None})
        self.link = urlsplit(opened["link"]).path
        self.dataset = self.owner.post(f"/api/projects/{self.project}/datasets/", name="Takes")["id"]
        self.label = self.owner.post(f"/api/datasets/{self.dataset}/labels/", name="wave")["id"]
        first = self.owner.call("POST", f"/api/datasets/{self.dataset}/uploads/", files={"files": recording_file(0)})
        self.owner.wait_for_job(first["job"])
        self.recording = self.owner.get(f"/api/datasets/{self.dataset}/recordings/")["results"][0]["id"]
        self.sheet = self.owner.get(f"/api/recordings/{self.recording}/sheet/")["id"]
        self.numbers = itertools.count(1)
        self.answers, self.edits, self.uploads, self.refusals = [], [], [0], Counter()

    def __enter__(self):
        self.working, self.threads = True, ThreadPoolExecutor(8)
        work = [self._take_part] * 3 + [self._annotate] * 2 + [self._upload]
        self.clients = [self.threads.submit(self._repeat, one) for one in work]
        self.wait_for_more()
        return self

    def __exit__(self, *error):
        self.working = False
        self.threads.shutdown()
        for client in self.clients:
            client.result()

    def wait_for_more(self):
        """Until each kind of work has been acknowledged twice more."""
        goals = [(kind, len(kind) + 2) for kind in (self.answers, self.edits, self.uploads)]

        def reached():
            for client in self.clients:
                assert not client.done(), client.exception()
            return all(len(kind) >= goal for kind, goal in goals)

        wait_for(reached, PATIENCE_SECONDS, "the work to go on")

    def wait_for_jobs(self):
        def jobs():
            return self.owner.get(f"/api/projects/{self.project}/jobs/", page_size=1000)["results"]

        wait_for(lambda: all(job["ended"] for job in jobs()), 120, "the jobs to end")
        return jobs()

    def assert_nothing_lost_or_doubled(self):
        assert [job["error"] for job in self.wait_for_jobs() if job["state"] != "done"] == []
        assert self.stored(self.owner) == (sorted(self.answers), sorted(self.edits), sorted(self.uploads))

    def stored(self, account):
        """The numbers of the answers, edits and uploads that a site holds. Every recording must be readable."""
        table = account.http.get(f"/api/studies/{self.study}/answers/", params={"table": "proposals"})
        answers = [int(row["proposal"].split()[-1]) for row in csv.DictReader(io.StringIO(table.text))]
        items = account.get(f"/api/recordings/{self.recording}/sheet/")["items"]
        edits = [round(item["value"]["start"] * 100) for item in items if item["kind"] == "event"]
        recordings = account.get(f"/api/datasets/{self.dataset}/recordings/", page_size=1000)["results"]
        for recording in recordings:
            frames = account.http.get(f"/api/recordings/{recording['id']}/frames/", params={"start": 0, "end": 200})
            assert int.from_bytes(frames.raise_for_status().content[:4], "little") == 2000
        return sorted(answers), sorted(edits), sorted(int(one["name"].split("-")[1]) for one in recordings)

    def _repeat(self, work):
        while self.working:
            with httpx.Client(timeout=30, verify=False) as http:  # plain HTTP, so it need not load certificates
                work(http)

    def _send(self, http, path, **options):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.1)
            try:
                response = http.post(next(self.urls) + path, **options)
            except httpx.TransportError:
                self.refusals["no answer"] += 1
                continue
            if response.status_code < 500:
                assert response.is_success, response.text
                return response.json()
            self.refusals[response.status_code] += 1
        raise AssertionError(f"{path} was never acknowledged: {self.refusals}")

    def _take_part(self, http):
        screen = self._send(http, f"{self.link}start/", json={"consents": True})
        while self.working and (page := screen["page"])["kind"] != "end":
            number, value = next(self.numbers), {"choices": [1, 0] if page["kind"] == "quiz" else [0], "text": "None."}
            if page["kind"] == "referent":
                value = {"proposals": [{"text": f"smile for {number}", "ratings": [4] * len(page["ratings"])}]}
            body = {"ticket": screen["ticket"], "turn": screen["turn"], "nonce": str(number), "value": value}
            screen = self._send(http, f"{self.link}answers/", json=body)
            assert screen["turn"] == body["turn"] + 1, screen
            if page["kind"] == "referent":
                self.answers.append(number)

    def _annotate(self, http):
        number = next(self.numbers)
        event = {"label": self.label, "start": number / 100, "end": (number + 1) / 100}
        body = {"id": f"edit-{number:011}", "changes": [{"kind": "event", "id": f"item-{number:011}", "value": event}]}
        self._send(http, f"/api/sheets/{self.sheet}/edits/", json=body, headers=self.owner.http.headers)
        self.edits.append(number)

    def _upload(self, http):
        number = next(self.numbers)
        files = {"files": recording_file(number)}
        self._send(http, f"/api/datasets/{self.dataset}/uploads/", files=files, headers=self.owner.http.headers)
        self.uploads.append(number)
        time.sleep(0.4)
