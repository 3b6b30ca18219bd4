"""Erasing a participant from a data set, at once and for good."""

from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404

from kinesics_ml.errors import InputError
from kinesics_web.datasets.models import Dataset, FileKind, Recording, UploadedFile
from kinesics_web.jobs.models import Job, JobState
from kinesics_web.projects import access
from kinesics_web.projects.erasures import record_erasures
from kinesics_web.projects.models import Role
from kinesics_web.shell.batches import in_batches


def fetch_to_erase(user: Any, pk: int) -> Dataset:
    """Also from the trash: nobody who asks to be erased should have to wait for that to be emptied."""
    dataset = get_object_or_404(access.of_member(user, Dataset.objects.filter(taken_from=None)), pk=pk)
    return access.require(dataset, Role.EDITOR)


@transaction.atomic
def erase_participant(dataset: Dataset, participant: str) -> int:
    """Their recordings go, with labels, history, videos and originals. Returns how many there were.

    So do the zips, tables and annotation files that held anything of theirs, and all exports: those cannot be edited.
    """
    if _jobs(dataset).filter(state__in=[JobState.QUEUED, JobState.RUNNING]).exists():
        raise InputError(
            "An import or export is under way, and could bring their data back. Try again when it has ended."
        )
    return _erase(dataset, participant)


def erase_again(uids: set[UUID]) -> None:
    """After a restore. The erased are known only by the random names of their files, since their own names are gone."""
    stored = Recording.objects.values_list(Coalesce("dataset__taken_from", "dataset"), "participant", "samples")
    uploaded = UploadedFile.objects.values_list("upload__dataset", "recording__participant", "original")
    for dataset, participant in {
        (pk, who) for pk, who, name in [*stored, *uploaded] if who and name and _uid(name) in uids
    }:
        _erase(Dataset.objects.get(pk=dataset), participant)


def _uid(stored_name: str) -> UUID:
    return uuid5(NAMESPACE_URL, stored_name)


def _jobs(dataset: Dataset) -> QuerySet[Job]:
    return Job.objects.filter(project=dataset.project_id, task__startswith="datasets.")


def _erase(dataset: Dataset, participant: str) -> int:
    files = UploadedFile.objects.filter(upload__dataset=dataset)
    recordings = dataset.recordings_with_trash.filter(participant=participant)
    unread = Q(recording=None) & (Q(listing__participant=participant) | Q(upload__participant=participant))
    theirs = files.filter(Q(recording__in=recordings) | unread)
    ids, uploads = set(recordings.values_list("pk", flat=True)), set(theirs.values_list("upload", flat=True))
    if not participant or not (ids or uploads):
        raise InputError(f"This data set has no participant “{participant}”.")
    stored = [*recordings.values_list("samples", flat=True), *theirs.values_list("original", flat=True)]
    record_erasures(_uid(name) for name in stored if name)
    serving = files.filter(kind__in=[FileKind.LABELS, FileKind.VIDEO]).values_list("upload", "listing")
    uploads |= {upload for upload, listing in serving if ids.intersection(listing.get("recordings", ()))}
    dataset.readings.filter(columns_key__in=theirs.values("columns_key")).update(example="an erased file")
    theirs.delete()
    for batch in in_batches(uploads):
        files.filter(upload__in=batch).exclude(kind=FileKind.RECORDING).delete()
        _jobs(dataset).filter(arguments__upload_id__in=batch).update(
            title=f"Import into {dataset.name}", message="", error=""
        )
    dataset.uploads.filter(participant=participant).update(participant="")
    dataset.exports.all().delete()
    dataset.scores.filter(participant=participant).delete()
    dataset.captures.filter(participant=participant).delete()
    dataset.project.devices.filter(wearer=participant).update(wearer="")
    recordings.delete()
    dataset.bins.filter(recordings=None).delete()  # one is named after its only recording
    return len(ids)
