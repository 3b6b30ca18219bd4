"""A data set to annotate on a running site, for the tests of the workspace."""

import subprocess
import sys

import numpy as np

SUGGEST = """
import sys, types, django
django.setup()
from kinesics_ml.labels.event import Event
from kinesics_web.annotation.suggestions import store_suggestions
from kinesics_web.datasets.models import Recording
guesses = [
    types.SimpleNamespace(event=Event(label, start * 10**6, end * 10**6, confidence=p), alternatives=[("pinch", 0.2)])
    for label, start, end, p in {guesses}
]
store_suggestions(Recording.objects.get(pk={recording}), guesses, "Run 1")
"""


def as_csv(times, **channels):
    """A missing value is a blank cell."""
    rows = np.column_stack([times, *channels.values()])
    lines = (",".join("" if np.isnan(cell) else f"{cell:.6f}" for cell in row) for row in rows)
    return "\n".join([",".join(["time", *channels]), *lines]).encode()


def waves(number):
    """20 seconds at 50 Hz."""
    times = np.arange(1000) / 50
    return as_csv(times, a=np.sin(times + number), b=np.cos(times * 3))


class Desk:
    """`take()` gives a recording that no test has used. `files` are further ones, found by name in `ids`."""

    def __init__(self, site, recordings, files=None):
        self.site, self.owner = site, site.owner
        self.project = site.new_project()
        self.colleague = site.new_member(self.project, "annotator")
        self.dataset = self.owner.post(f"/api/projects/{self.project}/datasets/", name="Desk")["id"]
        self.path = f"/api/datasets/{self.dataset}/"
        self.labels = {name: self.owner.post(f"{self.path}labels/", name=name)["id"] for name in ("wave", "pinch")}
        plain = {f"plain-{number}.csv": waves(number) for number in range(recordings)}
        parts = [("files", file) for file in (plain | (files or {})).items()]
        self.owner.wait_for_job(self.owner.call("POST", f"{self.path}uploads/", files=parts)["job"])
        self.ids = {row["name"]: row["id"] for row in self.owner.get(f"{self.path}recordings/")["results"]}
        self.unused = [self.ids[f"plain-{number}"] for number in range(recordings)]

    def take(self):
        return self.unused.pop(0)

    def sheet(self, recording, account=None):
        return (account or self.owner).get(f"/api/recordings/{recording}/sheet/")

    def values(self, recording, kind="event", account=None):
        values = [item["value"] for item in self.sheet(recording, account)["items"] if item["kind"] == kind]
        return sorted(values, key=lambda value: (value.get("start"), value.get("end")))

    def events(self, recording, account=None):
        names = {label["id"]: label["name"] for label in self.sheet(recording)["labels"]}
        return [(names[x["label"]], x["start"], x["end"]) for x in self.values(recording, account=account)]

    def draw(self, recording, *events, account=None, complete=False):
        values = [{"label": self.labels[label], "start": start, "end": end} for label, start, end in events]
        changes = [{"kind": "event", "value": value} for value in values]
        changes += [{"kind": "stretch", "value": {"start": 0, "end": 20}}] * complete
        (account or self.owner).post(f"/api/sheets/{self.sheet(recording, account)['id']}/edits/", changes=changes)

    def history(self, recording):
        return self.owner.get(f"/api/sheets/{self.sheet(recording)['id']}/edits/", limit=1000)["edits"][::-1]

    def give_out(self, recording, *accounts):
        members = self.owner.get(f"/api/projects/{self.project}/members/")["results"]
        ids = [row["user"] for row in members if row["username"] in [account.username for account in accounts]]
        self.owner.post(f"{self.path}blind/", annotators=ids, per_recording=len(ids), recordings=[recording])

    def suggest(self, recording, *guesses):
        """From a process of its own, which like a worker cannot reach the sockets."""
        environment = {"KINESICS_HOME": str(self.site.home), "DJANGO_SETTINGS_MODULE": "kinesics_web.settings"}
        program = SUGGEST.format(recording=recording, guesses=guesses)
        subprocess.run([sys.executable, "-c", program], env=self.site.environment | environment, check=True)
