"""Short ways to say what is on a sheet."""

from types import SimpleNamespace

from kinesics_ml.labels.event import Event, to_microseconds


def event(label, start, end, **details):
    return Event(label, to_microseconds(start), to_microseconds(end), **details)


def guess(label, start, end, confidence, alternatives=()):
    return SimpleNamespace(event=event(label, start, end, confidence=confidence), alternatives=alternatives)


class Editor:
    """One person's view of a recording, through the API."""

    def __init__(self, client, recording):
        self.client, self.recording = client, recording
        self.id = self.state()["id"]

    def state(self):
        response = self.client.get(f"/api/recordings/{self.recording.pk}/sheet/")
        assert response.status_code == 200, response.content
        return response.json()

    def items(self, kind="event"):
        items = [item for item in self.state()["items"] if item["kind"] == kind]
        return sorted(items, key=lambda item: item["value"].get("start", 0))

    def send(self, *changes, **about):
        return self.client.post(f"/api/sheets/{self.id}/edits/", {"changes": changes, **about})

    def save(self, *changes, **about):
        response = self.send(*changes, **about)
        assert response.status_code == 201, response.content
        return response.json()

    def draw(self, label, start, end):
        return self.save({"kind": "event", "value": {"label": label, "start": start, "end": end}})

    def complete(self, start=0, end=60):
        return self.save({"kind": "stretch", "value": {"start": start, "end": end}})

    def hand_in(self):
        response = self.client.post(f"/api/sheets/{self.id}/hand-in/")
        assert response.status_code == 200, response.content


def changed(item, **fields):
    return {"kind": item["kind"], "id": item["id"], "base": item["version"], "value": item["value"] | fields}


def deleted(item):
    return changed(item) | {"value": None}
