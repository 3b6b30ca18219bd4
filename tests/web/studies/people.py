"""Studies and participants for tests, through the API and the public link."""

import secrets
from datetime import timedelta

from django.utils import timezone
from rest_framework.test import APIClient

from kinesics_web.studies.models import Participant, Study

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)
WEBM = b"\x1a\x45\xdf\xa3\x9f\x42\x86\x81\x01\x42\x82\x84webm" + bytes(40)
EASE = {"name": "ease", "question": "It is easy.", "points": 5}
QUIZ = [{"question": "Hands?", "options": ["Yes", "No"], "correct": 1}]
PROLIFIC = {
    "service": "prolific",
    "completed": "DONE",
    "no_consent": "NO",
    "screened_out": "OUT",
    "failed_check": "FAIL",
}


def read_design(api, study):
    return api.get(f"/api/studies/{study.pk}/design/").json()


def edit(api, study, corrects=False, **changes):
    saved = read_design(api, study)
    body = {"design": saved["design"] | changes, "revision": saved["revision"], "corrects": corrects}
    return api.put(f"/api/studies/{study.pk}/design/", body)


def make_study(api, project, *, quota=None, recruiting=None, **design):
    """An open study that asks for "Play" and then "Stop", and nothing else unless told."""
    study = Study.objects.get(pk=api.post(f"/api/projects/{project.pk}/studies/", {}).json()["id"])
    plain = {"briefing": "", "ratings": [], "order": "fixed", "referents": [{"name": "Play"}, {"name": "Stop"}]}
    response = edit(api, study, **plain | design)
    assert response.status_code == 200, response.json()
    if recruiting:
        assert api.put(f"/api/studies/{study.pk}/recruiting/", recruiting).status_code == 200
    assert api.patch(f"/api/studies/{study.pk}/", {"state": "open", "quota": quota}).status_code == 200
    study.refresh_from_db()
    return study


class Person:
    """One browser, with its cookies."""

    def __init__(self, study, query=""):
        self.study, self.query, self.client = study, query, APIClient(enforce_csrf_checks=True)
        self.open()

    def open(self):
        self.response = self.client.get(self.study.public_path + self.query)
        self.screen = self.response.context["screen"]
        return self

    def call(self, path, body):
        self.response = self.client.post(self.study.public_path + path, body)
        assert self.response.status_code == 200, self.response.content
        self.screen = self.response.json()
        return self

    def start(self, **consent):
        return self.call(f"start/{self.query}", {"ticket": self.screen["ticket"], "consents": True} | consent)

    def answer(self, **value):
        self.last = {"ticket": self.screen["ticket"], "turn": self.screen["turn"], "nonce": secrets.token_hex(4)}
        self.last["value"] = value
        return self.call("answers/", self.last)

    def propose(self, *texts, mark=3, **more):
        ratings = [mark] * len(self.page["ratings"])
        return self.answer(proposals=[{"text": text, "ratings": ratings} for text in texts], **more)

    def finish(self, text="nod"):
        while self.page["kind"] == "referent":
            assert not self.propose(text, insists=True).screen["nudge"]
        return self

    def fall_silent(self):
        Participant.objects.filter(pk=self.row.pk).update(reserved_until=timezone.now() - timedelta(seconds=1))
        return self

    @property
    def page(self):
        return self.screen["page"]

    @property
    def row(self):
        return Participant.objects.get(uid=self.screen["ticket"].split(":")[0])
