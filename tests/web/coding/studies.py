"""Small studies for the coding and analysis tests."""

from django.core.files.uploadedfile import SimpleUploadedFile

from kinesics_web.coding.codebooks import start_codebook
from kinesics_web.studies.models import Proposal, Study


def make_study(project, base="facs", **texts):
    """make_study(project, on=["smile", "wink"]) has the referent "on" and two participants."""
    study = Study.objects.create(project=project, name="Study")
    people = [study.participants.create(name=f"P{at + 1}") for at in range(max(map(len, texts.values()), default=0))]
    for name, given in texts.items():
        referent = study.referents.create(name=name)
        Proposal.objects.bulk_create(
            Proposal(participant=person, referent=referent, text=text)
            for person, text in zip(people, given, strict=False)
        )
    if base:
        start_codebook(study, base)
    return study


def upload(client, project, content, suffix="", **fields):
    file = SimpleUploadedFile("answers.csv", content.encode() if isinstance(content, str) else content)
    return client.post(
        f"/api/projects/{project.pk}/study-tables/{suffix}", {"file": file, **fields}, format="multipart"
    )


def import_study(client, project, content, **fields):
    response = upload(client, project, content, **fields)
    assert response.status_code == 201, response.content
    return Study.objects.get(pk=response.json()["study"])


def next_task(client, study, kind="codings", **query):
    return next(iter(client.get(f"/api/studies/{study.pk}/{kind}/", query).json()["tasks"]), None)


def code(client, study, text, *gestures, kind="codings", **flow):
    """Code every proposal with this text."""
    ids = list(Proposal.objects.filter(participant__study=study, text=text).values_list("pk", flat=True))
    body = {"proposals": ids, "gestures": [gesture.split("+") for gesture in gestures], **flow}
    response = client.post(f"/api/studies/{study.pk}/{kind}/", body)
    assert response.status_code == 204, response.content
    return ids


def signs(client, study):
    return client.get(f"/api/studies/{study.pk}/agreement/").json()["referents"][0]["signs"]
