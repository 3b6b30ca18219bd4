"""More rows of every kind for a furnished project. They are copies that share their files, so only read them."""

import copy
import random
from dataclasses import dataclass
from uuid import uuid4

from django.db import transaction

from kinesics_web.accounts.models import Token, User
from kinesics_web.annotation.models import Campaign, Edit, Event, Sheet, Stretch
from kinesics_web.coding.models import Codebook, Coding
from kinesics_web.datasets.models import Dataset, Recording, UploadedFile
from kinesics_web.jobs.models import Job
from kinesics_web.live.models import Detection, Device
from kinesics_web.projects.models import Membership, Project
from kinesics_web.studies.models import Answer, Proposal, Study
from kinesics_web.training.models import TrainedModel

WORDS = [
    "slowly",
    "quickly",
    "gently",
    "twice",
    "briefly",
    "firmly",
    "again",
    "softly",
    "please",
    "maybe",
    "just",
    "simply",
    "really",
    "then",
    "once",
]


@dataclass(frozen=True)
class Size:
    people: int  # in the study, each with 15 proposals
    recordings: int  # each with an uploaded file and 4 events
    blind: int  # recordings that two people have handed in; as many again are given out
    events: int  # in one recording, with as many edits; and a device's detections
    others: int  # of each other kind: members, studies, data sets, models, jobs, devices and so on


@transaction.atomic
def grow(ids, size, seed=0):
    chance = random.Random(seed)
    members = _grow_lists(ids, size.others)
    _grow_study(Study.objects.get(pk=ids.study), size.people, chance)
    _grow_dataset(ids, size, members, chance)
    device = Device.objects.get(pk=ids.device)
    heard = {"label": "blink", "outcome": "command", "confidence": 0.9, "offset": 0}
    numbers = range(device.detected + 1, device.detected + 1 + size.events)
    _add(Detection(device=device, number=n, start=n, end=n + 1, announced=n + 1, **heard) for n in numbers)
    Device.objects.filter(pk=device.pk).update(detected=numbers[-1])


def _key():
    return uuid4().hex[:12]


def _like(row, **changes):
    twin = copy.copy(row)
    twin.pk, twin._state.adding = None, True
    for name, value in changes.items():
        setattr(twin, name, value)
    return twin


def _add(rows):
    rows = list(rows)
    return type(rows[0]).objects.bulk_create(rows) if rows else []


def _grow_lists(ids, count):
    """Gives the new members."""

    def repeat(row, *unique):
        return _add(_like(row, **{name: _key() for name in unique}) for _ in range(count))

    project, dataset, device = (
        model.objects.get(pk=pk) for model, pk in ((Project, ids.project), (Dataset, ids.dataset), (Device, ids.device))
    )
    members = repeat(User.objects.get(pk=ids.colleague), "username")
    _add(Membership(project=project, user=user, grants="annotator") for user in members)
    _add(Membership(project=other, user_id=ids.owner, grants="owner") for other in repeat(project, "name"))
    for row in (dataset, Dataset.objects.get(pk=ids.deleted), dataset.labels.first(), dataset.captures.first()):
        repeat(row, "name")
    for row in (dataset.uploads.get(pk=ids.upload), dataset.exports.first(), Job.objects.get(pk=ids.job)):
        repeat(row)
    for row in (device, device.shares.first(), project.invitations.first(), Token.objects.get(pk=ids.token)):
        repeat(row, "digest")
    repeat(TrainedModel.objects.get(pk=ids.model), "name")
    repeat(dataset.scores.first(), "participant")
    repeat(dataset.readings.first(), "columns_key")
    repeat(Study.objects.get(pk=ids.study).codes.first(), "code")
    repeat(Campaign.objects.get(pk=ids.campaign), "slug")
    version = Study.objects.get(pk=ids.study).versions.first()
    studies, codebook = repeat(version.study, "slug"), Codebook.objects.get(study=ids.study)
    _add(_like(version, id=uuid4(), study=study) for study in studies)
    _add(_like(codebook, study=study) for study in studies)
    return members


def _grow_study(study, count, chance):
    """Half of the texts are new, and a tenth of the codings are, which gives the long tail of a real study."""
    models = list(study.participants.filter(simulated=True).prefetch_related("answers", "proposals__codings")[:40])
    codes = list(study.codes.values_list("pk", flat=True)[:40])
    models = [models[n % len(models)] for n in range(count)]
    people = _add(_like(model, uid=uuid4(), name=f"P{study.started + n}") for n, model in enumerate(models, 1))
    Study.objects.filter(pk=study.pk).update(started=study.started + count)
    answers, proposals, codings = [], [], []
    for model, person in zip(models, people, strict=True):
        answers += [_like(answer, participant_id=person.pk) for answer in model.answers.all()]
        for old in model.proposals.all():
            text = " ".join([old.text, *chance.sample(WORDS, chance.choice([0, 0, 2, 3]))])
            proposals.append(new := _like(old, participant_id=person.pk, text=text))
            rare = {"gestures": "+".join(map(str, chance.sample(codes, 2))), "combination": ""}
            changes = rare if chance.random() < 0.1 else {}
            codings += [_like(coding, proposal=new, **changes) for coding in old.codings.all()]
    for model, rows in ((Answer, answers), (Proposal, proposals), (Coding, codings)):
        model.objects.bulk_create(rows)


def _grow_dataset(ids, size, members, chance):
    model, file = Recording.objects.get(pk=ids.recording), UploadedFile.objects.get(pk=ids.uploaded_file)
    labels, length = list(model.dataset.labels.values_list("pk", flat=True)[:8]), model.duration_us
    splits = ["train", "train", "train", "test", "unlabelled"]
    recordings = _add(
        _like(model, name=_key(), participant=f"p{n % 100}", split=splits[n % 5], video="")
        for n in range(size.recordings)
    )
    _add(_like(file, path=f"{each.name}.csv", digest=_key(), recording_id=each.pk) for each in recordings)

    done = {"event_count": 4, "covered_us": length, "revision": 1}
    judged, given, rest = (
        recordings[: size.blind],
        recordings[size.blind : 2 * size.blind],
        recordings[2 * size.blind :],
    )
    campaign = Campaign.objects.get(pk=ids.campaign)
    campaign.recordings.add(*given)
    crowd = _add(_like(campaign.people.first(), uid=uuid4(), passes=True) for _ in range(max(1, size.blind // 5)))
    sheets = [Sheet(recording_id=each.pk, **done) for each in rest]
    blind = {"purpose": "blind", "stage": "handed_in", **done}
    for each in judged:
        sheets += [Sheet(recording_id=each.pk, annotator=user, **blind) for user in chance.sample(members[:5], 2)]
    sheets += [Sheet(recording_id=each.pk, crowd=crowd[n % len(crowd)], **blind) for n, each in enumerate(given)]
    _add([*sheets, *(Sheet(recording_id=each.pk, purpose="blind", annotator=members[0]) for each in given)])

    def mark(sheet, place, places, label):
        start = length * place // places + chance.randrange(length // places // 10)
        span = {"start_us": start, "end_us": start + length // places // 2}
        return Event(sheet_id=sheet, key=_key(), version="grown", label_id=label, **span)

    events = [
        mark(sheet.pk, n, 4, labels[(sheet.recording_id + n + (chance.random() < 0.05)) % len(labels)])
        for sheet in sheets
        for n in range(4)
    ]
    _add([*events, *(mark(ids.sheet, n, size.events, chance.choice(labels)) for n in range(size.events))])
    _add(Stretch(sheet_id=sheet.pk, key="all", version="grown", start_us=0, end_us=length) for sheet in sheets)
    sheet, edit = Sheet.objects.get(pk=ids.sheet), Edit.objects.get(sheet=ids.sheet, key=ids.edit)
    _add(_like(edit, key=_key(), revision=sheet.revision + n + 1) for n in range(size.events))
    sheet.revision, sheet.event_count = sheet.revision + size.events, sheet.event_count + size.events
    sheet.save()
